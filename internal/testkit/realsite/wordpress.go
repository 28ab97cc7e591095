package realsite

import (
	"net/url"
	"os"
	"strconv"

	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

const wordPressFiles = "/usr/share/wordpress"

// WordPress is a blog as its installer leaves it: one post with a comment, one
// page, the theme Twenty Twenty-Three, and permalinks such as /2024/05/01/hello-world/.
type WordPress struct{ *Site }

// StartWordPress serves a new blog until the test ends.
func StartWordPress(t T) WordPress {
	t.Helper()
	testenv.Path(t, wordPressFiles+"/wp-content/themes/twentytwentythree")
	mariadb := testenv.Program(t, "mariadbd", "/usr/sbin/mariadbd")
	s, front := newSite(t)
	s.bootFile = "wordpress-boot.php"
	s.linkAll(wordPressFiles, "www", "wp-config.php", "wp-content", ".htaccess")
	s.linkAll(wordPressFiles+"/wp-content/themes", "www/wp-content/themes")
	s.check(os.Rename(s.path("php", "wordpress-config.php"), s.path("www", "wp-config.php")))
	s.check(os.Mkdir(s.path("www/wp-content/mu-plugins"), 0o755))
	s.check(os.Rename(s.path("php", "wordpress-sealed.php"), s.path("www/wp-content/mu-plugins/sealed.php")))

	// With no accounts and no InnoDB, the server needs no set-up and starts at once.
	s.check(os.MkdirAll(s.path("db", "wordpress"), 0o755))
	s.start("unix", s.path("socket"), mariadb, "--no-defaults", "--user=root", "--datadir="+s.path("db"), "--socket="+s.path("socket"),
		"--skip-networking", "--skip-name-resolve", "--skip-grant-tables", "--skip-innodb", "--default-storage-engine=MyISAM", "--sync-frm=0")
	s.run(`require "php/wordpress-install.php";`)
	s.serve(front, s.path("www"), "wordpress-router.php")
	w := WordPress{s}
	w.SetOption("permalink_structure", "/%year%/%monthnum%/%day%/%postname%/")
	return w
}

// SetOption changes a setting. "blog_public" at "0" is "Discourage search engines",
// and an empty "permalink_structure" gives URLs such as /?p=1.
func (w WordPress) SetOption(name, value string) {
	w.t.Helper()
	w.PHP(`update_option($argv[1], $argv[2]); delete_option("rewrite_rules");`, name, value)
}

// AddPost publishes a post, and returns its URL.
func (w WordPress) AddPost(title, html string) string {
	w.t.Helper()
	return w.PHP(`kses_remove_filters();
		echo get_permalink(wp_insert_post(wp_slash(["post_title" => $argv[1], "post_content" => $argv[2], "post_status" => "publish", "post_author" => 1])));`,
		title, html)
}

// AddContent publishes that many posts, in categories and with tags, over several
// months, each with a thread of comments.
func (w WordPress) AddContent(posts int) {
	w.t.Helper()
	w.PHP(`require "php/wordpress-content.php";`, strconv.Itoa(posts))
}

// AddPlugin installs PHP code, without its opening tag, as a must-use plugin.
// Empty code undoes the plugin of that name.
func (w WordPress) AddPlugin(name, code string) {
	w.t.Helper()
	// PHP's cache tells a changed file by its time in seconds, so it must not keep this one.
	w.write("www/wp-content/mu-plugins/"+name+".php", "<?php opcache_invalidate(__FILE__, true);\n"+code)
}

// AddFile serves a static file, such as "robots.txt".
func (w WordPress) AddFile(name, text string) {
	w.t.Helper()
	w.write("www/"+name, text)
}

// SignIn starts a session of the administrator, and returns the value for a Cookie header.
func (w WordPress) SignIn() string {
	w.t.Helper()
	return w.signIn("/wp-login.php", url.Values{"log": {User}, "pwd": {Password}}, "wordpress_logged_in_")
}

// EndSessions signs everybody out, as an expiry would.
func (w WordPress) EndSessions() {
	w.t.Helper()
	w.PHP(`WP_Session_Tokens::destroy_all_for_all_users();`)
}
