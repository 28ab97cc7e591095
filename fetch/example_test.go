package fetch_test

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/crawlvet/crawlvet/fetch"
)

func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "User-agent: *\nDisallow: /private/")
	}))
	defer site.Close()

	polite, err := fetch.New(fetch.Config{
		Agent:   "mybot",
		Options: fetch.Options{PrivateHosts: []string{"127.0.0.1"}}, // only because this site is local
	})
	if err != nil {
		log.Fatal(err)
	}
	client := &http.Client{Transport: polite}

	_, err = client.Get(site.URL + "/private/report")
	if blocked, ok := errors.AsType[*fetch.BlockedError](err); ok {
		fmt.Println("not sent:", blocked.Decision.Rule)
	}
	// Output: not sent: Disallow: /private/
}
