package audit

import (
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/page"
)

// isShell reports whether a page is an app's shell, which is empty until its scripts fill it.
func isShell(u *URL, facts page.Facts) bool {
	if u.IsCut() || page.Scripts.Of(facts) == 0 || u.Holds&RedirectKinds != 0 {
		return false
	}
	own := page.Main.Of(facts)
	if own.Marks&page.HasMedia != 0 || own.TextBytes > page.ShortText {
		return false
	}
	isBare := page.TextBytes.Of(facts) <= page.ShortText && u.Holds&ClickKinds == 0
	switch lead := page.Lead.Of(facts); {
	case isBare && (lead == "" || page.SaysLoading(lead)):
		return true
	case own.Marks&page.HasHeading != 0:
		return false
	case own.Marks&page.HasEmptyRoot != 0, page.SaysLoading(own.Text):
		return true
	}
	return own.Marks&^page.HasDrawing == page.HasEmptyContainer && (own.TextBytes == 0 || isSkipLink(own.Text))
}

// isSkipLink reports whether a text is only that of the link by which a keyboard passes the menus.
func isSkipLink(text string) bool {
	return slices.Contains([]string{"skip to content", "skip to main content", "skip navigation"}, strings.ToLower(text))
}

// suspectedShells are pages that may be shells whose menus are not marked up as such,
// by a hash of what they show. They are shells if several paths show the very same.
type suspectedShells map[uint64][]*URL

// samePaths is how many paths must. Two may be a page and its copy.
const samePaths = 3

func (s *suspectedShells) add(u *URL, facts page.Facts) {
	own := page.Main.Of(facts)
	key := own.BodyHash // 0 unless the page is known to have an empty container
	if key == 0 || u.IsShell() || u.IsCut() || page.Scripts.Of(facts) == 0 || own.Marks&page.HasEmptyRoot == 0 && own.TextBytes > page.ShortText {
		return
	}
	if *s == nil {
		*s = suspectedShells{}
	}
	(*s)[key] = append((*s)[key], u)
}

func (s suspectedShells) confirm() {
	for _, same := range s {
		var paths []string
		for _, u := range same {
			path := strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(u.Path(), "index.html"), "/"))
			if len(paths) < samePaths && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
		for _, u := range same {
			u.Response.shell = len(paths) == samePaths
		}
	}
}

// isBlank reports whether a page shows nothing, and has no script that could.
func isBlank(u *URL, facts page.Facts) bool {
	const bareMarkup = 100 // too few bytes for a page with a video, where the crawl did not look for one
	return u.Response.HTML && page.Scripts.Of(facts) == 0 && page.TextBytes.Of(facts) == 0 && u.Holds&(ClickKinds|RedirectKinds|1<<page.Image) == 0 &&
		page.Main.Of(facts).Marks&^page.HasHeading == 0 && (page.Main.In(facts) || u.Response.Size < bareMarkup)
}
