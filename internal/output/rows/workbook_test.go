package rows

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestWorkbookOfSeveralSheetsKeepsTextAndMendsNames(t *testing.T) {
	texts := []string{" a & <b> ]]> ", "_x0041_x0042_", "two\nlines", "\ufffd"}
	var out bytes.Buffer
	book := NewWorkbook(&out)
	for _, name := range []string{"a/b", "A_B", strings.Repeat("n", 40)} {
		w := NewSheet(book, name, sampleColumns())
		for _, text := range texts {
			_ = w.Write(&sample{text: strings.ReplaceAll(text, "\ufffd", "\uffff")})
		}
		_ = w.Close()
	}
	if err := book.Close(); err != nil {
		t.Fatal(err)
	}
	file, err := excelize.OpenReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := file.GetSheetList(), []string{"a_b", "A_B (2)", strings.Repeat("n", 31)}; !reflect.DeepEqual(got, want) {
		t.Fatalf("the sheets are %q", got)
	}
	read, _ := file.GetRows("A_B (2)")
	for i, text := range texts {
		if got := read[i+1][0]; got != text {
			t.Errorf("%q reads back as %q", text, got)
		}
	}
}
