package logs

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Resolver is the part of [net.Resolver] that a Verifier uses.
type Resolver interface {
	LookupAddr(ctx context.Context, address string) ([]string, error)
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Verifier tells whether an address is one of a bot's own. The zero value knows no ranges.
type Verifier struct {
	// Resolver, if set, is asked about each address that the ranges do not hold.
	Resolver Resolver
	// Failures say, for each bot whose ranges could not be downloaded, why.
	Failures map[string]error

	ranges     map[string]Ranges // by token
	dnsSilence atomic.Int32      // lookups in a row that got no answer
}

// AddRanges also gives them to the bots that share this one's published file, as Googlebot-Image does Googlebot's.
func (v *Verifier) AddRanges(token string, ranges Ranges) {
	tokens := []string{token}
	if f := fleetOf(token); len(f.files) == 1 {
		tokens = f.tokens
	}
	v.addRanges(tokens, ranges)
}

func (v *Verifier) addRanges(tokens []string, ranges Ranges) {
	if v.ranges == nil {
		v.ranges = map[string]Ranges{}
	}
	for _, token := range tokens {
		v.ranges[token] = slices.Concat(v.ranges[token], ranges)
	}
}

// Download adds the ranges that the operators publish, and fills Failures.
func (v *Verifier) Download(ctx context.Context, client *http.Client) {
	var mu sync.Mutex
	var downloads sync.WaitGroup
	v.Failures = map[string]error{}
	for _, f := range fleets {
		downloads.Go(func() {
			var all Ranges
			var err error
			for i := 0; i < len(f.files) && err == nil; i++ {
				var ranges Ranges
				ranges, err = downloadRanges(ctx, client, f.files[i])
				all = append(all, ranges...)
			}
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				v.addRanges(f.tokens, all)
				return
			}
			for _, token := range f.tokens {
				v.Failures[token] = err
			}
		})
	}
	downloads.Wait()
}

// canCheck reports whether there is any way to check a bot's claims.
func (v *Verifier) canCheck(token string) bool {
	return len(v.ranges[token]) > 0 || v.Resolver != nil && fleetOf(token).domains != nil
}

// isProxy is true of an address that cannot be a visitor's own. Where the ranges
// are themselves private, as on a test bench, private addresses are visitors'.
func (v *Verifier) isProxy(token string, address netip.Addr) bool {
	ranges := v.ranges[token]
	if isLocal(address) {
		return !slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return isLocal(p.Addr()) })
	}
	return publicProxies.contains(address) && !ranges.contains(address)
}

// check says what is known of an address that bore a bot's name.
func (v *Verifier) check(ctx context.Context, token string, address netip.Addr) Claim {
	ranges, f := v.ranges[token], fleetOf(token)
	if ranges.contains(address) {
		return Verified
	}
	byName := Unverified
	if v.Resolver != nil && f.domains != nil {
		byName = v.checkName(ctx, address, f.domains)
	}
	switch {
	case byName == Verified:
		return Verified
	case len(ranges) > 0:
		return Fake
	case len(f.files) > 1: // some of these addresses have no name of the operator's
		return Unverified
	}
	return byName
}

const (
	dnsTimeout = 5 * time.Second
	// maxDNSSilence is how many lookups in a row may get no answer before no more are tried.
	maxDNSSilence = 50
)

// checkName wants a reverse name in one of the domains that leads back to the
// address. Whoever holds an address chooses its reverse name, but not the way back.
func (v *Verifier) checkName(ctx context.Context, address netip.Addr, domains []string) Claim {
	if v.dnsSilence.Load() >= maxDNSSilence {
		return Unverified
	}
	ctx, cancel := context.WithTimeout(ctx, dnsTimeout)
	defer cancel()
	names, err := v.Resolver.LookupAddr(ctx, address.String())
	if !isAnswer(err) {
		v.dnsSilence.Add(1)
		return Unverified
	}
	v.dnsSilence.Store(0)
	claim := Fake
	for _, name := range names {
		name = strings.ToLower(strings.TrimSuffix(name, ".")) + "."
		if !slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(name, "."+domain+".") }) {
			continue
		}
		back, err := v.Resolver.LookupNetIP(ctx, "ip", name)
		if slices.ContainsFunc(back, func(a netip.Addr) bool { return a.Unmap() == address }) {
			return Verified
		} else if !isAnswer(err) {
			claim = Unverified
		}
	}
	return claim
}

// isAnswer takes "no such name" for one, and a time-out or a server's failure for none.
func isAnswer(err error) bool {
	dnsErr, ok := errors.AsType[*net.DNSError](err)
	return err == nil || ok && dnsErr.IsNotFound
}
