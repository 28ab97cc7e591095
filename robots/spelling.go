package robots

// withoutSeparators keeps the letters and digits of s, in lower case.
func withoutSeparators(s string) string {
	kept := make([]byte, 0, len(s))
	for i := range len(s) {
		if isLetter(s[i]) || isDigit(s[i]) {
			kept = append(kept, lower(s[i]))
		}
	}
	return string(kept)
}

// editDistance counts the bytes to insert, drop, change or swap to turn a into
// b, up to limit.
func editDistance(a, b string, limit int) int {
	shared := sharedPrefixLength(a, b)
	a, b = a[shared:], b[shared:]
	if a == "" || b == "" {
		return min(len(a)+len(b), limit)
	}
	if limit <= 1 || max(len(a)-len(b), len(b)-len(a)) >= limit {
		return limit
	}
	rest := min(editDistance(a[1:], b[1:], limit-1), editDistance(a[1:], b, limit-1), editDistance(a, b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		rest = min(rest, editDistance(a[2:], b[2:], limit-1))
	}
	return 1 + rest
}
