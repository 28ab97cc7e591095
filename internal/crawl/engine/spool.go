package engine

import (
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
)

const (
	blockSize = 32 << 10
	// blocksInMemory does not count the one that each download is filling.
	blocksInMemory = 32 << 20 / blockSize
)

type block = [blockSize]byte

// spool holds bodies while they arrive: in memory up to a bound, and beyond it
// in one temporary file. Waiting for memory instead would let a slow host run
// down the time-out of a fast one.
type spool struct {
	blocks   sync.Pool
	inMemory atomic.Int64

	mu   sync.Mutex
	file *os.File // nil while no block is on disk
	end  int64
	free []int64
}

// download is one body in the spool. The zero value needs only its spool.
type download struct {
	spool *spool
	full  []storedBlock
	last  *block // holds the bytes after those of full
	size  int64
}

// storedBlock is in memory, or else at an offset in the file.
type storedBlock struct {
	memory *block
	offset int64
}

// fill reads until the download holds limit bytes, and reports whether it got that far.
func (d *download) fill(body io.Reader, limit int64) (bool, error) {
	for d.size < limit {
		if d.last == nil {
			d.last = d.spool.newBlock()
		}
		at := d.size % blockSize
		n, err := body.Read(d.last[at:min(blockSize, at+limit-d.size)])
		if at+int64(n) == blockSize {
			if err := d.storeLast(); err != nil {
				return false, err
			}
		}
		d.size += int64(n)
		if errors.Is(err, fetch.ErrBodyTooLarge) {
			return true, nil
		} else if err == io.EOF {
			break
		} else if err != nil {
			return false, err
		}
	}
	return d.size >= limit, nil
}

func (s *spool) newBlock() *block {
	if b, ok := s.blocks.Get().(*block); ok {
		return b
	}
	return new(block)
}

func (d *download) storeLast() error {
	inMemory := d.spool.inMemory.Add(1)
	if inMemory <= blocksInMemory {
		d.full, d.last = append(d.full, storedBlock{memory: d.last}), nil
		return nil
	}
	d.spool.inMemory.Add(-1)
	offset, err := d.spool.allot()
	if err == nil {
		d.full = append(d.full, storedBlock{offset: offset})
		_, err = d.spool.file.WriteAt(d.last[:], offset)
	}
	return spoolError(err)
}

// spoolError makes err our own failure, which ends the run, and not the page's.
func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return &store.Error{Store: "the temporary file for large pages", Err: err}
}

func (s *spool) allot() (offset int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.free) - 1; last >= 0 {
		offset, s.free = s.free[last], s.free[:last]
		return offset, nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "crawlvet"); err != nil {
			return 0, err
		}
		_ = os.Remove(s.file.Name()) // where the system allows it, not even a kill leaves the file behind
	}
	s.end += blockSize
	return s.end - blockSize, nil
}

func (s *spool) giveBack(offset int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, offset)
	if int64(len(s.free)) == s.end/blockSize {
		s.file.Close()
		_ = os.Remove(s.file.Name())
		s.file, s.end, s.free = nil, 0, nil
	}
}

// ReadAt must not be asked for more than the download holds.
func (d *download) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) && err == nil {
		i, at := int(offset/blockSize), offset%blockSize
		part := p[n:min(len(p), n+int(blockSize-at))]
		switch {
		case i == len(d.full):
			copy(part, d.last[at:])
		case d.full[i].memory != nil:
			copy(part, d.full[i].memory[at:])
		default:
			_, err = d.spool.file.ReadAt(part, d.full[i].offset+at)
		}
		n, offset = n+len(part), offset+int64(len(part))
	}
	return n, spoolError(err)
}

// join returns the first size bytes in one piece, and never nil. If they are not
// in one block, they move to buffer and the download is emptied.
func (d *download) join(buffer *[]byte, size int) ([]byte, error) {
	if len(d.full) == 0 && d.last != nil {
		return d.last[:size], nil
	}
	defer d.discard()
	*buffer = slices.Grow((*buffer)[:0], size+1)
	_, err := d.ReadAt((*buffer)[:size], 0)
	return (*buffer)[:size], err
}

// discard empties the download.
func (d *download) discard() {
	for _, b := range d.full {
		if b.memory != nil {
			d.spool.inMemory.Add(-1)
			d.spool.blocks.Put(b.memory)
		} else {
			d.spool.giveBack(b.offset)
		}
	}
	if d.last != nil {
		d.spool.blocks.Put(d.last)
	}
	clear(d.full)
	d.full, d.last, d.size = d.full[:0], nil, 0
}
