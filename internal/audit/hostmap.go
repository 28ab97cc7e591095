package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/weburl"
)

// HostMap renames hosts, so that one site can be compared across two of them.
type HostMap []hostRename

// hostRename has a host with any port, or a whole origin, on each side.
type hostRename struct{ from, to string }

// ParseHostMap reads entries of the form FROM=TO.
func ParseHostMap(entries []string) (HostMap, error) {
	var m HostMap
	for _, entry := range entries {
		from, to, _ := strings.Cut(entry, "=")
		rename := hostRename{siteOf(from), siteOf(to)}
		if rename.from == "" || rename.to == "" {
			return nil, fmt.Errorf("%q: give two hosts or origins, as in staging.example.com=example.com", entry)
		}
		m = append(m, rename)
	}
	return m, nil
}

func siteOf(text string) string {
	switch u, err := weburl.ParseInput(strings.TrimSpace(text)); {
	case err != nil || u.Target() != "/":
		return ""
	case strings.Contains(text, "://"):
		return u.Origin()
	default:
		return u.Host()
	}
}

// Origin returns the name that an origin goes by under the map.
func (m HostMap) Origin(name string) string {
	scheme, host, _ := strings.Cut(name, "://")
	for _, rename := range m {
		if rename.from != name && rename.from != host {
			continue
		}
		if strings.Contains(rename.to, "://") {
			return rename.to
		}
		return scheme + "://" + rename.to
	}
	return name
}

// Unused returns the hosts that the map renames but that neither crawl met.
func (m HostMap) Unused(crawls ...*Crawl) []string {
	var unused []string
	for _, rename := range m {
		renames := func(o *Origin) bool { return HostMap{rename}.Origin(o.Name) != o.Name }
		if rename.from != rename.to && !slices.ContainsFunc(crawls, func(c *Crawl) bool { return slices.ContainsFunc(c.Origins, renames) }) {
			unused = append(unused, rename.from)
		}
	}
	return unused
}

// Fit completes the map from the crawls' own origins: the port of a host that
// was given without one, and the scheme where each side has just one.
func (m HostMap) Fit(crawls ...*Crawl) (HostMap, error) {
	var fitted HostMap
	for _, rename := range m {
		from, fromOrigins, fromErr := fitSite(rename.from, crawls)
		to, toOrigins, toErr := fitSite(rename.to, crawls)
		if err := cmp.Or(fromErr, toErr); err != nil {
			return nil, err
		}
		if len(fromOrigins) == 1 && len(toOrigins) == 1 {
			fitted = append(fitted, hostRename{fromOrigins[0], toOrigins[0]})
		}
		fitted = append(fitted, hostRename{from, to})
	}
	return fitted, nil
}

// fitSite returns a host or origin with the port that the crawls know it by, and its origins there.
func fitSite(site string, crawls []*Crawl) (fitted string, origins []string, err error) {
	var byName groups[string, string]
	for _, c := range crawls {
		for _, o := range c.Origins {
			name := o.Name
			if !strings.Contains(site, "://") {
				_, name, _ = strings.Cut(name, "://")
			}
			if o.InScope && (name == site || strings.HasPrefix(name, site+":")) {
				byName.put(name, o.Name)
			}
		}
	}
	i, exact := byName.index[site]
	switch {
	case len(byName.keys) == 0:
		return site, nil, nil
	case len(byName.keys) > 1 && !exact:
		return "", nil, fmt.Errorf("%s could be %s: give the port", site, strings.Join(byName.keys, " or "))
	}
	return byName.keys[i], slices.Compact(slices.Sorted(slices.Values(byName.values[i]))), nil
}
