package extract

import (
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/read/page"
)

const sample = `<!doctype html><meta charset=iso-8859-1><meta property="og:title" content=" Café &amp; co ">
<p class=price>12
  <b>€</b></p><p class=price>9 €</p><!-- built 7 --><a href="mailto:a@b.test">Mail</a><a name=x></a><script>gtag("G-1");gtag("G-2")</script>`

func found(t *testing.T, rule, document string) (values []string, known bool) {
	t.Helper()
	rules, err := Parse([]string{"n=" + rule})
	if err != nil {
		t.Fatal(err)
	}
	rules.Apply("", []byte(sample)) // which must leave nothing behind
	record := rules.Apply("", []byte(document))
	return slices.Concat(page.Extracted.Of(record)...), page.Extracted.In(record)
}

func TestEachKindOfRule(t *testing.T) {
	for rule, want := range map[string][]string{
		`css:.price`:                            {"12 €", "9 €"},
		`css:meta[property="og:title"]@Content`: {"Café & co"},
		`css:a[href*="@b.test"]`:                {"Mail"},
		`css:a@href`:                            {"mailto:a@b.test"},
		`css:h1, h2`:                            nil,
		`xpath://p[@class="price"]/b`:           {"€"},
		`xpath://a/@href`:                       {"mailto:a@b.test"},
		`xpath://a/text()`:                      {"Mail"},
		`xpath://comment()`:                     {"built 7"},
		`xpath:count(//p)`:                      {"2"},
		`xpath:boolean(/html/body/h1)`:          {"false"},
		`xpath:string(//a/@name)`:               {"x"},
		`regex:"(G-\d+)"`:                       {"G-1", "G-2"},
		`regex:(?i)MAILTO:\w`:                   {"mailto:a"},
		`count:gtag\(`:                          {"2"},
		`count:absent`:                          {"0"},
	} {
		if got, known := found(t, rule, sample); !known || !slices.Equal(got, want) {
			t.Errorf("%s found %q, want %q", rule, got, want)
		}
	}
}

func TestResultsAreBoundedAndAFailureIsUnknown(t *testing.T) {
	for _, rule := range []string{"css:i", "xpath://i", "regex:x"} {
		if got, _ := found(t, rule, strings.Repeat("<i>x</i>", 2*maxValues)); len(got) != maxValues+1 || got[maxValues] != cutMark {
			t.Errorf("%s found %d values", rule, len(got))
		}
	}
	if got, _ := found(t, "css:p", "<p>"+strings.Repeat("ツ", maxBytes)); len(got) != 2 || got[0] != strings.Repeat("ツ", maxBytes/3) {
		t.Errorf("a long text gave %d values", len(got))
	}
	if got, known := found(t, "css:p", strings.Repeat("<div>", 2000)+"<p>deep"); known && !slices.Equal(got, []string{"deep"}) {
		t.Errorf("a page that is nested too deep for the parser gave %q", got)
	}
}

func TestBadRulesAreRefused(t *testing.T) {
	for _, rules := range []string{
		"css:h1", "=css:h1", "a,b=css:h1", "css:a[x=y]", "n=h1", "n=css:", "n=css:a[", "n=css:a::text", "n=css:@href", "n=xpath://a[", "n=xpath://a]",
		"n=xpath://a b", "n=xpath:nosuch(1)", "n=regex:(", "n=count:(?=a)", "n=css:a\nn=css:b",
	} {
		if _, err := Parse(strings.Split(rules, "\n")); err == nil {
			t.Errorf("%q was accepted", rules)
		}
	}
}

func FuzzRule(f *testing.F) {
	for _, rule := range []string{"n=css:a@href", "n=xpath:sum(//p)", "n=xpath://p[1]", "n=regex:(a)|b", "n=count:"} {
		f.Add(rule, sample)
	}
	f.Fuzz(func(t *testing.T, rule, document string) {
		if rules, err := Parse([]string{rule}); err == nil {
			if record := rules.Apply("", []byte(document)); len(record) > maxBytes+4*maxValues {
				t.Errorf("a record of %d bytes", len(record))
			}
		}
	})
}
