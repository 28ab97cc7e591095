// Package metrics turns what the engine does into Prometheus metrics and debug logs.
package metrics

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/crawlvet/crawlvet/internal/crawl/engine"
)

// Monitor is an [engine.Observer]. No label names a host, since there may be millions.
type Monitor struct {
	log      *slog.Logger
	registry *prometheus.Registry

	requests, turns *prometheus.CounterVec
	seconds         prometheus.Histogram
	running         prometheus.Gauge
	urls            *prometheus.GaugeVec
	sites           []siteGauge
}

// New returns a monitor that logs each turn at the debug level.
func New(log *slog.Logger) *Monitor {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	m := &Monitor{
		log: log, registry: registry, sites: newSiteGauges(with),
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "crawlvet_requests_total", Help: "Requests that this process sent, by the class of the answer's status, or none.",
		}, []string{"status"}),
		seconds: with.NewHistogram(prometheus.HistogramOpts{
			Name: "crawlvet_request_duration_seconds", Help: "Time from sending a request to its end.",
			Buckets: prometheus.ExponentialBuckets(0.004, 2, 14),
		}),
		turns: with.NewCounterVec(prometheus.CounterOpts{
			Name: "crawlvet_turns_total", Help: "Host turns that this process took, by whether they were committed or lost.",
		}, []string{"result"}),
		running: with.NewGauge(prometheus.GaugeOpts{Name: "crawlvet_turns_running", Help: "Hosts that this process is working on."}),
		urls: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "crawlvet_urls", Help: "URLs of a whole crawl by state, as of this process's last commit.",
		}, []string{"crawl", "state"}),
	}
	// A series that starts at zero shows its first rise in rate().
	for status := 0; status < 600; status += 100 {
		m.requests.WithLabelValues(classOf(status))
	}
	m.turns.WithLabelValues("committed")
	m.turns.WithLabelValues("lost")
	return m
}

func classOf(status int) string {
	if status < http.StatusOK {
		return "none"
	}
	return strconv.Itoa(status/100) + "xx"
}

// Answered counts a request.
func (m *Monitor) Answered(status int, elapsed time.Duration) {
	m.requests.WithLabelValues(classOf(status)).Inc()
	m.seconds.Observe(elapsed.Seconds())
}

// TurnBegan counts a turn.
func (m *Monitor) TurnBegan(crawl, host string) (ended func(engine.Report, error)) {
	m.running.Inc()
	began := time.Now()
	return func(report engine.Report, err error) {
		m.running.Dec()
		if err != nil {
			m.turns.WithLabelValues("lost").Inc()
			m.log.Debug("turn lost", "crawl", crawl, "host", host, "error", err)
			return
		}
		m.turns.WithLabelValues("committed").Inc()
		totals := report.Totals
		for state, n := range map[string]int{"queued": totals.Queued, "fetched": totals.Fetched, "blocked": totals.Blocked, "failed": totals.Failed} {
			if gauge, err := m.urls.GetMetricWithLabelValues(crawl, state); err == nil { // a name that is not UTF-8 is no label
				gauge.Set(float64(n))
			}
		}
		if m.log.Enabled(context.Background(), slog.LevelDebug) {
			m.log.Debug("turn committed", "crawl", crawl, "host", host, "seconds", time.Since(began).Seconds(),
				"more", report.More, "waits_for", report.Wait.From(time.Now()).Reason, "fetched", totals.Fetched, "queued", totals.Queued)
		}
	}
}

// Serve answers GET /metrics on the listener until stop is called.
func (m *Monitor) Serve(listener net.Listener) (stop func()) {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends only when closed
	return func() { server.Close() }
}
