package setup

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
)

// makeApp registers a GitHub App by the manifest flow, unless the draft has one.
func (w *wizard) makeApp(ctx context.Context) error {
	if w.App.ID == 0 {
		form, err := w.askAppOwner(ctx)
		if err != nil {
			return err
		}
		if w.App, err = w.register(ctx, form); err != nil {
			return err
		}
		w.WebhookSecret = w.App.WebhookSecret
		if err := w.save(); err != nil {
			return err
		}
	}
	w.done("The App is %s.", w.App.Slug)
	w.note("Install it on the repositories to watch: %s/installations/new", w.App.URL)
	w.note(`For repositories of any other account than its owner's, first choose "Make public" in its settings, under Advanced.`)
	return nil
}

// askAppOwner returns the address of GitHub's form for a new App of that owner.
func (w *wizard) askAppOwner(ctx context.Context) (form string, err error) {
	w.say("\nThe App will be private, so it can be installed only on the account that owns it.")
	owner := ""
	err = w.ask(ctx, question{prompt: "Organisation that owns the repositories [your own account]", check: func(answer string) error {
		if answer == "" {
			return nil
		}
		org, err := config.ParseLogin(answer)
		if err != nil {
			return errors.New("that is not an organisation's name, such as acme")
		}
		owner = "/organizations/" + org
		return nil
	}})
	return w.site() + owner + "/settings/apps/new", err
}

// register serves the flow's two pages where pager will listen, so that a browser
// on any machine reaches them at the public address, which also proves it.
func (w *wizard) register(ctx context.Context, form string) (github.Registration, error) {
	client, err := github.New(w.GitHubAPI, "", w.Transport)
	if err != nil {
		return github.Registration{}, err
	}
	state := rand.Text()
	flow := manifestFlow{client: client, form: form + "?state=" + state, state: state, made: make(chan github.Registration, 1)}
	if flow.manifest, err = w.manifest(client); err != nil {
		return github.Registration{}, err
	}
	listener, err := net.Listen("tcp", w.present.Listen)
	if err != nil {
		return github.Registration{}, fmt.Errorf("%w; set listen to the free address that %s leads to", err, w.PublicURL)
	}
	server := &http.Server{Handler: flow.handler(), ReadHeaderTimeout: 10 * time.Second}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // it ends at the shutdown below

	w.say("\nOpen this in a browser that is signed in to GitHub. It must lead to %s on this machine.\n\n    %s/setup?state=%s\n\nWaiting for GitHub…",
		w.present.Listen, w.PublicURL, state)
	var app github.Registration
	select {
	case app = <-flow.made:
	case <-ctx.Done():
		err = ctx.Err()
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(closing) != nil {
		_ = server.Close() // a browser is holding a spare connection
	}
	serving.Wait()
	return app, err
}

func (w *wizard) manifest(client *github.Client) (string, error) {
	text, err := json.Marshal(map[string]any{
		"name":                "pager-" + strings.ToLower(rand.Text()[:6]), // names are unique across GitHub
		"url":                 w.PublicURL,
		"redirect_url":        w.PublicURL + "/setup/done",
		"hook_attributes":     map[string]string{"url": w.hookURL()},
		"public":              false,
		"default_events":      client.HookEvents(true),
		"default_permissions": client.AppPermissions(),
	})
	return string(text), err
}

// A manifestFlow is the browser's side of registering an App.
type manifestFlow struct {
	client         *github.Client
	form, manifest string
	state          string // known only to the terminal, and so to whoever runs setup
	made           chan github.Registration
}

var manifestPage = template.Must(template.New("").Parse(`<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>pager setup</title>
<form method="post" action="{{.Form}}" style="font: 1.2rem system-ui; max-width: 30rem; margin: 4rem auto; padding: 1rem">
<p>GitHub will ask you to name the App, and then where to install it.</p>
<input type="hidden" name="manifest" value="{{.Manifest}}">
<button style="font: inherit">Create the App on GitHub</button>
</form>
`))

func (f manifestFlow) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /setup", func(w http.ResponseWriter, _ *http.Request) {
		_ = manifestPage.Execute(w, struct{ Form, Manifest string }{f.form, f.manifest}) // the browser has gone
	})
	mux.HandleFunc("GET /setup/done", f.convert)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("state")), []byte(f.state)) != 1 {
			http.Error(w, "pager is being set up; open the link that its terminal shows", http.StatusServiceUnavailable)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// convert finishes even if the browser leaves, since GitHub tells the key only once.
func (f manifestFlow) convert(w http.ResponseWriter, r *http.Request) {
	app, err := f.client.ConvertManifest(context.WithoutCancel(r.Context()), r.URL.Query().Get("code"))
	if err != nil {
		http.Error(w, fmt.Sprintf("The App's key could not be fetched (%v). Reload this page to try again.", err), http.StatusBadGateway)
		return
	}
	select {
	case f.made <- app:
	default: // a second App, from a second tab
	}
	http.Redirect(w, r, app.URL+"/installations/new", http.StatusSeeOther)
}
