package logs

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/crawlvet/crawlvet/internal/read/accesslog"
)

// Claim is whether a request came from the bot whose name it bore.
type Claim uint8

// What is known of a claim.
const (
	Unverified Claim = iota
	Verified
	Fake
)

// Doubt is why a claim that could be checked is unverified.
type Doubt uint8

// The doubts.
const (
	noDoubt Doubt = iota
	ProxyAddress
	SuspectedProxy
	Anonymised
	NoAddress
	ForwardedByStranger
	NoDNSAnswer
	doubtCount
)

// String is a clause about "the hits".
func (d Doubt) String() string {
	return [...]string{
		noDoubt:             "",
		ProxyAddress:        "their address is a proxy's. Log the X-Forwarded-For header too",
		SuspectedProxy:      "no claim in their log is real, and its addresses look like a proxy's. Log the X-Forwarded-For header too",
		Anonymised:          "their addresses are anonymised",
		NoAddress:           "the log has no address for them, or an anonymised one",
		ForwardedByStranger: "the bot's address was forwarded by a machine that may not be your proxy",
		NoDNSAnswer:         "there are no ranges for them, and DNS did not settle it",
	}[d]
}

// Hits wait in a batch, so that their addresses are looked up together, and so that
// the lines around them can show whether the log has visitors' own addresses.
const (
	batchBytes      = 2 << 20
	parallelLookups = 16
	maxSources      = 100_000
	maxHops         = 4
)

type batch struct {
	hits      []heldHit
	people    []string // their addresses, only until the batch is flushed
	size      int
	sources   map[sourceKey]*source
	unchecked []*source
	traits    traits
}

type heldHit struct {
	Hit
	source *source
}

type sourceKey struct {
	bot               *Bot
	client, forwarded string
}

// source is where requests with one bot's name came from.
type source struct {
	bot *Bot
	// hops are the addresses that are not known to be a proxy's, the nearest first.
	hops      []netip.Addr
	hasClient bool // hops[0] is the one that connected
	hasProxy  bool
	canCheck  bool

	verifiedHop int // -1 if none is the bot's own
	allFake     bool
}

// hold adds a line to the batch. The hit is nil for a line that is no bot's.
func (s *Scanner) hold(ctx context.Context, e *accesslog.Entry, a agent, hit *Hit) error {
	if s.config.Verifier == nil {
		return nil
	}
	b := &s.batch
	b.traits.addLine(e)
	switch {
	case hit != nil:
		b.hits = append(b.hits, heldHit{*hit, s.sourceOf(sourceKey{hit.Bot, e.Client, e.Forwarded})})
	case a == agent{} && e.Forwarded == "":
		b.people = append(b.people, e.Client)
	}
	if b.size += len(e.Line); b.size < batchBytes {
		return nil
	}
	return s.flush(ctx)
}

func (s *Scanner) sourceOf(key sourceKey) *source {
	b, verifier := &s.batch, s.config.Verifier
	if found := b.sources[key]; found != nil {
		return found
	}
	if b.sources == nil || len(b.sources) == maxSources {
		b.sources = map[sourceKey]*source{}
	}
	found := &source{bot: key.bot, canCheck: verifier.canCheck(key.bot.Token), verifiedHop: -1}
	chain := append(strings.Split(key.forwarded, ","), key.client)
	for i, text := range slices.Backward(chain) {
		switch address, ok := accesslog.ParseAddress(text); {
		case !ok || slices.Contains(found.hops, address) || len(found.hops) == maxHops:
		case verifier.isProxy(key.bot.Token, address):
			found.hasProxy = true
		default:
			found.hops, found.hasClient = append(found.hops, address), found.hasClient || i == len(chain)-1
		}
	}
	if found.canCheck {
		b.unchecked = append(b.unchecked, found)
	}
	if len(key.client)+len(key.forwarded) < 256 {
		b.sources[sourceKey{key.bot, strings.Clone(key.client), strings.Clone(key.forwarded)}] = found
	}
	return found
}

// flush verifies the batch's hits and passes them on.
func (s *Scanner) flush(ctx context.Context) error {
	b := &s.batch
	var lookups errgroup.Group
	lookups.SetLimit(parallelLookups)
	for _, src := range b.unchecked {
		lookups.Go(func() error {
			src.check(ctx, s.config.Verifier)
			return ctx.Err()
		})
	}
	if err := lookups.Wait(); err != nil {
		return err
	}
	b.traits.addBatch(b.hits, b.people)
	b.traits.findProxies(b.hits, b.people)
	for i := range b.hits {
		h := &b.hits[i]
		var doubt Doubt
		if h.Claim, doubt = h.source.claim(&b.traits); doubt != noDoubt {
			s.Totals.Doubts[doubt]++
		}
		if err := s.deliver(&h.Hit); err != nil {
			return err
		}
	}
	clear(b.people)
	b.hits, b.people, b.unchecked, b.size = b.hits[:0], b.people[:0], b.unchecked[:0], 0
	return nil
}

func (s *source) check(ctx context.Context, verifier *Verifier) {
	s.allFake = true
	for i, address := range s.hops {
		claim := verifier.check(ctx, s.bot.Token, address)
		if claim == Verified {
			s.verifiedHop = i
			return
		}
		s.allFake = s.allFake && claim == Fake
	}
}

// claim weighs the addresses. Anyone can send a forwarded address, so one counts
// only if the site's own proxy added it: a known proxy, or one that most requests pass.
func (s *source) claim(log *traits) (Claim, Doubt) {
	switch {
	case !s.canCheck:
		return Unverified, noDoubt
	case log.isAnonymised():
		return Unverified, Anonymised
	case s.verifiedHop == 0, s.verifiedHop == 1 && s.hasClient && log.isForwarded():
		return Verified, noDoubt
	case s.verifiedHop > 0:
		return Unverified, ForwardedByStranger
	case s.hops == nil && s.hasProxy, len(s.hops) == 1 && s.hasClient && s.hasProxy && log.isForwarded():
		return Unverified, ProxyAddress
	case s.hops == nil:
		return Unverified, NoAddress
	case slices.ContainsFunc(s.hops, isMasked):
		return Unverified, Anonymised
	case !s.allFake:
		return Unverified, NoDNSAnswer
	case log.seemsProxied():
		return Unverified, SuspectedProxy
	case s.isDirect() && log.proxies[s.hops[0]]:
		return Unverified, ProxyAddress
	}
	return Fake, noDoubt
}

// isDirect reports whether the only address is the one that connected.
func (s *source) isDirect() bool { return s.hasClient && len(s.hops) == 1 }

// isMasked is true of an address whose end was set to zero.
func isMasked(address netip.Addr) bool {
	bytes := address.As16()
	return bytes[15] == 0 && (address.Is4() || [8]byte(bytes[8:]) == [8]byte{})
}

// traits are what one log's lines, so far, show about its addresses.
type traits struct {
	lines, forwarded, masked int64
	hasVerified              bool
	// proxies are the addresses that claims share with many people.
	proxies map[netip.Addr]bool
	// These are kept only until a claim is verified, which proves that the log has visitors' own addresses.
	operatorsAt             map[netip.Addr][]string
	mostOperators           int
	people, peopleAmongBots int64
}

func (t *traits) addLine(e *accesslog.Entry) {
	t.lines++
	if e.Forwarded != "" {
		t.forwarded++
	}
	visitor, _, _ := strings.Cut(cmp.Or(e.Forwarded, e.Client), ",")
	if strings.HasSuffix(visitor, ".0") || strings.HasSuffix(visitor, "::") {
		t.masked++
	}
}

// A log in which no claim is real is taken for a proxy's if claims come from this many addresses, or of this many operators from one.
const manyAddresses, manyOperators = 20, 3

func (t *traits) addBatch(hits []heldHit, people []string) {
	t.hasVerified = t.hasVerified || slices.ContainsFunc(hits, func(h heldHit) bool { return h.source.verifiedHop >= 0 })
	if t.hasVerified || len(t.operatorsAt) >= manyAddresses {
		return
	}
	if t.operatorsAt == nil {
		t.operatorsAt = map[netip.Addr][]string{}
	}
	for i := range hits {
		src := hits[i].source
		if !src.canCheck || !src.hasClient {
			continue
		}
		if operators := t.operatorsAt[src.hops[0]]; !slices.Contains(operators, src.bot.Operator) {
			t.operatorsAt[src.hops[0]] = append(operators, src.bot.Operator)
			t.mostOperators = max(t.mostOperators, len(operators)+1)
		}
	}
	for _, text := range people {
		address, _ := accesslog.ParseAddress(text)
		if t.people++; t.operatorsAt[address] != nil {
			t.peopleAmongBots++
		}
	}
}

// findProxies holds even where other claims are real, since a site may move behind a CDN within one log.
func (t *traits) findProxies(hits []heldHit, people []string) {
	const fewestPeople, smallestShare = 10, 0.2
	isShared := map[netip.Addr]bool{} // by the address of each claim that looks fake
	for i := range hits {
		if src := hits[i].source; src.canCheck && src.allFake && src.verifiedHop < 0 && src.isDirect() {
			isShared[src.hops[0]] = false
		}
	}
	if len(isShared) == 0 {
		return
	}
	sharing := 0
	for _, text := range people {
		address, _ := accesslog.ParseAddress(text)
		if _, claims := isShared[address]; claims {
			isShared[address] = true
			sharing++
		}
	}
	if sharing < fewestPeople || float64(sharing) < smallestShare*float64(len(people)) {
		return
	}
	if t.proxies == nil || len(t.proxies) > maxSources {
		t.proxies = map[netip.Addr]bool{}
	}
	for address, shared := range isShared {
		t.proxies[address] = t.proxies[address] || shared
	}
}

func (t *traits) isForwarded() bool  { return 2*t.forwarded > t.lines }
func (t *traits) isAnonymised() bool { return 2*t.masked > t.lines }

// seemsProxied guesses at a proxy with public addresses, behind which every real bot would look fake.
func (t *traits) seemsProxied() bool {
	return !t.hasVerified && !t.isForwarded() &&
		(len(t.operatorsAt) >= manyAddresses || t.mostOperators >= manyOperators || 2*t.peopleAmongBots > t.people)
}
