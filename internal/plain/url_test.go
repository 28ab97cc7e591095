package plain

import (
	"testing"

	"github.com/crawlvet/crawlvet/weburl"
)

func TestURLDecodesOnlyWhatCanBeRead(t *testing.T) {
	for prepared, want := range map[string]string{
		"/%E7%AE%A1%E7%90%86/a%20b%2F?q=%C3%A9":   "/管理/a%20b%2F?q=é",
		"/%D6%D0/%e7%ae%a1/50%/%E2%80%AE/%C2%A0%": "/%D6%D0/%e7%ae%a1/50%/%E2%80%AE/%C2%A0%",
	} {
		if got := URL(prepared); got != want {
			t.Errorf("URL(%q) = %q, want %q", prepared, got, want)
		}
	}
}

func FuzzURL(f *testing.F) {
	f.Add("/%E7%AE%A1%e7%90%86/%25E7?q=%C3%A9%")
	f.Fuzz(func(t *testing.T, target string) {
		u, err := weburl.Parse("https://a.test/" + target)
		if err != nil {
			return
		}
		if again, err := weburl.Parse(URL(u.String())); err != nil || again != u {
			t.Errorf("%s is shown as %s, which is %s (%v)", u, URL(u.String()), again, err)
		}
	})
}
