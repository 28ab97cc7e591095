// Package textfile gets at the lines of a user's file, through any compression
// and archives, within limits. It goes by content, not by name.
package textfile

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one input. Past one, it is refused.
const (
	MaxMembers   = 10_000  // files in a zip
	maxZip       = 4 << 30 // a zip file itself
	maxNesting   = 3       // layers of compression and archives
	maxExpansion = 500     // times the stored size, once past freeBytes
	freeBytes    = 64 << 20
)

// Content takes what is found inside the layers of one input.
type Content interface {
	// Text is given UTF-8 with no byte order mark.
	Text(io.Reader) error
	// Zip chooses among the files of an archive.
	Zip(archive *zip.Reader, members []Member) error
	// Member is given each file of a tar archive, which can only be read in order.
	Member(Member) error
}

// Member is a file in an archive.
type Member struct {
	Name string
	// Read unpacks the file into content.
	Read func(Content) error
}

// Unpacker reads one input, and counts its bytes to stop a decompression bomb.
type Unpacker struct {
	MaxBytes         int64 // after decompression
	stored, expanded int64
}

// Read unpacks r into content.
func (u *Unpacker) Read(r io.Reader, content Content) error { return u.read(r, 0, content) }

func (u *Unpacker) read(r io.Reader, depth int, content Content) error {
	const tarMagicAt = 257
	in := bufio.NewReaderSize(&meter{r, u, depth == 0}, 4096)
	peeked, err := in.Peek(tarMagicAt + 8)
	if err != nil && err != io.EOF {
		return Cause(err)
	}
	head := string(peeked)
	decompress := decompressorFor(head)
	isZip := strings.HasPrefix(head, "PK\x03\x04") || strings.HasPrefix(head, "PK\x05\x06")
	isTar := strings.HasSuffix(head, "ustar\x0000") || strings.HasSuffix(head, "ustar  \x00")
	switch {
	case (decompress != nil || isZip || isTar) && depth == maxNesting:
		return fmt.Errorf("archives are nested over the limit of %d deep", maxNesting)
	case decompress != nil:
		inner, err := decompress(in)
		if err != nil {
			return fmt.Errorf("damaged compressed file: %w", err)
		}
		return u.read(inner, depth+1, content)
	case isZip:
		return u.readZip(r, in, depth, content)
	case isTar:
		return u.readTar(in, depth, content)
	case strings.HasPrefix(head, "\xef\xbb\xbf"), strings.HasPrefix(head, "\xff\xfe"), strings.HasPrefix(head, "\xfe\xff"):
		return content.Text(Decoded(in))
	}
	return content.Text(in) // which spares most files a copy of every byte
}

// Decoded reads text as UTF-8, or as what its byte order mark says.
func Decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Cause words the error of a read.
func Cause(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the compressed file is cut short")
	}
	return err
}

func decompressorFor(head string) func(io.Reader) (io.Reader, error) {
	switch {
	case strings.HasPrefix(head, "\x1f\x8b"):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case strings.HasPrefix(head, "\x28\xb5\x2f\xfd"):
		return func(r io.Reader) (io.Reader, error) { // with no goroutines, it needs no Close
			return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		}
	case strings.HasPrefix(head, "\xfd7zXZ\x00"):
		return func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) }
	case strings.HasPrefix(head, "BZh") && len(head) > 4 && (strings.HasPrefix(head[4:], "1AY&SY") || head[4] == 0x17):
		return func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	}
	return nil
}

// meter counts the bytes of one layer.
type meter struct {
	io.Reader
	unpacker *Unpacker
	stored   bool
}

func (m *meter) Read(buf []byte) (int, error) {
	n, err := m.Reader.Read(buf)
	expanded := n
	if m.stored {
		m.unpacker.stored, expanded = m.unpacker.stored+int64(n), 0
	}
	if tooBig := m.unpacker.Expand(expanded); tooBig != nil {
		return 0, tooBig
	}
	return n, err
}

// Expand counts n more bytes of content, and reports a limit that they pass.
func (u *Unpacker) Expand(n int) error {
	u.expanded += int64(n)
	return u.checkSize(max(u.stored, u.expanded))
}

func (u *Unpacker) checkSize(size int64) error {
	switch {
	case size > u.MaxBytes:
		return OverLimit("its content", u.MaxBytes)
	case size > freeBytes && size/maxExpansion > u.stored:
		return fmt.Errorf("it expands to over %d times its size, which is the limit; unpack it first", maxExpansion)
	}
	return nil
}

// OverLimit is the error for something of more than limit bytes.
func OverLimit(what string, limit int64) error {
	if limit >= 1<<30 {
		return fmt.Errorf("%s is over the limit of %d GiB", what, limit>>30)
	}
	return fmt.Errorf("%s is over the limit of %d MiB", what, limit>>20)
}

// readZip needs to seek: in r if it can, or else in a copy of buffered.
func (u *Unpacker) readZip(r, buffered io.Reader, depth int, content Content) error {
	file, seekable := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	var size int64
	var err error
	if seekable {
		size, err = file.Seek(0, io.SeekEnd)
	}
	if !seekable || err != nil {
		spool, err := os.CreateTemp("", "crawlvet-*.zip")
		if err != nil {
			return err
		}
		defer os.Remove(spool.Name())
		defer spool.Close()
		if size, err = io.Copy(spool, io.LimitReader(buffered, maxZip+1)); err != nil {
			return err
		}
		file = spool
	}
	if size > maxZip {
		return OverLimit("the zip file", maxZip)
	}
	if depth == 0 {
		u.stored = size
	}
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked to disk
		return fmt.Errorf("damaged zip or xlsx file: %w", err)
	}
	if len(archive.File) > MaxMembers {
		return fmt.Errorf("the zip file holds over the limit of %d files", MaxMembers)
	}
	if err := u.checkSize(UnpackedSize(archive)); err != nil {
		return err
	}
	var members []Member
	for _, f := range slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool { return f.FileInfo().IsDir() || isHidden(f.Name) }) {
		members = append(members, Member{f.Name, func(content Content) error {
			if f.Flags&1 != 0 {
				return errors.New("it has a password; unpack it first")
			}
			inner, err := f.Open()
			if err != nil {
				return err
			}
			defer inner.Close()
			return u.read(inner, depth+1, content)
		}})
	}
	return content.Zip(archive, members)
}

// UnpackedSize adds up what the files declare, to which archive/zip holds them.
func UnpackedSize(archive *zip.Reader) (size int64) {
	for _, f := range archive.File {
		size += int64(min(f.UncompressedSize64, 1<<48)) // which keeps the sum from overflowing
	}
	return size
}

func (u *Unpacker) readTar(r io.Reader, depth int, content Content) error {
	archive := tar.NewReader(r)
	for {
		header, err := archive.Next()
		switch {
		case err == io.EOF:
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return fmt.Errorf("damaged tar file: %w", err)
		case header.Typeflag != tar.TypeReg || isHidden(header.Name):
			continue
		}
		if err := content.Member(Member{header.Name, func(content Content) error { return u.read(archive, depth+1, content) }}); err != nil {
			return err
		}
	}
}

// isHidden is true of what macOS adds to an archive.
func isHidden(name string) bool { return strings.HasPrefix(path.Base(name), ".") }
