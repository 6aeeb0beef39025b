package app

import (
	"net/http"

	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/outcome"
)

func (p *Pager) newControl(outcomes *outcome.Reporter) (*control.Control, error) {
	return control.New(control.Config{
		Records: p.Records, Intake: p.catchup.Intake, Engine: p.Engine, GitHub: p.settings.shared,
		Reconciler: p.reconciler, Outcomes: outcomes, Policy: p.settings.policy, Health: p.report, Log: p.log,
		Repo: p.Config.Control.Repo, Secret: p.Config.Control.Secret.Reveal(), Language: p.Config.Control.Language,
	})
}

func (p *Pager) routeControl(mux *http.ServeMux) { mux.Handle("POST /control", p.control) }
