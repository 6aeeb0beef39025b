package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"strings"
)

//go:embed assets
var assets embed.FS

func (s *server) parseTemplates() *template.Template {
	return template.Must(template.New("").Funcs(s.templateFuncs()).ParseFS(assets, "assets/*.html"))
}

// pageHandler serves what load returns through the named template, or else its error.
func pageHandler[T any](s *server, name string, load func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		data, err := load(r)
		if err != nil {
			s.renderError(w, r, err)
			return
		}
		s.render(w, r, http.StatusOK, name, data)
	}
}

type errorPage struct{ Title, Text string }

func (s *server) renderError(w http.ResponseWriter, r *http.Request, err error) {
	status := statusOf(err)
	s.render(w, r, status, "error", errorPage{Title: http.StatusText(status), Text: err.Error()})
}

// A layoutData is what every template is executed with.
type layoutData struct {
	Name       string // of the page's template
	Root       string // see relativeRoot
	HasSession bool   // so there is a "Sign out" button
	Data       any    // the page's own
}

func (s *server) render(w http.ResponseWriter, r *http.Request, status int, name string, data any) {
	layout := layoutData{Name: name, Root: relativeRoot(r), HasSession: s.hasSession(r), Data: data}
	var page bytes.Buffer
	if err := s.templates().ExecuteTemplate(&page, name+".html", layout); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // it fails only if the client has gone
}

// relativeRoot returns the relative URL of the dashboard's front page from the
// requested page: "./../" for /runs/123.
func relativeRoot(r *http.Request) string {
	return "./" + strings.Repeat("../", strings.Count(r.URL.EscapedPath(), "/")-1)
}

// seeOther redirects to one of the dashboard's paths. Unlike [http.Redirect], it
// keeps the address relative.
func seeOther(w http.ResponseWriter, r *http.Request, path string) {
	w.Header().Set("Location", relativeRoot(r)+strings.TrimPrefix(path, "/"))
	w.WriteHeader(http.StatusSeeOther)
}
