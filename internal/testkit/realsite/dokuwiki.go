package realsite

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"strconv"

	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

const (
	dokuWikiFiles = "/usr/share/dokuwiki"
	dokuWikiData  = "/var/lib/dokuwiki/data"
)

// DokuWiki is a wiki as Debian sets it up, which all may read and users may edit,
// with a start page. Its URLs are such as /doku.php?id=wiki:syntax. For five days after
// an edit a page is noindex and nofollow, unless the option "indexdelay" is "0".
type DokuWiki struct{ *Site }

// StartDokuWiki serves a new wiki until the test ends. It has the stock pages and
// images, under wiki:, if this user may read them in /var/lib/dokuwiki/data.
func StartDokuWiki(t T) DokuWiki {
	t.Helper()
	testenv.Path(t, dokuWikiFiles)
	s, front := newSite(t)
	s.bootFile = "dokuwiki-boot.php"
	s.linkAll("/etc/dokuwiki", "conf", "local.php", "acl.auth.php", "users.auth.php")
	s.check(os.Rename(s.path("php", "dokuwiki-config.php"), s.path("conf", "local.php")))
	for _, name := range []string{"attic", "cache", "index", "locks", "log", "media", "media_attic", "media_meta", "meta", "pages", "tmp"} {
		s.check(os.MkdirAll(s.path("data", name), 0o755))
	}
	for _, name := range []string{"pages", "media"} {
		if err := os.CopyFS(s.path("data", name), os.DirFS(dokuWikiData+"/"+name)); !errors.Is(err, fs.ErrPermission) {
			s.check(err)
		}
	}
	d := DokuWiki{s}
	d.SetAccess("* @ALL 1\n* @user 8\n")
	d.hashPassword()
	d.SavePage("start", "====== Start ======\n\nThis wiki has a [[wiki:welcome|welcome]], a page on its [[wiki:syntax|syntax]], "+
		"and one about [[wiki:dokuwiki|DokuWiki]].\n")
	s.serve(front, dokuWikiFiles, "dokuwiki-router.php")
	return d
}

func (d DokuWiki) hashPassword() {
	d.t.Helper()
	hash := d.run(`echo password_hash($argv[1], PASSWORD_BCRYPT, ["cost" => 4]);`, Password)
	d.write("conf/users.auth.php", User+":"+hash+":Admin:admin@wiki.test:admin,user\n")
}

// SetAccess replaces the access rules. "* @ALL 0\n* @user 8\n" closes the wiki to visitors.
func (d DokuWiki) SetAccess(rules string) {
	d.t.Helper()
	d.write("conf/acl.auth.php", rules)
}

// SetOption changes a setting, such as "indexdelay".
func (d DokuWiki) SetOption(name, value string) {
	d.t.Helper()
	d.run(`$all = json_decode(@file_get_contents("options.json") ?: "[]", true); $all[$argv[1]] = $argv[2];
		file_put_contents("options.json", json_encode($all));`, name, value)
}

// SavePage writes a page, in the wiki's syntax, and returns its URL.
func (d DokuWiki) SavePage(id, text string) string {
	d.t.Helper()
	d.PHP(`saveWikiText($argv[1], $argv[2], "");`, id, text)
	return d.URL + "/doku.php?id=" + id
}

// AddContent writes that many pages, in three namespaces and with several old
// revisions each, and links to them from the start page.
func (d DokuWiki) AddContent(pages int) {
	d.t.Helper()
	d.PHP(`require "php/dokuwiki-content.php";`, strconv.Itoa(pages))
}

// SignIn starts a session of the administrator, and returns the value for a Cookie header.
func (d DokuWiki) SignIn() string {
	d.t.Helper()
	return d.signIn("/doku.php?id=start", url.Values{"do": {"login"}, "u": {User}, "p": {Password}}, "DW")
}

// EndSessions signs everybody out, by changing the secret that signs their cookies.
func (d DokuWiki) EndSessions() {
	d.t.Helper()
	d.run(`array_map("unlink", [...glob("sess_*"), ...glob("data/meta/_htcookiesalt*")]);`)
}
