package robots

import (
	"strings"
	"sync"
)

// LookupAgent finds an agent by its token, in any case, or by a whole User-Agent
// header. A name outside the catalogue gives an agent that reads the file as RFC
// 9309 says, and "*" gives one that no file names.
func LookupAgent(name string) Agent {
	name = strings.TrimSpace(name)
	if a, ok := knownAgent(name); ok {
		return a
	}
	products := productsIn(name)
	for _, product := range products {
		if a, ok := knownAgent(product); ok {
			return a
		}
	}
	if !hasPrefixFold(name, "Mozilla/") {
		// Such a header starts with its name, which may have spaces.
		if end := strings.IndexAny(name, "/(;"); end > 0 {
			name = strings.TrimSpace(name[:end])
		}
		return Agent{Token: name}
	}
	return Agent{Token: botAmong(products)}
}

// productsIn lists the names in a User-Agent header, less versions, addresses
// and what the agent only says that it is like.
func productsIn(header string) (products []string) {
	previous := ""
	for _, word := range strings.FieldsFunc(header, func(r rune) bool { return strings.ContainsRune(" \t;(),", r) }) {
		product, _, _ := strings.Cut(word, "/")
		if product != "" && !strings.ContainsAny(product, ":@+") && !equalFold(previous, "like") {
			products = append(products, product)
		}
		previous = word
	}
	return products
}

// botAmong picks the crawler out of a header that poses as a browser's.
func botAmong(products []string) string {
	for i, product := range products {
		name := toLower(product)
		if i > 0 && equalFold(products[i-1], "compatible") && name != "msie" ||
			strings.Contains(name, "bot") || strings.Contains(name, "spider") || strings.Contains(name, "crawl") {
			return product
		}
	}
	return "Mozilla"
}

// plainTokens are the catalogue's tokens without case or separators.
var plainTokens = sync.OnceValue(func() (tokens []string) {
	for _, a := range catalogue() {
		tokens = append(tokens, withoutSeparators(a.Token))
	}
	return tokens
})

// Suggestion returns the known token that a's is most likely a slip for, or "".
func (a Agent) Suggestion() string {
	name := withoutSeparators(a.Token)
	if a.Known || name == "" {
		return ""
	}
	// Short names are close to each other by chance.
	best, limit := "", min(1+len(name)/5, 3)
	for i, token := range plainTokens() {
		if token[0] != name[0] {
			continue
		}
		distance := editDistance(name, token, limit)
		if rest, ok := strings.CutPrefix(token, name); ok && (rest == "bot" || rest == "spider") {
			distance = 0
		}
		if distance < limit {
			best, limit = catalogue()[i].Token, distance
		}
	}
	return best
}
