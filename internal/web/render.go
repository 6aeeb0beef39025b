package web

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"
)

//go:embed assets
var assets embed.FS

func (s *site) parse() *template.Template {
	funcs := template.FuncMap{"clock": s.clock, "ago": ago, "took": took, "link": link, "json": excerpt}
	return template.Must(template.New("").Funcs(funcs).ParseFS(assets, "assets/*.html"))
}

// view serves what load returns through the named template, or else its error.
func view[T any](s *site, name string, load func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if data, err := load(r); err != nil {
			s.fail(w, r, err)
		} else {
			s.render(w, r, http.StatusOK, name, data)
		}
	}
}

func (s *site) fail(w http.ResponseWriter, r *http.Request, err error) {
	status := statusOf(err)
	s.render(w, r, status, "error", struct{ Title, Text string }{http.StatusText(status), err.Error()})
}

// A frame is what a page's template gets.
type frame struct {
	Name    string
	Root    string
	HasPass bool
	Data    any
}

func (s *site) render(w http.ResponseWriter, r *http.Request, status int, name string, data any) {
	var page bytes.Buffer
	if err := s.templates().ExecuteTemplate(&page, name+".html", frame{name, root(r), s.hasPass(r), data}); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // the client has gone
}

// root returns the way from a request's page to the dashboard's first.
func root(r *http.Request) string {
	return "./" + strings.Repeat("../", strings.Count(r.URL.EscapedPath(), "/")-1)
}

// seeOther redirects to one of the dashboard's paths. Unlike [http.Redirect], it
// keeps the address relative.
func seeOther(w http.ResponseWriter, r *http.Request, path string) {
	w.Header().Set("Location", root(r)+strings.TrimPrefix(path, "/"))
	w.WriteHeader(http.StatusSeeOther)
}

func (s *site) clock(t time.Time) string {
	return t.In(cmp.Or(s.Policy().Zone, time.Local)).Format("2 Jan 15:04:05")
}

// ago says roughly how far from now a time is.
func ago(t time.Time) string {
	const day = 24 * time.Hour
	d, format := time.Since(t), "%d %s ago"
	if d < 0 {
		d, format = -d, "in %d %s"
	}
	switch {
	case d < time.Minute:
		return fmt.Sprintf(format, d/time.Second, "s")
	case d < 2*time.Hour:
		return fmt.Sprintf(format, d/time.Minute, "min")
	case d < 2*day:
		return fmt.Sprintf(format, d/time.Hour, "h")
	default:
		return fmt.Sprintf(format, d/day, "days")
	}
}

func took(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprint(d.Milliseconds(), " ms")
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// link returns an outside address if it is that of a web page, and otherwise "".
func link(address string) string {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return address
}

// excerpt lays out the start of a saved value, which may run to megabytes. It
// returns "" for a value that says nothing.
func excerpt(value json.RawMessage) string {
	const most = 8000
	var text bytes.Buffer
	switch {
	case len(value) > most:
		return fmt.Sprintf("%.*s…", most, value)
	case json.Indent(&text, value, "", "  ") != nil, text.String() == "null", text.String() == "{}", text.String() == `""`:
		return ""
	default:
		return text.String()
	}
}
