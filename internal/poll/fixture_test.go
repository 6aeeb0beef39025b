package poll

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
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

// A fixture is a Poller with a real store and engine, and the GitHub stand-in with one repository.
type fixture struct {
	*testing.T
	hub     *fakehub.Hub
	repo    *fakehub.Repo
	records *records.Records
	poller  *Poller
	names   []string // github.repos
}

// withFixture runs a test in simulated time. A period of zero turns polling off.
func withFixture(t *testing.T, period time.Duration, test func(*fixture)) {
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
		f.names = []string{"owner/app"}
		policy := func() item.Policy { return item.Policy{Repos: f.names, Chat: 1, Zone: time.UTC} }
		in := &intake.Intake{Records: f.records, Policy: policy, SharedLogin: func() string { return "owner" }}
		f.poller, err = New(Config{
			Records: f.records, Intake: in, Engine: engine, GitHub: client, Policy: policy, Log: log,
			Period: period, PeriodWithWebhooks: time.Hour, FirstStart: time.Now(),
		})
		f.must(err)
		in.RequestDetails = f.poller.RequestDetails
		f.start(func(ctx context.Context) { _ = engine.Run(ctx) }) // it ends with the test
		test(f)
	})
}

// run starts polling and the access checks.
func (f *fixture) run() {
	for _, id := range f.poller.ScheduledSearches(time.Now()) {
		f.must(f.poller.Search(f.Context(), id))
	}
	f.start(f.poller.Run)
	f.start(f.poller.WatchAccess)
}

func (f *fixture) tokenLacks(permissions ...fakehub.Permission) {
	f.hub.AddToken(fakehub.Token{Value: "token", Login: "owner", Lacks: permissions})
}

func (f *fixture) health() Health {
	health, err := f.poller.Health()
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
