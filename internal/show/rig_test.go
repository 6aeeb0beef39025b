package show_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

const (
	mainChat  int64 = -1001234567890
	otherChat int64 = -1009876543210 // a rule names it
)

var policy = item.Policy{
	Chat:  mainChat,
	Team:  item.Team{{Telegram: 1, GitHub: "maintainer"}},
	Rules: []item.Rule{{Chat: otherChat}},
	Zone:  time.UTC,
}

// A rig is a running Reconciler on a real store and the Telegram stand-in, in a
// synctest bubble. Tests play the part of intake, and write the records themselves.
type rig struct {
	*testing.T
	telegram   *fakegram.Server
	disk       *disk
	records    *records.Records
	reconciler *show.Reconciler
	repo       item.Repo
}

func withRig(t *testing.T, layout show.Layout, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, telegram: fakegram.New(fakegram.Token)}
		r.repo = item.Repo{Stamp: stamp(), ID: 1, Name: "acme/shop", URL: "https://github.com/acme/shop"}
		r.telegram.AddChat(fakegram.Forum(mainChat))
		r.telegram.AddChat(fakegram.Forum(otherChat))
		var network sandbox.Network
		network.Handle("telegram.test", r.telegram)
		client := telegram.New(telegram.Config{Token: fakegram.Token, APIURL: "https://telegram.test", HTTP: network.Client()})

		file, err := store.OpenFile(filepath.Join(t.TempDir(), "pager.db"))
		r.must(err)
		r.disk = &disk{Backend: file}
		db := store.New(r.disk)
		t.Cleanup(func() { r.must(db.Close()) })

		log := slog.New(slog.DiscardHandler)
		r.records = records.New(db, log)
		r.reconciler = show.New(show.Config{
			Records:      r.records,
			Telegram:     client,
			Policy:       func() item.Policy { return policy },
			Layout:       layout,
			InQuietHours: func(time.Time) bool { return false },
			Log:          log,
		})
		var running sync.WaitGroup
		running.Go(func() { r.reconciler.Run(t.Context()) })
		t.Cleanup(running.Wait)
		test(r)
	})
}

// A disk is a store's backend that can be made to refuse writes.
type disk struct {
	store.Backend
	full atomic.Bool
}

func (d *disk) Write() (store.Transaction, error) {
	if d.full.Load() {
		return nil, errors.New("no space left on device")
	}
	return d.Backend.Write()
}

func stamp() item.Stamp { return item.Stamp{At: time.Now().UTC()} }

// pass lets d go by, and everything that was due in it happen.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func wantEqual[T comparable](r *rig, what string, got, want T) {
	r.Helper()
	if got != want {
		r.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// issueSignal says that a visitor has done something in the issue titled "Issue number".
func (r *rig) issueSignal(number int, verb item.Verb) item.Signal {
	visitor := item.Actor{Login: "visitor"}
	header := item.ThreadHeader{
		Stamp:  stamp(),
		Title:  fmt.Sprint("Issue ", number),
		URL:    fmt.Sprint(r.repo.URL, "/issues/", number),
		Author: visitor,
	}
	if verb == item.Closed {
		header.Ended = item.Closed
	}
	return item.Signal{
		Kind:  item.KindIssue,
		Repo:  r.repo,
		Facts: item.Facts{Thread: &item.Thread{Number: number, Header: header}},
		Event: &item.ThreadEvent{Activity: item.Activity{Stamp: stamp(), Verb: verb, By: visitor}},
	}
}

// save applies signals to their items in one write, with the given routing.
func (r *rig) save(routing item.Routing, signals ...item.Signal) {
	r.Helper()
	r.must(r.records.Update(func(tx *store.Tx) error { return r.saveIn(tx, routing, signals...) }))
}

func (r *rig) saveIn(tx *store.Tx, routing item.Routing, signals ...item.Signal) error {
	for _, signal := range signals {
		rec, err := r.records.Get(tx, signal.ID())
		if err != nil {
			return err
		}
		rec.Item = rec.Apply(signal, policy.Team)
		rec.Routing = routing
		if err := r.records.Save(tx, rec, records.PriorityEdit); err != nil {
			return err
		}
	}
	return nil
}

// act has a visitor do something in an issue, and gives the chat a minute to follow.
func (r *rig) act(number int, verb item.Verb) item.ID {
	r.Helper()
	signal := r.issueSignal(number, verb)
	r.save(item.Routing{}, signal)
	pass(time.Minute)
	return signal.ID()
}

// causeNotice comments on issue 1, late enough after its last sound to cause another.
func (r *rig) causeNotice() {
	r.Helper()
	pass(records.SoundGap)
	r.act(1, item.Commented)
}

// requestCard asks for a new card, as the inbox's Open button does.
func (r *rig) requestCard(id item.ID) {
	r.Helper()
	r.must(r.records.Update(func(tx *store.Tx) error {
		return r.records.Modify(tx, id, records.PriorityPress, func(rec *records.Record) { rec.Card.Requested = true })
	}))
	pass(time.Minute)
}

func (r *rig) setChatPublic(public bool) {
	r.Helper()
	r.telegram.ChangeChat(mainChat, func(chat *fakegram.Chat) {
		chat.Username = ""
		if public {
			chat.Username = "acme_public"
		}
	})
	r.must(r.reconciler.CheckChat(r.Context(), mainChat))
	pass(5 * time.Minute)
}

func (r *rig) makeRepoPrivate() {
	r.Helper()
	r.repo.Stamp = stamp()
	r.repo.Private = true
	r.must(r.records.Update(func(tx *store.Tx) error { return r.records.UpdateItemsOf(tx, r.repo) }))
	pass(5 * time.Minute)
}

func (r *rig) record(id item.ID) records.Record {
	r.Helper()
	rec, err := r.records.Load(id)
	r.must(err)
	return rec
}

// card returns the message that an item's record names as its card.
func (r *rig) card(id item.ID) fakegram.Message {
	r.Helper()
	c := r.record(id).Card
	if c.ID == 0 {
		r.Fatalf("item %s has no card", id)
	}
	return r.telegram.Message(c.Chat, c.ID)
}

// count returns how many of pager's messages in the main chat contain text.
func (r *rig) count(text string) int {
	n := 0
	for _, m := range r.telegram.Shown(mainChat) {
		if strings.Contains(m.Text, text) {
			n++
		}
	}
	return n
}

// wantHidden fails if a message, a link, a button or a topic in the main chat has one of the words.
func (r *rig) wantHidden(words ...string) {
	r.Helper()
	var readable strings.Builder
	for _, m := range r.telegram.Shown(mainChat) {
		fmt.Fprintln(&readable, m.Text, m.HTML, m.Buttons)
	}
	for _, topic := range r.telegram.Topics(mainChat) {
		fmt.Fprintln(&readable, topic.Name)
	}
	for _, word := range words {
		if strings.Contains(readable.String(), word) {
			r.Errorf("%q can be read in the chat:\n%s", word, &readable)
		}
	}
}

// refuseSends has Telegram answer 400 to the sends that match.
func (r *rig) refuseSends(description string, match func(fakegram.Params) bool) (stop func()) {
	refusal := fakegram.Refuse(400, "Bad Request: "+description)
	return r.telegram.Inject(fakegram.Fault{Method: "sendMessage", When: match, Effect: refusal})
}

// duringNext runs f while Telegram performs the next call of a method.
func (r *rig) duringNext(method string, f func()) {
	r.telegram.Inject(fakegram.Fault{Method: method, Times: 1, Effect: fakegram.After(func(context.Context) { f() })})
}
