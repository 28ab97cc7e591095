package robots

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// MaxSize is how many bytes of a robots.txt count: 500 KiB.
const MaxSize = 512000

// File is a parsed robots.txt. What it says never changes, and it is safe to
// share between goroutines.
type File struct {
	source    string
	truncated bool
	rules     []rule
	agents    []agentLine
	groups    []group
	others    []otherLine

	sortNames sync.Once
	names     []sortedName

	mu       sync.RWMutex // guards what For compiles
	byAgent  map[string]*Rules
	matchers map[matcherKey]*matcher
	compiled atomic.Int64 // the bytes of those two
}

// rule is an Allow or Disallow line in a group.
type rule struct {
	line       int32
	text       span
	valueStart int32
	allow      bool
}

func (r *rule) value(source string) string { return source[r.valueStart:r.text.end] }

// agentLine is a User-agent line.
type agentLine struct {
	line  int32
	value span
	group int32
}

// group is a run of User-agent lines and the rules below it.
type group struct {
	firstAgent, endAgent int32
	firstRule, endRule   int32
	hasEmptyRule         bool // such as "Disallow:", which only ends the run of agents
}

// otherLine is a known line that decides no verdict, such as Sitemap.
type otherLine struct {
	line  int32
	key   key
	value span
	// agentsAbove counts the file's User-agent lines before this one.
	agentsAbove int32
}

// Parse reads a robots.txt. It never fails: a line that makes no sense is
// skipped, as crawlers skip it, and [Lint] tells of such lines. Parse(nil)
// allows everything.
//
// Only the first [MaxSize] bytes count. Pass at least one byte more of a longer
// file, so that a line which the limit cuts is dropped and not misread.
func Parse(body []byte) *File {
	f := &File{truncated: len(body) > MaxSize}
	if f.truncated {
		lastLineEnd := bytes.LastIndexAny(body[:MaxSize+1], "\r\n")
		body = body[:min(lastLineEnd+1, MaxSize)]
	}
	f.source = string(body)

	inAgentRun := false
	for s := newScanner(f.source); s.next(); {
		switch s.key {
		case keyNone, keyUnknown:
		case keyUserAgent:
			f.addAgent(&s.line, inAgentRun)
			inAgentRun = true
		case keyAllow, keyDisallow:
			f.addRule(&s.line)
			inAgentRun = false
		default:
			f.others = append(f.others, otherLine{s.number, s.key, s.value, int32(len(f.agents))})
		}
	}
	return f
}

func (f *File) addAgent(l *line, inAgentRun bool) {
	if !inAgentRun {
		rules := int32(len(f.rules))
		f.groups = append(f.groups, group{firstAgent: int32(len(f.agents)), firstRule: rules, endRule: rules})
	}
	f.agents = append(f.agents, agentLine{l.number, l.value, int32(len(f.groups) - 1)})
	f.groups[len(f.groups)-1].endAgent = int32(len(f.agents))
}

func (f *File) addRule(l *line) {
	if len(f.groups) == 0 {
		return
	}
	if l.value.empty() {
		f.groups[len(f.groups)-1].hasEmptyRule = true
		return
	}
	if f.rules == nil {
		rest := f.source[l.whole.start:]
		f.rules = make([]rule, 0, min(strings.Count(rest, "\n"), len(rest)/len("Disallow: /a"))+1)
	}
	f.rules = append(f.rules, rule{l.number, l.text, l.value.start, l.key == keyAllow})
	f.groups[len(f.groups)-1].endRule = int32(len(f.rules))
}

func (f *File) rulesOf(group int32) []rule {
	return f.rules[f.groups[group].firstRule:f.groups[group].endRule]
}

// Source returns the text that counts: the body, less what lies past [MaxSize].
func (f *File) Source() string { return f.source }

// Truncated reports whether the body was longer than [MaxSize].
func (f *File) Truncated() bool { return f.truncated }

// Size estimates the bytes of memory that f holds once one agent's rules are
// compiled. It never changes, so a cache can budget with it.
func (f *File) Size() int {
	const fixed, perRule, perWildcard, perLine = 1024, 96, 80, 20
	wildcards := 0
	for i := range f.rules {
		wildcards += strings.Count(f.rules[i].value(f.source), "*")
	}
	return fixed + 2*len(f.source) + perRule*cap(f.rules) + perWildcard*wildcards +
		perLine*(cap(f.agents)+cap(f.groups)+cap(f.others))
}

// CompiledSize estimates the bytes of memory that [File.For] has added so far. It
// grows with each new agent, and for many agents it can be far more than [File.Size].
func (f *File) CompiledSize() int { return int(f.compiled.Load()) }

// Sitemaps returns the values of the Sitemap lines as written, each once. They
// should be absolute URLs, but some are not.
func (f *File) Sitemaps() []string {
	var urls []string
	seen := map[string]bool{}
	for _, o := range f.others {
		if url := o.value.in(f.source); o.key == keySitemap && url != "" && !seen[url] {
			seen[url] = true
			urls = append(urls, url)
		}
	}
	return urls
}

// IsHTML reports whether the body is a web page, as served by a site that
// answers every path with 200. Lines in it that are valid rules still count.
func (f *File) IsHTML() bool {
	const sniffed = 1024
	start := strings.TrimSpace(strings.TrimPrefix(f.source, byteOrderMark))
	if !strings.HasPrefix(start, "<") {
		return false
	}
	start = toLower(start[:min(len(start), sniffed)])
	tags := []string{"<!doctype html", "<html", "<head", "<body", "<script", "<meta", "<title", "<div", "<h1", "<pre", "<br", "<p>", "<!--"}
	return slices.ContainsFunc(tags, func(tag string) bool { return strings.Contains(start, tag) })
}

// IsUTF16 reports whether the file is UTF-16 text, in which crawlers find no rule.
func (f *File) IsUTF16() bool {
	s := f.source
	return strings.HasPrefix(s, "\xFF\xFE") || strings.HasPrefix(s, "\xFE\xFF") || len(s) > 3 && (s[0]|s[2] == 0) != (s[1]|s[3] == 0)
}

// HasRules reports whether any group has an Allow or Disallow line, even an empty one.
func (f *File) HasRules() bool {
	return len(f.rules) > 0 || slices.ContainsFunc(f.groups, func(g group) bool { return g.hasEmptyRule })
}
