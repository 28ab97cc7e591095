package store

import "github.com/cespare/xxhash/v2"

const keyFilterBits = 1 << 23 // a megabyte, enough to spare most look-ups up to a million URLs

// keyFilter is a Bloom filter of a crawl's keys, which spares a look-up for most
// new URLs. It serves only while every row was inserted through it, so not after
// a resume or beside another process.
type keyFilter struct {
	bits []uint64
	rows ID // rows 1 to this are in the filter; -1 once it has given up
}

// mayHold reports false only if none of the crawl's rows has the key.
func (f *keyFilter) mayHold(key string, rows ID) bool {
	if f.rows != rows {
		return true
	}
	word, mask := keyBits(key)
	return rows > 0 && f.bits[word]&mask == mask
}

func (f *keyFilter) add(key string, id ID) {
	if id != f.rows+1 {
		f.giveUp()
		return
	}
	if f.bits == nil {
		f.bits = make([]uint64, keyFilterBits/64)
	}
	word, mask := keyBits(key)
	f.bits[word], f.rows = f.bits[word]|mask, id
}

// giveUp is also for a failed transaction, whose IDs another process may use.
func (f *keyFilter) giveUp() { *f = keyFilter{rows: -1} }

func keyBits(key string) (word int, mask uint64) {
	hash := xxhash.Sum64String(key)
	return int(hash >> 32 % (keyFilterBits / 64)), 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63)
}
