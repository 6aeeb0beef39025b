package main

import (
	"fmt"
	"net/http"

	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/web"
)

func (p *pager) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /github", github.NewDoor(p.cfg.GitHub.WebhookSecret.Reveal(), p.catchup.Receive, p.log))
	mux.Handle("GET /health", health.Handler(p.cfg.Health.Token.Reveal(), func() bool { return p.report().OK }, p.report))
	mux.HandleFunc("GET /healthz", alive)
	mux.HandleFunc("GET /readyz", p.ready)
	mux.Handle("GET "+backupPath, web.Bearer("admin", p.cfg.Admin.Token.Reveal(), http.HandlerFunc(p.sendBackup)))
	p.routeTelegram(mux)
	p.routeControl(mux)
	return p.withAdmin(mux)
}

func alive(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") }

func (p *pager) ready(w http.ResponseWriter, _ *http.Request) {
	if p.records.CheckWritable() != nil {
		http.Error(w, "the store cannot write", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}
