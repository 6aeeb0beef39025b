package app

import (
	"net/http"

	"github.com/pager/pager/internal/control"
)

func (p *Pager) newControl() (*control.Control, error) {
	return control.New(control.Config{
		Records: p.Records, Intake: p.catchup.Intake, Engine: p.Engine, GitHub: p.settings.shared,
		Reconciler: p.reconciler, Policy: p.settings.policy, Health: p.report, Log: p.log,
		Repo: p.Config.Control.Repo, Secret: p.Config.Control.Secret.Reveal(), Language: p.Config.Control.Language,
	})
}

func (p *Pager) routeControl(mux *http.ServeMux) { mux.Handle("POST /control", p.control) }
