package rows

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"github.com/xuri/excelize/v2"
)

type sample struct {
	text   string
	number float64
	flag   bool
}

func render(t testing.TB, format Format, samples ...sample) string {
	t.Helper()
	var out bytes.Buffer
	w := NewWriter(&out, format, sampleColumns())
	for _, s := range samples {
		if err := w.Write(&s); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func sampleColumns() []Column[sample] {
	return []Column[sample]{
		{Name: "text", Value: func(s *sample) Cell { return String(s.text) }},
		{Name: "n", Value: func(s *sample) Cell { return Number(s.number) }},
		{Name: "flag", Value: func(s *sample) Cell { return Bool(s.flag) }, Detail: true},
	}
}

var samples = []sample{{"日本", -1.5, true}, {`=A1,"x"`, 2e7, false}, {"\x1b[m", math.NaN(), false}}

func TestFormats(t *testing.T) {
	for format, want := range map[Format]string{
		Text: "TEXT     N\n日本     -1.5\n=A1,\"x\"  20000000\n\\x1b[m\n",
		CSV:  "text,n,flag\n\"日本\",-1.5,true\n\"'=A1,\"\"x\"\"\",20000000,false\n\"\\x1b[m\",,false\n",
		JSONL: `{"text":"日本","n":-1.5,"flag":true}
{"text":"=A1,\"x\"","n":20000000,"flag":false}
{"text":"\u001b[m","n":null,"flag":false}
`,
	} {
		if got := render(t, format, samples...); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", format, got, want)
		}
	}
}

func TestNoRows(t *testing.T) {
	if got := render(t, Text) + render(t, JSONL) + render(t, CSV); got != "text,n,flag\n" {
		t.Errorf("got %q, want the CSV header alone", got)
	}
}

func TestTableStreamsPastTheMeasuredRows(t *testing.T) {
	many := append(make([]sample, 2*measuredRows), sample{text: "longer than the rest"})
	got := render(t, Text, many...)
	if strings.Count(got, "\n") != len(many)+1 || !strings.HasSuffix(got, "      0\nlonger than the rest  0\n") {
		t.Errorf("ends with %q", got[len(got)-60:])
	}
}

func TestWorkbook(t *testing.T) {
	file, err := excelize.OpenReader(strings.NewReader(render(t, XLSX, samples[:2]...)))
	if err != nil {
		t.Fatal(err)
	}
	got, _ := file.GetRows("Sheet1")
	want := [][]string{{"text", "n", "flag"}, {"日本", "-1.5", "TRUE"}, {`=A1,"x"`, "20000000", "FALSE"}}
	if formula, _ := file.GetCellFormula("Sheet1", "A3"); !reflect.DeepEqual(got, want) || formula != "" {
		t.Errorf("got %q and the formula %q", got, formula)
	}
}

func TestWorkbookMarksWhatACellCannotHold(t *testing.T) {
	file, err := excelize.OpenReader(strings.NewReader(render(t, XLSX,
		sample{text: strings.Repeat("x", 40_000)}, sample{text: strings.Repeat("ツ", 20_000)}, sample{text: "a\x01b"})))
	if err != nil {
		t.Fatal(err)
	}
	got, _ := file.GetCols("Sheet1")
	if long := got[0][1]; len(long) != excelize.TotalCellChars || !strings.HasSuffix(long, "x [cut from 40,000 characters]") {
		t.Errorf("%d characters, ending in %q", len(long), long[len(long)-40:])
	}
	if got[0][2] != strings.Repeat("ツ", 20_000) || got[0][3] != `a\x01b` {
		t.Errorf("got %d bytes and %q", len(got[0][2]), got[0][3])
	}
}

func FuzzCellsStayText(f *testing.F) {
	for c := range 256 {
		f.Add("abc" + string([]byte{byte(c)}) + "defgh")
	}
	f.Add(" \t@SUM(1)\u202e\u0085")
	f.Fuzz(func(t *testing.T, text string) {
		line := render(t, JSONL, sample{text: text})
		var decoded struct{ Text string }
		if err := json.Unmarshal([]byte(line), &decoded); err != nil || decoded.Text != string([]rune(text)) {
			t.Errorf("%q decodes to %q, %v", line, decoded.Text, err)
		}
		sheet := render(t, CSV, sample{text: text})
		records, err := csv.NewReader(strings.NewReader(sheet)).ReadAll()
		if err != nil || len(records) != 2 || strings.IndexAny(strings.TrimSpace(records[1][0]), "=+-@") == 0 {
			t.Errorf("%q reads as %q, %v", sheet, records, err)
		}
		all := line + sheet + render(t, Text, sample{text: text})
		if strings.ContainsFunc(all, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("a control character in %q", all)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	row := &sample{"https://www.example.com/shop/shoes/item-1234.html?colour=red", 12, true}
	for _, format := range []Format{Text, JSONL, CSV, XLSX} {
		b.Run(string(format), func(b *testing.B) {
			w := NewWriter(io.Discard, format, sampleColumns())
			for range b.N {
				_ = w.Write(row)
			}
			_ = w.Close()
		})
	}
}
