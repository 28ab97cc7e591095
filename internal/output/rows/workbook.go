package rows

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
)

// Workbook streams an xlsx file of several sheets. It writes the few parts that it
// needs itself, since a general library takes several times as long for each cell.
type Workbook struct {
	archive *zip.Writer
	sheets  []string
}

// NewWorkbook starts a file. Add a sheet or more with [NewSheet], and then call Close.
func NewWorkbook(out io.Writer) *Workbook {
	archive := zip.NewWriter(out)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	return &Workbook{archive: archive}
}

// NewSheet adds a sheet, which must be closed before the next is added.
func NewSheet[T any](book *Workbook, name string, columns []Column[T]) *Writer[T] {
	w, headings := newWriter(XLSX, columns)
	w.encoder = &sheet{book: book, name: name, headings: headings}
	return w
}

// longestSheetName is Excel's limit.
const longestSheetName = 31

// addSheet returns where the sheet's XML goes. A name that is taken gets a number.
func (b *Workbook) addSheet(wanted string) (io.Writer, error) {
	stem := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || strings.ContainsRune(`:\/?*[]'"<>&`, r) {
			return '_'
		}
		return r
	}, cmp.Or(wanted, "Sheet"))
	name := stem[:min(len(stem), longestSheetName)]
	if wanted == "" {
		name += fmt.Sprint(len(b.sheets) + 1)
	}
	for n := 2; slices.ContainsFunc(b.sheets, func(taken string) bool { return strings.EqualFold(taken, name) }); n++ {
		name = fmt.Sprintf("%.*s (%d)", longestSheetName-6, stem, n)
	}
	b.sheets = append(b.sheets, name)
	return b.archive.Create(fmt.Sprintf("xl/worksheets/sheet%d.xml", len(b.sheets)))
}

const (
	xmlHeader     = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas       = "http://schemas.openxmlformats.org/"
	spreadsheetML = schemas + "spreadsheetml/2006/main"
	relationTypes = schemas + "officeDocument/2006/relationships"
	contentTypes  = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	// styles has three kinds of cell: plain, a heading, and wrapped text.
	styles = `<styleSheet xmlns="` + spreadsheetML + `">` +
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="3">` +
		`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" applyAlignment="1"><alignment vertical="top"/></xf>` +
		`<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>` +
		`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>` +
		`</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
	headingStyle = ` s="1"`
	wrappedStyle = ` s="2"`
)

// Close finishes the file. It does not close the underlying writer.
func (b *Workbook) Close() error {
	relation := func(id int, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, id, relationTypes, kind, target)
	}
	relations := func(all string) string {
		return `<Relationships xmlns="` + schemas + `package/2006/relationships">` + all + `</Relationships>`
	}
	override := func(part, kind string) string {
		return `<Override PartName="/xl/` + part + `" ContentType="` + contentTypes + kind + `+xml"/>`
	}
	var sheets, links, types strings.Builder
	for i, name := range b.sheets {
		part := fmt.Sprintf("worksheets/sheet%d.xml", i+1)
		fmt.Fprintf(&sheets, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, name, i+1)
		links.WriteString(relation(i+1, "worksheet", part))
		types.WriteString(override(part, "worksheet"))
	}
	for _, part := range []struct{ name, xml string }{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>` +
			override("workbook.xml", "sheet.main") + override("styles.xml", "styles") + types.String() + `</Types>`},
		{"_rels/.rels", relations(relation(1, "officeDocument", "xl/workbook.xml"))},
		{"xl/workbook.xml", `<workbook xmlns="` + spreadsheetML + `" xmlns:r="` + relationTypes + `"><bookViews><workbookView/></bookViews><sheets>` + sheets.String() + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relations(links.String() + relation(len(b.sheets)+1, "styles", "styles.xml"))},
		{"xl/styles.xml", styles},
	} {
		w, err := b.archive.Create(part.name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, xmlHeader+part.xml); err != nil {
			return err
		}
	}
	return b.archive.Close()
}
