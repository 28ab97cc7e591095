package urllist

import (
	"slices"
	"strings"
	"unicode"
)

// What the exports of known tools call things. Content finds the URL column;
// names only settle a choice, so an unknown translation is still read.

// normal gives "Page_Path " and "page path" one spelling.
func normal(heading string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool {
		return unicode.IsSpace(r) || r == '_' || r == '-'
	}), " ")
}

// isPreferredHeading is true of a name for the URL that a row is about.
func isPreferredHeading(heading string) bool {
	switch normal(heading) {
	case "url", "urls", "current url", "page url", "top pages", "die häufigsten seiten", "上位のページ",
		"page path and screen class", "page path + query string", "page path", "landing page + query string", "landing page":
		return true
	}
	return isCrawlHeading(heading)
}

// isCrawlHeading is true of Screaming Frog's first column, in its languages.
func isCrawlHeading(heading string) bool {
	switch normal(heading) {
	case "address", "adresse", "dirección", "indirizzo", "endereço", "アドレス":
		return true
	}
	return false
}

// isBacklinkTarget tells a backlink export, whose other URL is on another
// site, from a table of redirects, where either column may be meant.
func isBacklinkTarget(header record, column int) bool {
	return normal(header.cell(column)) == "target url" && slices.ContainsFunc(header.cells, func(cell string) bool {
		return slices.Contains([]string{"referring page url", "page ascore", "source title"}, normal(cell))
	})
}

// isURLHeading is true of a word or two that can head a column of URLs.
func isURLHeading(heading string) bool {
	if len(heading) > 60 || strings.ContainsAny(heading, "/.") {
		return false
	}
	words := strings.Fields(normal(heading))
	return isPreferredHeading(heading) || len(words) <= 2 && slices.ContainsFunc(words, func(word string) bool {
		switch strings.TrimSuffix(strings.TrimSuffix(word, ":"), "s") {
		case "url", "uri", "loc", "link", "page", "path", "addresse", "site", "website", "domain", "host", "hostname", "origin",
			"seite", "seiten", "página", "pagina", "ページ":
			return true
		}
		return false
	})
}

// isSettingsHeader is true of Search Console's Metadata and Filters, which may name a sitemap or a page.
func isSettingsHeader(header record) bool {
	return header.width() == 2 &&
		slices.Contains([]string{"property", "filter", "eigenschaft", "propriété", "filtre", "propiedad", "propriedade", "proprietà", "filtro", "プロパティ", "フィルタ"}, normal(header.cell(0))) &&
		slices.Contains([]string{"value", "wert", "valeur", "valor", "valore", "値"}, normal(header.cell(1)))
}

func isHostHeading(heading string) bool {
	return slices.Contains([]string{"host", "hostname", "host name"}, normal(heading))
}

// isPlaceholder is true of what analytics tools and rank trackers write where they have no value.
func isPlaceholder(cell string) bool {
	if cell == "" || len(cell) > len("not in top 100") {
		return false
	}
	switch strings.ToLower(cell) {
	case "(not set)", "(other)", "(none)", "grand total", "total", "totals", "n/a", "#n/a", "null", "not ranked", "not ranking", "not in top 100":
		return true
	}
	return strings.Trim(cell, "-–—") == ""
}

func isBlank(cell string) bool { return cell == "" || isPlaceholder(cell) }

// trafficColumn picks by its name the column that counts visits, or -1.
func trafficColumn(header record) int {
	if i := slices.IndexFunc(header.cells, isClicksHeading); i >= 0 {
		return i
	}
	for _, name := range []string{"views", "pageviews", "sessions", "current organic traffic", "current traffic", "organic traffic", "traffic", "hits", "weight"} {
		if i := columnNamed(header, name); i >= 0 {
			return i
		}
	}
	return -1
}

// isClicksHeading takes "Last 28 days Clicks" too, but not the period that it is compared with.
func isClicksHeading(heading string) bool {
	words := strings.Fields(normal(heading))
	return !slices.Contains(words, "previous") && !slices.Contains(words, "difference") && !slices.Contains(words, "per") &&
		slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"clicks", "klicks", "clics", "clic", "cliques", "klikken", "kliknięcia", "クリック数",
				"клики", "кліки", "kliknutí", "tıklamalar", "kattintások", "klik", "klick", "klikk", "클릭수", "点击次数", "點擊", "النقرات"}, word)
		})
}

// estimated is the unit of traffic that may have a fraction. The others are counts.
const estimated = "traffic"

// trafficUnit says in a word what a column counts.
func trafficUnit(heading string) string {
	switch name := normal(heading); {
	case isClicksHeading(heading):
		return "clicks"
	case slices.Contains([]string{"views", "pageviews", "sessions", "hits", "impressions"}, name):
		return name
	}
	return estimated
}
