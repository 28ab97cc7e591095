package audit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/crawlvet/crawlvet/internal/read/page"
)

// An error page with the site's menus around it still has less text than this,
// as a rule, and an article about the error has more.
const errorPageText = 2500

// errorWording returns the words by which a 2xx page says that it does not exist, or "".
func errorWording(u *URL, facts page.Facts) string {
	if !u.Response.HTML {
		return ""
	}
	texts := []string{page.Title.Of(facts), page.H1.Of(facts)}
	if page.TextBytes.Of(facts) <= len(page.Lead.Of(facts)) && u.hasFewerLinks(5) {
		texts = append(texts, page.Lead.Of(facts))
	}
	for _, text := range texts {
		if !mayTellOfError(text) {
			continue
		}
		path := strings.ToLower(u.Path())
		if page.TextBytes.Of(facts) > errorPageText && (strings.Contains(path, "404") || strings.Contains(path, "found")) {
			return ""
		}
		for clause := range strings.FieldsFuncSeq(strings.ReplaceAll(text, " - ", "|"), endsClause) {
			if saysNotFound(clause, strings.Contains(path, "404")) {
				return strings.TrimSpace(clause)
			}
		}
	}
	return ""
}

// errorHints are parts of every phrase that saysNotFound knows, by their first byte.
var errorHints = func() (byFirst [256][]string) {
	for _, hint := range []string{"404", "found", "find", "xist", "longer", "gefunden", "trouv", "ncontrad", "trovat", "gevonden", "найден", "見つかり", "不存在"} {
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
	switch strings.Join(slices.DeleteFunc(words, isFiller), " ") {
	case "":
		return has404 && named // "Product 404" is a product
	case "not found", "nothing found", "not be found", "cannot be found", "can t be found", "couldn t be found", "wasn t found",
		"can t find", "cannot find", "couldn t find", "not find", "not exist", "doesn t exist", "no longer exists", "no longer available",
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

// shellText is the most text that an empty shell has.
const shellText = 200

// isShell reports whether a page has scripts, nothing to follow, and no text
// but "Loading…" or a request for JavaScript.
func isShell(u *URL, facts page.Facts) bool {
	if u.IsCut() || page.Scripts.Of(facts) == 0 || page.TextBytes.Of(facts) > shellText || u.Holds&(ClickKinds|RedirectKinds) != 0 {
		return false
	}
	text := strings.ToLower(page.Lead.Of(facts))
	return text == "" || strings.Contains(text, "javascript") || strings.Contains(text, "please wait") ||
		strings.HasPrefix(text, "loading") || strings.HasSuffix(strings.TrimRight(text, ".… "), " loading")
}

// isBlank reports whether a page shows nothing, and has no script that could.
func isBlank(u *URL, facts page.Facts) bool {
	return u.Response.HTML && page.Scripts.Of(facts) == 0 && page.TextBytes.Of(facts) == 0 && u.Holds&(ClickKinds|RedirectKinds|1<<page.Image) == 0
}

// ContentHash is the same for pages that differ only in markup. It is empty for what is not HTML.
func (r *Response) ContentHash() string {
	if !r.HTML {
		return ""
	}
	return fmt.Sprintf("%016x", r.Hash)
}
