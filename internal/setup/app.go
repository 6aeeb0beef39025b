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

// createApp registers a GitHub App by the manifest flow, unless the draft has one.
func (w *wizard) createApp(ctx context.Context) error {
	if w.draft.App.ID == 0 {
		formURL, err := w.askAppOwner(ctx)
		if err != nil {
			return err
		}
		w.draft.App, err = w.registerApp(ctx, formURL)
		if err != nil {
			return err
		}
		w.draft.WebhookSecret = w.draft.App.WebhookSecret
		if err := w.saveDraft(); err != nil {
			return err
		}
	}
	w.console.printOK("The App is %s.", w.draft.App.Slug)
	w.console.printWarning("Install it on the repositories to watch: %s/installations/new", w.draft.App.URL)
	w.console.printWarning("For repositories of any other account than its owner's, " +
		`first choose "Make public" in its settings, under Advanced.`)
	return nil
}

// askAppOwner asks who will own the App, and returns the URL of GitHub's form
// for a new App of that owner.
func (w *wizard) askAppOwner(ctx context.Context) (formURL string, err error) {
	w.console.print("\nThe App will be private, so it can be installed only on the account that owns it.")
	ownerPath := ""
	q := question{prompt: "Organisation that owns the repositories [your own account]"}
	q.accept = func(answer string) error {
		if answer == "" {
			return nil
		}
		org, err := config.ParseLogin(answer)
		if err != nil {
			return errors.New("that is not an organisation's name, such as acme")
		}
		ownerPath = "/organizations/" + org
		return nil
	}
	err = w.console.ask(ctx, q)
	return w.githubSite() + ownerPath + "/settings/apps/new", err
}

// registerApp serves the manifest flow's two pages until GitHub has created the App.
// It listens where pager will, so a browser on any machine reaches the pages at the
// public URL. That also proves that the URL leads here.
func (w *wizard) registerApp(ctx context.Context, formURL string) (github.Registration, error) {
	client, err := github.New(w.draft.GitHubAPI, "", w.cfg.Transport)
	if err != nil {
		return github.Registration{}, err
	}
	manifest, err := w.manifest(client)
	if err != nil {
		return github.Registration{}, err
	}
	state := rand.Text()
	flow := manifestFlow{
		client:   client,
		formURL:  formURL + "?state=" + state,
		manifest: manifest,
		state:    state,
		created:  make(chan github.Registration, 1),
	}
	listener, err := net.Listen("tcp", w.existing.Listen)
	if err != nil {
		return github.Registration{}, fmt.Errorf("%w; set listen to the free address that %s leads to", err, w.draft.PublicURL)
	}
	server := &http.Server{Handler: flow.handler(), ReadHeaderTimeout: 10 * time.Second}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // it ends at the shutdown below

	w.console.print("\nOpen this in a browser that is signed in to GitHub. It must lead to %s on this machine.", w.existing.Listen)
	w.console.print("\n    %s/setup?state=%s\n\nWaiting for GitHub…", w.draft.PublicURL, state)
	var app github.Registration
	select {
	case app = <-flow.created:
	case <-ctx.Done():
		err = ctx.Err()
	}
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(shutdownCtx) != nil {
		_ = server.Close() // a browser is holding a spare connection
	}
	serving.Wait()
	return app, err
}

func (w *wizard) manifest(client *github.Client) (string, error) {
	text, err := json.Marshal(map[string]any{
		"name":                "pager-" + strings.ToLower(rand.Text()[:6]), // names are unique across GitHub
		"url":                 w.draft.PublicURL,
		"redirect_url":        w.draft.PublicURL + "/setup/done",
		"hook_attributes":     map[string]string{"url": w.hookURL()},
		"public":              false,
		"default_events":      client.HookEvents(true),
		"default_permissions": client.AppPermissions(),
	})
	return string(text), err
}

// A manifestFlow is the browser's side of registering an App.
type manifestFlow struct {
	client            *github.Client
	formURL, manifest string
	state             string // a secret that every request must have; only the terminal shows it
	created           chan github.Registration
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
		data := map[string]string{"Form": f.formURL, "Manifest": f.manifest}
		_ = manifestPage.Execute(w, data) // it fails only if the browser has gone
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

// convert exchanges GitHub's code for the new App's key. It finishes even if the
// browser leaves, since GitHub gives the key only once.
func (f manifestFlow) convert(w http.ResponseWriter, r *http.Request) {
	app, err := f.client.ConvertManifest(context.WithoutCancel(r.Context()), r.URL.Query().Get("code"))
	if err != nil {
		http.Error(w, fmt.Sprintf("The App's key could not be fetched (%v). Reload this page to try again.", err),
			http.StatusBadGateway)
		return
	}
	select {
	case f.created <- app:
	default: // a second App, from a second tab
	}
	http.Redirect(w, r, app.URL+"/installations/new", http.StatusSeeOther)
}
