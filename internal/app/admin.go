package app

import (
	"net/http"

	"github.com/pager/pager/internal/web"
)

// withAdmin adds the routes for pager's owner to the public ones.
func (p *Pager) withAdmin(mux *http.ServeMux) http.Handler {
	dashboard, token := p.Dashboard(), p.Config.Admin.Token.Reveal()
	dashboard.Mount(mux, token)
	mux.Handle("/api/", dashboard.Handler(token))
	return p.withMetrics(mux)
}

// Dashboard returns the dashboard and the API on this pager.
func (p *Pager) Dashboard() web.Dashboard {
	return web.Dashboard{
		API:    web.API{Records: p.Records, Engine: p.Engine, Policy: p.settings.policy},
		Report: p.report, Schedule: p.Schedule.State,
	}
}
