package records_test

import (
	"log/slog"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const (
	mainChat = -100
	day      = 24 * time.Hour
)

var shop = item.Repo{ID: 1, Name: "acme/shop"}

// A fixture is records in a real file, with a clock that only sleeping moves.
type fixture struct {
	*testing.T
	records     *records.Records
	lastMessage int64
}

func withRecords(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(filepath.Join(t.TempDir(), "pager.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		test(&fixture{T: t, records: records.New(db, slog.New(slog.DiscardHandler))})
	})
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) update(fn func(*store.Tx) error) {
	f.Helper()
	f.check(f.records.Update(fn))
}

// read returns what fn finds in a snapshot.
func read[V any](f *fixture, fn func(*store.Tx) (V, error)) V {
	f.Helper()
	v, err := records.Read(f.records, fn)
	f.check(err)
	return v
}

func (f *fixture) load(id item.ID) records.Record {
	f.Helper()
	rec, err := f.records.Load(id)
	f.check(err)
	return rec
}

func (f *fixture) modify(id item.ID, priority records.Priority, change func(*records.Record)) {
	f.Helper()
	f.update(func(tx *store.Tx) error { return f.records.Modify(tx, id, priority, change) })
}

func issueSignal(number int, by string, verb item.Verb) item.Signal {
	activity := item.Activity{Stamp: item.Stamp{At: time.Now()}, Verb: verb, By: item.Actor{Login: by}}
	facts := item.Facts{Thread: &item.Thread{Number: number}}
	return item.Signal{Kind: item.KindIssue, Repo: shop, Facts: facts, Event: &item.ThreadEvent{Activity: activity}}
}

func (f *fixture) save(rec records.Record) {
	f.Helper()
	f.update(func(tx *store.Tx) error {
		if err := f.records.UpdateUnsettled(tx, rec); err != nil {
			return err
		}
		return f.records.Save(tx, rec, records.PriorityEdit)
	})
}

// open stores a visitor's new issue.
func (f *fixture) open(number int, routing item.Routing) item.ID {
	f.Helper()
	it := item.Item{Routing: routing}.Apply(issueSignal(number, "visitor", item.Opened), team)
	f.save(records.Record{Item: it})
	return it.ID
}

// openEverySecond stores issues 1, 2 and so on, with the given routings.
func (f *fixture) openEverySecond(routings ...item.Routing) []item.ID {
	f.Helper()
	var ids []item.ID
	for i, routing := range routings {
		ids = append(ids, f.open(i+1, routing))
		time.Sleep(time.Second)
	}
	return ids
}

var (
	plain  = item.Routing{}
	urgent = item.Routing{Level: item.LevelUrgent}
	silent = item.Routing{Level: item.LevelSilent}
)

// comment stores a comment, a second from now. One by "ann" settles the issue.
func (f *fixture) comment(id item.ID, by string) {
	f.Helper()
	time.Sleep(time.Second)
	rec := f.load(id)
	rec.Item = rec.Apply(issueSignal(rec.Thread.Number, by, item.Commented), team)
	f.save(rec)
}

func (f *fixture) snooze(id item.ID, button item.Button, d time.Duration) {
	f.Helper()
	f.modify(id, records.PriorityPress, func(rec *records.Record) {
		mark := item.Mark{At: time.Now(), Seen: rec.Need(time.Now()).Seen()}
		rec.Triage.Snooze = &item.Snooze{Mark: mark, Button: button, Until: time.Now().Add(d)}
	})
}

// render notes that a card in the main chat shows the record.
func (f *fixture) render(shown records.Record) {
	f.Helper()
	f.lastMessage++
	f.update(func(tx *store.Tx) error {
		return f.records.MarkRendered(tx, shown, time.Now(), func(rec *records.Record) bool {
			rec.Card.Message = records.Message{Chat: mainChat, ID: f.lastMessage}
			rec.Card.Nonce = "nonce"
			rec.Card.Seen = shown.Need(time.Now()).Seen()
			rec.Card.Settled = shown.Status(time.Now()) == item.StatusSettled
			return false
		})
	})
}

func anyLane(records.Lane) bool { return true }

// pending returns the items with a pending render in the open lanes, in their order.
func (f *fixture) pending(isOpen func(records.Lane) bool) []item.ID {
	f.Helper()
	var ids []item.ID
	for {
		_, id, err := f.records.NextPending(isOpen, func(id item.ID) bool { return !slices.Contains(ids, id) })
		f.check(err)
		if id == "" {
			return ids
		}
		ids = append(ids, id)
	}
}

func (f *fixture) inbox(skip, limit int) []item.ID {
	f.Helper()
	return idsOf(read(f, func(tx *store.Tx) ([]records.Record, error) { return f.records.Inbox(tx, 0, skip, limit) }))
}

func idsOf(recs []records.Record) []item.ID {
	var ids []item.ID
	for _, rec := range recs {
		ids = append(ids, rec.ID)
	}
	return ids
}

func (f *fixture) wantIDs(what string, got []item.ID, want ...item.ID) {
	f.Helper()
	if !slices.Equal(got, want) {
		f.Errorf("%s: got %v, want %v", what, got, want)
	}
}
