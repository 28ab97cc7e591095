package sitemaps

import (
	"bytes"
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func TestFilesKeepToBothLimitsAndLoseNothing(t *testing.T) {
	for address, n := range map[string]int{"https://a.test/": maxURLs + 1, "https://a.test/?" + strings.Repeat("&'", 1000): 5000} {
		all := slices.Repeat([]string{address}, n)
		files := split(all)
		var out bytes.Buffer
		if err := WritePages(&out, files[0]); err != nil || len(files) != 2 || len(files[0])+len(files[1]) != n || len(files[0]) > 50_000 || out.Len() > 50_000_000 {
			t.Errorf("%d files, the first with %d URLs in %d bytes; %v", len(files), len(files[0]), out.Len(), err)
		}
		out.Reset()
		_ = WritePages(&out, all[:1])
		var read struct {
			Loc string `xml:"url>loc"`
		}
		if err := xml.Unmarshal(out.Bytes(), &read); err != nil || read.Loc != address {
			t.Errorf("it reads back as %.40q, %v", read.Loc, err)
		}
	}
}
