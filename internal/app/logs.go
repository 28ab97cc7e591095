package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/logs"
	"github.com/crawlvet/crawlvet/internal/read/accesslog"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// Logs says how to read access logs.
type Logs struct {
	Base       string   `toml:"base" help:"the site's <URL>; lines that name another site are skipped"`
	Robots     string   `toml:"robots" help:"judge the hits by this robots.txt <FILE|URL> (default: that of --base)"`
	Ranges     []string `toml:"ranges" help:"verify a bot by its operator's published addresses, as <BOT=FILE>; repeats"`
	Verify     bool     `toml:"verify" help:"verify bots by downloading the published addresses, and by DNS"`
	LogPattern string   `toml:"log-pattern" help:"the logs' <FORMAT>, as in nginx's log_format or Apache's LogFormat (default: found from the content)"`
}

// LogRun is one reading of access logs.
type LogRun struct {
	Logs
	Files []string       // "-" is standard input
	Bots  []robots.Agent // nil for all of the catalogue
	// Access is asked for only if something is to be fetched.
	Access   func() (*Access, error)
	Resolver logs.Resolver // for Verify
	// Rules, if set, take the place of the site's robots.txt of today. Robots takes the place of both.
	Rules logs.RulesAt

	isPublic func(weburl.URL) bool
}

// LogReading is what a [LogRun] found besides the hits.
type LogReading struct {
	logs.Totals
	// Judged is false if the robots.txt of the hits was not known. What they say of being forbidden is then void.
	Judged bool
	// Notices qualify the result, each in a clause.
	Notices []string
	// Incomplete is set if a line was invalid, or something that was asked for could not be had.
	Incomplete bool

	todaysFile string // the robots.txt that judged, if one file did
}

// Read calls each for every hit of a bot, as [logs.NewScanner] does.
func (r LogRun) Read(ctx context.Context, console Console, each func(*logs.Hit) error) (*LogReading, error) {
	reading := &LogReading{}
	files, err := distinctLogs(console, r.Files)
	if err != nil {
		return nil, err
	}
	config, err := r.configure(ctx, console, reading)
	if err != nil {
		return nil, err
	}
	var seen []*logs.Bot
	scanner := logs.NewScanner(config, func(h *logs.Hit) error {
		if r.Verify && !slices.Contains(seen, h.Bot) {
			seen = append(seen, h.Bot)
		}
		return each(h)
	})
	for _, file := range files {
		if err := withInput(ctx, console, file, func(name string, in io.Reader) error { return scanner.Read(ctx, name, in) }); err != nil {
			return nil, err
		}
	}
	reading.Totals = scanner.Totals
	switch {
	case reading.Read() == 0 && reading.OtherSites > 0:
		return nil, option.Errorf("no line is for %s, the site of %s: the logs name others, such as %s", config.Base.Host(), option.Name("base"), reading.OtherSite)
	case reading.Read() == 0:
		return nil, fmt.Errorf("the logs hold no request; %s", &reading.Totals)
	}
	reading.qualify(config, seen)
	return reading, nil
}

// distinctLogs finds a mistyped name before any log is read, and drops a file that is named twice.
func distinctLogs(console Console, names []string) (files []string, err error) {
	bySize := map[int64][]fs.FileInfo{}
	for _, name := range names {
		if name == "-" {
			files = append(files, name)
			continue
		}
		switch info, err := os.Stat(name); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", plain.WithoutCredentials(name), errors.Unwrap(err))
		case info.IsDir():
			return nil, fmt.Errorf("%s is a folder: name its files, as in %s/*", name, strings.TrimSuffix(name, "/"))
		case slices.ContainsFunc(bySize[info.Size()], func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
			console.notef("%s is named twice, and is read once.", name)
		default:
			files, bySize[info.Size()] = append(files, name), append(bySize[info.Size()], info)
		}
	}
	return files, nil
}

func (r LogRun) configure(ctx context.Context, console Console, reading *LogReading) (config logs.Config, err error) {
	if r.Robots == "-" && slices.Contains(r.Files, "-") {
		return config, errors.New("standard input can be the robots.txt or a log, not both")
	}
	config = logs.Config{Bots: r.Bots, Note: console.Note, Rules: r.Rules, IsPublic: r.isPublic}
	if config.Pattern, err = accesslog.ParsePattern(r.LogPattern); err != nil {
		return config, err
	}
	if config.Base, err = (Lists{Base: r.Base}).BaseURL(); err != nil {
		return config, err
	}
	if config.Verifier, err = r.verifier(ctx); err != nil {
		return config, err
	}
	if r.Robots != "" || r.Rules == nil && r.Base != "" {
		config.Rules, err = r.todaysRules(ctx, console, config.Base, reading)
	} else if r.Rules == nil {
		reading.notice("no hit was judged by robots.txt: add --robots FILE or --base URL")
	}
	reading.Judged = config.Rules != nil
	return config, err
}

// todaysRules gives nil if the file cannot be had. That stops nothing, as the counts do not rest on it.
func (r LogRun) todaysRules(ctx context.Context, console Console, base weburl.URL, reading *LogReading) (logs.RulesAt, error) {
	file, err := LoadRobots(ctx, console, cmp.Or(r.Robots, base.Origin()+"/robots.txt"), r.Access)
	if err != nil && (r.Robots != "" || !fetch.IsNoSuchHost(err)) {
		return nil, err
	}
	if err != nil {
		err = fmt.Errorf("there is no host %s", base.Hostname())
	} else {
		err = file.Unreachable()
	}
	if err != nil {
		reading.notice("no hit was judged by robots.txt: %v", err)
		reading.Incomplete = r.Robots != ""
		return nil, nil
	}
	reading.Notices = append(reading.Notices, file.Notices()...)
	reading.todaysFile = file.Name
	return func(weburl.URL, time.Time) *robots.File { return file.File }, nil
}

// verifier gives nil if no claim is to be checked.
func (r LogRun) verifier(ctx context.Context) (*logs.Verifier, error) {
	if len(r.Ranges) == 0 && !r.Verify {
		return nil, nil
	}
	verifier := &logs.Verifier{}
	for _, given := range r.Ranges {
		if err := r.addRanges(verifier, given); err != nil {
			return nil, option.Errorf("%s %s: %w", option.Name("ranges"), plain.WithoutCredentials(given), err)
		}
	}
	if !r.Verify {
		return verifier, nil
	}
	access, err := r.Access()
	if err != nil {
		return nil, err
	}
	options := access.For()
	options.UserAgent = fetch.DefaultUserAgent
	polite, err := fetch.New(fetch.Config{Options: options, MaxWait: options.Timeout})
	if err != nil {
		return nil, err
	}
	defer polite.CloseIdleConnections()
	verifier.Download(ctx, &http.Client{Transport: polite})
	// A resolver that denies even Google's name denies every name, and would make all bots fake.
	if !fetch.IsNoSuchHost(verifier.Failures["Googlebot"]) {
		verifier.Resolver = r.Resolver
	}
	return verifier, ctx.Err()
}

func (r LogRun) addRanges(verifier *logs.Verifier, given string) error {
	name, path, _ := strings.Cut(given, "=")
	if path == "" {
		return errors.New("write it as BOT=FILE, such as Googlebot=common-crawlers.json")
	}
	bot := robots.LookupAgent(name)
	if i := slices.IndexFunc(r.Bots, func(a robots.Agent) bool { return strings.EqualFold(a.Token, bot.Token) }); i >= 0 {
		bot = r.Bots[i]
	} else if !bot.Known {
		return fmt.Errorf("%q is not in the catalogue: see 'crawlvet agents', or name it with --bot too", name)
	}
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	ranges, err := logs.ReadRanges(file)
	verifier.AddRanges(bot.Token, ranges)
	return err
}

func (r *LogReading) notice(format string, args ...any) {
	r.Notices = append(r.Notices, fmt.Sprintf(format, args...))
}

var errNoAgents = errors.New("the lines have no User-Agent, so bots cannot be told from people. Log that header, as the combined format does")

// qualify adds the notices that the lines give cause for.
func (r *LogReading) qualify(config logs.Config, seen []*logs.Bot) {
	r.Incomplete = r.Incomplete || r.Invalid > 0 || r.Doubts[logs.NoDNSAnswer] > 0
	if r.LacksAgents() {
		r.notice("%v", errNoAgents)
		r.Incomplete = true
	}
	if len(r.Hosts) > 1 {
		r.notice("the logs are of more than one site (%s), which are counted together. Choose one with --base", strings.Join(r.Hosts, ", "))
	}
	switch {
	case r.todaysFile != "" && len(r.Hosts) > 1:
		r.notice("no hit was judged by robots.txt, since %s can speak for only one of the sites", r.todaysFile)
		r.Judged, r.Incomplete = false, true
	case r.todaysFile != "":
		r.notice("every hit was judged by today's file, %s. A hit from before a rule was added broke nothing", r.todaysFile)
	}
	if config.Verifier == nil && r.Hits > 0 {
		r.notice("anyone can use a bot's name, and no claim was checked: add --verify or --ranges")
	}
	for doubt, hits := range r.Doubts {
		if hits > 0 {
			r.notice("%s not verified, and none called fake: %s", plain.Count(hits, "hit"), logs.Doubt(doubt))
		}
	}
	for _, bot := range seen {
		if err := config.Verifier.Failures[bot.Token]; err != nil {
			r.notice("the addresses of %s could not be downloaded: %v", bot.Token, err)
			r.Incomplete = true
		}
	}
}
