package scope

import (
	"cmp"
	"testing"

	"github.com/crawlvet/crawlvet/weburl"
)

func TestSecretsInURLs(t *testing.T) {
	const leftOut = "left out"
	for target, want := range map[string]struct{ redacted, page string }{ // empty for no change
		"/blog/top-10-boots-of-2024-and-2025":           {},
		"/wiki/Caf%C3%A9_de_l%27%C3%89t%C3%A9":          {},
		"/books/9780306406157":                          {},
		"/logo@2x.png":                                  {},
		"/shoes.php?id=7&page=2":                        {},
		"/search?q=jane+doe":                            {"", "/search"},
		"/posts/7/delete":                               {"", leftOut},
		"/my-account/view/12":                           {"", leftOut},
		"/d/123e4567-e89b-12d3-a456-426614174000":       {"", leftOut},
		"/u?who=jane%40x.test&resetToken=T&a=1":         {"/u?who=REDACTED&resetToken=REDACTED&a=1", leftOut},
		"/wp-login.php?action=rp&key=K&login=jane":      {"/wp-login.php?action=rp&key=REDACTED&login=REDACTED", leftOut},
		"/go?to=%2Freset%3Fk%3Dabc":                     {"/go?to=REDACTED", leftOut},
		"/a?x=dGhpcyBpcyBhIHNlY3JldCB0b2tlbg":           {"/a?x=REDACTED", leftOut},
		"/list/jane@x.test/edit":                        {"/list/REDACTED", leftOut},
		"/password-reset/MQ/c3k1-9f86d081884c7d659a2f/": {"/password-reset/MQ/REDACTED", leftOut},
		"/shop;jsessionid=AB12":                         {"/REDACTED", leftOut},
	} {
		u, err := weburl.Parse("https://a.test" + target)
		if err != nil {
			t.Fatal(err)
		}
		public, _ := PublicPage(u)
		redacted, page := Redacted(u).Target(), cmp.Or(public.Target(), leftOut)
		if redacted != cmp.Or(want.redacted, target) || page != cmp.Or(want.page, target) {
			t.Errorf("%s is redacted to %s, and its page is %s; want %+v", target, redacted, page, want)
		}
	}
}
