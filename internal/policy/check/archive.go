package check

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"math"
	"os"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/crawlvet/crawlvet/robotscache"
)

// archiveInMemory is the size from which the archive moves on to a temporary file.
const archiveInMemory = 8 << 20

// archive keeps the outcome of every fetch of a run, compressed. The cache holds far
// fewer, and a list may come back to an origin at any time. It is safe for concurrent use.
type archive struct {
	seeds [2]maphash.Seed

	mu      sync.Mutex
	places  map[originKey]place
	file    *os.File // nil until it is needed
	written int64    // to the file
	tail    []byte   // what follows that
}

// originKey is a hash of 128 bits under secret seeds, so no two collide in practice.
type originKey [2]uint64

type place struct {
	offset  int64
	size    int32
	expires uint32 // in Unix time
}

func newArchive() *archive {
	return &archive{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, places: map[originKey]place{}}
}

func (a *archive) keyOf(origin string) originKey {
	return originKey{maphash.String(a.seeds[0], origin), maphash.String(a.seeds[1], origin)}
}

// holds reports whether the origin has an outcome that is still good. A failure holds for the run.
func (a *archive) holds(origin string, now time.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return now.Unix() < int64(a.places[a.keyOf(origin)].expires)
}

// save stores a record as one line of JSON, followed by its body as it is.
func (a *archive) save(origin string, record robotscache.Record) error {
	expires := uint32(record.Expires.Unix())
	var body []byte
	if record.Failure != nil {
		record.Copy, expires = nil, math.MaxUint32
	} else {
		bodiless := *record.Copy
		body, bodiless.Body, record.Copy = bodiless.Body, nil, &bodiless
	}
	line, err := json.Marshal(record)
	if err != nil {
		return archiveError(err)
	}
	packed := s2.Encode(nil, append(append(line, '\n'), body...))

	a.mu.Lock()
	defer a.mu.Unlock()
	a.places[a.keyOf(origin)] = place{a.written + int64(len(a.tail)), int32(len(packed)), expires}
	a.tail = append(a.tail, packed...)
	if len(a.tail) < archiveInMemory {
		return nil
	}
	return archiveError(a.flush())
}

func (a *archive) flush() (err error) {
	if a.file == nil {
		if a.file, err = os.CreateTemp("", "crawlvet"); err != nil {
			return err
		}
		_ = os.Remove(a.file.Name()) // where the system allows it, not even a kill leaves the file behind
	}
	if _, err := a.file.WriteAt(a.tail, a.written); err != nil {
		return err
	}
	a.written, a.tail = a.written+int64(len(a.tail)), a.tail[:0]
	return nil
}

// load returns what save was given.
func (a *archive) load(origin string) (record robotscache.Record, err error) {
	packed, err := a.read(origin)
	if err != nil {
		return record, archiveError(err)
	}
	saved, err := s2.Decode(nil, packed)
	if err != nil {
		return record, archiveError(err)
	}
	line, body, _ := bytes.Cut(saved, []byte("\n"))
	err = json.Unmarshal(line, &record)
	if record.Copy != nil {
		record.Copy.Body = body
	}
	return record, archiveError(err)
}

func (a *archive) read(origin string) ([]byte, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	p := a.places[a.keyOf(origin)]
	packed := make([]byte, p.size)
	if p.offset >= a.written {
		copy(packed, a.tail[p.offset-a.written:])
		return packed, nil
	}
	_, err := a.file.ReadAt(packed, p.offset)
	return packed, err
}

func (a *archive) close() {
	if a.file != nil {
		a.file.Close()
		_ = os.Remove(a.file.Name())
	}
}

func archiveError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the temporary file for robots.txt files: %w", err)
}
