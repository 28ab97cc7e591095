package urllist

import (
	"errors"
	"fmt"
	slashpath "path"
	"slices"
	"strings"
)

// allParts is the value of Options.Sheet that reads every part with URLs.
const allParts = "*"

// part is a file of a zip or a sheet of a workbook.
type part struct {
	name string
	read func(*list) error
}

func (p part) isNamed(name string) bool {
	base := slashpath.Base(p.name)
	return slices.ContainsFunc([]string{p.name, base, strings.TrimSuffix(base, slashpath.Ext(base))},
		func(own string) bool { return strings.EqualFold(own, name) })
}

func (l *list) readParts(parts []part) error {
	chosen, err := l.chooseParts(parts)
	if err != nil {
		return err
	}
	outer := l.source
	for _, p := range chosen {
		if l.source = outer + " > " + p.name; len(parts) > 1 && len(chosen) == 1 && l.Sheet == "" {
			l.note("chosen among %d parts", len(parts))
		}
		if err := p.read(l); err != nil {
			return err
		}
	}
	return nil
}

func (l *list) chooseParts(parts []part) ([]part, error) {
	if i := slices.IndexFunc(parts, func(p part) bool { return p.isNamed(l.Sheet) }); i >= 0 && l.Sheet != "" {
		return parts[i : i+1], nil
	}
	switch {
	case len(parts) == 1:
		return parts, nil
	case l.Sheet != "" && l.Sheet != allParts:
		return nil, fmt.Errorf("--sheet %q is not among %s", l.Sheet, partNames(parts))
	}
	var found [titledURLs + 1][]part
	var withURLs []part
	for _, p := range parts {
		if c := l.probe(p); c == titledURLs || c != noURLs && !isSearchConsoleExtra(p) {
			found[c], withURLs = append(found[c], p), append(withURLs, p)
		}
	}
	lists := slices.Concat(found[titledURLs], found[someURLs])
	switch {
	case len(withURLs) == 0:
		return nil, noURLsIn(parts, l.Column)
	case len(withURLs) == 1 || l.Sheet == allParts:
		return withURLs, nil
	case len(lists) == 1:
		return lists, nil
	case len(found[titledURLs]) == 1 && slices.ContainsFunc(parts, isSearchConsoleExtra):
		return found[titledURLs], nil
	}
	return nil, fmt.Errorf("there are URLs in %s: choose one with --sheet, or all with --sheet '*'", partNames(withURLs))
}

// isSearchConsoleExtra is true of the parts of an export in which a URL is a setting or a query.
func isSearchConsoleExtra(p part) bool {
	return slices.ContainsFunc([]string{"Filters", "Filter", "Filtres", "Filtros", "Filtri", "フィルタ",
		"Metadata", "Metadaten", "Métadonnées", "Metadatos", "Metadados", "Metadati", "メタデータ", "Queries", "Suchanfragen"}, p.isNamed)
}

// content is how surely a part is a list of URLs.
type content uint8

const (
	noURLs    content = iota
	bareNames         // a column of words with dots, as search queries can be
	someURLs
	titledURLs // in a column of a known name
)

// probe reads a part as far as its first URL. One that fails in another way
// counts as having URLs, so that it is not passed over in silence.
func (l *list) probe(p part) content {
	trial := &list{preparer: l.preparer, probing: true, unpacker: l.unpacker, pattern: l.pattern, content: someURLs,
		each: func(*Row) error { return errors.New("found") }}
	trial.Note, trial.Weight = nil, noWeight
	err := trial.finish(p.read(trial))
	if errors.Is(err, ErrNoURLs) {
		return noURLs
	}
	return trial.content
}

func noURLsIn(parts []part, column string) error {
	hint := ""
	if column != "" {
		hint = fmt.Sprintf(" under --column %q", column)
	} else if slices.ContainsFunc(parts, func(p part) bool { return p.isNamed("Critical issues") }) {
		hint = ". This is Search Console's overview: open one of its reasons and export that"
	}
	return fmt.Errorf("%w in %s%s", ErrNoURLs, partNames(parts), hint)
}

func partNames(parts []part) string {
	if len(parts) == 0 {
		return "an empty archive"
	}
	var names []string
	for _, p := range parts[:min(len(parts), 12)] {
		names = append(names, fmt.Sprintf("%.60q", p.name))
	}
	if len(parts) > len(names) {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}
