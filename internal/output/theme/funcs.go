package theme

import (
	"html/template"
	"math"

	"github.com/crawlvet/crawlvet/internal/plain"
)

// Funcs are the wording functions for templates.
func Funcs() template.FuncMap {
	return template.FuncMap{
		"number":   plain.Number[int],
		"count":    plain.Count[int],
		"number64": plain.Number[int64],
		"count64":  plain.Count[int64],
		"amount":   func(n float64) string { return plain.Number(int64(math.Round(n))) },
		"percent":  plain.Percent[int],
		"sentence": plain.Sentence,
		// Escaping stops markup, but not the characters that hide or reorder text.
		"text": plain.Text,
		"url":  func(s string) string { return plain.Text(plain.URL(s)) },
	}
}
