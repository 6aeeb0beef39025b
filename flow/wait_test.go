package flow_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

var ping = flow.NewEvent[string]("ping")

func (r *rig) ping(key, data string) {
	r.Helper()
	r.check(ping.Emit(r.Context(), r.engine, key, data))
	synctest.Wait()
}

func TestSleepSurvivesRestartsAndRecoverAndRunsDeferredCalls(t *testing.T) {
	test(t, func(r *rig) {
		body := func(ctx context.Context, _ string) error {
			defer func() { r.note("left", recover()) }()
			flow.Sleep(ctx, "a day", day)
			flow.SleepUntil(ctx, "the past", time.Time{})
			flow.SleepUntil(ctx, "the third day", r.began.Add(3*day))
			flow.Sleep(ctx, "for ever", math.MaxInt64)
			return nil
		}
		r.run()
		run := r.start(r.define(spec{}, body), "x")
		r.pass(time.Hour)
		r.crash()
		r.define(spec{}, body)
		r.run()
		r.pass(4 * day)
		r.noted("0s left <nil>", "24h0m0s left <nil>", "72h0m0s left <nil>")
		r.equal("status", r.inspect(run).Status, flow.Sleeping)
	})
}

func TestWaitingRunsHoldNoGoroutine(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			if in == "sleep" {
				flow.Sleep(ctx, "nap", day)
			}
			ping.Wait(ctx, "ping", in, day)
			return nil
		})
		r.run()
		before := runtime.NumGoroutine()
		for range 25 {
			r.startAll(f, "sleep", "wait")
		}
		r.equal("sleeping", len(r.list(flow.Query{Status: flow.Sleeping})), 50)
		if grown := runtime.NumGoroutine() - before; grown > 5 {
			r.Errorf("50 waiting runs hold %d goroutines", grown)
		}
	})
}

func TestWaitGetsEachEventOfItsKeySinceTheRunBeganOnce(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, key string) error {
			flow.Sleep(ctx, "nap", time.Hour)
			for ok := true; ok; {
				var data string
				data, ok = ping.Wait(ctx, "ping", key, time.Hour)
				r.check(r.mark(ctx, data, ok))
			}
			return nil
		})
		r.run()
		r.ping("a", "before the run")
		run := r.start(f, "a")
		r.ping("a", "early")
		r.ping("ab", "another key")
		r.pass(90 * time.Minute)
		r.ping("a", "awaited")
		r.succeeds(run)
		r.noted("1h0m0s early true", "1h30m0s awaited true", "2h30m0s false")
	})
}

func TestEventsAreKeptForADayButAnAnswerForGood(t *testing.T) {
	test(t, func(r *rig) {
		body := func(ctx context.Context, in string) error {
			nap, _ := time.ParseDuration(in)
			flow.Sleep(ctx, "nap", nap)
			_, ok := ping.Wait(ctx, "ping", in, time.Hour)
			return r.mark(ctx, in, ok)
		}
		f := r.define(spec{}, body)
		r.run()
		r.startAll(f, "23h", "25h")
		r.ping("23h", "")
		r.ping("25h", "")
		r.pass(26 * time.Hour)
		r.noted("23h0m0s 23h true", "26h0m0s 25h false")

		r.startAll(f, "0s", "0m")
		r.restart()
		r.ping("0s", "in time")
		r.pass(2 * day)
		r.ping("0m", "too late")
		r.define(spec{}, body)
		r.run()
		r.noted("74h0m0s 0s true", "74h0m0s 0m false")
	})
}

func TestInvoke(t *testing.T) {
	test(t, func(r *rig) {
		child := r.define(spec{Name: "child", Together: flow.Together{Max: 1}}, func(ctx context.Context, in string) error {
			if in == "fail" {
				return flow.NoRetry(errNo)
			}
			nap, _ := time.ParseDuration(in)
			flow.Sleep(ctx, "nap", nap)
			return nil
		})
		parent := r.define(spec{}, func(ctx context.Context, in string) error {
			var out string
			var err error
			if in == "missing" {
				out, err = flow.Invoke[string](ctx, "call", "missing", in, time.Hour)
			} else {
				out, err = child.Invoke(ctx, "call", in, time.Hour)
			}
			if failed, ok := errors.AsType[*flow.StepError](err); ok {
				out = failed.Name
			}
			return r.mark(ctx, in, out)
		})
		r.run()
		r.startAll(parent, "1m", "2h", "fail", "missing")
		r.check(r.engine.Stop(r.inspect(r.start(parent, "9h")).Steps[0].Invoked))
		r.pass(3 * time.Hour)
		r.noted("1m0s 1m 1m", "1h0m0s 2h InvokeTimeout", "0s fail NonRetriableError", "0s missing FunctionNotFound", "0s 9h Error")
		r.equal("invoked runs", len(r.list(flow.Query{Flow: "child"})), 4)
	})
}

func TestEventThatFailsItsCheckIsRefusedWithoutRetry(t *testing.T) {
	sized := flow.NewEvent("sized", func(n int) error {
		if n < 1 {
			return errNo
		}
		return nil
	})
	test(t, func(r *rig) {
		_, err := flow.Define(r.engine, flow.Spec[int]{Name: "listener", On: []flow.Trigger[int]{flow.On(sized)}},
			func(ctx context.Context, n int) (int, error) { return n, r.mark(ctx, n) })
		r.check(err)
		f := r.oneStep(spec{}, func(ctx context.Context) error { r.note("try"); return sized.Emit(ctx, r.engine, "", 0) })
		r.run()
		r.is(sized.Emit(r.Context(), r.engine, "", 0), errNo)
		r.is(r.engine.Emit(r.Context(), "sized", "", -1), errNo)
		r.check(sized.Emit(r.Context(), r.engine, "", 3))
		r.fails(r.start(f, "x"), flow.NameNonRetriable, "refused")
		r.noted("0s 3", "0s try")
	})
}

func TestUndeclaredEventWorksAndTwoShapesWarnOnce(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, key string) error {
			data, _ := flow.NewEvent[json.RawMessage]("loose").Wait(ctx, "wait", key, day)
			return r.mark(ctx, string(data))
		})
		r.run()
		r.start(f, "k")
		r.check(r.engine.Emit(r.Context(), "loose", "k", map[string]int{"n": 1}))
		r.noted(`0s {"n":1}`)
		r.equal("warnings", r.logged("two shapes"), 0)
		r.check(errors.Join(r.engine.Emit(r.Context(), "loose", "k", 1), r.engine.Emit(r.Context(), "loose", "k", 2)))
		r.equal("warnings", r.logged("two shapes"), 1)
	})
}

func TestTriggerFiltersAndAFlawedOneCostsOnlyItsRun(t *testing.T) {
	test(t, func(r *rig) {
		listen := func(name string, where func(string) bool) {
			r.define(spec{Name: name, On: []flow.Trigger[string]{flow.On(ping, where)}},
				func(ctx context.Context, in string) error { return r.mark(ctx, name, in) })
		}
		listen("flawed", func(string) bool { panic("boom") })
		listen("picky", func(data string) bool { return data == "yes" })
		r.run()
		r.ping("k", "no")
		r.ping("k", "yes")
		r.noted("0s picky yes")
		r.equal("runs with the event's key", len(r.list(flow.Query{Flow: "picky", Key: "k"})), 1)
		r.equal("flawed", r.list(flow.Query{Flow: "flawed", Status: flow.Failed})[1].Error.Name, flow.NamePanic)
	})
}

func TestStartAndEmitJoinTheCallersTransaction(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{On: []flow.Trigger[string]{flow.On(ping)}, Together: flow.Together{Max: 2}},
			func(ctx context.Context, in string) error { return r.mark(ctx, in) })
		write := func(in string, outcome error) {
			r.is(r.db.Update(func(tx *store.Tx) error {
				_, err := f.StartIn(tx, "start "+in)
				return errors.Join(err, ping.EmitIn(r.engine, tx, "", "emit "+in), outcome)
			}), outcome)
		}
		write("before Run", nil)
		r.run()
		write("undone", errNo)
		write("kept", nil)
		r.noted("0s start before Run", "0s emit before Run", "0s start kept", "0s emit kept")
		r.is(r.db.View(func(tx *store.Tx) error { _, err := f.StartIn(tx, "x"); return err }), store.ErrReadOnly)
	})
}

func TestStartAndEmitHappenOnceInsideAFlowOrAStep(t *testing.T) {
	test(t, func(r *rig) {
		other := r.define(spec{Name: "other", On: []flow.Trigger[string]{flow.On(ping)}},
			func(ctx context.Context, in string) error { return r.mark(ctx, in) })
		both := func(ctx context.Context, where string) error {
			_, err := other.Start(ctx, "start in "+where)
			return errors.Join(err, ping.Emit(ctx, r.engine, "", "emit in "+where))
		}
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			r.check(both(ctx, "flow"))
			return flow.Do(ctx, "work", func(ctx context.Context) error { return errors.Join(both(ctx, "step"), both(ctx, "step"), errNo) })
		})
		r.run()
		r.fails(r.start(f, "x"), flow.NameError, "no")
		r.noted("0s start in flow", "0s emit in flow", "0s start in step", "0s emit in step", "0s start in step", "0s emit in step")
	})
}

func TestWriteToATableStartsARunInThatWrite(t *testing.T) {
	type write = flow.Write[int]
	stock := store.NewTable[int]("stock")
	test(t, func(r *rig) {
		for name, key := range map[string]func(write) string{"by row": nil, "own key": func(write) string { return "all" }} {
			low := flow.OnWrite(stock, func(w write) bool { return w.New != nil && *w.New < 3 })
			_, err := flow.Define(r.engine, flow.Spec[write]{Name: name, Key: key, On: []flow.Trigger[write]{low}},
				func(ctx context.Context, w write) (int, error) {
					return 0, r.mark(ctx, []byte(w.Key), w.Old != nil, *w.New)
				})
			r.check(err)
		}
		put := func(key string, n int, outcome error) {
			r.is(r.db.Update(func(tx *store.Tx) error { return errors.Join(stock.Put(tx, key, n), outcome) }), outcome)
		}
		put("a", 9, nil)
		put("a", 1, errNo)
		put("a", 2, nil)
		put("\xff", 0, nil)
		r.equal("keyed by the row", len(r.list(flow.Query{Flow: "by row", Key: "a"})), 1)
		r.equal("keyed by the flow", len(r.list(flow.Query{Flow: "own key", Key: "all"})), 2)
		r.run()
		r.noted("0s [97] true 2", "0s [97] true 2", "0s [255] false 0", "0s [255] false 0")
	})
}
