package store

import "github.com/cespare/xxhash/v2"

const keyFilterBits = 1 << 23 // a megabyte, enough to spare most look-ups up to a million URLs

// fewKeys are held one by one, so that a watch's many crawls of a few pages do not take a megabyte each.
const fewKeys = 2048

// keyFilter is a Bloom filter of a crawl's keys, which spares a look-up for most
// new URLs. It serves only while every row was inserted through it, so not after
// a resume or beside another process.
type keyFilter struct {
	few  map[uint64]bool // the keys' hashes, until there are bits
	bits []uint64
	rows ID // rows 1 to this are in the filter; -1 once it has given up
}

// mayHold reports false only if none of the crawl's rows has the key.
func (f *keyFilter) mayHold(key string, rows ID) bool {
	if f.rows != rows {
		return true
	}
	hash := xxhash.Sum64String(key)
	if f.bits == nil {
		return f.few[hash]
	}
	word, mask := keyBits(hash)
	return f.bits[word]&mask == mask
}

func (f *keyFilter) add(key string, id ID) {
	if id != f.rows+1 {
		f.giveUp()
		return
	}
	hash := xxhash.Sum64String(key)
	f.rows = id
	switch {
	case id == 1:
		f.few = map[uint64]bool{hash: true}
	case id <= fewKeys:
		f.few[hash] = true
	default:
		f.set(hash)
	}
}

func (f *keyFilter) set(hash uint64) {
	if f.bits == nil {
		f.bits = make([]uint64, keyFilterBits/64)
		for earlier := range f.few {
			f.set(earlier)
		}
		f.few = nil
	}
	word, mask := keyBits(hash)
	f.bits[word] |= mask
}

// giveUp is also for a failed transaction, whose IDs another process may use.
func (f *keyFilter) giveUp() { *f = keyFilter{rows: -1} }

func keyBits(hash uint64) (word int, mask uint64) {
	return int(hash >> 32 % (keyFilterBits / 64)), 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63)
}
