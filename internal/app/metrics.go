package app

import (
	"cmp"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pager/pager/health"
)

// metrics is what /metrics serves: counts of requests, figures from the health report,
// and the Go runtime's own.
type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
}

func newMetrics(report func() health.Report) metrics {
	requests := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "pager_http_requests_total",
		Help: "HTTP requests answered, by route and status code.",
	}, []string{"route", "code"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		requests,
		healthCollector(report),
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return metrics{registry: registry, requests: requests}
}

func (m metrics) handler() http.Handler {
	// A compressor would take a megabyte of memory to save a few kilobytes.
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{DisableCompression: true})
}

// countRequests counts by the route's pattern. Counting by path would let a client make
// any number of series.
func (m metrics) countRequests(mux *http.ServeMux) http.Handler {
	route := func(r *http.Request) string { return cmp.Or(r.Pattern, "none") }
	return promhttp.InstrumentHandlerCounter(m.requests, mux, promhttp.WithLabelFromRequest("route", route))
}

// A healthCollector makes one health report at each scrape, and gives its figures. Its
// Describe is empty, so that registering it makes no report.
type healthCollector func() health.Report

func (healthCollector) Describe(chan<- *prometheus.Desc) {}

func (report healthCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, value)
	}
	r := report()
	var healthy, completed float64
	if r.OK {
		healthy = 1
	}
	if r.Schedule != nil {
		completed = float64(r.Schedule.Unix())
	}
	gauge("pager_healthy", "1 if /health reports no problem, else 0.", healthy)
	gauge("pager_backlog_cards", "Cards that are waiting to be shown.", float64(r.Backlog))
	gauge("pager_failed_runs", "Flow runs that have failed for good and are still kept.", float64(r.FailedRuns))
	gauge("pager_damaged_records", "Stored records that were found unreadable since the start.", float64(r.Damaged))
	gauge("pager_schedule_last_complete_timestamp_seconds", "When the schedule last ended a run with no failure, or 0.", completed)
}
