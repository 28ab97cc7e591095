package urllist

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/textfile"
	"github.com/crawlvet/crawlvet/weburl"
)

// A redirect map has two URLs in a row: an old one, and where it is expected to lead.

// noExpected is the value of Options.Expected for a map with old URLs only.
const noExpected = "none"

// side is what a heading says of its column.
type side uint8

const (
	unsaid side = iota
	oldSide
	newSide
)

var (
	oldWords = strings.Fields(`old from source src original origin legacy before existing previous
		alt alte alter von quelle ancien ancienne antigua antiguo origen vecchio vecchia antiga oud oude 旧url`)
	newWords = strings.Fields(`new to target destination dest expected final after
		neu neue neuer nach ziel nouveau nouvelle cible nueva nuevo destino nuovo nuova nova nieuw nieuwe 新url`)
	wordInHeading = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+(?:URL)?|\p{Lu}+`)
)

func sideOf(heading string) side {
	has := func(known []string) bool {
		return slices.ContainsFunc(wordInHeading.FindAllString(heading, -1), func(word string) bool {
			word = strings.ToLower(word)
			return slices.Contains(known, word) || slices.Contains(known, strings.TrimSuffix(word, "url"))
		})
	}
	switch {
	case has(oldWords): // also in "URL to redirect from"
		return oldSide
	case slices.Contains([]string{"redirect", "redirect url", "redirect uri", "redirected url"}, normal(heading)),
		has(newWords) && !strings.HasSuffix(normal(heading), "to redirect"):
		return newSide
	}
	return unsaid
}

// choosePair goes by the options, then by the headings, and then takes the old URL to stand first.
func (l *list) choosePair(t *layout, data []record) (err error) {
	t.url, t.expected = -1, -1
	if l.Column != "" {
		if t.url, err = l.chooseURLColumn(t, data); err != nil {
			return err
		}
	}
	seeksExpected := l.Expected == ""
	if !seeksExpected && l.Expected != noExpected {
		if t.expected = columnNamed(t.header, l.Expected); t.expected < 0 || t.expected >= t.width || t.expected == t.url {
			return fmt.Errorf("--expected %q is not another column among %s", l.Expected, t.labels(upTo(t.width)))
		}
	}
	var bySide [newSide + 1][]int
	for column := range t.width {
		urls, bare, filled := l.survey(data, column)
		s := sideOf(t.header.cell(column))
		// A column that is headed "New URL" counts even if its cells are wrong, so that they are reported.
		holdsURLs := urls > 0 && (s != unsaid || 2*urls > filled) || 2*(urls+bare) > filled || s == newSide && isURLHeading(t.header.cell(column))
		if holdsURLs && column != t.url && column != t.expected && !isHostHeading(t.header.cell(column)) {
			bySide[s] = append(bySide[s], column)
		}
	}
	olds, news, others := bySide[oldSide], bySide[newSide], bySide[unsaid]
	switch all := slices.Sorted(slices.Values(slices.Concat(olds, news, others))); {
	case t.url >= 0:
	case len(all) == 0:
		return fmt.Errorf("%w in %s", ErrNoURLs, t.labels(upTo(t.width)))
	case len(olds) == 1:
		t.url = olds[0]
	case len(olds) == 0 && len(others) > 0 && (len(all) <= 2 || len(others) == 1):
		t.url, others = others[0], others[1:]
	default:
		return fmt.Errorf("cannot tell which of %s has the old URLs: choose it with --column, and the other with --expected", t.labels(all))
	}
	if len(news) == 0 {
		news = others
	}
	if seeksExpected && len(news) > 1 {
		return fmt.Errorf("the expected URLs could be in %s: choose one with --expected", t.labels(news))
	} else if seeksExpected && len(news) == 1 {
		t.expected = news[0]
	}
	return nil
}

// holdsPair reports whether a separator cuts some line into two URLs.
func holdsPair(sample []textfile.Line, separator byte) bool {
	return slices.ContainsFunc(splitSample(sample, separator), func(r record) bool { return count(r.cells, isURLCell) > 1 })
}

// spacedPair is a line such as "/old /new" or "/old -> /new".
var spacedPair = regexp.MustCompile(`^(\S+)\s+(?:(?:[-=]*>|→)\s*)?((?:/|https?://)\S*?);?$`)

// addPair is add for a map. An expected path is on the base, or else on the old URL's site.
func (l *list) addPair(number int, old, expected string) error {
	if match := spacedPair.FindStringSubmatch(old); match != nil && expected == "" {
		old, expected = match[1], match[2]
	}
	l.row = Row{Text: old, Source: l.source, Number: number}
	l.prepare(&l.row)
	if !isBlank(expected) && l.Expected != noExpected {
		l.row.ExpectedText = plain.WithoutCredentials(expected)
		l.row.ExpectsGone = slices.Contains(goneWords, strings.ToLower(expected))
	}
	if l.row.Err == nil && l.row.ExpectedText != "" && !l.row.ExpectsGone {
		l.prepareExpected(expected)
	}
	return l.deliver()
}

// goneWords say that an old URL is meant to have no successor.
var goneWords = []string{"410", "404", "gone", "410 gone", "404 not found", "removed", "deleted"}

func (l *list) prepareExpected(text string) {
	row := &l.row
	shape := shapeOf(text, false)
	// A name such as boots.html may start at the root or at the old URL's folder. At the top level, those are one.
	if shape == notURL && strings.ContainsAny(text, "./") && !strings.ContainsAny(text, ": ") && text[0] != '.' && strings.Count(row.URL.Path(), "/") == 1 {
		text = "/" + text
	}
	target := Row{Text: text}
	(&preparer{Options: Options{Base: cmp.Or(l.Base, row.URL)}}).prepare(&target)
	row.Expected, row.AnyScheme = target.URL, shape == bareHost
	if target.Err != nil {
		row.URL, row.Err = weburl.URL{}, fmt.Errorf("the expected URL, %.80q: %w", target.Text, target.Err)
	}
}
