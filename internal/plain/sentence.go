package plain

import "strings"

// Sentence turns a clause, such as an error's text, into a sentence.
func Sentence(clause string) string {
	if first, _, _ := strings.Cut(clause, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		clause = strings.ToUpper(clause[:1]) + clause[1:] // a word, and not a name such as robots.txt
	}
	return strings.TrimSuffix(clause, ".") + "."
}
