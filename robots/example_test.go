package robots_test

import (
	"fmt"

	"github.com/crawlvet/crawlvet/robots"
)

func Example() {
	file := robots.Parse([]byte(`User-agent: *
Disallow: /shop/
Allow: /shop/*.css$
`))
	rules := file.For(robots.LookupAgent("Googlebot"))
	fmt.Printf("%+v\n", rules.Decide("/shop/cart?id=1"))
	fmt.Println(rules.Explain("/shop/site.css").Reason)
	fmt.Println(rules.Access())
	// Output:
	// {Allowed:false Line:2 Rule:Disallow: /shop/ Group:*}
	// The longest rule wins, wherever it stands: line 3 has length 12, and line 2 has 6.
	// partial
}

func ExampleLint() {
	for _, f := range robots.Lint([]byte("User-agent: *\nDisallow: cart/\n"), robots.LintOptions{}) {
		fmt.Println(f.Line, f.Severity, f.Code, f.Fix)
	}
	// Output: 2 error no-leading-slash Write "Disallow: /cart/".
}

func ExampleDiff() {
	before := robots.Parse([]byte("User-agent: *\nDisallow: /blog/drafts/\n"))
	after := robots.Parse([]byte("User-agent: *\nDisallow: /blog/\n"))
	for _, outcome := range robots.Diff(before, after, robots.DiffOptions{}).Outcomes {
		for _, c := range outcome.Changes {
			fmt.Println(outcome.Agents[0].Token, c.Witness, "allowed:", c.After.Allowed, "by", c.After.Rule)
		}
	}
	// Output: * /blog/ allowed: false by Disallow: /blog/
}

func ExampleFix() {
	fixed, _, err := robots.Fix([]byte("User-agent: *\nDisalow: /tmp/ # scratch\nDisallow: /tmp/\n"))
	if err != nil {
		panic(err)
	}
	fmt.Print(string(fixed))
	// Output:
	// User-agent: *
	// Disallow: /tmp/ # scratch
}
