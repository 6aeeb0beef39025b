package main

import (
	"fmt"
	"net/http"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/records/store"
)

func (p *pager) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /github", github.NewDoor(p.cfg.GitHub.WebhookSecret.Reveal(), p.catchup.Receive, p.log))
	mux.Handle("GET /health", health.Handler(p.cfg.Health.Token.Reveal(), p.report))
	mux.HandleFunc("GET /healthz", alive)
	mux.HandleFunc("GET /readyz", p.ready)
	mux.Handle("GET "+backupPath, web.Bearer("admin", p.cfg.Admin.Token.Reveal(), http.HandlerFunc(p.sendBackup)))
	p.routeTelegram(mux)
	p.routeControl(mux)
	return p.withAdmin(mux)
}

func alive(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") }

func (p *pager) ready(w http.ResponseWriter, _ *http.Request) {
	if p.writeError() != nil {
		http.Error(w, "the store cannot write", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

// writeError returns why the store cannot write. After a failure it tries again,
// since nothing else may write while pager is taken to be unready.
func (p *pager) writeError() error {
	if p.records.WriteError() == nil {
		return nil
	}
	return p.records.Update(func(tx *store.Tx) error { return p.records.SetValue(tx, "probe", time.Now().String()) })
}
