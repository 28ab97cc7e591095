package urllist

import (
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/crawlvet/crawlvet/internal/read/textfile"
)

// parseNumber reads traffic as spreadsheets write it: 1234, 1,234.5, 1.234,5,
// 1 234, 1.2K or 1.2E+05. decimalMark settles only what could be either, like 1,234.
func parseNumber(cell string, decimalMark byte) (float64, bool) {
	if strings.HasPrefix(cell, "\xef\xbc") { // full-width digits, as typed in Japanese
		cell = width.Narrow.String(cell)
	}
	if cell == "" || cell[0] != '.' && (cell[0] < '0' || cell[0] > '9') {
		return 0, false
	}
	if n, err := strconv.Atoi(cell); err == nil {
		return float64(n), true
	}
	if i := strings.IndexByte("kKM", cell[len(cell)-1]); i >= 0 {
		n, err := strconv.ParseFloat(strings.Replace(textfile.Trim(cell[:len(cell)-1]), ",", ".", 1)+[]string{"e3", "e3", "e6"}[i], 64)
		return max(n, 0), err == nil
	}
	if own := ownDecimalMark(cell); own != 0 {
		decimalMark = own
	}
	n, err := strconv.ParseFloat(strings.Map(func(r rune) rune {
		switch {
		case r == rune(decimalMark):
			return '.'
		case strings.ContainsRune(".,' ’\u00a0\u202f", r):
			return -1
		}
		return r
	}, cell), 64)
	if err != nil {
		return 0, false
	}
	return n, true
}

// ownDecimalMark returns the mark that a number's own form shows, or 0.
func ownDecimalMark(cell string) byte {
	last := strings.LastIndexAny(cell, ".,")
	if last < 0 {
		return 0
	}
	mark, before, after := cell[last], cell[:last], cell[last+1:]
	switch {
	case strings.IndexByte(before, mark) >= 0:
		return '.' + ',' - mark // it repeats, so it groups thousands
	case len(after) != 3 || !isDigits(after) || len(before) > 3 || before == "" || before == "0":
		return mark
	}
	return 0
}

// decimalMarkOf decides for a whole column; 0 means whole numbers. If it had to go by custom, it also
// returns a value that the choice affects.
func decimalMarkOf(t *layout, data []record, decimalComma bool) (mark byte, doubtful string) {
	if t.unit != estimated {
		return 0, ""
	}
	someWhole := false
	for _, r := range data {
		cell := r.cell(t.weight)
		someWhole = someWhole || cell != "" && cell != "0" && isDigits(cell)
		if _, isNumber := parseNumber(cell, '.'); isNumber && strings.ContainsAny(cell, ".,") {
			if mark = ownDecimalMark(cell); mark != 0 {
				return mark, ""
			}
			doubtful = cell
		}
	}
	switch {
	case someWhole && doubtful != "":
		return 0, doubtful // 1.200 beside 30 groups thousands
	case decimalComma:
		return ',', doubtful
	}
	return '.', doubtful
}
