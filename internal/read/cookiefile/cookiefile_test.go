package cookiefile

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/http/httpguts"
)

const exported = "# Netscape HTTP Cookie File\n\n" +
	"#HttpOnly_.Example.com\tTRUE\t/\tTRUE\t1893456000.25\tsid\t{\"a\": 1}\n" +
	"www.example.com\tFALSE\t/admin\tfalse\t0\tempty\t\n"

func TestAFileAsItIsSavedOrPasted(t *testing.T) {
	const want = `.example.com / true 1893456000 sid={"a": 1};www.example.com /admin false 0 empty=;`
	for _, text := range []string{exported, "\ufeff" + strings.ReplaceAll(exported, "\n", "\r\n"), strings.ReplaceAll(exported, "\t", "    ")} {
		cookies, err := Read(strings.NewReader(text))
		got := ""
		for _, c := range cookies {
			got += fmt.Sprintf("%s %s %v %d %s=%s;", c.Domain, c.Path, c.Secure, max(c.Expires.Unix(), 0), c.Name, c.Value)
		}
		if got != want || err != nil {
			t.Errorf("%q gives %s, %v", text, got, err)
		}
	}
}

func TestErrorsNameThePlaceAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		`[{"value":"SECRET"}]`:                      "JSON",
		"#\nsid=SECRET":                             "line 2",
		"a.test\tSECRET\t/\tTRUE\t0\tsid\tSECRET":   "TRUE or FALSE",
		"a.test\tTRUE\t/\tTRUE\tSECRET\tsid\tx":     "fifth",
		"a.test\tTRUE\t/\tTRUE\t0\tsid\tSECRET;b=c": "character",
		"# nothing": "no cookie",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(exported)
	f.Fuzz(func(t *testing.T, text string) {
		cookies, _ := Read(strings.NewReader(text))
		for _, c := range cookies {
			if c.Domain == "" || !httpguts.ValidHeaderFieldValue(c.Name+c.Value) || strings.Contains(c.Value, ";") {
				t.Errorf("%#v", c)
			}
		}
	})
}
