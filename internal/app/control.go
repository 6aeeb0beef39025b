package main

import (
	"net/http"

	"github.com/pager/pager/internal/control"
)

func (p *pager) newControl() (*control.Control, error) {
	return control.New(control.Config{
		Records: p.records, Intake: p.catchup.Intake, Engine: p.engine, GitHub: p.settings.shared,
		Reconciler: p.reconciler, Policy: p.settings.policy, Health: p.report, Log: p.log,
		Repo: p.cfg.Control.Repo, Secret: p.cfg.Control.Secret.Reveal(), Language: p.cfg.Control.Language,
	})
}

func (p *pager) routeControl(mux *http.ServeMux) { mux.Handle("POST /control", p.control) }
