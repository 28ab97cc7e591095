package weburl_test

import (
	"fmt"
	"log"

	"github.com/crawlvet/crawlvet/weburl"
)

func Example() {
	page, err := weburl.Parse("HTTPS://Bücher.example:443/shop/index.html#top")
	if err != nil {
		log.Fatal(err)
	}
	link, err := page.Resolve("../ツ?b=2&a=%c3%a9")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(link.Origin())
	fmt.Println(link.Target())
	// Output:
	// https://xn--bcher-kva.example
	// /%E3%83%84?b=2&a=%C3%A9
}
