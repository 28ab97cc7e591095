package plain

import "strconv"

// Percent writes part of whole as "12.5%". It never rounds some to none or all.
func Percent[N ~int | ~int64 | ~float64](part, whole N) string {
	if whole == 0 {
		return "-"
	}
	share := 100 * float64(part) / float64(whole)
	switch {
	case part > 0 && share < 0.1:
		return "<0.1%"
	case part < whole && share > 99.9:
		return ">99.9%"
	}
	return strconv.FormatFloat(share, 'f', 1, 64) + "%"
}
