package urllist

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/read/textfile"
)

// rawWorkbook makes an xlsx file from the XML of its rows and of its shared strings.
func rawWorkbook(rows, shared string, more ...string) string {
	expand := strings.NewReplacer("U/", "https://example.com/").Replace
	return zipped(append([]string{
		workbookFile, `<workbook xmlns:r="r"><sheets><sheet name="Pages" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="1" Target="/xl/a.xml"/><Relationship Id="2" Type="x/sharedStrings" Target="s.xml"/></Relationships>`,
		"xl/a.xml", "<worksheet><sheetData>" + expand(rows) + "</sheetData></worksheet>",
		"xl/s.xml", "<sst>" + expand(shared) + "</sst>",
	}, more...)...)
}

func inlineRows(texts ...string) (rows string) {
	for _, text := range texts {
		rows += `<row><c t="inlineStr"><is><t>` + text + `</t></is></c></row>`
	}
	return rows
}

const threeSharedRows = `<row><c t="s"><v>0</v></c></row><row><c t="s"><v>1</v></c></row><row r="7"><c t="s"><v>2</v></c></row>`

func TestWorkbookIsReadWholeOrRefused(t *testing.T) {
	for _, c := range []scenario{
		{name: "raw ampersand", file: rawWorkbook(inlineRows("U/a", "U/b?x&y", "U/c"), ""), want: "error: Pages: row 2: the workbook is damaged"},
		{name: "control character", file: rawWorkbook(inlineRows("U/a", "U/b", "\x0b"), ""), want: "error: row 3: the workbook is damaged"},
		{name: "damage above the URLs", file: rawWorkbook(inlineRows("R&D", "U/a"), ""), want: "error: row 1: the workbook is damaged"},
		{name: "damaged shared string", file: rawWorkbook(threeSharedRows, "<si><t>U/a</t></si><si><t>U/b</t></si><si><t>&</t></si>"), want: "error: row 7: the workbook is damaged"},
		{name: "missing shared string", file: rawWorkbook(threeSharedRows, "<si><t>U/a</t></si>"), want: "error: row 2: the workbook is damaged"},
		{name: "rich text", file: rawWorkbook(threeSharedRows,
			"<si><r><t>U/</t></r><r><t>a&amp;b</t></r></si><si><t>U/b</t><rPh><t>x</t></rPh></si><si><t>U/_x005F_x0041__x000D_</t></si>"), want: "/a&b /b /_x0041_"},
		{name: "formulas", file: rawWorkbook(inlineRows("URL")+`<row><c t="str"><f>A1</f><v>U/a</v></c></row><row><c><f>HYPERLINK("U/b")</f><v/></c></row>`, ""), want: "/a !3"},
		{name: "long cell", file: rawWorkbook(inlineRows(strings.Repeat("x", 2*textfile.MaxLine)), ""), want: "error: a cell is over the limit"},
		{name: "nesting", file: rawWorkbook(strings.Repeat("<a>", 200), ""), want: "error: nested over"},
		{name: "far column", file: rawWorkbook(`<row><c r="ZZZZ1"><v>1</v></c></row>`, ""), want: "error: 16384 columns"},
	} {
		c.check(t, c.file)
	}
}

func TestWorkbookStylesCostNoMemory(t *testing.T) {
	file := rawWorkbook(inlineRows("U/a"), "", "xl/styles.xml", "<styleSheet><cellXfs>"+strings.Repeat("<xf/>", 12_000_000)+"</cellXfs></styleSheet>")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	scenario{name: "12 million styles", want: "/a"}.check(t, file)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 10<<20 {
		t.Errorf("%d bytes were allocated", allocated)
	}
}

func TestSharedStringsSpillToAFile(t *testing.T) {
	var table sharedStrings
	defer table.close()
	text := func(i int) string { return fmt.Sprint(i, strings.Repeat("x", textfile.MaxLine)) }
	for i := range 40 {
		if err := table.add(text(i)); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 40 {
		if got, err := table.get(strconv.Itoa(i)); got != text(i) || err != nil || len(table.recent) >= sharedInMemory {
			t.Fatalf("text %d is %.10q, %v, with %d bytes held", i, got, err, len(table.recent))
		}
	}
}

func FuzzWorkbook(f *testing.F) {
	f.Add(threeSharedRows+inlineRows("U/a"), "<si><t>U/a</t></si><si/><si><r><t>_x0041_</t></r></si>")
	f.Fuzz(func(t *testing.T, rows, shared string) {
		if got, stats, err := summarize(strings.NewReader(rawWorkbook(rows, shared)), Options{}); err == nil && (got == "" || stats.Valid == 0) {
			t.Errorf("no error, and %s", stats)
		}
	})
}
