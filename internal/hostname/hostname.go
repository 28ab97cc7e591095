// Package hostname holds the rules about host names that several packages must agree on.
package hostname

import (
	"net/netip"
	"strings"

	"github.com/crawlvet/crawlvet/weburl"
)

// Paced returns the name by which a URL is paced. A final dot names the same host.
func Paced(u weburl.URL) string { return strings.TrimSuffix(u.Hostname(), ".") }

// IsLoopbackLiteral reports whether host is a loopback address, and not a name for one.
func IsLoopbackLiteral(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback()
}
