package crawler

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/weburl"
)

// Config describes a crawl. Only Seeds is needed, and zero values are polite.
type Config struct {
	// Seeds are where the crawl starts; a bare host means https. The scope is
	// their origins, their http, https and www twins, and where they redirect
	// within their registrable domains. Seeds may be at private addresses.
	Seeds []string
	// Store is the SQLite file. An unfinished crawl in it resumes, and a finished
	// one is crawled anew, as another run. Empty keeps nothing.
	Store string
	// Name sets a crawl apart from others in the same Store. Each name has its own seeds and runs.
	Name string
	// Keep is how many runs are kept whole; zero means 10. The newest complete
	// run is always kept, and every run keeps its row in the [History].
	Keep int
	// Agent is the token whose robots.txt group is obeyed, and the User-Agent
	// header unless Network gives a fuller one. Empty means "crawlvet".
	Agent string

	// OnPage sees each answer, whatever its status, before it is stored; so a
	// crawl that is killed and resumed may show one twice. Calls do not overlap.
	OnPage func(Response)
	// OnProgress is called a few times a second, and once more with the last
	// counts. Its calls overlap neither each other nor those of OnPage.
	OnProgress func(Progress)
	// Log, if set, gets the notices that the command prints during a crawl.
	Log *slog.Logger

	Subdomains       bool
	Include, Exclude []string // robots.txt patterns
	DropParams       []string // query parameters to remove from links; "utm_*" is a prefix
	KeepParams       []string // parameters never to take for a trap; "*" stands for all
	NoFollow         bool     // fetch only the seeds and their redirects
	FollowNofollow   bool     // follow nofollow links too
	Sitemaps         []string // to read besides those that the site names
	NoSitemaps       bool
	Assets           bool // fetch styles, scripts, images, fonts and video too
	External         bool // check the links that leave the site
	FollowRedirects  bool // let a seed redirect to a site of another owner, which joins the crawl

	// Extract takes values from each page, for [Audit.Extracted]. A rule is NAME=css:SELECTOR,
	// NAME=css:SELECTOR@ATTRIBUTE, NAME=xpath:EXPRESSION, NAME=regex:PATTERN or NAME=count:PATTERN.
	Extract []string

	// Render runs each page's scripts in an installed Chromium, Chrome or Edge, as Googlebot does.
	// OnPage still gets the HTML as it was sent, and the [Audit] has both views.
	Render     bool
	Device     string        // "mobile", the default, or "desktop"
	RenderTime time.Duration // for which a page's timers run; zero means five seconds
	Browser    string        // its path; empty finds one
	Tabs       int           // pages rendered at once; zero means one for each core, from 2 to 4
	NoSandbox  bool          // for root and containers, as is CRAWLVET_NO_SANDBOX=1

	MaxPages int // zero means no limit, as for MaxDepth and MaxTime
	MaxDepth int // clicks from a seed
	// DepthLimit, if not nil, stands in for MaxDepth and can be zero:
	// new(0) fetches the seeds and their redirects, and no page that they link to.
	DepthLimit *int
	MaxTime    time.Duration
	MaxWait    time.Duration // with no progress, before the crawl stops; zero means two minutes
	MaxBody    int64         // bytes read of a page; zero means 15 MB, and the most is 1 GiB

	Resume      bool // continue a stored crawl that a limit stopped
	RetryFailed bool // continue the stored crawl, and ask again for failures and 5xx answers
	Fresh       bool // start a new run, even if the stored one is unfinished

	Limits fetch.Limits
	// Network.Header goes to the seeds' origins, besides any that it names.
	Network fetch.Options
}

func (cfg Config) spec() (app.Spec, error) {
	spec := app.NewSpec()
	spec.Location, spec.Keep, spec.Obey = app.Location{DB: cfg.Store, Name: cfg.Name}, cmp.Or(cfg.Keep, spec.Keep), cfg.Agent
	spec.Resume, spec.RetryFailed, spec.Fresh = cfg.Resume, cfg.RetryFailed, cfg.Fresh
	spec.Scope = app.Scope{
		Subdomains: cfg.Subdomains, Include: cfg.Include, Exclude: cfg.Exclude, DropParams: cfg.DropParams, KeepParams: cfg.KeepParams,
		NoFollow: cfg.NoFollow, FollowNofollow: cfg.FollowNofollow, Sitemaps: cfg.Sitemaps, NoSitemaps: cfg.NoSitemaps,
		Assets: cfg.Assets, External: cfg.External, FollowRedirects: cfg.FollowRedirects,
	}
	spec.Extract = cfg.Extract
	spec.Render, spec.Device, spec.RenderTime = cfg.Render, cmp.Or(cfg.Device, spec.Device), cmp.Or(option.Duration(cfg.RenderTime), spec.RenderTime)
	spec.Chromium = app.Chromium{Browser: cfg.Browser, Tabs: cfg.Tabs, NoSandbox: cfg.NoSandbox}
	spec.MaxPages, spec.MaxTime = max(cfg.MaxPages, 0), option.Duration(max(cfg.MaxTime, 0))
	spec.MaxWait = max(cmp.Or(option.Duration(cfg.MaxWait), spec.MaxWait), 0)
	spec.MaxBody = cmp.Or(option.Size(min(cfg.MaxBody, app.LargestBody)), spec.MaxBody)
	spec.MaxDepth = cfg.DepthLimit
	if cfg.DepthLimit == nil && cfg.MaxDepth > 0 {
		spec.MaxDepth = &cfg.MaxDepth
	}
	for _, seed := range cfg.Seeds {
		u, err := weburl.ParseInput(seed)
		if err != nil {
			return spec, fmt.Errorf("seed %q: %w", plain.WithoutCredentials(seed), err)
		}
		spec.Seeds = append(spec.Seeds, u.String())
	}
	return spec, nil
}

// renamed has the fields whose names are not those of their options.
var renamed = map[option.Name]string{
	"db": "Store", "obey": "Agent", "drop-param": "DropParams", "keep-param": "KeepParams", "sitemap": "Sitemaps", "max-depth": "DepthLimit", "user": "Network.Header",
}

// asFieldsOf makes an error name the fields of a struct, and not the command's flags.
func asFieldsOf(structName string, err error) error {
	return option.Reword(err, func(name option.Name) string {
		var field strings.Builder
		for word := range strings.SplitSeq(string(name), "-") {
			field.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
		return structName + "." + cmp.Or(renamed[name], field.String())
	})
}
