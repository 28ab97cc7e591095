package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
	"github.com/crawlvet/crawlvet/robots"
)

const shopRobots = "User-agent: *\nDisallow: /cart/\n\nUser-agent: GPTBot\nDisallow: /\n"

// shopRepo is a git repository set up as docs/ci.md describes.
type shopRepo struct {
	*testing.T
	dir, page string
	env       []string
}

func docsPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func newShopRepo(t *testing.T) *shopRepo {
	testenv.Program(t, "git")
	r := &shopRepo{T: t, dir: t.TempDir(), page: docsPage(t, "ci.md")}
	r.env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GITHUB_BASE_REF=main", "GITHUB_STEP_SUMMARY=summary.md", "PULL_REQUEST=1")
	r.save("robots.txt", shopRobots)
	r.save("robots.expect", r.block("text"))
	r.save("top-pages.csv", "Top pages,Clicks\nhttps://example.com/,995\nhttps://example.com/products/a,500\nhttps://example.com/old/a,5\n")
	r.expect(true, "git init -q; git config user.name test; git config user.email test@example.com; git add .; git commit -qm first; git update-ref refs/remotes/origin/main HEAD", "")
	return r
}

// block returns the page's first code block in a language.
func (r *shopRepo) block(language string) string {
	_, rest, _ := strings.Cut(r.page, "```"+language+"\n")
	code, _, _ := strings.Cut(rest, "```")
	return code
}

// step returns the script of the workflow's step with a name.
func (r *shopRepo) step(name string) string {
	found := regexp.MustCompile(`- name: ` + name + `\n(?: {8}.*\n)*? {8}run: \|?(.*\n(?: {10}.*\n)*)`).FindStringSubmatch(r.page)
	if found == nil {
		r.Fatalf("the workflow has no step %q", name)
	}
	return `gh() { cat "$5"; }; ` + found[1]
}

func (r *shopRepo) save(name, text string) {
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o700); err != nil {
		r.Fatal(err)
	}
}

func (r *shopRepo) expect(pass bool, script, text string) {
	r.Helper()
	cmd := exec.CommandContext(r.Context(), testenv.Program(r, "bash"), "-ec", script)
	cmd.Dir, cmd.Env = r.dir, r.env
	if out, err := cmd.CombinedOutput(); (err == nil) != pass || !strings.Contains(string(out), text) {
		r.Errorf("%s\ngave %v, and should print %q:\n%s", script, err, text, out)
	}
}

func TestWorkflowInTheDocs(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(shopRobots)) }))
	defer site.Close()
	r := newShopRepo(t)
	r.env = append(r.env, "SITE="+site.URL)
	r.expect(true, r.step("Compare with the live site"), "equivalent")

	r.save("robots.txt", strings.Replace(shopRobots, "\n\n", "\nDisallow: /old/\n\n", 1))
	r.expect(true, r.step("Say what changes"), "| blocked | `/old/` |")
	r.expect(true, r.step("Lint"), "no findings")
	r.expect(true, r.step("Test"), "6 passed")
	r.expect(true, r.step("Limit the loss"), "within the limit")
	r.expect(false, r.step("Compare with the live site"), "/old/")

	r.save("robots.txt", strings.Replace(shopRobots, "\n\n", "\nDisallow: /prod\nDisallow: old/\n\n", 1))
	r.expect(false, r.step("Lint"), "::error file=robots.txt,line=4,title=no-leading-slash::")
	r.expect(false, r.step("Test"), "::error file=robots.expect,line=3,")
	r.expect(false, r.step("Limit the loss"), "::warning file=robots.txt,line=3,")
}

func TestPreCommitHookInTheDocs(t *testing.T) {
	r := newShopRepo(t)
	r.expect(true, "mkdir -p .git/hooks", "")
	r.save(".git/hooks/pre-commit", r.block("sh"))
	r.expect(true, "git commit --allow-empty -m unrelated", "")

	r.save("robots.txt", "User-agent: *\nDisallow: /cart/\nDisallow: /prod\n")
	r.expect(true, "git add robots.txt", "")
	r.save("robots.txt", shopRobots+"Sitemap: https://example.com/s.xml\n")
	_, failure, _ := strings.Cut(r.page, "```text\nrobots.expect:")
	failure, _, _ = strings.Cut(failure, "```")
	r.expect(false, "git commit -m staged", failure)
	r.expect(true, "git commit -am mended", "6 passed")
}

func TestLintDocsListEveryCode(t *testing.T) {
	page := docsPage(t, "lint.md")
	for _, code := range robots.Codes() {
		if !strings.Contains(page, "| `"+string(code)+"` |") {
			t.Errorf("docs/lint.md lacks %s", code)
		}
	}
}

func TestDocsListEveryAgentWithAParent(t *testing.T) {
	page := docsPage(t, "robots-txt.md")
	for _, agent := range robots.Agents() {
		inRow := func(line string) bool {
			return strings.HasPrefix(line, "|") && strings.Contains(line, agent.Token) && strings.Contains(line, agent.Parent)
		}
		if agent.Parent != "" && !slices.ContainsFunc(strings.Split(page, "\n"), inRow) {
			t.Errorf("docs/robots-txt.md does not say that %s follows %s", agent.Token, agent.Parent)
		}
	}
}

func TestOutputShownInTheDocs(t *testing.T) {
	r := &shopRepo{T: t, dir: t.TempDir(), env: os.Environ(), page: docsPage(t, "lint.md")}
	r.save("robots.txt", "User-agent: *\nCrawl-delay: 3\n\nUser-agent: BadBot\nDisallow: /\n")
	r.expect(false, "crawlvet lint robots.txt", r.block("text"))

	r.page = docsPage(t, "diff.md")
	r.save("old.txt", "User-agent: *\nDisallow: /cart/\n")
	r.save("robots.txt", "User-agent: *\nDisallow: /cart/\nDisallow: /blog\nAllow: /*.css$\n")
	r.expect(false, "crawlvet diff old.txt robots.txt", r.block("text"))
	_, r.page, _ = strings.Cut(r.page, "## Your URLs")
	r.save("Pages.csv", "Top pages,Clicks\nhttps://example.com/,620\nhttps://example.com/blog/2025/b,80\nhttps://example.com/blog/2024/a,300\n")
	r.expect(false, "crawlvet diff old.txt robots.txt -i Pages.csv", r.block("text"))
}
