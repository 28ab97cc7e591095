// Package project reads and writes crawlvet.toml. Its keys are the options of a
// [watch.Site], so a new option of a crawl is a new key with no edit here.
package project

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/app/watch"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/weburl"
)

// DefaultFile is the project file that is read when none is named.
const DefaultFile = "crawlvet.toml"

// maxSize is room for tens of thousands of sites.
const maxSize = 8 << 20

// The keys that are no options.
const (
	urlKey  = "url"
	siteKey = "site"
)

// Project is a project file that has been read and checked.
type Project struct {
	Path string
	// Sites has one entry for a file with no [[site]].
	Sites []Site
}

// Site is one site of a project. Its paths lead from the working folder, and its
// secrets are still the names of variables: see [Site.Settle].
type Site struct {
	watch.Site
	path string
	// table is 0 for the top of the file, and n for the nth [[site]].
	table int
	// lines says where each key that the site has is written.
	lines map[option.Name]int
}

// Load reads a project file.
func Load(path string) (*Project, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if len(text) > maxSize {
		return nil, fmt.Errorf("%s is larger than 8 MiB, so it is not a project file", path)
	}
	return bytes.TrimPrefix(text, []byte("\uFEFF")), err
}

// Parse checks the text of the project file at path.
func Parse(path string, text []byte) (*Project, error) {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		return nil, syntaxError(path, text, err)
	}
	tables, err := outline(path, text)
	if err != nil {
		return nil, err
	}
	shared := Site{Site: watch.NewSite(), path: path, lines: map[option.Name]int{}}
	if err := shared.fill(tables[0], values); err != nil {
		return nil, err
	}
	p := &Project{Path: path}
	if len(tables) == 1 {
		p.Sites = []Site{shared}
	} else if line := shared.lines[urlKey]; line > 0 {
		return nil, fmt.Errorf("%s:%d: with [[site]] tables, each url goes in one of them", path, line)
	}
	ofSites, _ := values[siteKey].([]any)
	var errs []error
	for i, table := range tables[1:] {
		site := shared.derive(i+1, table.line)
		errs = append(errs, site.fill(table, ofSites[i].(map[string]any))) //nolint:forcetypeassert // outline saw its [[site]]
		p.Sites = append(p.Sites, site)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	for i := range p.Sites {
		if err := p.Sites[i].check(); err != nil {
			return nil, err
		}
	}
	return p, p.locateStores()
}

func syntaxError(path string, text []byte, err error) error {
	if bytes.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", path)
	}
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", path, err)
	}
	// The library's longer message quotes the line, which may hold a secret.
	line, _ := decode.Position()
	return fmt.Errorf(`%s:%d: %s (a line is key = value, with text in quotes: crawl-every = "12h")`, path, line, strings.TrimPrefix(decode.Error(), "toml: "))
}

// check validates a site that has something to crawl. One that has not may get it from the command line.
func (s *Site) check() error {
	if len(s.Seeds)+len(s.Input) > 0 {
		return s.Explain(s.Validate())
	}
	if s.table > 0 {
		return fmt.Errorf("%s:%d: this [[site]] has no url", s.path, s.lines[siteKey])
	}
	return nil
}

func (s *Site) defaultStore() string {
	if s.Start().IsZero() {
		return ""
	}
	return filepath.Join(filepath.Dir(s.path), app.DefaultStore(s.Start()))
}

// locateStores puts each default store beside the file, and keeps apart the sites that share one.
func (p *Project) locateStores() error {
	var sites []*watch.Site
	for i := range p.Sites {
		site := &p.Sites[i]
		site.DB = cmp.Or(site.DB, site.defaultStore())
		sites = append(sites, &site.Site)
	}
	watch.NameApart(sites)
	taken := map[app.Location]int{}
	for _, site := range p.Sites {
		if line, twice := taken[site.Location]; twice {
			return fmt.Errorf("%s:%d: this site has the store and the name of the one on line %d; give it a name of its own", p.Path, site.lines[siteKey], line)
		}
		taken[site.Location] = site.lines[siteKey]
	}
	return nil
}

// Explain words an error about the site's options in the file's terms, each with its line.
func (s *Site) Explain(err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var parts []error
		for _, part := range joined.Unwrap() {
			parts = append(parts, s.Explain(part))
		}
		return errors.Join(parts...)
	}
	named := option.Errors(err)
	if named == nil {
		return err
	}
	name := named[0].Name()
	if name == "" {
		name = urlKey
	}
	if s.lines[name] == 0 {
		return err
	}
	return fmt.Errorf("%s:%d: %w", s.path, s.lines[name], option.Reword(err, func(name option.Name) string { return string(name) }))
}

// Find returns the one site that has this name, URL or host.
func (p *Project) Find(which string) (*Site, error) {
	wanted, _ := weburl.ParseInput(which) // a name need not be a URL
	for _, matches := range []func(*Site) bool{
		func(s *Site) bool { return which == "" && len(p.Sites) == 1 || which != "" && s.Name == which },
		func(s *Site) bool { return !wanted.IsZero() && s.Start().String() == wanted.String() },
		func(s *Site) bool { return !wanted.IsZero() && s.Start().Host() == wanted.Host() },
	} {
		var found []*Site
		for i := range p.Sites {
			if matches(&p.Sites[i]) {
				found = append(found, &p.Sites[i])
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
	}
	var choices []string
	for _, site := range p.Sites[:min(len(p.Sites), 10)] {
		choices = append(choices, cmp.Or(site.Name, site.Start().Host()))
	}
	return nil, option.Errorf("say which site of %s with %s: %s", p.Path, option.Name("site"), strings.Join(choices, ", "))
}

// Listed is a project file of a folder. Err says why it cannot be read, and then Project is nil.
type Listed struct {
	Path    string
	Project *Project
	Err     error
}

// InFolder returns the project files of a folder, by name: crawlvet.toml and any other
// with crawlvet in its name, and each further .toml file that reads as a project with a site.
func InFolder(folder string) ([]Listed, error) {
	entries, err := os.ReadDir(folder)
	var all []Listed
	for _, entry := range slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !e.Type().IsRegular() || filepath.Ext(e.Name()) != ".toml" }) {
		path := filepath.Join(folder, entry.Name())
		p, err := Load(path)
		if err != nil {
			p = nil
		}
		if strings.Contains(entry.Name(), "crawlvet") || p != nil && p.Sites[0].Seeds != nil {
			all = append(all, Listed{path, p, err})
		}
	}
	return all, err
}

// Has reports whether the file sets an option for the site.
func (s *Site) Has(name option.Name) bool { return s.lines[name] > 0 }
