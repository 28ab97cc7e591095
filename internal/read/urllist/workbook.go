package urllist

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	slashpath "path"
	"regexp"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/textfile"
)

// An xlsx file is read here and not with excelize, which ends a sheet in silence
// at bad XML, and loads parts that hold no cell, such as the styles, whole.

const workbookFile = "xl/workbook.xml"

// workbook is an xlsx file: a zip of XML files.
type workbook struct {
	files  map[string]*zip.File // by name, in lower case
	shared sharedStrings
}

func (l *list) readWorkbook(archive *zip.Reader) error {
	book := &workbook{files: map[string]*zip.File{}}
	for _, f := range archive.File {
		book.files[strings.ToLower(f.Name)] = f
	}
	defer book.shared.close()
	sheets, err := book.sheets()
	if err != nil {
		return fmt.Errorf("damaged xlsx file: %w", err)
	}
	l.noteUnusedBot()
	return l.readParts(sheets)
}

// sheets reads the workbook's directory and its shared strings.
func (b *workbook) sheets() (sheets []part, err error) {
	fileByID := map[string]string{}
	sharedFile := ""
	err = b.eachElement("xl/_rels/workbook.xml.rels", "Relationship", func(_ *xmlFile, e xml.StartElement) error {
		target, isAbsolute := strings.CutPrefix(attribute(e, "Target"), "/")
		if !isAbsolute {
			target = slashpath.Join("xl", target)
		}
		if strings.HasSuffix(attribute(e, "Type"), "/sharedStrings") {
			sharedFile = target
		}
		if f := b.files[strings.ToLower(target)]; f != nil && len(fileByID) < textfile.MaxMembers {
			fileByID[fmt.Sprintf("%.100s", attribute(e, "Id"))] = f.Name
		}
		return nil
	})
	err = cmp.Or(err, b.eachElement(workbookFile, "sheet", func(_ *xmlFile, e xml.StartElement) error {
		if len(sheets) == textfile.MaxMembers {
			return fmt.Errorf("it has over the limit of %d sheets", textfile.MaxMembers)
		}
		file := fileByID[attribute(e, "id")]
		sheets = append(sheets, part{fmt.Sprintf("%.100s", attribute(e, "name")), func(l *list) error { return l.readSheet(b, file) }})
		return nil
	}))
	if err == nil && sharedFile != "" {
		// Damage here is reported by the first row that needs what was lost.
		b.shared.damage = b.eachElement(sharedFile, "si", func(file *xmlFile, _ xml.StartElement) error {
			text, err := file.cellText()
			if err != nil {
				return err
			}
			return b.shared.add(text)
		})
	}
	return sheets, err
}

func (b *workbook) eachElement(fileName, name string, visit func(*xmlFile, xml.StartElement) error) error {
	file, err := b.open(fileName)
	if err != nil {
		return err
	}
	defer file.Close()
	for err == nil {
		var token xml.Token
		token, err = file.next()
		if e, starts := token.(xml.StartElement); starts && e.Name.Local == name {
			err = visit(file, e)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (l *list) readSheet(book *workbook, fileName string) error {
	file, err := book.open(fileName)
	if err != nil {
		return fmt.Errorf("damaged xlsx file: %w", err)
	}
	defer file.Close()
	s := &sheet{list: l, file: file, shared: &book.shared}
	err = l.readTables(s.next, sheetCells)
	if s.err == nil || errors.Is(s.err, io.EOF) || l.stopped {
		return err
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](s.err); ok {
		s.err = fmt.Errorf("the workbook is damaged here (%.100s): export it again, or as CSV", syntax.Msg)
	}
	return fmt.Errorf("row %d: %w", max(s.row.number, 1), s.err)
}

// sheet yields the rows of a worksheet.
type sheet struct {
	list     *list
	file     *xmlFile
	shared   *sharedStrings
	row      record
	column   int  // of the next cell that gives no reference
	size     int  // of the row's text
	afterGap bool // row is yet to be yielded: the empty rows above it went first
	err      error
}

func (s *sheet) next() (record, bool) {
	if s.afterGap {
		s.afterGap = false
		return s.row, true
	}
	previous := s.row.number
	for s.err == nil {
		var token xml.Token
		switch token, s.err = s.file.next(); e := token.(type) {
		case xml.StartElement:
			switch e.Name.Local {
			case "row":
				number, _ := strconv.Atoi(attribute(e, "r"))
				s.row, s.column, s.size = record{cmp.Or(number, previous+1), s.row.cells[:0]}, 0, 0
			case "c":
				s.err = s.readCell(e)
			}
		case xml.EndElement:
			if e.Name.Local != "row" {
				continue
			}
			if s.afterGap = s.row.number > previous+1; s.afterGap {
				return record{number: previous + 1}, true
			}
			return s.row, true
		}
	}
	return record{}, false
}

func (s *sheet) readCell(e xml.StartElement) error {
	column := s.column
	if letters := strings.TrimRight(attribute(e, "r"), "0123456789"); letters != "" {
		column = columnIndex(letters)
	}
	s.column = column + 1
	text, err := s.file.cellText()
	if err == nil && text != "" && attribute(e, "t") == "s" {
		text, err = s.shared.get(textfile.Trim(text))
	}
	text = textfile.Trim(text)
	s.size += len(text)
	switch {
	case err != nil || text == "":
		return err
	case column >= maxColumns:
		return fmt.Errorf("the table has over the limit of %d columns", maxColumns)
	case s.size > textfile.MaxLine:
		return textfile.OverLimit("the row", textfile.MaxLine)
	}
	s.row.cells = append(s.row.cells, make([]string, max(column+1-len(s.row.cells), 0))...)
	s.row.cells[column] = text
	return s.list.unpacker.Expand(len(text)) // one long shared string may fill every cell
}

// columnIndex gives 0 for A and 26 for AA, and maxColumns for what is no column.
func columnIndex(letters string) int {
	number := 0
	for _, letter := range strings.ToUpper(letters) {
		if letter < 'A' || letter > 'Z' || number > maxColumns {
			return maxColumns
		}
		number = 26*number + int(letter-'A') + 1
	}
	return number - 1
}

// maxDepth is far past the nesting of any real workbook.
const maxDepth = 100

// xmlFile yields tokens, and bounds the two things that the decoder keeps: a token and the open elements.
type xmlFile struct {
	io.Closer
	decoder *xml.Decoder
	limited *io.LimitedReader
	depth   int
}

func (b *workbook) open(name string) (*xmlFile, error) {
	f := b.files[strings.ToLower(name)]
	if f == nil {
		return nil, fmt.Errorf("%s is missing", cmp.Or(name, "the sheet"))
	}
	content, err := f.Open()
	if err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: content}
	return &xmlFile{Closer: content, decoder: xml.NewDecoder(limited), limited: limited}, nil
}

func (f *xmlFile) next() (xml.Token, error) {
	f.limited.N = textfile.MaxLine
	token, err := f.decoder.Token()
	switch token.(type) {
	case xml.StartElement:
		f.depth++
	case xml.EndElement:
		f.depth--
	}
	switch {
	case f.limited.N == 0:
		return nil, textfile.OverLimit("a cell", textfile.MaxLine)
	case f.depth > maxDepth:
		return nil, fmt.Errorf("its XML is nested over the limit of %d deep", maxDepth)
	}
	return token, err
}

// cellText reads to the end of the element just begun, a cell or a shared string.
// A formula that was never calculated gives itself, so that it does not pass for an empty cell.
func (f *xmlFile) cellText() (string, error) {
	var text, formula []byte
	inside, isPhonetic, isCalculated := "", false, false
	for outer := f.depth - 1; f.depth > outer; {
		token, err := f.next()
		if err != nil {
			return "", err
		}
		switch e := token.(type) {
		case xml.StartElement:
			inside = e.Name.Local
			isPhonetic = isPhonetic || inside == "rPh" // a reading aid for Japanese, not part of the text
		case xml.EndElement:
			inside = ""
			isPhonetic = isPhonetic && e.Name.Local != "rPh"
		case xml.CharData:
			if inside == "f" {
				formula = append([]byte("="), e...)
			} else if (inside == "v" || inside == "t") && !isPhonetic {
				text, isCalculated = append(text, e...), true
			}
		}
		if len(text) > textfile.MaxLine {
			return "", textfile.OverLimit("a cell", textfile.MaxLine)
		}
	}
	if !isCalculated && strings.Contains(string(formula), "://") {
		return string(formula), nil
	}
	return unescapeCell(string(text)), nil
}

// cellEscape is how xlsx writes a character that XML forbids.
var cellEscape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescapeCell(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return cellEscape.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16) // the pattern admits only digits
		return string(rune(code))
	})
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
