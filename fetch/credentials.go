package fetch

import (
	"slices"
	"strings"
)

// plainHeaders are those of [Options.Header] that cannot say who the user is.
var plainHeaders = []string{"Host", "Referer", "User-Agent", "From", "Cache-Control", "Pragma"}

// SendsCredentials reports whether requests to an origin carry a header of the
// user's that may sign them in, such as Cookie or Authorization.
func (p *Pacer) SendsCredentials(origin string) bool {
	n, ok := p.client().Network().(network)
	if !ok || len(n.base.opts.Header) == 0 || !n.base.trusted[origin] {
		return false
	}
	for name := range n.base.opts.Header {
		if !slices.Contains(plainHeaders, name) && !strings.HasPrefix(name, "Accept") {
			return true
		}
	}
	return false
}
