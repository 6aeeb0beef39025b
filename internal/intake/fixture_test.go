package intake_test

import (
	"log/slog"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

var (
	shop = item.Repo{ID: 1, Name: "acme/shop"}
	blog = item.Repo{ID: 2, Name: "acme/blog"}
)

// A fixture is an intake on real records, with a clock that only sleeping moves.
type fixture struct {
	*testing.T
	intake  *intake.Intake
	records *records.Records
	policy  item.Policy
	// detailsAsked counts the calls of RequestDetails.
	detailsAsked int
}

func withIntake(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(filepath.Join(t.TempDir(), "pager.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		f := &fixture{T: t, records: records.New(db, slog.New(slog.DiscardHandler))}
		f.policy = item.Policy{Chat: -100, Team: item.Team{{Telegram: 1, GitHub: "ann"}, {Telegram: 2, GitHub: "bob"}}}
		f.intake = &intake.Intake{
			Records:             f.records,
			Policy:              func() item.Policy { return f.policy },
			SharedLogin:         func() string { return "ann" },
			RequestEvidence:     func(*store.Tx, item.ID) error { return nil },
			RequestUpdateChecks: func(*store.Tx, item.ID) error { return nil },
			RequestDetails: func(*store.Tx, item.ID) error {
				f.detailsAsked++
				return nil
			},
		}
		test(f)
	})
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// apply applies a signal as a webhook, lets a second pass, and returns the signal's id.
func (f *fixture) apply(s item.Signal) item.ID {
	f.Helper()
	f.check(f.records.Update(func(tx *store.Tx) error { return f.intake.Apply(tx, "webhook", s) }))
	time.Sleep(time.Second)
	return s.ID()
}

func (f *fixture) load(id item.ID) records.Record {
	f.Helper()
	rec, err := f.records.Load(id)
	f.check(err)
	return rec
}

func (f *fixture) wantStatus(when string, id item.ID, want item.Status) {
	f.Helper()
	rec := f.load(id)
	if rec.ID == "" {
		f.Fatalf("%s there is no item", when)
	}
	if got := rec.Status(time.Now()); got != want {
		f.Errorf("%s the item is %s, want %s", when, got, want)
	}
}

func stamp() item.Stamp { return item.Stamp{At: time.Now().UTC(), Seq: item.SeqChange} }

// issue returns the signal that someone has done something in an issue just now.
func issue(repo item.Repo, number int, by string, verb item.Verb) item.Signal {
	repo.Stamp = stamp()
	header := item.ThreadHeader{Stamp: stamp(), Title: "A bug", Author: item.Actor{Login: "visitor"}}
	return item.Signal{
		Kind:  item.KindIssue,
		Repo:  repo,
		Facts: item.Facts{Thread: &item.Thread{Number: number, Header: header}},
		Event: &item.ThreadEvent{Activity: item.Activity{Stamp: stamp(), Verb: verb, By: item.Actor{Login: by}}},
	}
}

func opened(repo item.Repo, number int) item.Signal {
	return issue(repo, number, "visitor", item.Opened)
}

// update returns the signal of Dependabot's pull request for one package in a repository.
func update(repo item.Repo) item.Signal {
	pull := item.UpdatePull{Stamp: stamp(), Repo: repo, Number: 9, Bot: "dependabot[bot]"}
	dependency := &item.Dependency{Group: "lib 2", Pulls: map[string]item.UpdatePull{pull.Key(): pull}}
	return item.Signal{Kind: item.KindDependency, Repo: repo, Facts: item.Facts{Dependency: dependency}}
}
