package audit

import (
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/read/schema"
)

// Field is one thing that is told of every URL. It is a column of the pages' export,
// and may also be one of the report's table, a line of `why`, and a thing to compare.
type Field struct {
	// Name is for programs, and Label for people. Meaning is in Markdown, for the docs.
	Name, Label, Meaning string
	Type                 FieldType
	// Of returns the value for a page, which is null if it is not known.
	Of func(*View, *Page) Value

	// Main puts the field in the text table, which must fit a screen.
	Main bool
	// Timing leaves it out of an export unless asked, since it differs from one crawl to the next.
	Timing bool
	// InReport is its place in the report's table of URLs, from the left, or 0 for none.
	InReport int
	// InWhy gives it a line of `why`, where it is not empty.
	InWhy bool
	// compare is nil for a field that is not compared.
	compare comparer
}

// Fields returns every field, in the order of an export's columns.
func Fields() []Field { return slices.Clone(fields) }

// fields is the one list. A new field goes at its end, since scripts may count columns.
var fields = []Field{
	{
		Name: "url", Label: "URL", Type: URLField, Main: true, InReport: 10,
		Meaning: "The prepared URL",
		Of:      func(_ *View, p *Page) Value { return addressOf(p) },
	},
	{
		Name: "state", Label: "State", Type: TextField, Main: true, compare: unlessQueued,
		Meaning: "What our crawler did: `fetched`, `blocked`, `failed`, `queued` or `skipped`",
		Of:      func(_ *View, p *Page) Value { return text(p.State.String()) },
	},
	{
		Name: "status", Label: "Status", Type: NumberField, Main: true, InReport: 30, compare: ifKnown,
		Meaning: "The HTTP status",
		Of:      func(_ *View, p *Page) Value { return numberIf(p.Status() != 0, p.Status()) },
	},
	{
		Name: "depth", Label: "Depth", Type: NumberField, Main: true, InReport: 40, compare: compareDepth,
		Meaning: "The fewest clicks from a seed or list entry, over links that the agent may follow. A redirect adds none, and a sitemap is no click. Null if there is no such path",
		Of:      func(_ *View, p *Page) Value { return numberIf(p.Depth != Unreached, p.Depth) },
	},
	{
		Name: FieldVerdict, Label: "robots.txt", Type: TextField, Main: true, InReport: 70, compare: compareVerdict,
		Meaning: "What robots.txt says to the reported agent: `allowed`, `blocked` or `unknown`",
		Of:      func(_ *View, p *Page) Value { return text(string(p.Verdict)) },
	},
	{
		Name: "line", Label: "Line", Type: NumberField,
		Meaning: "The line of robots.txt that decided; 0 if no rule did",
		Of:      func(_ *View, p *Page) Value { return number(p.Line) },
	},
	{
		Name: "rule", Label: "Rule", Type: TextField,
		Meaning: "The text of that line",
		Of:      func(_ *View, p *Page) Value { return text(p.Rule) },
	},
	{
		Name: FieldIndexable, Label: "Indexable", Type: BoolField, Main: true, InReport: 80, compare: compareIndexable,
		Meaning: "`true`; `false` for an error, a redirect, a noindex, a canonical elsewhere or a soft 404; null when not known. A blocked URL is not known: it can be indexed from its links. Nor is an app's empty shell, a page whose canonical redirects back to it, one that is served as `octet-stream`, or one cut at `--max-body`, unless the part that was read settles it",
		Of:      func(_ *View, p *Page) Value { return p.Indexable.value() },
	},
	{
		Name: "reason", Label: "Reason", Type: TextField, Main: true, InReport: 90,
		Meaning: "Why it is not indexable, or not known to be",
		Of:      func(v *View, p *Page) Value { return text(v.Reason(p)) },
	},
	{
		Name: "canonical", Label: "Canonical", Type: URLField, compare: asContent,
		Meaning: "The one that counts. Empty if there are several that differ",
		Of:      func(_ *View, p *Page) Value { return addressOf(p.Canonical) },
	},
	{
		Name: "in_sitemap", Label: "Sitemap", Type: BoolField, InReport: 60, compare: compareInSitemap,
		Meaning: "Whether a sitemap that was read lists it",
		Of:      func(_ *View, p *Page) Value { return boolean(p.Sitemap != nil) },
	},
	{
		Name: "redirect_to", Label: "Redirect", Type: URLField, compare: ifFetched,
		Meaning: "The target of a redirect or refresh",
		Of:      func(_ *View, p *Page) Value { return addressOf(p.RedirectTo) },
	},
	{
		Name: "content_type", Label: "Content type", Type: TextField, compare: asHeader,
		Meaning: "The response's `Content-Type`",
		Of:      ofResponse(text(""), func(r *Response) Value { return text(r.ContentType) }),
	},
	{
		Name: "title", Label: "Title", Type: TextField, InReport: 20, InWhy: true, compare: asContent,
		Meaning: "The first `<title>`",
		Of:      textFact(page.Title),
	},
	{
		Name: "directives", Label: "Directives", Type: TextField, compare: compareDirectives,
		Meaning: "The meta robots and `X-Robots-Tag` rules that bind the agent, added up",
		Of:      func(_ *View, p *Page) Value { return text(strings.Join(p.Directives.Directives, ", ")) },
	},
	{
		Name: "found_on", Label: "Found on", Type: URLField, InReport: 100,
		Meaning: "The shallowest linking page, ties broken by URL. A link that the agent may follow goes first",
		Of:      func(_ *View, p *Page) Value { return addressOf(p.FoundOn) },
	},
	{
		Name: "inlinks", Label: "Inlinks", Type: NumberField, InReport: 50,
		Meaning: "How many other URLs link to it, load it or redirect to it",
		Of:      func(_ *View, p *Page) Value { return number(p.Inlinks) },
	},
	{
		Name: "description", Label: "Description", Type: TextField, InWhy: true, compare: asContent,
		Meaning: "The meta description",
		Of:      textFact(page.Description),
	},
	{
		Name: "h1", Label: "H1", Type: TextField, InWhy: true, compare: asContent,
		Meaning: "The first `<h1>` that has text",
		Of:      textFact(page.H1),
	},
	{
		Name: "language", Label: "Language", Type: TextField, InWhy: true, compare: asContent,
		Meaning: "`<html lang>`, or else the `Content-Language` header",
		Of:      textFact(page.Language),
	},
	{
		Name: "size", Label: "Size", Type: NumberField,
		Meaning: "The body's bytes, after decompression",
		Of:      ofResponse(Value{}, func(r *Response) Value { return numberIf(r.Size >= 0, r.Size) }),
	},
	{
		Name: "hash", Label: "Content", Type: TextField, compare: compareHash,
		Meaning: "The same for pages that differ only in markup, link targets or the query of a tracking pixel",
		Of: ofResponse(text(""), func(r *Response) Value {
			if r.HTML && r.Collected&(page.Hash.Set()|page.FirstHash.Set()) == 0 {
				return Value{}
			}
			return text(r.ContentHash())
		}),
	},
	{
		Name: "in_scope", Label: "On the site", Type: BoolField,
		Meaning: "Whether it is on the site",
		Of:      func(_ *View, p *Page) Value { return boolean(p.Origin.InScope) },
	},
	{
		Name: "response_ms", Label: "Response time", Type: NumberField, Timing: true,
		Meaning: "How long the answer took; only with `--timing`",
		Of:      ofResponse(Value{}, func(r *Response) Value { return number(float64(r.Elapsed.Microseconds()) / 1000) }),
	},
	{
		Name: "final_url", Label: "Final URL", Type: URLField,
		Meaning: "Where its redirects end, or the URL itself if it has none. Null for a loop, and for a URL that gave no answer",
		Of:      ofFinal(func(last *Page, _ int) Value { return addressOf(last) }),
	},
	{
		Name: "final_status", Label: "Final status", Type: NumberField,
		Meaning: "The status there. Null also if that URL was not fetched, so that it may redirect further",
		Of:      ofFinal(func(last *Page, _ int) Value { return numberIf(last.Status() != 0, last.Status()) }),
	},
	{
		Name: "hops", Label: "Hops", Type: NumberField,
		Meaning: "How many redirects lead there. A refresh after 0 seconds is one",
		Of:      ofFinal(func(_ *Page, hops int) Value { return number(hops) }),
	},
	{
		Name: "link_score", Label: "Link score", Type: NumberField, InWhy: true,
		Meaning: "Its [link score](#link-score): 100 for the site's strongest page. Null for an asset, and on other sites",
		Of: func(v *View, p *Page) Value {
			if !p.IsPage() {
				return Value{}
			}
			return number(v.LinkScore(p))
		},
	},
	{
		Name: "extracted", Label: "Extracted", Type: ListsField,
		Meaning: "What each rule of [`--extract`](extract.md) found. CSV and xlsx have a column for each rule instead, after all others",
		Of:      extracted,
	},
	{
		Name: "words", Label: "Words", Type: NumberField, InWhy: true,
		Meaning: "The words of the [main text](#near-duplicates), without menus and footers",
		Of:      htmlFact(page.MainWords, func(words page.Words) Value { return number(words.Count) }),
	},
	{
		Name: "schema_types", Label: "Structured data", Type: TextField, InWhy: true, compare: asContent,
		Meaning: "The types in its JSON-LD and microdata, in order of name, with commas between them",
		Of:      htmlFact(page.StructuredData, func(data schema.Data) Value { return text(strings.Join(data.Types(), ", ")) }),
	},
	{
		Name: FieldTraffic, Label: "Traffic", Type: NumberField, InReport: 55, InWhy: true,
		Meaning: "Its [stored traffic](traffic.md), or 0 if the export lacks it. Null if none is stored, and on other sites",
		Of:      func(_ *View, p *Page) Value { return numberIf(p.HasTraffic, p.Traffic) },
	},
	{
		Name: FieldBotHits, Label: "Bot hits", Type: NumberField, InReport: 56, InWhy: true,
		Meaning: "The reported agent's hits in the [stored logs](logs.md#beside-a-crawl), fakes left out. Null if none are stored, and on other sites",
		Of:      botHits,
	},
	{
		Name: "last_bot_hit", Label: "Last bot hit", Type: TextField, InWhy: true,
		Meaning: "The time of the latest of them, in UTC; null if there is none",
		Of:      lastBotHit,
	},
	{
		Name: "rendered", Label: "Rendered", Type: BoolField,
		Meaning: "Whether its facts and links are those after its scripts had [run to the end](rendering.md). False for an agent that runs none",
		Of:      func(v *View, p *Page) Value { return boolean(v.IsRendered(p)) },
	},
}

// The fields that other code asks for by name.
const (
	FieldVerdict   = "verdict"
	FieldIndexable = "indexable"
	FieldTraffic   = "traffic"
	FieldBotHits   = "bot_hits"
)

// ofResponse gives unanswered for a URL that gave no answer.
func ofResponse(unanswered Value, of func(*Response) Value) func(*View, *Page) Value {
	return func(_ *View, p *Page) Value {
		if p.Response == nil {
			return unanswered
		}
		return of(p.Response)
	}
}

// ofFact gives null for a URL whose record lacks the fact, as it does with no answer.
func ofFact[T any](fact page.Fact[T], of func(T) Value) func(*View, *Page) Value {
	return func(_ *View, p *Page) Value {
		if p.Response == nil || !p.Collected(fact.Set()) {
			return Value{}
		}
		return of(fact.Of(p.Facts()))
	}
}

// htmlFact is ofFact, but null for what is no HTML.
func htmlFact[T any](fact page.Fact[T], of func(T) Value) func(*View, *Page) Value {
	ofPage := ofFact(fact, of)
	return func(v *View, p *Page) Value {
		if p.Response == nil || !p.Response.HTML {
			return Value{}
		}
		return ofPage(v, p)
	}
}

// textFact is ofFact, but a URL that gave no page has no text: that is empty, not null.
func textFact(fact page.Fact[string]) func(*View, *Page) Value {
	of := ofFact(fact, text)
	return func(v *View, p *Page) Value {
		if p.Response == nil || !p.Response.HTML && !p.Collected(fact.Set()) {
			return text("")
		}
		return of(v, p)
	}
}
