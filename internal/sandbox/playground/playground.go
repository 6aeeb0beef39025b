// Package playground is the demo's web page: the Telegram stand-in's chat as a
// person would see it, with controls that make things happen on both stand-ins.
// It knows nothing of the bot, and sees only what that does to them.
//
// It has no sign-in, so serve it on loopback only.
//
// The package promises no stable API.
package playground

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"sync"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

//go:embed assets
var assets embed.FS

// Config names the stand-ins, and the chat and the repository in them.
type Config struct {
	Telegram *fakegram.Server
	Chat     int64
	Person   fakegram.User // who the visitor is in the chat

	GitHub    *fakehub.Hub
	Repo      *fakehub.Repo
	Hook      *fakehub.Hook // the repository's, to the bot
	Login     string        // who the visitor is on GitHub
	Colleague string        // another maintainer there

	Dashboard string // the address of the page's one link
}

// A Playground is an [http.Handler], safe for concurrent use.
type Playground struct {
	cfg     Config
	page    *template.Template
	handler http.Handler

	mu     sync.Mutex // held while something happens
	issue  *fakehub.Issue
	pull   *fakehub.Pull     // the visitor's own
	turns  map[string]int    // how often each event has happened
	broken map[string]func() // for each service that is down, the function that clears its fault
}

// New returns a playground in which nothing has happened yet.
func New(cfg Config) *Playground {
	p := &Playground{
		cfg: cfg, page: template.Must(template.ParseFS(assets, "assets/page.html")),
		turns: map[string]int{}, broken: map[string]func(){},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", p.show)
	mux.Handle("GET /assets/", http.FileServerFS(assets))
	mux.Handle("POST /press", toast(p.press))
	mux.Handle("POST /say", toast(p.say))
	mux.Handle("POST /happen", toast(func(r *http.Request) (string, error) {
		return p.Trigger(r.FormValue("event"), r.FormValue("text"))
	}))
	mux.Handle("POST /toggle", toast(func(r *http.Request) (string, error) { return p.toggle(r.FormValue("service")) }))
	p.handler = http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(mux), 64<<10)
	return p
}

func (p *Playground) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	p.handler.ServeHTTP(w, r)
}

type pageData struct {
	Chat      chat
	Events    []event
	Services  []service
	Dashboard string
}

func (p *Playground) show(w http.ResponseWriter, r *http.Request) {
	var page bytes.Buffer
	err := p.page.Execute(&page, pageData{
		Chat:      p.chat(r.FormValue("topic")),
		Events:    events(),
		Services:  p.services(),
		Dashboard: p.cfg.Dashboard,
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = page.WriteTo(w) // it fails only if the client has gone
}

// toast answers a form with a line of text, which the page shows for a moment.
func toast(do func(*http.Request) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text, err := do(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = w.Write([]byte(text)) // it fails only if the client has gone
	}
}
