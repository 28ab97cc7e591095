//go:build unix

package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
)

var seed = flag.Uint64("seed", 1, "decides the site of the fault run, and when and how the crawler is hit")

// backEnd is a store to run the faults on.
type backEnd struct {
	address string
	flags   []string
	// hits are the faults of its own.
	hits []hit
}

// hit is a fault on our side. It ends the process that it is given.
type hit func(*faultRun, *Process)

// lease is short, so that a new process soon gets the hosts of a killed one.
const lease = 3 * time.Second

func onEachStore(t *testing.T, test func(*testing.T, backEnd)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		test(t, backEnd{address: newFile(t), hits: []hit{(*faultRun).startSecondWriter, (*faultRun).fillDisk}})
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		server := testpg.Start(t)
		back := backEnd{address: server.Database(t), flags: []string{"--lease", lease.String()}}
		back.hits = []hit{
			func(r *faultRun, p *Process) {
				server.Restart(r.T)
				r.site.Interrupted()
				r.letRun(p)
				r.terminate(p)
			},
			func(r *faultRun, p *Process) { r.stallBesideWorker(p, back) },
		}
		test(t, back)
	})
}

// faultRun is one crawl, carried through many processes.
type faultRun struct {
	*testing.T
	site   *Site
	random *rand.Rand
	args   []string
}

func TestFaultRun(t *testing.T) {
	onEachStore(t, func(t *testing.T, back backEnd) {
		r := &faultRun{T: t, site: NewSite(t), random: rand.New(rand.NewPCG(*seed, 0))}
		promise := Promise{Rate: 40, Conns: 1 + r.random.IntN(3)}
		if postgres.IsURL(back.address) { // on a busy machine, a process may lose so short a lease by itself
			promise.Stalls, promise.MayRepeat = 1, true
		}
		more := slices.Concat(r.addHosts(), back.flags, []string{"--ca", AuthorityFile(t), "--timeout", "2m"})
		r.args = crawlArgs(r.site, back.address, promise, more...)

		hits := append([]hit{(*faultRun).kill, (*faultRun).suspend, (*faultRun).terminate}, back.hits...)
		r.random.Shuffle(len(hits), func(i, j int) { hits[i], hits[j] = hits[j], hits[i] })
		for _, hit := range hits {
			p := crawlvet.Start(t, r.args...)
			r.letRun(p)
			hit(r, p)
			r.site.Drain()
			r.site.Interrupted()
			checkMemory(t, p)
		}
		last := crawlvet.Start(t, r.args...)
		last.Expect(3, "complete", "certificate") // listed hosts with bad certificates failed
		checkMemory(t, last)
		r.site.Check(open(t, back.address), "", promise)
	})
}

// addHosts builds the site, and returns the seeds that the crawl must wait for.
func (r *faultRun) addHosts() (seeds []string) {
	for _, fault := range slices.Concat(Breaks(), Floods(), Traps()) {
		host := &Host{Pages: 10 + r.random.IntN(40), Faults: []Fault{fault}}
		if r.random.IntN(3) == 0 || fault.RetryAfter > 0 {
			host.Delay = 40 * time.Millisecond
		}
		r.site.Add(host)
	}
	for _, certificate := range []Certificate{Valid, Expired, WrongHost, SelfSigned} {
		r.site.Add(&Host{Pages: 30, Certificate: certificate})
	}
	r.site.Add(&Host{Robots: func(int) Robots { return Robots{Status: http.StatusServiceUnavailable} }})
	r.site.Add(&Host{Pages: 40, Delay: 200 * time.Millisecond})
	// Each new process reads robots.txt again, and these give it another.
	r.site.Add(&Host{Pages: 300, Robots: func(n int) Robots {
		return Robots{Disallow: []string{fmt.Sprintf("%s%x", pagePrefix, n%16)}}
	}})
	flapping := r.site.Add(&Host{Pages: 150, Robots: func(n int) Robots { return Robots{Status: n % 2 * http.StatusServiceUnavailable} }})
	return []string{flapping.URL("/")}
}

// letRun returns after a random number of requests, far fewer than the site needs.
func (r *faultRun) letRun(p *Process) {
	r.Helper()
	until := r.site.Requests() + 20 + r.random.IntN(120)
	Await(r.T, "the crawl to go on", func() bool { return r.site.Requests() >= until || p.Ended() })
	if p.Ended() {
		status, output := p.Wait(time.Second)
		r.Fatalf("the crawl ended early with the status %d:\n%s", status, output)
	}
}

func (r *faultRun) kill(p *Process) { p.Kill() }

func (r *faultRun) terminate(p *Process) {
	p.Signal(syscall.SIGTERM)
	p.Expect(3, "Interrupted")
}

// suspend is long enough for every host to fall due, which must cause no burst.
func (r *faultRun) suspend(p *Process) {
	p.Signal(syscall.SIGSTOP)
	time.Sleep(time.Second)
	p.Signal(syscall.SIGCONT)
	r.letRun(p)
	p.Kill()
}

// stallBesideWorker pauses the crawl until a worker has taken over its hosts.
func (r *faultRun) stallBesideWorker(p *Process, back backEnd) {
	p.Signal(syscall.SIGSTOP)
	r.site.Interrupted()
	time.Sleep(lease)
	worker := crawlvet.Start(r.T, append([]string{"worker", "--db", back.address}, back.flags...)...)
	r.letRun(worker)
	p.Signal(syscall.SIGCONT)
	r.letRun(p)
	r.terminate(p)
	worker.Signal(syscall.SIGTERM)
	worker.Expect(0)
}

func (r *faultRun) startSecondWriter(p *Process) {
	p.Signal(syscall.SIGSTOP) // so that it cannot finish meanwhile
	crawlvet.Start(r.T, r.args...).Expect(2, "is being written by another crawlvet process")
	p.Kill()
}

// fillDisk runs the crawl with no room for a file to pass half a megabyte.
func (r *faultRun) fillDisk(p *Process) {
	r.terminate(p)
	r.site.Drain()
	r.site.Interrupted()
	crawlvet.StartLimited(r.T, "-f 1000", r.args...).Expect(3, "disk", "run the same command again")
}

func TestStalledAnswersTimeOut(t *testing.T) {
	onEachStore(t, func(t *testing.T, back backEnd) {
		site, promise := NewSite(t), Promise{Conns: 2, MayRepeat: true}
		for _, fault := range Stalls() {
			site.Add(&Host{Pages: 5, Faults: []Fault{fault}})
		}
		crawlvet.Start(t, crawlArgs(site, back.address, promise, "--timeout", "2s")...).Expect(0, "timed out after 2s")
		site.Check(open(t, back.address), "", promise)
	})
}

func TestSuspensionIsNotWaiting(t *testing.T) {
	t.Parallel()
	site, promise, db := NewSite(t), Promise{Conns: 1}, newFile(t)
	resumed := make(chan struct{})
	busy := Fault{Path: "/busy", Ends: store.Fetched, Serve: once(func(w http.ResponseWriter, _ *http.Request, _ int) {
		<-resumed
		w.WriteHeader(http.StatusTooManyRequests)
	})}
	site.Add(&Host{Faults: []Fault{busy}})
	p := crawlvet.Start(t, crawlArgs(site, db, promise, "--max-wait", "6s", "--timeout", "2m")...)
	Await(t, "the request for /busy", func() bool { return site.Requests() == 3 })
	p.Signal(syscall.SIGSTOP)
	time.Sleep(7 * time.Second)
	close(resumed)
	p.Signal(syscall.SIGCONT)
	p.Expect(0)
	site.Check(open(t, db), "", promise)
}
