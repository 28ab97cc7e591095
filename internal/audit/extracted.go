package audit

import "github.com/crawlvet/crawlvet/internal/read/page"

// extracted is null for a URL to which no rule was applied.
func extracted(v *View, p *Page) Value {
	if len(v.Settings.Extract) == 0 || p.Response == nil || !p.Collected(page.Extracted.Set()) {
		return Value{}
	}
	return Value{Type: ListsField, facts: p.Facts()}
}

// Lists returns the value of a [ListsField], in the order of the rules. It is nil for null.
func (v Value) Lists() [][]string { return page.Extracted.Of(v.facts) }
