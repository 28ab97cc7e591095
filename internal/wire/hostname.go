package wire

import (
	"net/netip"
	"strings"

	"github.com/crawlvet/crawlvet/weburl"
)

// PacedHost returns the name by which a URL is paced. A final dot names the same host.
func PacedHost(u weburl.URL) string { return strings.TrimSuffix(u.Hostname(), ".") }

// IsLoopbackLiteral reports whether host is a loopback address, and not a name for one.
func IsLoopbackLiteral(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback()
}
