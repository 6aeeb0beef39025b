package main

import (
	"net/http"

	"github.com/pager/pager/internal/web"
)

// withAdmin adds the routes for pager's owner to the public ones.
func (p *pager) withAdmin(mux *http.ServeMux) http.Handler {
	dashboard, token := p.dashboard(), p.cfg.Admin.Token.Reveal()
	dashboard.Mount(mux, token)
	mux.Handle("/api/", dashboard.Handler(token))
	return p.withMetrics(mux)
}

func (p *pager) dashboard() web.Dashboard {
	return web.Dashboard{
		API:    web.API{Records: p.records, Engine: p.engine, Policy: p.settings.policy},
		Report: p.report, Schedule: p.schedule.State,
	}
}
