package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
)

// Sites keep some kinds of page out of search, or out of their sitemaps, on purpose.
// This file tells those kinds by their URLs.

// isAuxiliary reports whether p is of a kind that is often not meant for search.
func isAuxiliary(p *audit.Page) bool {
	return isViewOfAnother(p) || isLaterPage(p) || isDateArchive(p) || hasAuxiliaryName(p.Path())
}

// isViewOfAnother reports whether p's query does more than say which page is meant: it sorts, filters or edits.
func isViewOfAnother(p *audit.Page) bool {
	for name := range parametersOf(p) {
		if !strings.HasSuffix(name, "_id") && !slices.Contains([]string{"id", "p", "pid", "cat", "title", "route", "path", "slug", "sku", "product", "article"}, name) {
			return true
		}
	}
	return false
}

// parametersOf gives each name in p's query, in lower case, with its value.
func parametersOf(p *audit.Page) func(yield func(name, value string) bool) {
	return func(yield func(name, value string) bool) {
		_, query, _ := strings.Cut(p.Target(), "?")
		for parameter := range strings.SplitSeq(query, "&") {
			if name, value, _ := strings.Cut(parameter, "="); name != "" && !yield(strings.ToLower(name), value) {
				return
			}
		}
	}
}

var laterPagePath = regexp.MustCompile(`(?i)/(page[/_-]?|seite[/-]|pagina[/-]|comment-page-)\d+(/|\.html?)?$`)

// isLaterPage reports whether p goes on with a list, as /blog/page/2/ and ?page=2 do.
func isLaterPage(p *audit.Page) bool {
	for name, value := range parametersOf(p) {
		isCounter := slices.Contains([]string{"page", "paged", "pg", "cpage", "start", "offset", "pagenumber"}, name) || strings.HasSuffix(name, "-page")
		if isCounter && isNumber(value) {
			return true
		}
	}
	path := p.Path()
	return endsInDigit(path) && laterPagePath.MatchString(path)
}

var dateArchivePath = regexp.MustCompile(`^(/(blog|news|archives?|date|posts))*/(19|20)\d\d(/[01]?\d(/[0-3]?\d)?)?/?$|/(19|20)\d\d/[01]\d(/[0-3]\d)?/?$`)

// isDateArchive reports whether p lists the posts of a year, a month or a day.
func isDateArchive(p *audit.Page) bool {
	for name, value := range parametersOf(p) {
		if name == "m" && len(value) >= len("2024") && isNumber(value) { // WordPress without permalinks
			return true
		}
	}
	path := p.Path()
	return endsInDigit(path) && dateArchivePath.MatchString(path)
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// endsInDigit spares most paths a regular expression.
func endsInDigit(path string) bool {
	path = strings.TrimRight(path, "/.html")
	return path != "" && isNumber(path[len(path)-1:])
}

// auxiliaryNames are those of folders, files and hosts.
var auxiliaryNames = func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(`tag tags tagged label labels author authors category categories archive archives search feed attachment
		login log-in signin sign-in logout register signup sign-up wp-login wp-admin wp-json admin auth password account accounts my-account
		user users profile profiles member members dashboard app cart basket checkout order orders wishlist compare thanks thank-you unsubscribe
		print amp embed share preview draft drafts private internal staging dev test old go out redirect lp landing
		legal privacy privacy-policy terms imprint impressum datenschutz cookies cookie-policy _sources _modules genindex`) {
		names[name] = true
	}
	return names
}()

func hasAuxiliaryName(path string) bool {
	for segment := range strings.SplitSeq(strings.ToLower(path), "/") {
		if name, _, _ := strings.Cut(segment, "."); auxiliaryNames[name] || strings.HasPrefix(name, "special:") {
			return true
		}
	}
	return false
}

// hostOf leaves out of an origin what its twins differ in: the scheme and www.
func hostOf(origin *audit.Origin) string {
	_, host, _ := strings.Cut(origin.Name, "://")
	return strings.TrimPrefix(host, "www.")
}
