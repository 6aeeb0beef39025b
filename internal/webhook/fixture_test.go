package webhook

import (
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const hookURL = "http://pager.test/github"

// A fixture is a Receiver with a real store and engine, and the GitHub stand-in with one
// repository whose hook delivers to it.
type fixture struct {
	*testing.T
	hub      *fakehub.Hub
	repo     *fakehub.Repo
	records  *records.Records
	receiver *Receiver
	// interceptStatus, unless it is 0, answers each delivery in the receiver's place.
	interceptStatus atomic.Int32
}

// noSearches is a [RepoFinder] that has nothing to do.
type noSearches struct{}

func (noSearches) ScheduledSearches(time.Time) []string { return nil }
func (noSearches) Search(context.Context, string) error { return nil }
func (noSearches) Wake()                                {}

// withFixture runs a test in simulated time.
func withFixture(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{T: t}
		network := &sandbox.Network{}
		f.hub = fakehub.New(network.Client())
		f.hub.AddToken(fakehub.Token{Value: "token", Login: "owner"})
		f.repo = f.hub.AddRepo("owner/app", fakehub.Settings{})
		network.Handle("github.test", f.hub)
		client, err := github.New("http://github.test", "token", network)
		f.must(err)

		db, err := store.Open(filepath.Join(t.TempDir(), "pager.db"))
		f.must(err)
		t.Cleanup(func() { f.must(db.Close()) })
		log := slog.New(slog.DiscardHandler)
		f.records = records.New(db, log)
		engine := flow.New(db, flow.Config{Logger: log})
		policy := func() item.Policy { return item.Policy{Chat: 1, Zone: time.UTC} }
		in := &intake.Intake{
			Records: f.records, Policy: policy, SharedLogin: func() string { return "owner" },
			RequestDetails: func(*store.Tx, item.ID) error { return nil },
		}
		f.receiver, err = New(Config{
			Records: f.records, Intake: in, Engine: engine, GitHub: client, Policy: policy, Repos: noSearches{},
			Enabled: true, RepoHookURL: hookURL, FirstStart: time.Now(),
		})
		f.must(err)
		f.start(func(ctx context.Context) { _ = engine.Run(ctx) }) // it ends with the test

		handler := github.NewWebhookHandler("secret", f.receiver.Receive, log)
		network.Handle("pager.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if status := f.interceptStatus.Load(); status != 0 {
				w.WriteHeader(int(status))
				return
			}
			handler.ServeHTTP(w, r)
		}))
		f.repo.AddHook(fakehub.HookConfig{URL: hookURL, Secret: "secret"})
		test(f)
	})
}

// runStep does what one run of the schedule would, and gives the flows five minutes.
func (f *fixture) runStep() {
	step := f.receiver.RedeliveriesStep()
	ids, err := step.Due(time.Now())
	f.must(err)
	for _, id := range ids {
		f.must(step.Do(f.Context(), id))
	}
	f.pass(5 * time.Minute)
}

func (f *fixture) redeliveries() int { return len(f.hub.Calls("POST", "*/attempts")) }

func (f *fixture) health() Health {
	health, err := f.receiver.Health()
	f.must(err)
	return health
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// start runs a function in the background until the test ends.
func (f *fixture) start(run func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { run(f.Context()) })
	f.Cleanup(running.Wait)
}

// pass lets simulated time go by.
func (f *fixture) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// titles returns the titles of the repository's unsettled threads.
func (f *fixture) titles() []string {
	unsettled, err := records.Read(f.records, func(tx *store.Tx) ([]records.Record, error) { return f.records.Unsettled(tx, f.repo.ID()) })
	f.must(err)
	var titles []string
	for _, rec := range unsettled {
		if rec.Thread != nil {
			titles = append(titles, rec.Thread.Header.Title)
		}
	}
	slices.Sort(titles)
	return titles
}

func (f *fixture) wantTitles(want ...string) {
	f.Helper()
	if got := f.titles(); !slices.Equal(got, want) {
		f.Errorf("the unsettled threads are %q, want %q", got, want)
	}
}
