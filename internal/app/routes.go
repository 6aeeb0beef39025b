package app

import (
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/bearer"
)

// Handler serves all of pager's HTTP routes.
func (p *Pager) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /github", github.NewWebhookHandler(p.Config.GitHub.WebhookSecret.Reveal(), p.catchup.Receive, p.log))
	mux.Handle("GET /health", health.Handler(p.Config.Health.Token.Reveal(), p.monitor.Healthy, p.report))
	mux.HandleFunc("GET /healthz", alive)
	mux.HandleFunc("GET /readyz", p.ready)
	mux.Handle("GET "+backupPath, bearer.Require("admin", p.Config.Admin.Token.Reveal(), http.HandlerFunc(p.sendBackup)))
	p.routeTelegram(mux)
	p.routeControl(mux)
	return p.logPanics(p.withAdmin(mux))
}

// logPanics keeps net/http from logging a panic's value, which may quote an item.
func (p *Pager) logPanics(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			v := recover()
			if err, ok := v.(error); ok && errors.Is(err, http.ErrAbortHandler) {
				panic(v) // it is how a handler cuts its answer short
			}
			if v != nil {
				p.log.Error("A request panicked", "type", fmt.Sprintf("%T", v), "stack", string(debug.Stack()))
				http.Error(w, "internal error", http.StatusInternalServerError)
			}
		}()
		next.ServeHTTP(w, r)
	})
}

func alive(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") }

func (p *Pager) ready(w http.ResponseWriter, _ *http.Request) {
	if p.Records.CheckWritable() != nil {
		http.Error(w, "the store cannot write", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}
