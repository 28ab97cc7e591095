package theme

import (
	"strings"
	"testing"
)

func TestBarKeepsSmallPartsVisibleAndLabelsAsText(t *testing.T) {
	bar := string(Bar(1_000_000, Segment{"good", "<b>", 999_999}, Segment{"warn", "nothing", 0}, Segment{"bad", "blocked", 1}))
	for _, want := range []string{`aria-label="&lt;b&gt;: 999,999, blocked: 1"`, `class="bad" x="99.40%" width="0.60%"`} {
		if !strings.Contains(bar, want) {
			t.Errorf("%s lacks %s", bar, want)
		}
	}
}

func TestHeadKeepsTheTitleAsText(t *testing.T) {
	if head := string(Head("</title><script>", "", "")); strings.Contains(head, "<script") || strings.Contains(head, "script-src") {
		t.Errorf("a page with no script allows or holds one:\n%s", head[:400])
	}
}
