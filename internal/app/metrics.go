package app

import (
	"cmp"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/bearer"
)

// withMetrics adds /metrics to mux, and counts the requests to all its routes.
func (p *Pager) withMetrics(mux *http.ServeMux) http.Handler {
	requests := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "pager_http_requests_total", Help: "HTTP requests answered, by route and status code.",
	}, []string{"route", "code"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(requests, healthCollector(p.report),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	// A compressor would take a megabyte of memory to save a few kilobytes.
	scrape := promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
	mux.Handle("GET /metrics", bearer.Require("health", p.Config.Health.Token.Reveal(), scrape))

	// The pattern, unlike the path, cannot be made to take endless values.
	route := func(r *http.Request) string { return cmp.Or(r.Pattern, "none") }
	return promhttp.InstrumentHandlerCounter(requests, mux, promhttp.WithLabelFromRequest("route", route))
}

// A healthCollector gives the figures of one report at each scrape. It describes
// nothing beforehand, so that starting costs no report.
type healthCollector func() health.Report

func (healthCollector) Describe(chan<- *prometheus.Desc) {}

func (report healthCollector) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, value)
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
