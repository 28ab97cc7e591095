package sitemap

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

const (
	open = `<urlset xmlns="` + namespace + `">` + "\n"
	one  = "<url><loc>http://a/1</loc></url>\n"
	two  = "<url><loc>http://a/2</loc></url>\n"
	shut = "</urlset>\n"
)

func zipped(s string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, s)
	w.Close()
	return out.String()
}

type scenario struct{ name, file, locs, problem string }

func scenarios() []scenario {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(open + one + shut)
	cutText := zipped("http://a/1\nhttp://a/2")
	return []scenario{
		{"plain", `<?xml version="1.0" encoding="UTF-8"?>` + open + one + two + shut, "1 2", ""},
		{"BOM", "\uFEFF<?xml version='1.0'?>" + open + one + shut, "1", ""},
		{"UTF-16", utf16, "1", ""},
		{"Latin-1", "<?xml version='1.0' encoding='ISO-8859-1'?>" + open + "<url><loc>http://a/\xe9</loc></url>" + shut, "é", "1: the file declares"},
		{"blanks first", "\n <?xml version='1.0'?>" + open + one + shut, "1", "2: the XML declaration"},
		{"gzip twice", zipped(zipped(open + one + shut)), "1", ""},
		{"bytes after gzip", zipped(open+one+shut) + "\n<!-- cached -->", "1", "1: stray bytes follow"},
		{"two gzip streams", zipped(open+one) + zipped(two+shut), "1 2", ""},
		{"no namespace", "<urlset>" + one + shut, "1", "1: <urlset> lacks"},
		{"https namespace", strings.Replace(open, "http:", "https:", 1) + one + shut, "1", "1: <urlset> lacks"},
		{"prefix", `<s:urlset xmlns:s="` + namespace + `"><s:url><s:loc>http://a/1</s:loc></s:url></s:urlset>`, "1", ""},
		{"CDATA and spaces", open + "<url><loc>\u00a0\n<![CDATA[http://a/?b&c]]>&amp;d\u3000</loc></url>" + shut, "?b&c&d", ""},
		{"no loc", open + "<url><lastmod>2026</lastmod></url>" + two + shut, "2", "2: the entry has no <loc>"},
		{"two locs", open + "<url><loc>http://a/1</loc><loc>http://a/2</loc></url>" + shut, "1 2", "2: the entry has more"},
		{"url in loc", open + "<url><loc><url>http://a/1</url></loc></url>" + two + shut, "1 2", "2: <url> stands inside"},
		{"url not closed", open + "<url><loc>http://a/1</loc>" + two + shut, "1 2", "2: <url> is not closed"},
		{"images", open + "<url><i:image><i:loc>http://a/i</i:loc></i:image><i:loc>http://a/j</i:loc><loc>http://a/1</loc></url>" + shut, "1", ""},
		{"HTML entity", open + one + "<url><loc>http://a/caf&eacute;</loc></url>\n" + two + shut, "1 2", "3: bad XML"},
		{"bare ampersand", open + "<url><loc>http://a/?a&b</loc></url>" + two + shut, "2", "2: bad XML"},
		{"bad XML beside loc", open + "<url><loc>http://a/1</loc><i:title>R&D</i:title></url>" + two + shut, "1 2", "2: bad XML"},
		{"external entity", `<!DOCTYPE urlset [<!ENTITY x SYSTEM "file:///secret">]>` + open + "<url><loc>http://a/&x;</loc></url>" + two + shut, "2", "2: bad XML"},
		{"cut", open + one + "<url><loc>http://a/cu", "1", "3: the file is cut"},
		{"cut after loc", open + "<url><loc>http://a/1</loc><lastm", "1", "2: the file is cut"},
		{"cut gzip", cutText[:len(cutText)-8], "1", "2: the file is cut"},
		{"lastmod", open + "<url><loc>http://a/1</loc><lastmod>2026-01-31T09:30+01:00</lastmod><lastmod>31/01/2026</lastmod></url>" + shut, "1", `2: lastmod "31/`},
		{"index", `<sitemapindex xmlns="` + namespace + `"><sitemap><loc>http://a/s.xml</loc></sitemap></sitemapindex>`, "s.xml(sitemap)", ""},
		{"RSS", "<rss><channel><link>http://a/</link><item><atom:link href='x'/><link>/rel</link></item></channel></rss>", "/rel", `1: "/rel" is not an absolute`},
		{"Atom", "<feed><link href='http://a/'/><entry><link rel='edit' href='http://a/e'/><link href='http://a/1'/></entry></feed>", "1", ""},
		{"text", "http://a/1\r\n\r\nnonsense\n http://a/2", "1 2", `3: "nonsense"`},
		{"HTML", "<!doctype html>\n<html><a href='http://a/1'>", "", "2: this is an HTML page"},
		{"empty", " \n", "", "1: the file is empty"},
		{"deep", open + strings.Repeat("<a>", 100), "", "2: elements are nested"},
	}
}

func TestFaults(t *testing.T) {
	for _, c := range scenarios() {
		var locs []string
		problems, err := Read(strings.NewReader(c.file), func(e Entry) error {
			if e.IsSitemap {
				e.Loc += "(sitemap)"
			}
			locs = append(locs, strings.TrimPrefix(e.Loc, "http://a/"))
			return nil
		})
		if got := strings.Join(locs, " "); got != c.locs || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.locs)
		}
		if c.problem == "" && len(problems) == 0 {
			continue
		}
		if len(problems) != 1 || c.problem == "" || !strings.HasPrefix(fmt.Sprint(problems[0].Line, ": ", problems[0].Message), c.problem) {
			t.Errorf("%s: problems %v, want %q", c.name, problems, c.problem)
		}
	}
}

func TestAlternatesAndLines(t *testing.T) {
	var got []Entry
	_, _ = Read(strings.NewReader(open+"<url>\n<loc>http://a/1</loc><xhtml:link rel='alternate' hreflang='de' href='http://a/de'/></url>\n"+two+shut),
		func(e Entry) error { got = append(got, e); return nil })
	want := []Entry{{Loc: "http://a/1", Line: 3, Alternates: []Alternate{{"de", "http://a/de"}}}, {Loc: "http://a/2", Line: 4}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLimits(t *testing.T) {
	long := "http://a/" + strings.Repeat("x", 1014) + "\n"
	for _, c := range []struct {
		file    string
		entries int
		last    string
	}{
		{strings.Repeat("http://a/\n", MaxEntries+5), MaxEntries + 5, "over 50,000"},
		{strings.Repeat(long, 52_000), MaxBytes / len(long), "over the limit of 50 MB"},
		{open + "<url><loc>" + strings.Repeat("x", 2*maxToken), 0, "over 1 MB"},
		{strings.Repeat("x\n", 150), 0, "50 earlier problems"},
	} {
		entries := 0
		problems, err := Read(strings.NewReader(c.file), func(Entry) error { entries++; return nil })
		if err != nil || entries != c.entries || len(problems) > maxProblems || !strings.Contains(problems[len(problems)-1].Message, c.last) {
			t.Errorf("%s: %d entries, %v, %v", c.last, entries, problems, err)
		}
	}
}

func TestOutsideErrorsAreErrors(t *testing.T) {
	failure := errors.New("failure")
	_, fromEach := Read(strings.NewReader(open+one+shut), func(Entry) error { return failure })
	problems, fromReader := Read(io.MultiReader(strings.NewReader(open), iotest.ErrReader(failure)), nil)
	if !errors.Is(fromEach, failure) || !errors.Is(fromReader, failure) || len(problems) > 0 {
		t.Errorf("got %v, %v and %v", fromEach, fromReader, problems)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range scenarios() {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		problems, err := Read(strings.NewReader(file), func(e Entry) error {
			if e.Loc == "" || e.Line < 1 || e.Loc != strings.TrimSpace(e.Loc) {
				t.Errorf("bad entry %+v", e)
			}
			return nil
		})
		if err != nil || len(problems) > maxProblems {
			t.Errorf("%d problems, %v", len(problems), err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	file := open + strings.Repeat("<url><loc>https://www.example.com/shop/item-1234</loc><lastmod>2026-01-31</lastmod></url>\n", MaxEntries) + shut
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		_, _ = Read(strings.NewReader(file), func(Entry) error { return nil })
	}
}
