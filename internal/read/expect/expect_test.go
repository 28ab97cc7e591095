package expect

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# title\nblocked Googlebot /ツ\n\nallowed * /a?b\n"
	want := []Expectation{{2, false, "Googlebot", "/ツ", "/%E3%83%84"}, {4, true, "*", "/a?b", "/a?b"}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, "\uFEFF" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, " ", "\t"), strings.ReplaceAll(clean, " ", "\u00A0 "), strings.Replace(clean, "blocked", "BLOCKED", 1),
	} {
		if got, err := Read("f", strings.NewReader(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("allowed \"a b\" https://example.com/a # c\nblocked * /")
	f.Add(`"" "" ""`)
	f.Fuzz(func(t *testing.T, text string) {
		all, err := Read("f", strings.NewReader(text))
		if err == nil && len(all) == 0 {
			t.Error("no expectation and no error")
		}
		for _, e := range all {
			if e.Agent == "" || !strings.HasPrefix(e.Target, "/") {
				t.Errorf("incomplete: %+v", e)
			}
		}
	})
}
