// Package intaketest sets up what the tests of the intake's sources need: a real store,
// engine and intake, and the GitHub stand-in. It promises no stable API.
package intaketest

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

// A Fixture has one repository, owner/app, and a client with its owner's token.
type Fixture struct {
	*testing.T
	Network *sandbox.Network
	Hub     *fakehub.Hub
	Repo    *fakehub.Repo
	GitHub  *github.Client
	Records *records.Records
	Engine  *flow.Engine
	Intake  *intake.Intake
	Logger  *slog.Logger
	// Watched is the setting github.repos. It may be changed until something has been started.
	Watched []string
}

// New returns a Fixture. Call it inside [synctest.Test]. Its intake requests no details.
func New(t *testing.T) *Fixture {
	f := &Fixture{T: t, Network: &sandbox.Network{}, Logger: slog.New(slog.DiscardHandler), Watched: []string{"owner/app"}}
	f.Hub = fakehub.New(f.Network.Client())
	f.Repo = f.Hub.AddRepo("owner/app", fakehub.Settings{})
	f.TokenLacks()
	f.Network.Handle("github.test", f.Hub)
	var err error
	f.GitHub, err = github.New("http://github.test", "token", f.Network)
	f.Must(err)

	db, err := store.Open(filepath.Join(t.TempDir(), "pager.db"))
	f.Must(err)
	t.Cleanup(func() { f.Must(db.Close()) })
	f.Records = records.New(db, f.Logger)
	f.Engine = flow.New(db, flow.Config{Logger: f.Logger})
	f.Intake = &intake.Intake{
		Records:             f.Records,
		Policy:              f.Policy,
		SharedLogin:         func() string { return "owner" },
		RequestEvidence:     func(*store.Tx, item.ID) error { return nil },
		RequestUpdateChecks: func(*store.Tx, item.ID) error { return nil },
		RequestDetails:      func(*store.Tx, item.ID) error { return nil },
	}
	return f
}

// Policy returns the settings.
func (f *Fixture) Policy() item.Policy { return item.Policy{Repos: f.Watched, Chat: 1, Zone: time.UTC} }

// TokenLacks gives the token every permission except the given ones.
func (f *Fixture) TokenLacks(permissions ...fakehub.Permission) {
	f.Hub.AddToken(fakehub.Token{Value: "token", Login: "owner", Lacks: permissions})
}

// Must ends the test if err is not nil.
func (f *Fixture) Must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// Start runs a function in the background until the test ends.
func (f *Fixture) Start(run func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { run(f.Context()) })
	f.Cleanup(running.Wait)
}

// StartEngine runs the engine until the test ends. Define the flows first.
func (f *Fixture) StartEngine() {
	f.Start(func(ctx context.Context) {
		if err := f.Engine.Run(ctx); err != nil && ctx.Err() == nil {
			f.Error(err)
		}
	})
}

// Pass lets simulated time go by.
func (f *Fixture) Pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// Titles returns the sorted titles of the repository's unsettled threads.
func (f *Fixture) Titles() []string {
	unsettled, err := records.Read(f.Records, func(tx *store.Tx) ([]records.Record, error) {
		return f.Records.Unsettled(tx, f.Repo.ID())
	})
	f.Must(err)
	var titles []string
	for _, rec := range unsettled {
		if rec.Thread != nil {
			titles = append(titles, rec.Thread.Header.Title)
		}
	}
	slices.Sort(titles)
	return titles
}

// WantTitles fails the test unless [Fixture.Titles] are the given ones.
func (f *Fixture) WantTitles(want ...string) {
	f.Helper()
	if got := f.Titles(); !slices.Equal(got, want) {
		f.Errorf("the unsettled threads are %q, want %q", got, want)
	}
}
