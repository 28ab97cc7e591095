package report

import (
	"cmp"
	"net"
	"strings"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/version"
	"github.com/crawlvet/crawlvet/weburl"
)

type heading struct {
	Site, Host, Agent, Date string
	Unchecked               string
	Pages                   int
	NotKnown                set
	Severities              []toned
	// Notices say why the results are old or partial, and Overrides why they are not the live site's.
	Notices, Overrides []string
}

func (r *Report) heading() heading {
	v := r.view
	_, host, _ := strings.Cut(r.home.Name, "://")
	h := heading{Site: cmp.Or(host, v.Name), Agent: v.Agent.Token, Date: v.Updated.Local().Format("2 January 2006"), Severities: r.severitySets(), Notices: notices(v)}
	h.Pages, h.NotKnown = len(r.pages), r.urlSet("Not known to be indexable", groupBy(r.pages, standingOf)[notKnown])
	h.Unchecked = r.unchecked()
	switch title := r.homeTitle(); {
	case len(v.Settings.Seeds) == 0:
		h.Site = "A list of " + plain.Count(v.Settings.ListSize, "URL")
	case title != "" && isNameless(r.home.Name):
		h.Site, h.Host = title, host
	}
	if v.Draft != nil {
		h.Overrides = append(h.Overrides, "This shows the site as it would be under a draft robots.txt ("+v.Draft.Name+"), not as it is.")
	}
	if override := v.Settings.Override; override != nil {
		h.Overrides = append(h.Overrides, "The crawl obeyed "+override.Name+" in place of the site's own robots.txt, so the live site may differ.")
	}
	if obeyed := v.Settings.Obey; !strings.EqualFold(obeyed, fetch.DefaultAgent) {
		h.Overrides = append(h.Overrides, "The crawl obeyed the rules for "+obeyed+", not those for "+fetch.DefaultAgent+".")
	}
	if len(r.ignored) > 0 {
		h.Overrides = append(h.Overrides, checks.DescribeIgnored(r.ignored))
	}
	if caveat := v.Agent.Caveat(); caveat != "" {
		h.Overrides = append(h.Overrides, plain.Sentence(caveat))
	}
	return h
}

// isNameless reports whether an origin's host tells a reader nothing.
func isNameless(origin string) bool {
	u, _ := weburl.Parse(origin)
	return u.Hostname() == "localhost" || net.ParseIP(strings.Trim(u.Hostname(), "[]")) != nil
}

func (r *Report) homeTitle() string {
	if p := r.view.Find(r.home.Name + "/"); p != nil && p.Indexable == audit.Yes {
		return page.Title.Of(p.Facts())
	}
	return ""
}

// fact is a line of "About this crawl".
type fact struct{ Name, Value string }

func (r *Report) about() (facts []fact) {
	v, rules := r.view, r.view.Settings.Scope
	add := func(name string, values ...string) {
		const most = 10
		if len(values) > most {
			values = append(values[:most:most], "and "+plain.Number(len(values)-most)+" more")
		}
		if len(values) > 0 {
			facts = append(facts, fact{name, strings.Join(values, ", ")})
		}
	}
	add("Started at", v.Settings.Seeds...)
	if v.Settings.ListSize > 0 {
		add("List", plain.Count(v.Settings.ListSize, "URL"))
	}
	const layout = "2 Jan 2006, 15:04"
	add("Ran", v.Started.Local().Format(layout)+" to "+v.Updated.Local().Format(layout+" MST"))
	if v.Status == store.Complete {
		add("Outcome", "complete: nothing is left in the queue")
	} else {
		add("Outcome", "partial: "+plain.Count(v.Totals.Queued, "URL")+" still queued")
	}
	var sitemaps []string
	for i := range v.Pages {
		if p := &v.Pages[i]; p.IsSitemap && p.Status()/100 == 2 {
			sitemaps = append(sitemaps, r.short(p.Address))
		}
	}
	if sitemaps == nil {
		sitemaps = []string{"none"}
	}
	add("Sitemaps read", sitemaps...)
	add("Only", rules.Include...)
	add("Left out", rules.Exclude...)
	add("Parameters dropped", rules.DropParams...)
	if rendered := v.Settings.Render; rendered != nil {
		add("Rendered", "for "+rendered.Agent, "on "+rendered.Device, "with timers run for "+rendered.Time.String())
	}
	if unchecked := r.unchecked(); unchecked != "" {
		add("Not checked", unchecked)
	}
	add("Made by", "crawlvet "+version.Number)
	return facts
}

// unchecked says what the crawl did not look at.
func (r *Report) unchecked() string {
	rules := r.view.Settings.Scope
	var unchecked []string
	if r.view.Settings.Render == nil {
		unchecked = append(unchecked, "what JavaScript adds to a page")
	}
	if !rules.Assets {
		unchecked = append(unchecked, "whether styles, scripts and images load")
	}
	if !rules.External {
		unchecked = append(unchecked, "links to other sites")
	}
	if rules.NoFollow {
		unchecked = append(unchecked, "the pages that those given link to")
	}
	return strings.Join(unchecked, "; ")
}
