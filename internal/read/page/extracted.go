package page

// Extracted holds, for each of the user's extraction rules in turn, the values that it
// found. A scan does not collect it: package extract adds it.
var Extracted = define(30, "extracted values", asLists, extractor[[][]string]{})

// HTML returns the page of the last Scan in UTF-8. It lasts as long as that Scan's body.
func (s *Scanner) HTML() []byte { return s.body }

var asLists = codec[[][]string]{
	encode: func(dst []byte, lists [][]string) []byte {
		for _, list := range lists {
			var entries []byte
			for _, value := range list {
				entries = appendEntry(entries, value)
			}
			dst = appendEntry(dst, entries)
		}
		return dst
	},
	decode: func(stored string) (lists [][]string) {
		for stored != "" {
			var entries, value string
			var list []string
			for entries, _, stored = cutEntry(stored); entries != ""; list = append(list, value) {
				value, _, entries = cutEntry(entries)
			}
			lists = append(lists, list)
		}
		return lists
	},
}
