package audit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/crawlvet/crawlvet/internal/read/page"
)

// The most text that an error page has: in all, with the site's menus around it, and of
// its own, with some advice and suggestions. An article about the error has more.
const (
	errorPageText    = 2500
	errorPageOwnText = 1000
)

// errorWording returns the words by which a 2xx page says that it does not exist, or "".
func errorWording(u *URL, facts page.Facts) string {
	if !u.Response.HTML {
		return ""
	}
	own, allText := page.Main.Of(facts), page.TextBytes.Of(facts)
	hasMenus := page.Main.In(facts) && own.TextBytes < allText-1
	if hasMenus && own.TextBytes > errorPageOwnText || !hasMenus && allText > errorPageText || own.Marks&page.HasMedia != 0 {
		return ""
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
		if isHeading := i < 2; !isHeading { // a heading has no full stop to part it from the first sentence
			text = strings.TrimPrefix(text, page.H1.Of(facts))
		}
		for clause := range strings.FieldsFuncSeq(strings.ReplaceAll(text, " - ", "|"), endsClause) {
			if saysNotFound(clause, strings.Contains(u.Path(), "404")) {
				return strings.TrimSpace(clause)
			}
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

func endsClause(r rune) bool { return strings.ContainsRune("|:.!?–—·•»。", r) }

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
