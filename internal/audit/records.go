package audit

import (
	"os"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/crawlvet/crawlvet/internal/read/page"
)

// recordFile holds records, such as the pages' facts, outside memory, in a temporary file
// that goes when the crawl or the process does. They are not read from the store
// again, since that takes a query for each page, and a snapshot that stays open
// keeps a store from dropping old runs. Once filled, it is safe for concurrent use.
type recordFile struct {
	file    *os.File // nil while all records fit in tail
	written int64
	tail    []byte // what follows the written bytes
	// inMemory is set where there is no room for the file. The audit then only takes more memory.
	inMemory bool
	last     atomic.Pointer[record]
}

// tailSize is the most that is gathered before a write, so a small crawl makes no file.
const tailSize = 1 << 20

type recordPlace struct {
	offset int64
	size   int32
}

type record struct {
	place recordPlace
	text  string
}

func (f *recordFile) add(text string) recordPlace {
	if len(f.tail)+len(text) > tailSize && !f.inMemory {
		f.inMemory = f.flush() != nil
	}
	place := recordPlace{f.written + int64(len(f.tail)), int32(len(text))}
	f.tail = append(f.tail, text...)
	return place
}

func (f *recordFile) flush() (err error) {
	if f.file == nil {
		if f.file, err = createUnnamed(); err != nil {
			return err
		}
	}
	if _, err := f.file.Write(f.tail); err != nil {
		return err
	}
	f.written, f.tail = f.written+int64(len(f.tail)), f.tail[:0]
	return nil
}

func (f *recordFile) read(place recordPlace) string {
	if last := f.last.Load(); last != nil && last.place == place {
		return last.text
	}
	data := f.readInto(nil, place)
	// Nothing else holds data, so it need not be copied.
	read := &record{place, unsafe.String(unsafe.SliceData(data), len(data))}
	f.last.Store(read)
	return read.text
}

// readInto returns a record in buffer, or in a larger one.
func (f *recordFile) readInto(buffer []byte, place recordPlace) []byte {
	buffer = slices.Grow(buffer[:0], int(place.size))[:place.size]
	if at := place.offset - f.written; at >= 0 {
		copy(buffer, f.tail[at:])
	} else if _, err := f.file.ReadAt(buffer, place.offset); err != nil {
		// Only a failing disk gets here, and to go on would give wrong findings.
		panic("audit: a temporary file cannot be read back: " + err.Error())
	}
	return buffer
}

// FactReader reads a few facts of many pages, and leaves less garbage than [URL.Facts] would.
type FactReader struct {
	Wanted page.FactSet
	buffer []byte
}

// Of returns a record with only the wanted facts, for a URL that has a response.
func (r *FactReader) Of(u *URL) page.Facts {
	r.buffer = u.Response.records.readInto(r.buffer, u.Response.record)
	return page.Facts(unsafe.String(unsafe.SliceData(r.buffer), len(r.buffer))).Only(r.Wanted) // which copies
}
