package web

import (
	"html/template"
	"net/http"
	"sync"

	"github.com/pager/pager/health"
	"github.com/pager/pager/schedule"
)

// A Dashboard shows health, the open items and the engine's runs in a browser.
// Its pages have no script and load nothing from elsewhere. Their addresses are
// relative, so it also works under a proxy's path.
type Dashboard struct {
	API
	Report   func() health.Report
	Schedule func() schedule.State
}

// A site is a dashboard that is being served.
type site struct {
	Dashboard
	token secret
	// templates are parsed for the first visitor, since many pagers never have one.
	templates func() *template.Template
}

// Mount adds the dashboard's routes to mux, for those who have the token.
func (d Dashboard) Mount(mux *http.ServeMux, token string) {
	s := &site{Dashboard: d, token: secret(token)}
	s.templates = sync.OnceValue(s.parse)
	for path, handler := range map[string]http.Handler{
		"/{$}":       view(s, "health", s.health),
		"/items":     view(s, "items", s.items),
		"/why":       view(s, "why", s.why),
		"/runs":      view(s, "runs", s.runList),
		"/runs/{id}": s.runHandler(),
	} {
		// Any page takes the sign-in form's POST.
		mux.Handle("GET "+path, protect(s.signedIn(handler)))
		mux.Handle("POST "+path, protect(s.signedIn(handler)))
	}
	mux.Handle("POST /sign-out", protect(http.HandlerFunc(signOut)))
	mux.HandleFunc("GET /style.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, assets, "assets/style.css")
	})
}

// protect refuses what other sites make a browser send, and forbids a page
// everything but its stylesheet and its own forms.
func protect(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
