package web

import (
	"html/template"
	"net/http"
	"sync"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/search"
	"github.com/pager/pager/schedule"
)

// A Dashboard shows health, the open items and the engine's runs in a browser.
// Its pages have no script and load nothing from elsewhere. Their addresses are
// relative, so it also works under a proxy's path.
type Dashboard struct {
	API
	Search   *search.Index
	Report   func() health.Report
	Schedule func() schedule.State
}

// pageSize is how many rows a page of a list has.
const pageSize = 50

// A server is a mounted Dashboard.
type server struct {
	dashboard Dashboard
	token     string
	// templates are parsed for the first visitor, since many pagers never have one.
	templates func() *template.Template
}

// Mount adds the dashboard's routes to mux, for those who have the token.
func (d Dashboard) Mount(mux *http.ServeMux, token string) {
	s := &server{dashboard: d, token: token}
	s.templates = sync.OnceValue(s.parseTemplates)
	for path, handler := range map[string]http.Handler{
		"/{$}":       pageHandler(s, "health", s.healthPage),
		"/items":     pageHandler(s, "items", s.itemsPage),
		"/why":       http.HandlerFunc(s.serveWhy),
		"/oncall":    pageHandler(s, "oncall", s.onCallPage),
		"/runs":      pageHandler(s, "runs", s.runsPage),
		"/runs/{id}": s.runHandler(),
	} {
		// Every page takes a POST, since the sign-in form posts to the page that was asked for.
		mux.Handle("GET "+path, withBrowserGuards(s.requireSignIn(handler)))
		mux.Handle("POST "+path, withBrowserGuards(s.requireSignIn(handler)))
	}
	mux.Handle("POST /sign-out", withBrowserGuards(http.HandlerFunc(signOut)))
	mux.HandleFunc("GET /style.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, assets, "assets/style.css")
	})
}

// withBrowserGuards refuses cross-site requests, and sets the headers that allow
// a page nothing but its stylesheet and its own forms.
func withBrowserGuards(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy",
			"default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
