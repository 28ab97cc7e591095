package schema

import (
	"bytes"
	"strings"
	"testing"
)

// verdictOn stores the blocks, reads them back, and words what is wrong.
func verdictOn(blocks ...string) string {
	var read Data
	for _, block := range blocks {
		read.AddJSONLD([]byte(strings.ReplaceAll(block, "{C,", `{"@context":"https://schema.org",`)))
	}
	data := Decode(string(read.Append(nil)))
	var faults []string
	for _, e := range data.Errors {
		faults = append(faults, e.Problem)
	}
	for _, gap := range data.Gaps() {
		faults = append(faults, gap.Type+" "+gap.Property)
	}
	return strings.Join(faults, "; ")
}

func TestJSONLD(t *testing.T) {
	const product = `{C,"@type":"Product","name":"A","image":"a.jpg",`
	for block, want := range map[string]string{
		product + `"offers":{"@type":"Offer","price":0,"priceCurrency":"EUR"}}`:                                                                                          "",
		product + `"offers":[{"@type":"Offer","priceSpecification":[{"price":1}]}]}`:                                                                                     "",
		product + `"offers":{"@type":"Offer","price":""}}`:                                                                                                               "Offer price or priceSpecification.price",
		product + `"offers":{"@type":"Offer","price":{"@value":1}}}`:                                                                                                     "Offer priceCurrency or priceSpecification.priceCurrency",
		product + `"offers":{"@type":"AggregateOffer","lowPrice":1}}`:                                                                                                    "AggregateOffer priceCurrency",
		product + `"offers":[],"review":null}`:                                                                                                                           "Product offers or review or aggregateRating",
		product + `"aggregateRating":{"@type":"AggregateRating","ratingValue":4}}`:                                                                                       "AggregateRating ratingCount or reviewCount",
		`{C,"@type":"Review","author":"A","reviewRating":{"ratingValue":1},"itemReviewed":{"@type":"Product"}}`:                                                          "",
		`{C,"@type":"Review","author":"A","reviewRating":{"bestRating":5}}`:                                                                                              "Review reviewRating.ratingValue; Review itemReviewed",
		`{C,"@type":["Thing","http://schema.org/Bakery"],"name":"A"}`:                                                                                                    "Bakery address",
		`{C,"@type":"MusicEvent","name":"A","startDate":"2030","location":{"@type":"Place","name":"B"}}`:                                                                 "Place address",
		`{C,"@type":"Article","publisher":{"@type":"LocalBusiness"},"offers":{"@type":"Offer"}}`:                                                                         "",
		`{C,"@type":"BreadcrumbList","itemListElement":[{"@type":"ListItem","position":1,"item":{"@id":"/a","name":"A"}},{"@type":"ListItem","position":2,"name":"B"}]}`: "",
		`{C,"@graph":[{"@type":"Recipe","name":"A"}]}`:                                                                                                                   "Recipe image",
		`[{C,"@type":"VideoObject","name":"A","thumbnailUrl":["a"]}]`:                                                                                                    "VideoObject uploadDate",
		`{"@context":"https://other.example/","@type":"Product"}`:                                                                                                        "",
		`{"@type":"Product"}`: `has no "@context", so its names mean nothing`,
		"//<![CDATA[\n{C,\"@type\":\"Article\",\"n\":1e999}\n//]]>": "",
		" ":                      "",
		`{C,"@type":"Article",}`: "is not valid JSON (invalid character '}' looking for beginning of object key string)",
		"{C,\"@type\":\"Recipe\",\"name\":\"A\nB\"}":                    "has a line break or a tab inside a string, which JSON does not allow; Recipe image",
		product + `"a":[` + strings.Repeat(`{"b":1},`, maxSize) + `1]}`: "",
	} {
		if got := verdictOn(block); got != want {
			t.Errorf("%.200s:\ngot  %s\nwant %s", block, got, want)
		}
	}
}

func TestItemsWithOneIDAddUp(t *testing.T) {
	got := verdictOn(`{C,"@type":"Product","@id":"#p","name":"A"}`, `{C,"@id":"#p","review":{"@id":"#r"}}`,
		`{C,"@type":"Review","@id":"#r","reviewRating":{"ratingValue":1}}`)
	if got != "Review author" {
		t.Errorf("got %q", got)
	}
}

func FuzzJSONLD(f *testing.F) {
	f.Add([]byte(`{"@context":"https://schema.org","@graph":[{"@type":"Product","@id":"a","offers":[{"@id":"a"},{"@list":[1]}]}]}`))
	f.Add([]byte("<!--{\"a\":\"\xff\n\",}-->"))
	f.Fuzz(func(t *testing.T, block []byte) {
		var data Data
		data.AddJSONLD(block)
		stored := data.Append(nil)
		back := Decode(string(stored))
		if !bytes.Equal(back.Append(nil), stored) || len(back.Gaps()) != len(data.Gaps()) {
			t.Errorf("%+v was read back as %+v", data, back)
		}
		damaged := Decode(string(block))
		damaged.Gaps()
	})
}
