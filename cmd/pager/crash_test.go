package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records/store"
)

// A fuse blows at one boundary: just before or just after a commit or an outside
// call. From then on the pager behind it can do neither, as if it had been killed.
type fuse struct{ left atomic.Int64 }

var errBlown = errors.New("the process is dead")

func (f *fuse) blown() bool { return f.left.Load() <= 0 }

func (f *fuse) guard(effect func() error) error {
	if f.left.Add(-1) <= 0 {
		return errBlown
	}
	err := effect()
	if f.left.Add(-1) <= 0 {
		return errBlown
	}
	return err
}

type fusedBackend struct {
	store.Backend
	*fuse
}

func (b fusedBackend) Write() (store.Transaction, error) {
	tx, err := b.Backend.Write()
	if err == nil && b.blown() {
		tx.Release()
		return nil, errBlown
	}
	return fusedTransaction{tx, b.fuse}, err
}

type fusedTransaction struct {
	store.Transaction
	*fuse
}

func (tx fusedTransaction) Commit(writes []store.Write) error {
	return tx.guard(func() error { return tx.Transaction.Commit(writes) })
}

type fusedTransport struct {
	http.RoundTripper
	*fuse
}

func (t fusedTransport) RoundTrip(req *http.Request) (res *http.Response, err error) {
	if t.blown() {
		return nil, errBlown
	}
	if strings.HasSuffix(req.URL.Path, "/getUpdates") { // idle polls would use up the fuse
		return t.RoundTripper.RoundTrip(req)
	}
	if err := t.guard(func() error { res, err = t.RoundTripper.RoundTrip(req); return err }); err != nil { //nolint:bodyclose // it is in memory
		return nil, err
	}
	return res, nil
}

// upBehind starts pager behind a fuse. It reports false if that blew during the start.
func (r *rig) upBehind(f *fuse) bool {
	cfg, err := config.Load("", r.environ)
	r.must(err)
	backend, err := store.OpenFile(filepath.Join(r.dir, "pager.db"))
	r.must(err)
	db := store.New(fusedBackend{backend, f})
	p, err := newPager(r.t.Context(), cfg, db, fusedTransport{&r.network, f}, r.log)
	if err != nil {
		r.must(db.Close())
		return false
	}
	r.network.Handle(pagerHost, p.handler())
	r.network.Up(pagerHost)
	ctx, cancel := context.WithCancel(r.t.Context())
	stopped := make(chan error, 1)
	go func() { stopped <- p.run(ctx) }()
	r.pager, r.halt = p, func() error {
		cancel()
		r.log.Info("Stopped", "error", <-stopped) // a dead process parks nothing
		return db.Close()
	}
	return true
}

// liveCards counts the cards with a text whose Later button works.
func (r *rig) liveCards(text string) (live int) {
	r.t.Helper()
	for _, card := range r.cards(text) {
		if label(card, "Later") != "Later" && !strings.Contains(r.press(card, "Later").Text, "out of date") {
			r.press(card, "Cancel")
			live++
		}
	}
	return live
}

// A journey is a main path. Each of its legs is taken once, by someone who then
// waits; its end checks that everything happened, and happened once.
type journey func(r *rig, leg func(func()), press func(text string, buttons ...string)) (end func())

func journeys() map[string]journey {
	return map[string]journey{
		"an issue is put aside, answered and closed": func(r *rig, leg func(func()), press func(string, ...string)) func() {
			var issue *fakehub.Issue
			leg(func() { issue = r.repo.OpenIssue("visitor", "A bug", "") })
			press("A bug", "Later", "1m")
			leg(func() { r.telegram.Reply(r.person, r.newest("A bug"), "Thanks") })
			press("A bug", "Post")
			leg(func() { issue.Comment("visitor", "One more thing") })
			leg(func() { r.repo.OpenIssue("visitor", "Another", "") })
			press("One more thing", "Close", "Confirm")
			return func() {
				equal(r, "comments", len(issue.State().Comments), 2)
				equal(r, "calls to close", len(r.github.Calls("PATCH", "")), 1)
				equal(r, "the topic is ticked", strings.HasPrefix(r.topic(r.newest("A bug")).Name, "✅"), true)
				equal(r, "live cards", fmt.Sprint(r.liveCards("A bug"), r.liveCards("Another")), "0 1")
			}
		},
		"a missed pull request is approved and merged": func(r *rig, leg func(func()), press func(string, ...string)) func() {
			var pull *fakehub.Pull
			leg(func() {
				r.hook.SetMode(fakehub.Drop)
				pull = r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
				r.hook.SetMode(fakehub.Deliver)
			})
			press("A change", "Approve", "Confirm", "Merge", "Confirm")
			return func() {
				equal(r, "reviews", len(pull.State().Reviews), 1)
				equal(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), 1)
				r.says(r.newest("A change").Text, "Merged")
				equal(r, "live cards", r.liveCards("A change"), 0)
			}
		},
		"a red workflow is run again": func(r *rig, leg func(func()), press func(string, ...string)) func() {
			var run *fakehub.Run
			leg(func() { run = r.repo.StartRun(fakehub.RunSpec{}); run.Finish("failure") })
			press("CI on main", "Rerun")
			leg(func() { run.Finish("failure") })
			return func() {
				equal(r, "calls to rerun", len(r.github.Calls("POST", "*/rerun*")), 1)
				r.says(r.newest("CI on main").Text, "attempt 2 failed")
				equal(r, "live cards", r.liveCards("CI on main"), 1)
			}
		},
	}
}

func (r *rig) newest(text string) fakegram.Message {
	r.t.Helper()
	cards := r.cards(text)
	if len(cards) == 0 {
		r.t.Fatalf("no card holds %q", text)
	}
	return cards[len(cards)-1]
}

func TestACrashAtAnyCommitOrCallLosesNothingAndRepeatsNoAction(t *testing.T) {
	for name, journey := range journeys() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			boundary, crashed := int64(0), true
			for ; crashed && !t.Failed(); boundary += stride() {
				synctest.Test(t, func(t *testing.T) { crashed = crashOn(t, journey, boundary+1) })
			}
			t.Logf("%d boundaries", boundary)
		})
	}
}

func stride() int64 {
	if testing.Short() {
		return 23
	}
	return 1
}

// crashOn takes a journey with a crash at a boundary, and reports whether there were that many.
func crashOn(t *testing.T, take journey, boundary int64) (crashed bool) {
	r := newRig(t, "PAGER_LATER=1m,1h", "PAGER_SCHEDULE_CRON=@every 1m", unpolled, onFile)
	r.up()
	r.hook = r.repo.AddHook(stageHook())
	r.down()

	var f fuse
	f.left.Store(boundary)
	r.upBehind(&f)
	leg := func(do func()) {
		do()
		for quiet := 0; quiet < 70; quiet += 5 { // long enough for a run of the schedule
			if r.pass(5 * time.Second); f.blown() && !crashed {
				crashed, quiet = true, 0
				r.down()
				r.up()
			}
		}
	}
	end := take(r, leg, func(text string, buttons ...string) {
		for _, words := range buttons {
			leg(func() {
				_, err := r.telegram.Press(r.person, r.newest(text), label(r.newest(text), words))
				r.must(err)
			})
		}
	})
	if !crashed {
		r.away(0)
	}
	end()
	if t.Failed() {
		t.Logf("the crash was at boundary %d", boundary)
	}
	return crashed
}
