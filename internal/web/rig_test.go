package web_test

import (
	"context"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/search"
	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

const (
	token  = "the-admin-token"
	bearer = "Authorization: Bearer " + token
)

// A rig is a dashboard and an API on a real store.
type rig struct {
	web.Dashboard
	db    *store.DB
	t     testing.TB
	mux   *http.ServeMux
	facts health.Facts
	state schedule.State
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t}
	db, err := store.Open(filepath.Join(t.TempDir(), "pager.db"))
	r.must(err)
	t.Cleanup(func() { r.must(db.Close()) })
	log := slog.New(slog.DiscardHandler)
	r.db = db
	r.Records = records.New(db, log)
	r.Search = search.New(r.Records, log)
	r.Engine = flow.New(db, flow.Config{Logger: log})
	r.Policy = func() item.Policy { return item.Policy{Zone: time.UTC} }
	r.Report = func() health.Report { return health.Assess(r.facts, time.Now()) }
	r.Schedule = func() schedule.State { return r.state }
	r.mount(token)
	return r
}

// withEngine runs a test under synctest, with the flow engine running.
func withEngine(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		ctx, cancel := context.WithCancel(context.Background())
		stopped := make(chan error)
		go func() { stopped <- r.Engine.Run(ctx) }()
		defer func() { cancel(); r.must(<-stopped) }()
		test(r)
	})
}

func (r *rig) mount(token string) {
	r.mux = http.NewServeMux()
	r.Mount(r.mux, token)
	r.mux.Handle("/api/", r.Handler(token))
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// send makes a request such as "GET /", and fails unless it gets the status.
func (r *rig) send(status int, request, form string, headers ...string) *httptest.ResponseRecorder {
	r.t.Helper()
	method, target, _ := strings.Cut(request, " ")
	req := httptest.NewRequest(method, target, strings.NewReader(form))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	w := httptest.NewRecorder()
	r.mux.ServeHTTP(w, req)
	if w.Code != status {
		r.t.Fatalf("%s with %q: got %d, want %d:\n%s", request, headers, w.Code, status, w.Body)
	}
	return w
}

// page returns a page, and fails unless it holds all the parts.
func (r *rig) page(path string, parts ...string) string {
	r.t.Helper()
	body := r.send(http.StatusOK, "GET "+path, "", bearer).Body.String()
	for _, part := range parts {
		if !strings.Contains(body, part) {
			r.t.Errorf("%q is missing from %s:\n%s", part, path, body)
		}
	}
	return body
}

var nextLink = regexp.MustCompile(`rel="next" href="([^"]+)"`)

// collect follows a list from page to page. It returns the pattern's group for
// each match, and the pages' paths.
func (r *rig) collect(path, pattern string) (found, pages []string) {
	r.t.Helper()
	for {
		body := r.page(path)
		pages = append(pages, path)
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(body, -1) {
			found = append(found, match[1])
		}
		next := nextLink.FindStringSubmatch(body)
		if next == nil {
			return found, pages
		}
		path = "/" + html.UnescapeString(next[1])
	}
}

// issue returns an outsider's open issue.
func issue(number int, title string) item.Item {
	stamp := item.Stamp{At: time.Now()}
	visitor := item.Actor{Login: "visitor"}
	return item.Item{Subject: item.Subject{
		ID: item.ThreadID(item.KindIssue, 1, number), Kind: item.KindIssue, Repo: item.Repo{ID: 1, Name: "acme/shop"},
		Facts: item.Facts{Thread: &item.Thread{
			Number: number,
			Header: item.ThreadHeader{
				Stamp: stamp, Title: title, Author: visitor, URL: fmt.Sprint("https://github.test/acme/shop/issues/", number),
			},
			Timeline: item.Timeline{{Activity: item.Activity{Stamp: stamp, Verb: item.Opened, By: visitor}}},
		}},
	}}
}

func (r *rig) save(items ...item.Item) {
	r.t.Helper()
	r.must(r.Records.Update(func(tx *store.Tx) error {
		for _, it := range items {
			if err := r.Records.Save(tx, records.Record{Item: it}, records.PriorityEdit); err != nil {
				return err
			}
		}
		return nil
	}))
}

// define adds a flow of two steps, whose second does what post does. It returns
// the function that starts a run with a key.
func (r *rig) define(name string, post func(context.Context) error) (start func(key string) (id string)) {
	f, err := flow.Define(r.Engine, flow.Spec[string]{Name: name, Key: func(key string) string { return key }},
		func(ctx context.Context, _ string) (string, error) {
			if err := flow.Do(ctx, "look", func(context.Context) error { return nil }); err != nil {
				return "", err
			}
			return "posted", flow.Do(ctx, "post", post)
		})
	r.must(err)
	return func(key string) string {
		run, err := f.Start(context.Background(), key)
		r.must(err)
		synctest.Wait()
		return run.ID
	}
}

func (r *rig) wantStatus(id string, want flow.Status) {
	r.t.Helper()
	synctest.Wait()
	run, err := r.Engine.Inspect(id)
	r.must(err)
	if run.Status != want {
		r.t.Errorf("the run is %s, want %s", run.Status, want)
	}
}
