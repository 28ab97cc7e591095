package audit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/wire"
)

// Response is the little that stays in memory of a [store.Response]. Its size does
// not grow with the page's facts, which [URL.Facts] reads when they are wanted.
type Response struct {
	*Profile
	*store.Remarks
	Size    int64
	Elapsed time.Duration
	// Hash and TextBytes are those facts, by which pages are compared with each other.
	Hash      uint64
	TextBytes int32

	// What the wording of the page suggests.
	shell, blank, saysError, hintsAtError bool

	record       recordPlace
	fingerprints [len(fingerprinted)]uint64
}

// Profile is the part of a response that many have in common, and share.
type Profile struct {
	Status          int
	ContentType     string
	HTML, Truncated bool
	// Challenge names the bot check that answered, if one did.
	Challenge string
	Defects   wire.Defects
	// Collected are the facts that its record holds.
	Collected page.FactSet

	directives page.Facts // a record of those, and of how many are late
	records    *recordFile
}

// Facts returns the record of what the page says about itself: page.Title.Of(u.Facts()).
// It is empty if no answer came. The record is read from disk unless it was the last
// to be read, so ask late, and do not keep it or any text from it for every page.
func (u *URL) Facts() page.Facts {
	if u.Response == nil {
		return ""
	}
	return page.Facts(u.Response.records.read(u.Response.record))
}

// fingerprinted are the texts that checks compare across all pages.
var fingerprinted = [...]page.Fact[string]{page.Title, page.Description, page.H1}

// Fingerprint returns a hash of a text fact, or 0 if that is empty. For the title, the
// description and the heading it does not read the record.
func (u *URL) Fingerprint(fact page.Fact[string]) uint64 {
	for i, kept := range fingerprinted {
		if kept.Set() == fact.Set() && u.Response != nil {
			return u.Response.fingerprints[i]
		}
	}
	return fingerprint(fact.Of(u.Facts()))
}

func fingerprint(text string) uint64 {
	if text == "" {
		return 0
	}
	return xxhash.Sum64String(text) | 1
}

// Collected is false if the URL answered, but its record lacks one of some facts.
func (u *URL) Collected(facts page.FactSet) bool {
	return facts == 0 || u.Response == nil || u.Response.Collected&facts == facts
}

// Uncollected returns those of some facts that any page of the site lacks, and how many pages do.
func (c *Crawl) Uncollected(facts page.FactSet) (missing page.FactSet, pages int) {
	for collected, n := range c.pagesByFacts {
		if lacking := facts &^ collected; lacking != 0 {
			missing, pages = missing|lacking, pages+n
		}
	}
	return missing, pages
}

// Status returns the HTTP status, or 0 if no answer came.
func (u *URL) Status() int {
	if u.Response == nil {
		return 0
	}
	return u.Response.Status
}

const cutLimits = "--max-body or at the limit on links"

// IsCut reports whether the URL gave a page of which only the start was read.
func (u *URL) IsCut() bool { return u.Status()/100 == 2 && u.Response.HTML && u.Response.Truncated }

// IsChallenge reports whether a bot check answered in place of the page.
func (u *URL) IsChallenge() bool { return u.Response != nil && u.Response.Challenge != "" }

// IsShell reports whether the page is empty until its scripts fill it.
func (u *URL) IsShell() bool { return u.Response != nil && u.Response.shell }

// IsBlank reports whether the page shows nothing, and has no script that could.
func (u *URL) IsBlank() bool { return u.Response != nil && u.Response.blank }

// ErrorWording returns the words by which a 2xx page says that it does not exist or has failed, or "".
func (u *URL) ErrorWording() string {
	if u.Response == nil || !u.Response.saysError && !u.Response.hintsAtError {
		return ""
	}
	words, _ := errorWording(u, u.Facts())
	return words
}

// DescribeSoftError says what makes a 2xx page pass for an error, after "it".
func (u *URL) DescribeSoftError() string {
	if words := u.ErrorWording(); words != "" {
		return fmt.Sprintf("answers %d but says %q", u.Status(), words)
	}
	return fmt.Sprintf("answers %d but shows nothing", u.Status())
}

// IsNamedLikeAPage reports whether the path has no extension, or one that web pages have.
func (u *URL) IsNamedLikeAPage() bool {
	return slices.Contains([]string{"", ".html", ".htm", ".shtml", ".php", ".asp", ".aspx", ".jsp"}, strings.ToLower(path.Ext(u.Path())))
}

// MediaType returns the type that the answer gives itself, in lower case and without parameters.
func (r *Response) MediaType() string { return wire.ParseContentType(r.ContentType).MediaType }

// mayBeMislabelled reports whether what is named like a page is served as mere bytes, which a browser saves as a file.
func (u *URL) mayBeMislabelled() bool {
	return !u.Response.HTML && u.IsPage() && u.IsNamedLikeAPage() && strings.HasSuffix(u.Response.MediaType(), "/octet-stream")
}

// digester makes the Response of each row that goes by.
type digester struct {
	records   *recordFile
	profiles  map[Profile]*Profile
	noRemarks store.Remarks
	suspects  suspectedShells
}

// digest needs the URL's links.
func (d *digester) digest(u *URL, stored *store.Response) {
	facts := stored.Facts
	u.Response = &Response{
		Profile: d.profile(stored), Remarks: &d.noRemarks, Size: stored.Size, Elapsed: stored.Elapsed,
		Hash: cmp.Or(page.Hash.Of(facts), page.FirstHash.Of(facts)), TextBytes: int32(page.TextBytes.Of(facts)), record: d.records.add(string(facts)),
	}
	r := u.Response
	for i, fact := range fingerprinted {
		r.fingerprints[i] = fingerprint(fact.Of(facts))
	}
	if stored.HasRemarks() {
		r.Remarks = new(stored.Remarks)
	}
	if r.Status/100 == 2 {
		words, isSure := errorWording(u, facts)
		r.shell, r.blank, r.saysError, r.hintsAtError = isShell(u, facts), isBlank(u, facts), isSure, words != "" && !isSure
		d.suspects.add(u, facts)
	}
}

func (d *digester) profile(stored *store.Response) *Profile {
	key := Profile{
		Status: stored.Status, ContentType: stored.ContentType, HTML: stored.HTML, Truncated: stored.Truncated,
		Challenge: page.Challenge.Of(stored.Facts), Defects: page.Defects.Of(stored.Facts), Collected: stored.Facts.Collected(),
		directives: stored.Facts.Only(page.Directives.Set() | page.LateDirectives.Set()), records: d.records,
	}
	shared := d.profiles[key]
	if shared == nil {
		key.Challenge = strings.Clone(key.Challenge) // the record is only lent
		shared = new(key)
		d.profiles[key] = shared
	}
	return shared
}
