package audit_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/read/page"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/weburl"
)

func TestTheDocsListEveryField(t *testing.T) {
	table := "| Field | Meaning | Compared |\n|---|---|---|\n"
	for _, f := range audit.Fields() {
		compared := ""
		if slices.Contains(audit.ComparedFields(), f.Name) {
			compared = "yes"
		}
		table += fmt.Sprintf("| `%s` | %s | %s |\n", f.Name, f.Meaning, compared)
	}
	testenv.DocsTable(t, "audit.md", table)
}

func TestAFieldThatWasNotCollectedIsNullAndNoChange(t *testing.T) {
	t.Parallel()
	site := Start(t, Routes{"/": HTML(`<html lang=en><title>Home</title><meta name=description content=Words><h1>Welcome</h1><a href=/gone>x</a><img src=/i.png>`)})
	stored := CrawlToFile(t, &engine.Plan{Seeds: []weburl.URL{Must(weburl.Parse(site.URL))}})
	whole := As(stored.Without(t, 0), "Googlebot")
	nulls := 0
	for fact := page.FactSet(1); fact != 0; fact <<= 1 {
		if fact.String() == "" {
			continue
		}
		older := As(stored.Without(t, fact), "Googlebot")
		for p := range older.All {
			for _, f := range audit.Fields() {
				got, want := f.Of(older, p), f.Of(whole, &whole.Pages[p.Ref])
				if got.IsNull() && !want.IsNull() {
					nulls++
				} else if got.String() != want.String() || !got.IsNull() && got.Type != f.Type {
					t.Errorf("without the %s, the %s of %s is %+v, and with it %+v", fact, f.Name, p.Target(), got, want)
				}
			}
		}
		for change := range audit.Compare(older, whole, nil).Changes {
			t.Errorf("without the %s: %+v", fact, change)
		}
	}
	if nulls == 0 {
		t.Error("no field was null")
	}
}
