package render

import (
	_ "embed"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

const maxURLBytes = 32 << 10

// Two of the reasons for which a request is Withheld. They are stored.
const (
	ReasonCollector   = "an analytics collector"
	ReasonEventStream = "an event stream"
)

// readRequest turns a paused request into ours. withheld says why it is never to be sent, or is "".
func readRequest(e *fetch.EventRequestPaused) (request Request, withheld string) {
	request = Request{URL: withoutUser(e.Request.URL), Method: e.Request.Method, Header: http.Header{}}
	for name, value := range e.Request.Headers {
		if text, ok := value.(string); ok && !isBrowsersOwn(name) {
			request.Header.Set(name, text)
		}
	}
	bodyKnown := !e.Request.HasPostData || len(e.Request.PostDataEntries) > 0
	for _, entry := range e.Request.PostDataEntries {
		request.Body = append(request.Body, entry.Bytes...)
		bodyKnown = bodyKnown && entry.Bytes != nil
	}
	request.Type, withheld = classify(e, request.Header)

	switch {
	case withheld != "":
	case !isWeb(request.URL) || len(request.URL) > maxURLBytes:
		withheld = "not an address on the web"
	case isCollector(request.URL):
		withheld = ReasonCollector
	case request.Method != http.MethodGet && (request.Method != http.MethodPost || request.Type != Data):
		withheld = "the method " + shorten(request.Method)
	case !bodyKnown || len(request.Body) > MaxFileBytes:
		withheld = "an upload"
	}
	return request, withheld
}

// isBrowsersOwn reports whether a header tells of the browser or its state. The Fetcher says who we are.
func isBrowsersOwn(name string) bool {
	name = strings.ToLower(name)
	return name == "cookie" || name == "user-agent" || name == "accept-encoding" ||
		strings.HasPrefix(name, "sec-ch-") || strings.HasPrefix(name, "proxy-")
}

func classify(e *fetch.EventRequestPaused, header http.Header) (_ Type, withheld string) {
	kind, accept := e.ResourceType, header.Get("Accept")
	switch {
	case header.Get("Sec-Purpose") != "" || header.Get("Purpose") != "":
		return Other, "a prefetch"
	case header.Get("Service-Worker") != "":
		return Other, "a service worker"
	case kind == network.ResourceTypeDocument && accept == "":
		return Other, "a download"
	case kind == network.ResourceTypeEventSource || accept == "text/event-stream":
		return Other, ReasonEventStream
	}
	switch kind {
	case network.ResourceTypeScript:
		return Script, ""
	case network.ResourceTypeStylesheet:
		return Style, ""
	case network.ResourceTypeXHR, network.ResourceTypeFetch:
		return Data, ""
	case network.ResourceTypeDocument:
		return Frame, ""
	case network.ResourceTypeImage:
		return Image, ""
	case network.ResourceTypeMedia, network.ResourceTypeTextTrack:
		return Media, ""
	case network.ResourceTypeFont:
		return Font, ""
	case network.ResourceTypePing, network.ResourceTypeCSPViolationReport:
		return Other, "a beacon"
	case network.ResourceTypeOther:
		// Chromium gives a worker's script no type. Nor does it to a compression
		// dictionary, which has client hints and never a referrer.
		isDictionary := e.Request.ReferrerPolicy == network.RequestReferrerPolicyNoReferrer && e.Request.Headers["sec-ch-ua"] != nil
		if accept == "*/*" && !isDictionary {
			return Script, ""
		}
	}
	return Other, "not needed for the page's content"
}

func isIcon(e *fetch.EventRequestPaused) bool {
	accept, _ := e.Request.Headers["Accept"].(string)
	return e.ResourceType == network.ResourceTypeOther && strings.HasPrefix(accept, "image/")
}

// isPreflight reports whether the browser is asking leave for a request to another origin.
// A script cannot set this header.
func isPreflight(r Request) bool {
	return r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != ""
}

//go:embed collectors.txt
var collectorList string

// collectors maps a domain to the starts of the paths at which it counts visits.
var collectors = func() map[string][]string {
	paths := map[string][]string{}
	for line := range strings.Lines(collectorList) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			domain, path, _ := strings.Cut(line, "/")
			paths[domain] = append(paths[domain], "/"+path)
		}
	}
	return paths
}()

func isCollector(address string) bool {
	_, authority, path := splitURL(address)
	host, _, _ := strings.Cut(authority, ":")
	domains := []string{"*"}
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		domains = append(domains, strings.TrimSuffix(host, "."))
	}
	for _, domain := range domains {
		for _, start := range collectors[domain] {
			if strings.HasPrefix(path, start) {
				return true
			}
		}
	}
	return false
}

// splitURL cuts up a URL that is in normal form, as the browser's are. net/url
// refuses some of those, such as one with a bare % in its path.
func splitURL(address string) (scheme, authority, rest string) {
	scheme, authority, _ = strings.Cut(address, "://")
	if i := strings.IndexAny(authority, "/?#"); i >= 0 {
		return scheme, authority[:i], authority[i:]
	}
	return scheme, authority, ""
}

func isWeb(address string) bool {
	scheme, authority, _ := splitURL(address)
	return (scheme == "http" || scheme == "https") && authority != ""
}

func withoutUser(address string) string {
	scheme, authority, rest := splitURL(address)
	if i := strings.LastIndexByte(authority, '@'); i >= 0 {
		return scheme + "://" + authority[i+1:] + rest
	}
	return address
}

func withoutFragment(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return address
}

func originOf(address string) string {
	scheme, authority, _ := splitURL(address)
	return scheme + "://" + authority
}
