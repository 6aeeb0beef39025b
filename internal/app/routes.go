package app

import (
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/bearer"
	"github.com/pager/pager/internal/web"
)

// Handler serves all of pager's HTTP routes.
func (p *Pager) Handler() http.Handler {
	healthToken := p.Config.Health.Token.Reveal()
	adminToken := p.Config.Admin.Token.Reveal()
	metrics := newMetrics(p.monitor.Report)
	dashboard := p.Dashboard()

	mux := http.NewServeMux()
	mux.Handle("POST /github", github.NewWebhookHandler(p.Config.GitHub.WebhookSecret.Reveal(), p.webhooks.Receive, p.log))
	mux.Handle("POST /telegram", p.telegramHandler())
	mux.Handle("POST /control", p.control)

	mux.HandleFunc("GET /healthz", serveAlive)
	mux.HandleFunc("GET /readyz", p.serveReady)
	mux.Handle("GET /health", health.Handler(healthToken, p.monitor.Healthy, p.monitor.Report))
	mux.Handle("GET /metrics", bearer.Require("health", healthToken, metrics.handler()))

	mux.Handle("GET "+backupPath, bearer.Require("admin", adminToken, http.HandlerFunc(p.serveBackup)))
	mux.Handle("GET "+peoplePath, bearer.Require("admin", adminToken, http.HandlerFunc(p.servePeople)))
	mux.Handle("POST "+reloadPath, bearer.Require("admin", adminToken, http.HandlerFunc(p.serveReload)))
	mux.Handle("/api/", dashboard.Handler(adminToken))
	dashboard.Mount(mux, adminToken)
	return p.logPanics(metrics.countRequests(mux))
}

// Dashboard returns the dashboard and the API on this pager.
func (p *Pager) Dashboard() web.Dashboard {
	return web.Dashboard{
		API:      web.API{Records: p.Records, Engine: p.Engine, Policy: p.Policy},
		Search:   p.search,
		Report:   p.monitor.Report,
		Schedule: p.Schedule.State,
	}
}

// logPanics keeps net/http from logging a panic's value, which may quote an item.
func (p *Pager) logPanics(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			v := recover()
			if err, ok := v.(error); ok && errors.Is(err, http.ErrAbortHandler) {
				panic(v) // this is how a handler cuts its answer short
			}
			if v != nil {
				p.log.Error("A request panicked", "type", fmt.Sprintf("%T", v), "stack", string(debug.Stack()))
				http.Error(w, "internal error", http.StatusInternalServerError)
			}
		}()
		next.ServeHTTP(w, r)
	})
}

func serveAlive(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") }

func (p *Pager) serveReady(w http.ResponseWriter, _ *http.Request) {
	if p.Records.CheckWritable() != nil {
		http.Error(w, "the store cannot write", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

// unavailable returns the handler of a server that is alive and has no pager.
func unavailable(why string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/healthz":
			serveAlive(w, r)
		case "/health":
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusServiceUnavailable)
			fmt.Fprintln(w, `{"ok":false}`)
		default:
			http.Error(w, why, http.StatusServiceUnavailable)
		}
	})
}
