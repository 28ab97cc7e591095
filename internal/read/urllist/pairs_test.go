package urllist

import (
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/weburl"
)

func readPairs(text string, opts Options) string {
	opts.Pairs = true
	opts.Base, _ = weburl.Parse("https://a.test")
	var got []string
	_, err := Read("map", strings.NewReader(text), opts, func(r *Row) error {
		if r.Err != nil {
			got = append(got, r.Problem())
		} else {
			got = append(got, r.URL.String()+">"+r.Expected.String())
		}
		return nil
	})
	if err != nil {
		return err.Error()
	}
	return strings.ReplaceAll(strings.Join(got, " "), "https://a.test", "")
}

func TestAMapAsPeopleSaveIt(t *testing.T) {
	const both = "/a?p=1>/x /b?p=2>https://b.test/y"
	for _, c := range []struct {
		text string
		opts Options
		want string
	}{
		{"Old URL,New URL\n/a?p=1,/x\n/b?p=2,https://b.test/y#top", Options{}, both},
		{"Migration plan\n\nZiel;Code;Quelle\n/x;301;/a?p=1\n\nhttps://b.test/y;301;/b?p=2", Options{}, both},
		{"newUrl\toldUrl\n/x\t/a?p=1\nb.test/y\t/b?p=2", Options{}, both},
		{"Redirect URL,Address\n/x,/a?p=1\nb.test/y,/b?p=2", Options{}, both},
		{"/a?p=1,/x\n/b?p=2,https://b.test/y", Options{}, both},
		{"/a?p=1 /x\n/b?p=2 -> https://b.test/y", Options{}, both},
		{"A,B,C\n/x,/a?p=1,/n\nb.test/y,/b?p=2,/n", Options{Column: "B", Expected: "1"}, both},
		{"A,B,C\n/x,/a,/n", Options{}, "cannot tell which"},
		{"from,to,target\n/a,/x,/n", Options{}, "choose one with --expected"},
		{"from,to\n/a,\n/b,/y", Options{}, "/a> /b>/y"},
		{"from,to\n/a,/x\n/b,TBD", Options{}, `row 3: the expected URL, "TBD"`},
		{"old url,new url\n/a,x\n/b,y", Options{}, `the expected URL, "x"`},
		{"from,to\n/a,/x\n/b,/y", Options{Expected: "none"}, "/a> /b>"},
		{"/a\n/b", Options{}, "/a> /b>"},
	} {
		if got := readPairs(c.text, c.opts); !strings.Contains(got, c.want) {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
}

func FuzzMap(f *testing.F) {
	f.Add("old,new\n/a,/b\n/c -> /d")
	f.Fuzz(func(_ *testing.T, text string) { readPairs(text, Options{}) })
}
