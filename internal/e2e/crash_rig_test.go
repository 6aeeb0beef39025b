package e2e

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records/store"
)

// A killSwitch trips at one boundary: just before or just after a commit or an outside call.
// From then on pager can neither commit nor call, as if it had been killed.
type killSwitch struct{ left atomic.Int64 }

var errKilled = errors.New("the process is dead")

func (f *killSwitch) tripped() bool { return f.left.Load() <= 0 }

func (f *killSwitch) guard(effect func() error) error {
	if f.left.Add(-1) <= 0 {
		return errKilled
	}
	err := effect()
	if f.left.Add(-1) <= 0 {
		return errKilled
	}
	return err
}

type killableBackend struct {
	store.Backend
	*killSwitch
}

func (b killableBackend) Write() (store.Transaction, error) {
	tx, err := b.Backend.Write()
	if err == nil && b.tripped() {
		tx.Release()
		return nil, errKilled
	}
	return killableTransaction{Transaction: tx, killSwitch: b.killSwitch}, err
}

type killableTransaction struct {
	store.Transaction
	*killSwitch
}

func (tx killableTransaction) Commit(writes []store.Write) error {
	return tx.guard(func() error { return tx.Transaction.Commit(writes) })
}

type killableTransport struct {
	http.RoundTripper
	*killSwitch
}

func (t killableTransport) RoundTrip(req *http.Request) (res *http.Response, err error) {
	if t.tripped() {
		return nil, errKilled
	}
	if strings.HasSuffix(req.URL.Path, "/getUpdates") { // idle polls would count as boundaries
		return t.RoundTripper.RoundTrip(req)
	}
	err = t.guard(func() (err error) {
		res, err = t.RoundTripper.RoundTrip(req) //nolint:bodyclose // it is in memory
		return err
	})
	if err != nil {
		return nil, err
	}
	return res, nil
}

// A crashRig is a rig whose pager crashes at one boundary.
type crashRig struct {
	*rig
	killSwitch killSwitch
	boundary   int64 // counted from the first step, so that pager never crashes during the setup
	begun      bool
	crashed    bool
}

// newCrashRig returns a rig whose pager, not yet started, is behind the kill switch.
func newCrashRig(t *testing.T, boundary int64, settings ...string) *crashRig {
	r := &crashRig{rig: newRig(t, settings...), boundary: boundary}
	r.killSwitch.left.Store(math.MaxInt64)
	r.WrapStore = func(backend store.Backend) store.Backend {
		return killableBackend{Backend: backend, killSwitch: &r.killSwitch}
	}
	r.Transport = killableTransport{RoundTripper: r.network, killSwitch: &r.killSwitch}
	return r
}

// start starts pager, and leaves it stopped if it crashes while starting.
func (r *crashRig) start() {
	err := r.Start(r.t.Context())
	if !r.killSwitch.tripped() {
		r.must(err)
	}
}

// scheduleRunTime is long enough for a run of the schedule, or a poll.
const scheduleRunTime = 70 * time.Second

// step does something, once, and waits until pager has dealt with it.
func (r *crashRig) step(do func()) { r.longStep(2*time.Second, do) }

// longStep is a step whose effect takes time. If pager crashes during it, pager is started
// again and given time to ask for the webhooks that it missed.
func (r *crashRig) longStep(wait time.Duration, do func()) {
	if !r.begun {
		r.begun = true
		r.killSwitch.left.Store(r.boundary)
	}
	do()
	for end := time.Now().Add(wait); time.Now().Before(end); {
		r.waitIdle()
		if r.killSwitch.tripped() {
			r.crashed = true
			r.Log.Info("Crashed", "error", r.Stop()) // a dead process cannot stop cleanly
			r.killSwitch.left.Store(math.MaxInt64)
			r.start()
			end = time.Now().Add(scheduleRunTime)
		}
	}
}

// pressEach presses buttons on the newest card with a text, each in a step of its own.
func (r *crashRig) pressEach(text string, buttons ...string) {
	r.t.Helper()
	for _, buttonText := range buttons {
		if mayBeUnderMore(r.newest(text), buttonText) {
			r.pressEach(text, "More")
		}
		card := r.newest(text)
		r.step(func() {
			_, err := r.telegram.Press(r.person, card, label(card, buttonText))
			r.must(err)
		})
	}
}

// request is a step that sends a control request, and repeats it only if it was not
// acknowledged.
func (r *crashRig) request(format string, args ...any) {
	r.t.Helper()
	var status int
	body, signed := fmt.Sprintf(format, args...), time.Now()
	send := func() { status, _ = r.postControl(body, signed, nil) }
	r.step(send)
	if status == http.StatusServiceUnavailable {
		r.step(send)
	}
	wantEqual(r.rig, "the status for "+body, status, http.StatusOK)
}

// newest returns the last card with a text, and fails if an earlier one still works.
func (r *crashRig) newest(text string) fakegram.Message {
	r.t.Helper()
	cards := r.cards(text)
	if len(cards) == 0 {
		r.t.Fatalf("no card holds %q", text)
	}
	for _, old := range cards[:len(cards)-1] {
		if data := old.Buttons[0][0].Data; data != "" {
			r.wantText(r.answer(r.telegram.PressData(r.person, old, data)).Text, "out of date")
		}
	}
	return cards[len(cards)-1]
}

// lostDispatch reports whether a scenario's one dispatch was lost, which only a crash may
// cause. It fails if the dispatch was repeated.
func (r *crashRig) lostDispatch(control *fakehub.Repo) bool {
	r.t.Helper()
	n := len(control.Dispatches())
	lostWithoutCrash := n == 0 && !r.crashed
	if n > 1 || lostWithoutCrash {
		r.t.Errorf("%d dispatches, want 1", n)
	}
	return n == 0
}
