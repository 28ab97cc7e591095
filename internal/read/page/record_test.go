package page

import (
	"slices"
	"strings"
	"testing"
)

func TestAFactThatWasNotCollectedIsNotEmpty(t *testing.T) {
	old := H1.With(Title.With("", ""), "Heading")
	if !Title.In(old) || Description.In(old) || Scripts.In(old) || old.Collected() != Title.Set()|H1.Set() {
		t.Errorf("%q holds %v", old, old.Collected())
	}
	if missing := (Title.Set() | H1.Set() | Directives.Set()) &^ scan("").Facts.Collected(); missing != 0 {
		t.Errorf("the scan of an empty page lacks %v", missing)
	}
}

func FuzzRecord(f *testing.F) {
	f.Add("", "a", 1)
	f.Add(string(scan("<title>T</title><meta name=robots content=none>").Facts), strings.Repeat("ツ", 100), 300)
	f.Add("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x7f", "", 0)
	f.Fuzz(func(t *testing.T, stored, text string, n int) {
		damaged := Facts(stored) // any bytes are read without a panic
		kept := damaged.Only(H1.Set() | Directives.Set())
		if H1.Of(kept) != H1.Of(damaged) || !slices.Equal(Directives.Of(kept), Directives.Of(damaged)) || Title.In(kept) {
			t.Errorf("%q was cut down to %q", damaged, kept)
		}
		directives := []Directive{{"", text}, {text, ""}}
		record := H1.With(Scripts.With(Directives.With(H1.With(kept, "replaced"), directives), n), text)
		if H1.Of(record) != text || Scripts.Of(record) != n || !slices.Equal(Directives.Of(record), directives) {
			t.Errorf("%q does not hold what was put in", record)
		}
	})
}
