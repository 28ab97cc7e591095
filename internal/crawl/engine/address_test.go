package engine_test

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// shareAddress lists n hosts that resolve to one address.
func (r *rig) shareAddress(n int) {
	for i := range n {
		r.plan.List = append(r.plan.List, urls(fmt.Sprintf("http://shared%d.test/page", i))...)
	}
	r.plan.Scope.NoSitemaps = true
	r.network.LookupIP = func(ctx context.Context, host string) ([]netip.Addr, error) {
		if strings.HasPrefix(host, "shared") {
			host = "shared"
		}
		return r.site.LookupIP(ctx, host)
	}
}

// sharedPace returns the least gap between requests to the shared address, and their number a second.
func (r *rig) sharedPace() (least time.Duration, perSecond float64) {
	var times []time.Time
	least = time.Hour
	for _, req := range r.site.Requests() {
		if !strings.HasPrefix(req.Host, "shared") {
			continue
		}
		if len(times) > 0 {
			least = min(least, req.At.Sub(times[len(times)-1]))
		}
		times = append(times, req.At)
	}
	return least, float64(len(times)-1) / times[len(times)-1].Sub(times[0]).Seconds()
}

func TestNamesAtOneAddressShareItsRate(t *testing.T) {
	for _, c := range []struct {
		limits fetch.Limits
		want   float64
	}{{fetch.Limits{}, 50}, {fetch.Limits{Rate: 200}, 200}, {fetch.Limits{RatePerAddress: 0.5}, 0.5}, {fetch.Limits{Rate: fetch.Unlimited, RatePerAddress: 10}, 10}} {
		withSite(t, Routes{}, func(r *rig) {
			r.shareAddress(100)
			r.limits = c.limits
			r.run(store.Complete)
			if least, rate := r.sharedPace(); least.Seconds() < 0.999/c.want || rate < 0.9*c.want {
				r.Errorf("%+v: least gap %v and %.1f requests a second, want %v a second", c.limits, least, rate, c.want)
			}
		})
	}
}

func TestNoRateLiftsTheCapOnAnAddress(t *testing.T) {
	withSite(t, Routes{}, func(r *rig) {
		r.shareAddress(20)
		r.limits.Rate = fetch.Unlimited
		r.run(store.Complete)
		if least, _ := r.sharedPace(); least > 0 {
			r.Errorf("requests were %v apart", least)
		}
	})
}

func TestCrowdedAddressHoldsUpNoOtherHost(t *testing.T) {
	withSite(t, Routes{"a.test/": Links(numbered("/", 48)...)}, func(r *rig) {
		r.shareAddress(1300) // more than there are workers
		r.bounds.MaxTime = 11 * time.Second
		r.run(store.Limited)
		r.requested("a.test/47", 1)
	})
}
