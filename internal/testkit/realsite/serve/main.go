// Command serve runs WordPress and DokuWiki, with some content, until it is interrupted.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/crawlvet/crawlvet/internal/testkit/realsite"
)

// program stands where a test would.
type program struct{ cleanups []func() }

func (p *program) Helper()                          {}
func (p *program) Cleanup(f func())                 { p.cleanups = append(p.cleanups, f) }
func (p *program) Skipf(format string, args ...any) { p.Fatalf(format, args...) }

func (p *program) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	p.cleanUp()
	os.Exit(1)
}

func (p *program) cleanUp() {
	for _, f := range slices.Backward(p.cleanups) {
		f()
	}
}

func main() {
	pages := flag.Int("pages", 24, "posts and wiki pages to add to the stock installs")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	p := new(program)
	defer p.cleanUp()

	blog, wiki := realsite.StartWordPress(p), realsite.StartDokuWiki(p)
	blog.AddContent(*pages)
	wiki.AddContent(*pages)
	wiki.SetOption("indexdelay", "0")
	show := func(name string, site *realsite.Site, cookie string) {
		fmt.Printf("%s\n  crawlvet crawl %s %s\n  signed in: --header 'Cookie: %s'\n", name, site.URL, strings.Join(site.Flags(), " "), cookie)
	}
	show("WordPress", blog.Site, blog.SignIn())
	show("DokuWiki", wiki.Site, wiki.SignIn())
	fmt.Printf("The proxy stands in for every other host. Sign in as %s with %s. Ctrl-C ends process %d.\n", realsite.User, realsite.Password, os.Getpid())
	<-ctx.Done()
}
