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

// This test mixes limits, starts, stops and faults at random. No limit may be exceeded,
// no run may stay queued, and in the end the store must be empty again.
func TestRandomHistoriesKeepTheLimitsAndLeaveNothingBehind(t *testing.T) {
	histories := uint64(*seeds)
	if testing.Short() {
		histories /= 4
	}
	for seed := range histories {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			withRig(t, func(r *rig) {
				sim := &simulation{rig: r, rand: rand.New(rand.NewPCG(seed, 0)), spaces: map[any]bool{}}
				r.config.Max = 3
				r.config.KeepRuns = time.Hour
				r.config.KeepEvents = time.Hour
				sim.specs = []spec{sim.randomSpec("f"), sim.randomSpec("g")}
				sim.reboot(r.restart)
				for range 80 {
					sim.randomAction()
					sim.checkLimits()
					sim.checkCounts()
				}
				r.advance(6 * time.Hour)
				sim.checkEmpty()
			})
		})
	}
}

// A simulation is a rig that is driven by a random number generator.
type simulation struct {
	*rig
	rand    *rand.Rand
	specs   []spec
	flows   []stringFlow
	spaces  map[any]bool
	working atomic.Int32
}

func (sim *simulation) randomBool() bool { return sim.rand.IntN(2) == 0 }

func (sim *simulation) randomSpec(name string) spec {
	s := spec{
		Name: name, Key: firstLetter, Tries: 2, Join: sim.rand.IntN(4) == 0,
		Together:      flow.Together{Max: 1 + sim.rand.IntN(2), PerKey: sim.rand.IntN(3)},
		Pace:          flow.Pace{Debounce: time.Duration(sim.rand.IntN(2)) * time.Second, PerMinute: sim.rand.IntN(3), Turns: sim.randomBool()},
		Order:         func(in string) int { return len(in) },
		FinishTimeout: time.Duration(sim.rand.IntN(2)) * 20 * time.Second,
	}
	s.Pace.Drop = s.Pace.PerMinute > 0 && sim.randomBool()
	if s.Together.PerKey == 1 {
		s.Together.Group = "shared"
	}
	if sim.randomBool() {
		s.StopOn = []flow.AnyEvent{ping}
	}
	if sim.randomBool() {
		s.OnStop = func(ctx context.Context, in string, _ flow.Stop) error { return sim.work(ctx, in) }
	}
	return s
}

func (sim *simulation) work(ctx context.Context, in string) error {
	return flow.Do(ctx, "work", func(ctx context.Context) error {
		defer sim.working.Add(-1)
		if n := sim.working.Add(1); n > 3 {
			sim.Errorf("%d steps at work in an engine with 3 slots", n)
		}
		_ = sim.engine.Emit(ctx, "noise", "", 0) // fails while the disk is broken
		time.Sleep(time.Second)
		if in[1:] == "fail" {
			return errTest
		}
		return nil
	})
}

func (sim *simulation) reboot(shutDown func()) {
	sim.collectSpaces()
	shutDown()
	sim.flows = nil
	children := sim.define(spec{Name: "child", Tries: 1}, sim.work)
	for _, s := range sim.specs {
		sim.flows = append(sim.flows, sim.define(s, func(ctx context.Context, in string) error {
			switch in[1:] {
			case "sleep":
				flow.Sleep(ctx, "nap", 30*time.Second)
			case "wait":
				ping.Wait(ctx, "ping", in[:1], time.Minute)
			case "loop":
				for range 12 {
					_, _ = flow.First(ctx, "turn", time.Second, ping.Case(in[:1], nil), ping.Case("other", nil))
				}
			case "map":
				_, _ = flow.Map(ctx, "all", children, []string{"a", "bfail"}, flow.StopWithParent())
			case "invoke":
				_, _ = flow.Invoke[string](ctx, "call", "g", in[:1], time.Minute)
			}
			return sim.work(ctx, in)
		}))
	}
	sim.startEngine()
}

// randomAction does one random thing. The engine may refuse it, which is not an error.
func (sim *simulation) randomAction() {
	key := string(rune('a' + sim.rand.IntN(2)))
	runs := sim.list(flow.Query{Limit: 8})
	switch n := sim.rand.IntN(20); {
	case n < 9 || len(runs) == 0:
		kind := []string{"", "fail", "sleep", "wait", "invoke", "loop", "map"}[sim.rand.IntN(7)]
		if _, err := sim.flows[sim.rand.IntN(2)].Start(sim.Context(), key+kind); !errors.Is(err, flow.ErrDropped) {
			sim.noError(err)
		}
	case n < 11:
		_ = sim.engine.Stop(runs[sim.rand.IntN(len(runs))].ID)
	case n < 12:
		_ = sim.engine.Retry(runs[sim.rand.IntN(len(runs))].ID)
		_ = sim.engine.Resume(runs[sim.rand.IntN(len(runs))].ID)
	case n < 13:
		sim.emitPing(key, "")
	case n < 14:
		sim.reboot([]func(){sim.restart, sim.crash}[sim.rand.IntN(2)])
	case n < 15:
		sim.disk.broken.Store(true)
		sim.wantErrorIs(ping.Emit(sim.Context(), sim.engine, key, ""), errDisk)
		sim.advance(2 * time.Second)
		sim.disk.broken.Store(false)
	default:
		sim.advance(time.Duration(sim.rand.IntN(10_000)) * time.Millisecond)
	}
}

func (sim *simulation) checkLimits() {
	counts := map[string]int{}
	for _, s := range sim.specs {
		for _, run := range sim.list(flow.Query{Flow: s.Name}) {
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
			overMax := counts[s.Name] > s.Together.Max
			overPerKey := s.Together.PerKey > 0 && counts[holder+" "+run.Key] > s.Together.PerKey
			if overMax || overPerKey {
				sim.Fatalf("%v is over %+v", counts, s.Together)
			}
		}
	}
}

func (sim *simulation) checkCounts() {
	listed := map[string]int{}
	for _, run := range sim.list(flow.Query{Limit: flow.MaxPage}) {
		listed[run.Flow+" "+string(run.Status)]++
	}
	counts, err := sim.engine.Counts()
	sim.noError(err)
	counted := map[string]int{}
	for _, c := range counts {
		counted[c.Flow+" "+string(c.Status)] = c.Runs
	}
	sim.wantEqual("counts", counted, listed)
}

func (sim *simulation) collectSpaces() {
	for space := range sim.disk.spaces.Range {
		sim.spaces[space] = true
	}
}

func (sim *simulation) checkEmpty() {
	sim.wantEqual("runs left", sim.list(flow.Query{}), []flow.Summary{})
	sim.collectSpaces()
	snapshot, err := sim.disk.Read()
	sim.noError(err)
	defer snapshot.Release()
	for space := range sim.spaces {
		if key, _, err := snapshot.Scan(space.(string), store.Span{})(); !errors.Is(err, store.ErrNotFound) {
			sim.Errorf("%s still has %q", space, key)
		}
	}
}
