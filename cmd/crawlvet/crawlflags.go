package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/urllist"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

const shownInvalidRows = 10

// crawlFlags are the flags of crawl, and the plan that they make.
type crawlFlags struct {
	plan      engine.Plan
	bounds    engine.Bounds
	pace      paceFlags
	store     storeFlags
	list      listFlags
	audit     crawlAudit
	network   networkFlags
	operation operationFlags

	maxDepth int
	maxBody  string
	robots   string
}

func (c *crawlFlags) register(cmd *cobra.Command) {
	f, rules := cmd.Flags(), &c.plan.Scope
	f.SortFlags = false
	c.store.register(cmd)
	f.Lookup("db").Usage += " (default ./HOST.db)"
	c.pace.register(cmd)

	f.IntVar(&c.bounds.MaxPages, "max-pages", 0, "stop when the crawl holds `N` fetched URLs")
	f.IntVar(&c.maxDepth, "max-depth", 0, "fetch only pages within `N` clicks of a seed")
	f.DurationVar(&c.bounds.MaxTime, "max-time", 0, "stop after this long, such as 10m")
	f.DurationVar(&c.bounds.MaxWait, "max-wait", fetch.DefaultMaxWait, "stop, with exit status 3, rather than wait this long with no progress")
	f.StringVar(&c.maxBody, "max-body", humanize.Bytes(engine.DefaultMaxBody), "read at most `SIZE` of a page, after decompression")

	f.BoolVar(&rules.Subdomains, "subdomains", false, "crawl the seeds' subdomains too")
	f.StringArrayVar(&rules.Include, "include", nil, "fetch only paths that match a robots.txt `PATTERN`; repeats")
	f.StringArrayVar(&rules.Exclude, "exclude", nil, "leave out paths that match a robots.txt `PATTERN`; repeats")
	f.StringSliceVar(&rules.DropParams, "drop-param", nil, "remove the query parameter `NAME` from links; utm_* is a prefix; repeats")
	f.BoolVar(&rules.NoFollow, "no-follow", false, "fetch only the URLs given, and their redirects")
	f.BoolVar(&rules.FollowNofollow, "follow-nofollow", false, "follow nofollow links too")
	f.StringArrayVar(&rules.Sitemaps, "sitemap", nil, "also read the sitemap at `URL`; repeats")
	f.BoolVar(&rules.NoSitemaps, "no-sitemaps", false, "do not look for sitemaps")
	f.BoolVar(&rules.Assets, "assets", false, "fetch styles, scripts and images too")
	f.BoolVar(&rules.External, "external", false, "check the links that leave the site")

	f.StringVar(&c.robots, "robots", "", "for a site you own: obey this `FILE` in place of the seeds' robots.txt")
	f.StringVar(&c.plan.Obey, "obey", "", "for a site you own: obey the group of the agent `TOKEN`, not crawlvet's")
	f.BoolVar(&c.plan.Resume, "resume", false, "continue a crawl that a limit stopped")
	f.BoolVar(&c.plan.Fresh, "fresh", false, "start anew, even if the stored crawl is unfinished")
	f.BoolVar(&c.plan.RetryFailed, "retry-failed", false, "continue the stored crawl, and ask again for failures and 5xx answers")
	c.audit.register(cmd)
	c.list.register(cmd)
	c.network.register(cmd)
	c.operation.register(cmd)
}

// complete checks the flags and reads what they point to. It returns the number
// of list rows that are not URLs.
func (c *crawlFlags) complete(cmd *cobra.Command, args []string) (invalidRows int, err error) {
	if len(args)+len(c.list.inputs) == 0 {
		return 0, errors.New("give a URL to crawl, such as: crawlvet crawl example.com")
	}
	if err := errors.Join(c.pace.check(), c.completeLimits(cmd)); err != nil {
		return 0, err
	}
	if err := c.audit.prepare(cmd, c.store.name); err != nil {
		return 0, err
	}
	if invalidRows, err = c.readSeeds(cmd, args); err != nil {
		return 0, err
	}
	if c.robots != "" {
		source, err := loadRobots(cmd, c.robots, &c.network)
		if err != nil {
			return 0, err
		}
		warnOfUnreadText(cmd, source)
		c.plan.Override = &store.Override{Name: source.name, Body: source.body[:min(len(source.body), robots.MaxSize+1)]}
	}
	if meant := robots.LookupAgent(c.plan.Obey).Suggestion(); c.plan.Obey != "" && meant != "" {
		say(cmd.ErrOrStderr(), "--obey %s is no known agent. Did you mean %s?", c.plan.Obey, meant)
	}
	c.plan.Name = c.store.name
	if c.store.db == "" && len(c.plan.Seeds) > 0 {
		c.store.db = defaultStore(c.plan.Seeds[0])
	} else if c.store.db == "" && len(c.plan.List) > 0 {
		c.store.db = defaultStore(c.plan.List[0])
	}
	return invalidRows, nil
}

// defaultStore has no colon, which Windows forbids and an IPv6 address holds.
func defaultStore(u weburl.URL) string { return strings.ReplaceAll(u.Hostname(), ":", "_") + ".db" }

func (c *crawlFlags) completeLimits(cmd *cobra.Command) error {
	if c.bounds.MaxPages < 0 || c.maxDepth < 0 || c.bounds.MaxTime < 0 || c.bounds.MaxWait < 0 {
		return errors.New("--max-pages, --max-depth, --max-time and --max-wait cannot be negative")
	}
	c.bounds.MaxWait = max(c.bounds.MaxWait, 1) // zero would mean the default
	if cmd.Flags().Changed("max-depth") {
		c.bounds.MaxDepth = &c.maxDepth
	}
	size, err := humanize.ParseBytes(c.maxBody)
	if err != nil || size == 0 || size > 1<<30 {
		return fmt.Errorf("--max-body %q: give a size up to 1GiB, such as 500000, 100KiB or 2MB", c.maxBody)
	}
	c.plan.MaxBody = int64(size)
	return nil
}

func (c *crawlFlags) readSeeds(cmd *cobra.Command, args []string) (invalidRows int, err error) {
	stats, err := c.list.read(cmd, args, func(row *urllist.Row) error {
		switch {
		case row.Source == "" && row.Err != nil:
			return errors.New(row.Problem())
		case row.Source == "":
			c.plan.Seeds = append(c.plan.Seeds, row.URL)
			if typed, err := url.Parse(row.Text); err == nil && typed.User != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "The name and password in the URL for %s are not sent; give them with --user.\n", row.URL.Host())
			}
		case row.Err == nil:
			c.plan.List = append(c.plan.List, row.URL)
		default:
			if invalidRows++; invalidRows <= shownInvalidRows {
				fmt.Fprintln(cmd.ErrOrStderr(), plain.Text(row.Problem()))
			}
		}
		return nil
	})
	if err == nil && len(c.list.inputs) > 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), stats)
	}
	return invalidRows, err
}

// connect returns the crawl's transport and its options, once the plan has passed its checks.
func (c *crawlFlags) connect(ctx context.Context) (*fetch.Base, fetch.Options, error) {
	var named []weburl.URL
	if site, err := c.list.baseURL(); err == nil && !site.IsZero() { // reading the list reported any error
		named = append(named, site)
	}
	opts, err := c.network.options(named...)
	if err != nil {
		return nil, opts, err
	}
	opts = c.plan.Network(opts)
	base, err := fetch.NewBase(opts)
	if err != nil {
		return nil, opts, err
	}
	return base, opts, c.plan.Check(ctx, base)
}

// paceFlags are our own limits on the load that a server gets.
type paceFlags struct {
	rate, ratePerAddress float64
	conns                int
}

func (p *paceFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.Float64Var(&p.rate, "rate", fetch.DefaultRate, "at most `N` requests a second for each host; 0 lifts our limits, never the site's")
	f.IntVar(&p.conns, "conns", fetch.DefaultConns, "at most `N` requests in flight for each host")
	f.Float64Var(&p.ratePerAddress, "rate-per-address", 0, "at most `N` requests a second for all hosts at one address (default 50, or --rate if higher)")
}

func (p *paceFlags) check() error {
	for _, rate := range []float64{p.rate, p.ratePerAddress} {
		if rate < 0 || math.IsNaN(rate) || math.IsInf(rate, 0) || 0 < rate && rate < 1e-5 {
			return errors.New("--rate and --rate-per-address take requests a second, such as 0.5 or 10")
		}
	}
	if p.conns < 1 || p.conns > 256 {
		return errors.New("--conns takes a number from 1 to 256")
	}
	return nil
}

func (p *paceFlags) limits() fetch.Limits {
	limits := fetch.Limits{Rate: p.rate, Conns: p.conns, RatePerAddress: p.ratePerAddress}
	if p.rate == 0 {
		limits.Rate = fetch.Unlimited
	}
	return limits
}
