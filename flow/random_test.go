package flow_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

var seeds = flag.Int("seeds", 12, "how many random histories to try")

// Whatever the mix of limits, starts, stops and faults: no limit is exceeded, no
// run is left waiting in a line, and in the end the store is empty again.
func TestRandomHistoriesKeepTheLimitsAndLeaveNothingBehind(t *testing.T) {
	histories := uint64(*seeds)
	if testing.Short() {
		histories /= 4
	}
	for seed := range histories {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			test(t, func(r *rig) {
				h := &history{rig: r, rand: rand.New(rand.NewPCG(seed, 0)), spaces: map[any]bool{}}
				r.config.Max, r.config.KeepRuns, r.config.KeepEvents = 3, time.Hour, time.Hour
				h.specs = []spec{h.randomSpec("f"), h.randomSpec("g")}
				h.reboot(r.restart)
				for range 80 {
					h.act()
					h.checkLimits()
				}
				r.pass(6 * time.Hour)
				h.checkEmpty()
			})
		})
	}
}

type history struct {
	*rig
	rand    *rand.Rand
	specs   []spec
	flows   []simple
	spaces  map[any]bool
	working atomic.Int32
}

func (h *history) coin() bool { return h.rand.IntN(2) == 0 }

func (h *history) randomSpec(name string) spec {
	s := spec{
		Name: name, Key: firstLetter, Tries: 2, Join: h.rand.IntN(4) == 0,
		Together:      flow.Together{Max: 1 + h.rand.IntN(2), PerKey: h.rand.IntN(3)},
		Pace:          flow.Pace{Debounce: time.Duration(h.rand.IntN(2)) * time.Second, PerMinute: h.rand.IntN(3), Turns: h.coin()},
		Order:         func(in string) int { return len(in) },
		FinishTimeout: time.Duration(h.rand.IntN(2)) * 20 * time.Second,
	}
	s.Pace.Drop = s.Pace.PerMinute > 0 && h.coin()
	if s.Together.PerKey == 1 {
		s.Together.Group = "shared"
	}
	if h.coin() {
		s.StopOn = []flow.AnyEvent{ping}
	}
	if h.coin() {
		s.OnStop = func(ctx context.Context, in string, _ flow.Stop) error { return h.work(ctx, in) }
	}
	return s
}

func (h *history) work(ctx context.Context, in string) error {
	return flow.Do(ctx, "work", func(ctx context.Context) error {
		defer h.working.Add(-1)
		if n := h.working.Add(1); n > 3 {
			h.Errorf("%d steps at work in an engine with 3 seats", n)
		}
		_ = h.engine.Emit(ctx, "noise", "", 0) // it fails while the disk does
		time.Sleep(time.Second)
		if in[1:] == "fail" {
			return errNo
		}
		return nil
	})
}

func (h *history) reboot(how func()) {
	h.noteSpaces()
	how()
	h.flows = nil
	for _, s := range h.specs {
		h.flows = append(h.flows, h.define(s, func(ctx context.Context, in string) error {
			switch in[1:] {
			case "sleep":
				flow.Sleep(ctx, "nap", 30*time.Second)
			case "wait":
				ping.Wait(ctx, "ping", in[:1], time.Minute)
			case "invoke":
				_, _ = flow.Invoke[string](ctx, "call", "g", in[:1], time.Minute)
			}
			return h.work(ctx, in)
		}))
	}
	h.run()
}

// act does one thing at random. Refusals are part of the history.
func (h *history) act() {
	key, runs := string(rune('a'+h.rand.IntN(2))), h.list(flow.Query{Limit: 8})
	switch n := h.rand.IntN(20); {
	case n < 9 || len(runs) == 0:
		kind := []string{"", "fail", "sleep", "wait", "invoke"}[h.rand.IntN(5)]
		if _, err := h.flows[h.rand.IntN(2)].Start(h.Context(), key+kind); !errors.Is(err, flow.ErrDropped) {
			h.check(err)
		}
	case n < 11:
		_ = h.engine.Stop(runs[h.rand.IntN(len(runs))].ID)
	case n < 12:
		_ = h.engine.Retry(runs[h.rand.IntN(len(runs))].ID)
	case n < 13:
		h.ping(key, "")
	case n < 14:
		h.reboot([]func(){h.restart, h.crash}[h.rand.IntN(2)])
	case n < 15:
		h.disk.broken.Store(true)
		h.is(ping.Emit(h.Context(), h.engine, key, ""), errDisk)
		h.pass(2 * time.Second)
		h.disk.broken.Store(false)
	default:
		h.pass(time.Duration(h.rand.IntN(10_000)) * time.Millisecond)
	}
}

func (h *history) checkLimits() {
	counts := map[string]int{}
	for _, s := range h.specs {
		for _, run := range h.list(flow.Query{Flow: s.Name}) {
			holder := s.Together.Group
			if holder == "" {
				holder = s.Name
			}
			if run.Status == flow.Working {
				counts[s.Name]++
			}
			if run.Status == flow.Working || run.Status == flow.Sleeping {
				counts[holder+" "+run.Key]++
			}
			if counts[s.Name] > s.Together.Max || s.Together.PerKey > 0 && counts[holder+" "+run.Key] > s.Together.PerKey {
				h.Fatalf("%v is over %+v", counts, s.Together)
			}
		}
	}
}

func (h *history) noteSpaces() {
	for space := range h.disk.spaces.Range {
		h.spaces[space] = true
	}
}

func (h *history) checkEmpty() {
	h.equal("runs left", h.list(flow.Query{}), []flow.Summary{})
	h.noteSpaces()
	snapshot, err := h.disk.Read()
	h.check(err)
	defer snapshot.Release()
	for space := range h.spaces {
		if key, _, err := snapshot.Scan(space.(string), store.Span{})(); !errors.Is(err, store.ErrNotFound) {
			h.Errorf("%s still has %q", space, key)
		}
	}
}
