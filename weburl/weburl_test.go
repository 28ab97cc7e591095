package weburl

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/net/html/charset"
)

func mustParse(t testing.TB, raw string) URL {
	t.Helper()
	u, err := Parse(raw)
	if err != nil {
		t.Fatalf("Parse(%q): %v", raw, err)
	}
	return u
}

func TestResolve(t *testing.T) {
	base := mustParse(t, "https://a.test/b/c/d?q=/1")
	for ref, want := range map[string]string{
		"":                             "https://a.test/b/c/d?q=/1",
		"#x":                           "https://a.test/b/c/d?q=/1",
		"?":                            "https://a.test/b/c/d?",
		"e":                            "https://a.test/b/c/e",
		"../../../e":                   "https://a.test/e",
		"e/%2e%2E/f":                   "https://a.test/b/c/f",
		"www.example.org/":             "https://a.test/b/c/www.example.org/",
		" /a b\n/c ":                   "https://a.test/a%20b/c",
		`\x\y?\`:                       `https://a.test/x/y?\`,
		"/50%-off":                     "https://a.test/50%-off",
		"/x%2fy|z?b=1&a='":             "https://a.test/x%2Fy|z?b=1&a=%27",
		"/caf\xe9":                     "https://a.test/caf%E9",
		"//b.test":                     "https://b.test/",
		"HTTP://me:pw@B.test:80//X#y":  "http://b.test//X",
		"http://0x7f.1:08080":          "http://127.0.0.1:8080/",
		"ftp://files.test:21/pub/a.gz": "ftp://files.test/pub/a.gz",
	} {
		if got, err := base.Resolve(ref); err != nil || got.String() != want {
			t.Errorf("Resolve(%q) = %q, %v; want %q", ref, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	long := strings.Repeat("a", MaxLength)
	for raw, want := range map[string]error{
		"mailto:a@a.test":        ErrScheme,
		" java\nscript:void(0)":  ErrScheme,
		"data:," + long:          ErrScheme,
		"/a":                     ErrRelative,
		"":                       ErrRelative,
		"https://a.test/" + long: ErrTooLong,
	} {
		if _, err := Parse(raw); !errors.Is(err, want) {
			t.Errorf("Parse(%.30q): %v, want %v", raw, err, want)
		}
	}
	for raw, want := range map[string]string{"https://": "no host", "http://a b/": "host", "http://a:99999/": "port", "ht\ttp://" + strings.Repeat("a@", 30000): "too long"} {
		if _, err := Parse(raw); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): %v, want a word on %q", raw, err, want)
		}
	}
}

func TestParseInput(t *testing.T) {
	for raw, want := range map[string]string{
		"example.com":            "https://example.com/",
		" localhost:8080/a?b ":   "https://localhost:8080/a?b",
		"[::1]:81":               "https://[::1]:81/",
		"a.test/?u=http://b":     "https://a.test/?u=http://b",
		"http://a.test":          "http://a.test/",
		"/admin":                 "",
		"../a":                   "",
		"me@example.com":         "",
		"mailto:me@example.com":  "",
		"tel:5551234567":         "",
		"htps://www.example.com": "",
	} {
		if got, err := ParseInput(raw); got.String() != want || (err != nil) != (want == "") {
			t.Errorf("ParseInput(%q) = %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestParts(t *testing.T) {
	parts := func(u URL) string {
		return strings.Join([]string{u.Origin(), u.Scheme(), u.Host(), u.Hostname(), u.Port(), u.Target(), u.Path(), u.Query()}, " ")
	}
	for u, want := range map[URL]string{
		mustParse(t, "http://[::1]:81/a?b?c"): "http://[::1]:81 http [::1]:81 ::1 81 /a?b?c /a b?c",
		mustParse(t, "https://a.test"):        "https://a.test https a.test a.test  / / ",
		{}:                                    "       ",
	} {
		if got := parts(u); got != want {
			t.Errorf("parts of %q = %q, want %q", u, got, want)
		}
	}
}

func TestResolveIn(t *testing.T) {
	base := mustParse(t, "https://a.test/")
	for _, c := range []struct{ charset, ref, want string }{
		{"gb2312", "/中?q=中#中", "/%E4%B8%AD?q=%D6%D0"},
		{"latin1", "?q=é中", "/?q=%E9%26%2320013%3B"},
		{"utf-16le", "?q=é", "/?q=%C3%A9"},
	} {
		enc, _ := charset.Lookup(c.charset)
		if got, err := base.ResolveIn(c.ref, enc); err != nil || got.Target() != c.want {
			t.Errorf("%s: %q gives %q, %v; want %q", c.charset, c.ref, got.Target(), err, c.want)
		}
	}
}

func TestWithoutParams(t *testing.T) {
	for target, want := range map[string]string{
		"/?z=1&sid=2&a&utm_x=3": "/?z=1&a",
		"/p?sid&f%5B%5D=1":      "/p",
		"/p?SID=1&&sidx=2":      "/p?SID=1&&sidx=2",
		"/p?":                   "/p?",
	} {
		got := mustParse(t, "http://a.test"+target).WithoutParams([]string{"sid", "utm_*", "f[]"})
		if got != mustParse(t, "http://a.test"+want) {
			t.Errorf("%q gives %q, want %q", target, got, want)
		}
	}
}
