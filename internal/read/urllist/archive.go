package urllist

import (
	"archive/zip"
	"errors"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/textfile"
)

// Limits on one input, after decompression.
const (
	MaxBytes    = 64 << 30
	maxWorkbook = 1 << 30
)

// Zip reads a workbook, or the files of an archive that hold the list.
func (l *list) Zip(archive *zip.Reader, members []textfile.Member) error {
	holds := func(name string) bool {
		return slices.ContainsFunc(members, func(m textfile.Member) bool { return strings.EqualFold(m.Name, name) })
	}
	switch {
	case holds("xl/workbook.bin"), holds("mimetype") && holds("content.xml"), holds("Index/Document.iwa"):
		return errors.New("this is an .xlsb, .ods or Numbers workbook; save it as .xlsx or CSV")
	case holds(workbookFile) && textfile.UnpackedSize(archive) > maxWorkbook:
		return textfile.OverLimit("the unpacked workbook", maxWorkbook)
	case holds(workbookFile):
		return l.readWorkbook(archive)
	}
	var parts []part
	for _, m := range members {
		parts = append(parts, part{m.Name, func(l *list) error { return m.Read(l) }})
	}
	return l.readParts(parts)
}

// Member reads a file of a tar archive. All are read, since they cannot be compared first.
func (l *list) Member(m textfile.Member) error {
	outer := l.source
	l.source += " > " + m.Name
	err := m.Read(l)
	if err == nil {
		l.source = outer
	}
	return err
}
