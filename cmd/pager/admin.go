package main

import (
	"net/http"

	"github.com/pager/pager/internal/web"
)

// withAdmin adds the routes for pager's owner to the public ones.
func (p *pager) withAdmin(mux *http.ServeMux) http.Handler {
	api := web.API{Records: p.records, Engine: p.engine, Policy: p.settings.policy}
	mux.Handle("/api/", api.Handler(p.cfg.Admin.Token.Reveal()))
	return mux
}
