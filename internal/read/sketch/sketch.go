// Package sketch tells how much two texts have in common from a small digest of
// each, and finds the texts that are nearly the same without comparing every pair.
//
// A shingle is a run of four words. The similarity of two texts is the number of
// shingles that both have, divided by the number that either has.
package sketch

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Sketch is a MinHash with one permutation (Li, Owen and Zhang, 2012). Each shingle's
// hash falls into a bin, and the sketch holds a byte of each bin's greatest hash, or 0
// for an empty bin. Sketches are stored, so the hash never changes.
type Sketch string

const (
	// ShingleWords is the length of a shingle.
	ShingleWords = 4
	// MinWords is the least text that has a sketch. Shorter ones are alike by chance.
	MinWords = 50

	bins  = 256
	block = 64 // the bytes that one word of bits stands for
)

// padding is no word, since it does not end.
var padding = bytes.Repeat([]byte("."), block)

// Builder sketches one text after another, and reuses its buffer. The zero value is ready.
type Builder struct {
	text   []byte // after a block of padding, so that eight bytes before any word's end can be read
	sketch [bins]byte
}

// Reset starts a new text.
func (b *Builder) Reset() { b.text = append(b.text[:0], padding...) }

// Add appends a passage whose words are set apart by single spaces, or by no-break spaces.
func (b *Builder) Add(passage []byte) {
	for part := range bytes.SplitSeq(passage, []byte("\u00a0")) {
		if part = bytes.Trim(part, " "); len(part) > 0 {
			b.text = append(append(b.text, part...), ' ')
		}
	}
}

// Finish counts the text's words and returns its sketch, which lasts until the next
// call. In Chinese and Japanese, which have no spaces, each character is a word.
func (b *Builder) Finish() (words int, sketch []byte) {
	text := append(b.text, padding...)
	b.text = text[:len(b.text)]
	h := hasher{last: -1}
	for at := block; at < len(b.text); at += block {
		ends := wordEnds((*[block + 1]byte)(text[at:]))
		words += bits.OnesCount64(ends)
		h.addWords((*[7 + block]byte)(text[at-7:]), ends)
	}
	if words < MinWords {
		return words, nil
	}
	for i, hash := range &h.greatest {
		if b.sketch[i] = 0; hash != 0 {
			b.sketch[i] = byte(1 + hash%255)
		}
	}
	return words, b.sketch[:]
}

type hasher struct {
	greatest [bins]uint32
	shingle  uint64
	last     int // the end of the word before, from the start of the block
}

// addWords takes a block with the seven bytes before it. A word is known by its
// last eight bytes, which takes no loop.
func (h *hasher) addWords(text *[7 + block]byte, ends uint64) {
	shingle, last := h.shingle, h.last
	for ; ends != 0; ends &= ends - 1 {
		end := int(lowestBit[(ends&-ends)*deBruijn>>58] % block)
		word := binary.LittleEndian.Uint64(text[end:]) & lastBytes[uint8(end-last)]
		// Each word is shifted out after ShingleWords more.
		shingle, last = shingle>>(64/ShingleWords)^word*0x9E3779B97F4A7C15, end
		hash := shingle * 0xD6E8FEB86659FD93
		h.greatest[hash>>56] = max(h.greatest[hash>>56], uint32(hash>>24))
	}
	h.shingle, h.last = shingle, last-block
}

// lowestBit stands in for bits.TrailingZeros64. That compiles to an instruction
// which waits for the word before, and made a sketch take twice as long.
var lowestBit = func() (places [64]uint8) {
	for place := range places {
		places[uint64(deBruijn)<<place>>58] = uint8(place)
	}
	return places
}()

const deBruijn = 0x03F79D71B4CA8B09

// lastBytes masks, for each length, as many of the last bytes of eight.
var lastBytes = func() (masks [256]uint64) {
	for length := range masks {
		masks[length] = ^(^uint64(0) >> (8 * length))
	}
	return masks
}()

// wordEnds returns a bit for each byte of a block that ends a word. To test eight
// bytes at a time spares the branch at every word that a processor cannot predict.
func wordEnds(text *[block + 1]byte) (ends uint64) {
	const lowBits, highBits = 0x0101010101010101, 0x8080808080808080
	var wide uint64
	for i := 0; i < block; i += 8 {
		eight := binary.LittleEndian.Uint64(text[i:])
		low := eight &^ highBits
		spaces := ^(low + lowBits*(0x7F-' ') | eight) & highBits // the text has no byte below a space
		ends = ends>>8 | spaces*0x0002040810204081&(0xFF<<56)    // gathers the eight high bits
		// Only a byte from 0xE3 up carries into its high bit, and had that bit before.
		wide |= (low + lowBits*(0x80-0x63)) & eight
	}
	if wide&highBits == 0 && text[block] < 0xE3 {
		return ends
	}
	for i := range block {
		// These bytes start the characters from U+3000 to U+9FFF.
		if next := text[i+1]; 0xE3 <= next && next <= 0xE9 {
			ends |= 1 << i
		}
	}
	return ends
}

// Similarity estimates how alike two texts are, from 0 to 1.
func Similarity(a, b Sketch) float64 {
	if len(a) != bins || len(b) != bins {
		return 0
	}
	var same, used int
	for i := range bins {
		if a[i]|b[i] != 0 {
			used++
			if a[i] == b[i] {
				same++
			}
		}
	}
	return float64(same) / float64(max(used, 1))
}
