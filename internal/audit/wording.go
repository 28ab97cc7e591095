package audit

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/crawlvet/crawlvet/internal/read/page"
)

// The most text that an error page has: in all, with the site's menus around it, and of
// its own, with some advice and suggestions. An article about the error has more.
const (
	errorPageText    = 2500
	errorPageOwnText = 1000
)

// errorWording returns the words by which a 2xx page says that it does not exist or has failed, or "".
// It is not sure where a real page might use them too.
func errorWording(u *URL, facts page.Facts) (words string, isSure bool) {
	if !u.Response.HTML {
		return "", false
	}
	if failure := failureWording(u, facts); failure != "" {
		return failure, true
	}
	own, allText := page.Main.Of(facts), page.TextBytes.Of(facts)
	hasMenus := page.Main.In(facts) && own.TextBytes < allText-1
	if hasMenus && own.TextBytes > errorPageOwnText || !hasMenus && allText > errorPageText || own.Marks&page.HasMedia != 0 {
		return "", false
	}
	texts := []string{page.Title.Of(facts), page.H1.Of(facts)}
	switch {
	case allText <= len(page.Lead.Of(facts)) && u.hasFewerLinks(5):
		texts = append(texts, own.Text, page.Lead.Of(facts))
	case own.Marks&page.HasImage == 0:
		texts = append(texts, own.Text)
	}
	for i, text := range texts {
		if !mayTellOfError(text) {
			continue
		}
		isHeading := i < 2
		if !isHeading { // a heading has no full stop to part it from the first sentence
			text = strings.TrimPrefix(text, page.H1.Of(facts))
		}
		for clause := range statements(text) {
			if !saysNotFound(clause, strings.Contains(u.Path(), "404")) {
				continue
			}
			if !mayBeSaidOfAnything(clause) || !hasOtherSubject(facts, clause, isHeading) {
				return clause, true
			}
			words = clause
		}
	}
	if words == "" {
		words = appFailureWording(facts) // only a render tells whether it is the scripts' last word
	}
	return words, false
}

// statements gives the clauses of a text, less its questions: "Item not found? Call us."
func statements(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		text := strings.ReplaceAll(text, " - ", "|")
		start := 0
		for i, r := range text + "." {
			if !strings.ContainsRune("|:.!?–—·•»。", r) {
				continue
			}
			clause := strings.TrimSpace(text[start:i])
			if start = i + utf8.RuneLen(r); r != '?' && clause != "" && !yield(clause) {
				return
			}
		}
	}
}

// mayBeSaidOfAnything reports whether a clause leaves open that it is the page that is missing.
func mayBeSaidOfAnything(clause string) bool {
	return slices.Contains([]string{"not found", "no longer available", "introuvable", "404"}, strings.ToLower(clause))
}

// hasOtherSubject reports whether the page may be about something else than the error that a
// clause tells of. A heading may name a film, and a line under another heading may be a detail.
func hasOtherSubject(facts page.Facts, clause string, isHeading bool) bool {
	if !isHeading {
		return page.H1.Of(facts) != ""
	}
	for inTitle := range statements(page.Title.Of(facts)) {
		if len(inTitle) > len(clause) && strings.Contains(inTitle, clause) {
			return true
		}
	}
	return clause != "404" && page.Main.Of(facts).Marks&page.HasImage != 0
}

// failureWording returns the words by which a page says that the server has failed, or "".
// Such a page has next to nothing else, as the site's template has failed with the rest.
func failureWording(u *URL, facts page.Facts) string {
	const uncaught = "Fatal error: Uncaught" // PHP's, which a trace follows
	lead := page.Lead.Of(facts)
	switch {
	case !u.hasFewerLinks(3):
		return ""
	case strings.HasPrefix(lead, uncaught):
		return uncaught
	case page.TextBytes.Of(facts) > len(lead):
		return ""
	}
	for _, text := range []string{page.H1.Of(facts), lead} {
		for clause := range statements(text) {
			switch strings.TrimLeft(strings.ToLower(clause), "0235 ") {
			case "error establishing a database connection", "database connection error", "database connection failed", "unable to connect to the database",
				"there has been a critical error on this website", "the website encountered an unexpected error", "briefly unavailable for scheduled maintenance",
				"internal server error", "service unavailable", "service temporarily unavailable", "bad gateway":
				return clause
			}
			break // only what comes first is the page's subject
		}
	}
	return ""
}

// errorHints are parts of every phrase that saysNotFound knows, by their first byte.
var errorHints = func() (byFirst [256][]string) {
	for _, hint := range []string{"404", "found", "find", "xist", "longer", "no results", "no products", "gefunden", "trouv", "ncontrad", "trovat", "gevonden", "найден", "見つかり", "不存在"} {
		byFirst[hint[0]] = append(byFirst[hint[0]], hint)
	}
	return byFirst
}()

// mayTellOfError spares nearly every page the closer look.
func mayTellOfError(text string) bool {
	text = strings.ToLower(text)
	for i := range len(text) - 2 {
		for _, hint := range errorHints[text[i]] {
			if text[i+1] == hint[1] && strings.HasPrefix(text[i:], hint) {
				return true
			}
		}
	}
	return false
}

// saysNotFound needs the whole clause to say so: "Fixing a 404" does not.
func saysNotFound(clause string, numberInPath bool) bool {
	words := strings.FieldsFunc(strings.ToLower(clause), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	has404 := slices.Contains(words, "404")
	named := slices.Contains(words, "error") || len(words) == 1 && !numberInPath
	// "No products were found matching your selection"
	if i := slices.IndexFunc(words, func(word string) bool { return word == "matching" || word == "matched" }); i > 0 {
		words = words[:i]
	}
	switch strings.Join(slices.DeleteFunc(words, isFiller), " ") {
	case "":
		return has404 && named // "Product 404" is a product
	case "not found", "nothing found", "not be found", "cannot be found", "can t be found", "couldn t be found", "wasn t found",
		"can t find", "cannot find", "couldn t find", "not find", "not exist", "doesn t exist", "no longer exists", "no longer available",
		"no products found", "no products", "no results found", "no results", "no items found", "no posts found", "no articles found", "no found",
		"seite nicht gefunden", "introuvable", "non trouvée", "página no encontrada", "página não encontrada", "pagina non trovata",
		"pagina niet gevonden", "страница не найдена", "ページが見つかりません", "页面不存在":
		return true
	}
	return false
}

func isFiller(word string) bool {
	switch word {
	case "404", "error", "fehler", "erreur", "http", "oops", "whoops", "sorry", "the", "this", "that", "requested",
		"page", "product", "item", "article", "post", "file", "url", "content", "we", "you", "re", "are", "were",
		"looking", "for", "is", "was", "could", "does":
		return true
	}
	return false
}

// ContentHash is the same for pages that differ only in markup. It is empty for what is not HTML.
func (r *Response) ContentHash() string {
	if !r.HTML {
		return ""
	}
	return fmt.Sprintf("%016x", r.Hash)
}
