package urllist

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	slashpath "path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// Limits on one input. Past one, it is refused.
const (
	MaxBytes     = 64 << 30 // after decompression
	maxZip       = 4 << 30  // a zip file itself
	maxWorkbook  = 1 << 30  // an xlsx file after decompression
	maxParts     = 10_000   // files in a zip
	maxNesting   = 3        // layers of gzip, zip and xlsx
	maxExpansion = 500      // times the stored size, once past freeBytes
	freeBytes    = 64 << 20
)

// readAny reads r by what its first bytes say it is.
func (l *list) readAny(r io.Reader, depth int) error {
	in := bufio.NewReaderSize(&meter{r, l, depth == 0}, 64<<10)
	peeked, err := in.Peek(8)
	if err != nil && err != io.EOF {
		return err
	}
	magic := string(peeked)
	isGzip, isZip := strings.HasPrefix(magic, "\x1f\x8b"), strings.HasPrefix(magic, "PK\x03\x04") || strings.HasPrefix(magic, "PK\x05\x06")
	switch {
	case (isGzip || isZip) && depth == maxNesting:
		return fmt.Errorf("archives are nested over the limit of %d deep", maxNesting)
	case isGzip:
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return fmt.Errorf("damaged gzip file: %w", err)
		}
		return l.readAny(unzipped, depth+1)
	case isZip:
		return l.readZip(r, in, depth)
	case strings.HasPrefix(magic, "\xd0\xcf\x11\xe0"):
		return fmt.Errorf("%w: this is an old .xls workbook or has a password; save it as .xlsx or CSV", ErrNoURLs)
	}
	return l.readText(in)
}

// meter counts the bytes of one layer, and stops a decompression bomb.
type meter struct {
	io.Reader
	list   *list
	stored bool
}

func (m *meter) Read(buf []byte) (int, error) {
	n, err := m.Reader.Read(buf)
	if m.stored {
		m.list.stored += int64(n)
	} else {
		m.list.expanded += int64(n)
	}
	if tooBig := m.list.checkSize(max(m.list.stored, m.list.expanded)); tooBig != nil {
		return 0, tooBig
	}
	return n, err
}

func (l *list) checkSize(size int64) error {
	switch {
	case size > l.MaxBytes:
		return overLimit("its content", l.MaxBytes)
	case size > freeBytes && size/maxExpansion > l.stored:
		return fmt.Errorf("it expands to over %d times its size, which is the limit; unpack it first", maxExpansion)
	}
	return nil
}

func overLimit(what string, limit int64) error {
	if limit >= 1<<30 {
		return fmt.Errorf("%s is over the limit of %d GiB", what, limit>>30)
	}
	return fmt.Errorf("%s is over the limit of %d MiB", what, limit>>20)
}

// readZip needs to seek: in r if it can, or else in a copy of buffered.
func (l *list) readZip(r, buffered io.Reader, depth int) error {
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
		return overLimit("the zip file", maxZip)
	}
	if depth == 0 {
		l.stored = size
	}
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked to disk
		return fmt.Errorf("damaged zip or xlsx file: %w", err)
	}
	if len(archive.File) > maxParts {
		return fmt.Errorf("the zip file holds over the limit of %d files", maxParts)
	}
	var declared int64 // archive/zip holds each file to what it declares
	for _, f := range archive.File {
		declared += int64(min(f.UncompressedSize64, MaxBytes+1))
	}
	if err := l.checkSize(declared); err != nil {
		return err
	}
	holds := func(name string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, name) })
	}
	switch {
	case holds("xl/workbook.bin"), holds("mimetype") && holds("content.xml"), holds("Index/Document.iwa"):
		return errors.New("this is an .xlsb, .ods or Numbers workbook; save it as .xlsx or CSV")
	case !holds(workbookFile):
		return l.readParts(zipParts(archive, depth))
	case declared > maxWorkbook:
		return overLimit("the unpacked workbook", maxWorkbook)
	}
	return l.readWorkbook(archive)
}

func zipParts(archive *zip.Reader, depth int) []part {
	var parts []part
	for _, f := range archive.File {
		if f.FileInfo().IsDir() || strings.HasPrefix(slashpath.Base(f.Name), ".") {
			continue
		}
		parts = append(parts, part{f.Name, func(l *list) error {
			if f.Flags&1 != 0 {
				return errors.New("it has a password; unpack it first")
			}
			content, err := f.Open()
			if err != nil {
				return err
			}
			defer content.Close()
			return l.readAny(content, depth+1)
		}})
	}
	return parts
}
