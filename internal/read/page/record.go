package page

import (
	"encoding/binary"
	"strings"
)

// Facts is the record of what one response says about itself, as it is stored.
// Read it with the values in facts.go: Title.Of(facts).
//
// It has an entry for each fact, in order of number. An entry is a varint of the
// value's length plus one, and then the value. A fact whose entry is 0, or lies
// past the end, was not collected, as in a crawl that is older than the fact.
type Facts string

// value returns the bytes of a fact, and whether it was collected.
func (f Facts) value(number int) (string, bool) {
	for rest := string(f); rest != ""; number-- {
		value, collected, after := cutEntry(rest)
		if number == 0 {
			return value, collected
		}
		rest = after
	}
	return "", false
}

// cutEntry splits off a record's first entry. A damaged one ends the record.
func cutEntry(record string) (value string, collected bool, rest string) {
	size, n := uint64(record[0]), 1
	if size >= 0x80 {
		size, n = uvarint(record)
	}
	switch {
	case n <= 0 || size > uint64(len(record)-n)+1:
		return "", false, ""
	case size == 0:
		return "", false, record[n:]
	}
	end := n + int(size) - 1
	return record[n:end], true, record[end:]
}

func uvarint(s string) (uint64, int) {
	return binary.Uvarint([]byte(s[:min(len(s), binary.MaxVarintLen64)]))
}

func appendEntry[S string | []byte](record []byte, value S) []byte {
	return append(binary.AppendUvarint(record, uint64(len(value))+1), value...)
}

// Collected returns the facts that the record holds, empty ones included.
func (f Facts) Collected() (set FactSet) {
	for rest, number := string(f), 0; rest != ""; number++ {
		var collected bool
		if _, collected, rest = cutEntry(rest); collected {
			set |= 1 << number
		}
	}
	return set
}

// Only returns a record of its own with just those facts, to hold in less memory.
func (f Facts) Only(set FactSet) Facts {
	record := make([]byte, 0, 256)
	for rest := string(f); rest != "" && set != 0; set >>= 1 {
		value, collected, after := cutEntry(rest)
		if rest = after; collected && set&1 != 0 {
			record = appendEntry(record, value)
		} else {
			record = append(record, 0)
		}
	}
	return Facts(record)
}

// with returns the record with one fact's value replaced.
func (f Facts) with(number int, value []byte) Facts {
	rest := string(f)
	for ; number > 0 && rest != ""; number-- {
		_, _, rest = cutEntry(rest)
	}
	record := append([]byte(f[:len(f)-len(rest)]), make([]byte, number)...)
	if rest != "" {
		_, _, rest = cutEntry(rest)
	}
	return Facts(append(appendEntry(record, value), rest...))
}

// FactSet is a set of facts. Join two with |.
type FactSet uint64

// String names the facts in the set.
func (set FactSet) String() string {
	var names []string
	for number, fact := range definitions {
		if set&(1<<number) != 0 {
			names = append(names, fact.name)
		}
	}
	return strings.Join(names, ", ")
}

// codec turns a fact's value into bytes and back. The zero value is no bytes.
type codec[T any] struct {
	encode func(dst []byte, value T) []byte
	decode func(string) T
}

var asText = asBytes[string]()

func asBytes[T ~string]() codec[T] {
	return codec[T]{
		encode: func(dst []byte, value T) []byte { return append(dst, value...) },
		decode: func(stored string) T { return T(stored) },
	}
}

var asTexts = codec[[]string]{
	encode: func(dst []byte, texts []string) []byte {
		for _, text := range texts {
			dst = appendEntry(dst, text)
		}
		return dst
	},
	decode: func(stored string) (texts []string) {
		for stored != "" {
			var text string
			text, _, stored = cutEntry(stored)
			texts = append(texts, text)
		}
		return texts
	},
}

func asNumber[T int | uint64 | ~uint16]() codec[T] {
	return codec[T]{
		encode: func(dst []byte, n T) []byte {
			if n == 0 {
				return dst
			}
			return binary.AppendUvarint(dst, uint64(n))
		},
		decode: func(stored string) T {
			n, _ := uvarint(stored)
			return T(n)
		},
	}
}

var asDirectives = codec[[]Directive]{
	encode: func(dst []byte, directives []Directive) []byte {
		for _, d := range directives {
			dst = appendEntry(appendEntry(dst, d.Name), d.Value)
		}
		return dst
	},
	decode: func(stored string) (directives []Directive) {
		for stored != "" {
			var d Directive
			if d.Name, _, stored = cutEntry(stored); stored != "" {
				d.Value, _, stored = cutEntry(stored)
			}
			directives = append(directives, d)
		}
		return directives
	},
}
