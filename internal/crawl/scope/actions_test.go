package scope_test

import (
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

func TestActionOfLink(t *testing.T) {
	for want, links := range map[scope.Action][]string{
		scope.SignOut: {
			"/logout", "/users/sign_out", "/Account/LogOff", "/log-out/", "/logout.php?next=/", "/wp-login.php?action=logout&_wpnonce=1a",
			"/doku.php?id=start&do=logout&sectok=9f", "/index.php?route=account/logout", "/ucp.php?mode=logout", "/?logout=1", "/?logout",
			"/my-account/customer-logout/?x=1", "/index.php?title=Special:UserLogout", "/index.php?task=user.logout", "/exit|Log out", "/bye|Abmelden",
			"/logout;jsessionid=1A", "/docs/logout?next=/", "/account/logout-all", "/auth/userLogout.do",
			"/?mylogout=", "/index.php?mylogout", "/index.php?main_page=logoff", "/?logintype=logout", "/index.php?dispatch=auth.logout", "/?r=site%2Flogout",
			"/?q=user/logout", "/index.php?cl=start&fnc=logout", "/index.php?logout/&t=1", "/adfs/ls/?wa=wsignout1.0", "/j_spring_security_logout", "/dologout.action",
			"/?_task=logout", "/Shibboleth.sso/Logout", "/default/Login-Logout", "/wyloguj", "/d%C3%A9connexion", "/x|ログアウト",
		},
		scope.Delete:     {"/posts/7/delete", "/delete/7", "/delete_post.php?id=7", "/post.php?post=7&action=trash", "/?delete=7", "/admin?op=del&id=7", "/deleteUser?id=7", "/?delete_id=7"},
		scope.ChangeCart: {"/shop/?add-to-cart=12", "/cart/add?id=3", "/checkout/cart/add/product/5/", "/?add_to_wishlist=4", "/basket/clear"},
		scope.Change:     {"/unsubscribe?list=2", "/plugins.php?action=deactivate", "/doku.php?id=a&do=edit"},
		scope.Guarded:    {"/vote?_wpnonce=1a", "/like?id=2&csrf_token=x", "/mod.php?sesskey=x"},
		scope.SignIn:     {"/login", "/wp-login.php?redirect_to=/logout", "/doku.php?do=login&sectok=", "/enter|Sign in"},
		scope.NoAction: {
			"/how-to-log-out", "/blog/logging-out-safely/", "/blog/logout", "/2024/05/01/logout/|Logout", "/docs/api/delete", "/docs/auth/logout|Log out",
			"/sql-delete.html|DELETE", "/delete-your-account", "/search?q=logout", "/doku.php?id=logout", "/img/delete.png", "/icons/logout.svg",
			"/cart", "/cart/", "/help|How to log out", "/news/7/remove-stains-from-wool", "/hotels/del-mar?page=2", "/products/7/trash-can", "/?action=view",
			"/catalogoutlet", "/?blogout=1", "/logoutfitters", "/?page=how-to-logout", "/?page=docs/auth/logout", "/?s=logout", "/?view=delete", "/announce?id=1", "/?announce=1", "/blog/log-out-of-everything?page=2",
		},
	} {
		for _, link := range links {
			target, text, _ := strings.Cut(link, "|")
			u, err := weburl.Parse("http://a.test" + target)
			if got := scope.ActionOfLink(u, []byte(text)); err != nil || got != want {
				t.Errorf("%s has the action %d, want %d (%v)", link, got, want, err)
			}
		}
	}
}

// A URL that has lost a trap's parameter is on the same origin, and has nothing more to lose.
func FuzzJudge(f *testing.F) {
	for _, target := range []string{"/a?sid=1&b=2", "/a;sid=1/b;c;sid=2?sid", "/..;sid=1/x", "/?f[0]=a&f%5B1%5D=b,c", "/2024/05/?year=2024"} {
		f.Add(target)
	}
	const origin = "http://a.test"
	traps := scope.NewTraps([]store.Trap{{Kind: store.Copies, Origin: origin, Params: []string{"sid"}}, {Kind: store.Filters, Origin: origin, Params: []string{"f"}}})
	first := func(string, weburl.URL) bool { return true }
	f.Fuzz(func(t *testing.T, target string) {
		u, err := weburl.Parse(origin + "/" + target)
		if err != nil {
			return
		}
		scope.ActionOfLink(u, nil)
		if fate := traps.Judge(u, first); fate.Why != "" && (fate.Instead.Origin() != origin || traps.Judge(fate.Instead, first).Why != "") {
			t.Errorf("%s became %s", u, fate.Instead)
		}
	})
}
