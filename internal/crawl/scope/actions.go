package scope

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/crawlvet/crawlvet/weburl"
)

// Action is what following a link would do for a visitor whom the site knows.
type Action uint8

// The actions that a link can be told to have.
const (
	NoAction Action = iota
	SignIn          // only shows a form, so it is harmless
	SignOut
	Delete
	ChangeCart
	Change
	Guarded // it carries a nonce, with which sites guard links that change something
)

// Harms reports whether a crawl with credentials must leave the link alone.
func (a Action) Harms() bool { return a > SignIn }

// Reason says why a link that harms is left out.
func (a Action) Reason() string {
	return "with credentials or cookies, a link that " + [...]string{
		SignOut: "signs out", Delete: "deletes", ChangeCart: "changes a cart or a list of wishes",
		Change: "changes something", Guarded: "carries the nonce of an action",
	}[a] + " is not followed"
}

// The words of actions, without the marks that may stand within them.
var (
	actionWords = wordsByAction(map[Action]string{
		SignIn: "login signin logon wplogin anmelden connexion iniciarsesion",
		SignOut: "logout signout logoff signoff endsession abmelden ausloggen deconnexion déconnexion sedéconnecter cerrarsesion cerrarsesión uitloggen выйти " +
			"logmeout signmeout wsignout1.0 pkmslogout jspringsecuritylogout ibmsecuritylogout abmeldung afmelden sedeconnecter deconnecter " +
			"desconectar disconnetti terminarsessao terminarsessão encerrarsessao wyloguj wylogujsię wylogowanie odhlasit odhlásit odhlaseni " +
			"loggaut loggut logud kirjauduulos kijelentkezes kijelentkezés deconectare cikisyap çıkışyap выход ログアウト 退出登录 登出 로그아웃",
		Delete:     "delete del remove destroy trash purge erase",
		ChangeCart: "addtocart addtobasket addtobag addcart cartadd buynow removeitem removefromcart emptycart clearcart undoitem addtowishlist addtocompare",
		Change:     "unsubscribe deactivate activate approve unapprove unpublish revoke revert rollback markread markallread unwatch unfollow upvote downvote",
	})
	// ambiguousVerbs also begin names, such as del-mar and trash-can.
	ambiguousVerbs = newWordSet("del trash")
	cartWords      = newWordSet("cart basket bag wishlist")
	cartVerbs      = newWordSet("add change update clear empty")
	nonceNames     = newWordSet("sectok sesskey formkey authenticitytoken requestverificationtoken csrfmiddlewaretoken formtoken logouthash")
	// signOutAffixes are run together with "logout" in names such as mylogout and logoutuser.
	signOutAffixes = newWordSet("my do user member customer account admin wp sso saml cas oidc auth app force global single perform ajax session all action now servlet handler")
	// routeNames choose a script's page on some platforms, and a subject on others, so only signing out is read from them.
	routeNames = newWordSet("logintype mainpage page p view fnc func function dispatch r wa go target fuseaction")
	// readingWords start the paths of pages that tell about an action, such as /docs/api/logout.
	readingWords = newWordSet("doc docs documentation help manual guide guides reference blog wiki faq kb tag tags category glossary")
)

func wordsByAction(lists map[Action]string) map[string]Action {
	words := map[string]Action{}
	for action, list := range lists {
		for word := range strings.FieldsSeq(list) {
			words[word] = action
		}
	}
	return words
}

// squeeze makes one word of "Log out", "log_out" and "log-out".
func squeeze(text string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, text))
}

// actionOfName reads a whole segment, parameter's name or value.
func actionOfName(name string) Action {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	name = squeeze(name)
	for _, verb := range []string{"logout", "logoff", "signout"} {
		if head, tail, found := strings.Cut(name, verb); found && (head == "" || signOutAffixes[head]) && (tail == "" || signOutAffixes[tail]) {
			return SignOut
		}
	}
	return actionWords[name]
}

// ActionOfLink tells an action by a link's whole text, and by its URL's whole
// segments, names and values, so that /how-to-log-out and ?q=logout are none.
func ActionOfLink(u weburl.URL, text []byte) (action Action) {
	bare, params := splitParams(u.Target())
	if !isForReading(bare, len(params) > 0) {
		action = graver(actionOfPath(bare, len(params) > 0), actionOfText(text))
	}
	if strings.Contains(u.Target(), "UserLogout") { // MediaWiki's page, in the path or as its title
		return SignOut
	}
	for _, p := range params {
		name := squeeze(p.name)
		action = graver(action, cmp.Or(actionOfName(strings.TrimSuffix(name, "/")), actionOfPair(p.name, true)))
		value, _ := url.QueryUnescape(p.value)
		isRoute := routeNames[name] || name == "q" && strings.Contains(value, "/") // Drupal's ?q=user/logout
		if isRoute && routeSignsOut(value) {
			return SignOut
		}
		if verbNames.has(name) || name == "a" || name == "method" || name == "event" {
			action = graver(action, actionOfVerb(value))
		}
		isNonce := nonceNames[name] || strings.HasSuffix(name, "nonce") || strings.Contains(name, "csrf") || strings.Contains(name, "xsrf")
		if isNonce && p.value != "" && !action.Harms() {
			action = Guarded
		}
	}
	return action
}

// graver prefers what harms, and among that the more telling.
func graver(a, b Action) Action {
	if a.Harms() && b.Harms() {
		return min(a, b)
	}
	return max(a, b)
}

// actionOfVerb reads a value such as "logout", "delete_post" or "account/logout".
func actionOfVerb(value string) Action {
	if value == "edit" { // which locks the page for everybody else
		return Change
	}
	action := graver(actionOfName(value), actionOfPath(value, true))
	for _, word := range wordsOf(value) {
		action = graver(action, actionWords[word])
	}
	return action
}

// routeSignsOut reads the last part of a value such as "site/logout" or "auth.logout".
func routeSignsOut(route string) bool {
	return actionOfName(route) == SignOut || !isForReading(route, false) && actionOfName(route[strings.LastIndexAny(route, "/.")+1:]) == SignOut
}

func segmentsOf(bare string) []string {
	return strings.FieldsFunc(bare, func(r rune) bool { return r == '/' })
}

// isID reports whether a segment could pick the record that an action is on.
func isID(segment string) bool { return strings.Trim(segment, digits) == "" || isToken(segment) }

// isForReading reports whether a path is that of an article, such as /2024/05/logout/ or /docs/api/delete.
func isForReading(bare string, hasParams bool) bool {
	segments := segmentsOf(bare)
	if len(segments) < 2 || hasParams {
		return false
	}
	return isDated(path.Dir(strings.TrimSuffix(bare, "/"))) ||
		!slices.ContainsFunc(segments, isID) && slices.ContainsFunc(segments[:min(2, len(segments)-1)], readingWords.has)
}

func actionOfPath(bare string, hasParams bool) (action Action) {
	segments := segmentsOf(bare)
	isAboutRecord := hasParams || slices.ContainsFunc(segments, isID)
	for i, segment := range segments {
		extension := path.Ext(segment)
		if extension != "" && !scriptExtensions.has(extension) {
			continue // such as delete.png
		}
		name := strings.TrimSuffix(segment, extension)
		action = graver(action, actionOfName(name))
		if i > 0 && cartWords.has(segments[i-1]) && cartVerbs.has(name) {
			action = graver(action, ChangeCart)
		}
		isScript := extension != "" && !strings.HasPrefix(extension, ".htm")
		action = graver(action, actionOfPair(name, isScript || isAboutRecord))
	}
	return action
}

// actionOfPair reads a name of two words, such as customer-logout or deleteUser. Other
// verbs than signing out begin too many titles, so they count only if mayAct.
func actionOfPair(name string, mayAct bool) Action {
	words := wordsOf(name)
	if len(words) != 2 {
		return NoAction
	}
	first, second := actionWords[words[0]], actionWords[words[1]]
	switch {
	case first == SignOut || second == SignOut:
		return SignOut
	case mayAct && !ambiguousVerbs.has(words[0]):
		return graver(first, second)
	}
	return NoAction
}

// wordsOf splits a name at marks, and before each capital that follows a small letter.
func wordsOf(name string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

var scriptExtensions = newWordSet(".php .asp .aspx .ashx .jsp .do .action .cgi .pl .cfm .html .htm")

// actionOfText tells signing in and out by a link's whole text. Other words, such as
// "Delete", head too many pages of manuals.
func actionOfText(text []byte) Action {
	const longest = 24
	if len(text) <= longest {
		if action := actionWords[squeeze(string(text))]; action <= SignOut {
			return action
		}
	}
	return NoAction
}
