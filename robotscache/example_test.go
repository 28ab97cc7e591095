package robotscache_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
)

func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "User-agent: *\nDisallow: /cart")
	}))
	defer site.Close()

	cache := robotscache.New(nil, robotscache.Options{})
	result, err := cache.Get(context.Background(), site.URL)
	if err != nil {
		log.Fatal(err)
	}
	if result.File == nil {
		log.Fatal(result.Describe()) // unknown: fetch nothing until result.Expires
	}
	decision := result.File.For(robots.LookupAgent("Googlebot")).Decide("/cart?item=1")
	fmt.Println(decision.Allowed, decision.Line, decision.Rule)
	// Output: false 2 Disallow: /cart
}
