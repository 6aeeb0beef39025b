package flow_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// listen defines a flow on both end events.
func (r *rig) listen(name string, fn func(context.Context, flow.End) error) {
	on := []flow.Trigger[flow.End]{flow.On(flow.RunFailed()), flow.On(flow.RunStopped())}
	_, err := flow.Define(r.engine, flow.Spec[flow.End]{Name: name, On: on},
		func(ctx context.Context, end flow.End) (int, error) { return 0, fn(ctx, end) })
	r.check(err)
}

func (r *rig) noteEnds() {
	r.listen("listener", func(ctx context.Context, end flow.End) error {
		reason := "-"
		if end.Error != nil {
			reason = end.Error.Name
		}
		return r.mark(ctx, "end of", end.Flow, reason, end.Attempts)
	})
}

func (r *rig) stopped(run running) {
	r.Helper()
	r.is(r.wait(run), flow.ErrStopped)
}

func nap(d time.Duration) func(context.Context, string) error {
	return func(ctx context.Context, _ string) error {
		flow.Sleep(ctx, "nap", d)
		return nil
	}
}

func TestStopCancelsTheStepAndSaysWhenTheRunHasEnded(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			_ = flow.Do(ctx, "work", func(ctx context.Context) error { r.note(untilCancelled(ctx)); return nil })
			return r.mark(ctx, "went on")
		})
		r.run()
		run := r.start(f, "x")
		r.check(r.engine.Stop(run.ID))
		r.stopped(run)
		r.noted("0s context canceled")
		r.is(r.engine.Stop(run.ID), flow.ErrEnded)
		r.is(r.engine.Stop("nobody"), flow.ErrNotFound)
	})
}

func TestEventStopsTheRunsOfItsKeyInItsWrite(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter, Together: flow.Together{PerKey: 1}, StopOn: []flow.AnyEvent{ping}},
			func(ctx context.Context, in string) error { return errors.Join(r.mark(ctx, in), nap(day)(ctx, in)) })
		r.run()
		r.startAll(f, "a1", "a2", "a3", "b1")
		r.check(r.db.Update(func(tx *store.Tx) error {
			err := ping.EmitIn(r.engine, tx, "a", "")
			a, errA := f.UnderWay(tx, "a")
			b, errB := f.UnderWay(tx, "b")
			r.equal("under way", []bool{a, b}, []bool{false, true})
			return errors.Join(err, errA, errB)
		}))
		r.equal("stopped", len(r.list(flow.Query{Status: flow.Stopped})), 3)
		r.noted("0s a1", "0s b1")
	})
}

func TestKeyCanBeStoppedAndStartedAnewInOneWrite(t *testing.T) {
	test(t, func(r *rig) {
		f := r.oneStep(spec{Key: firstLetter, Join: true}, untilCancelled)
		r.run()
		old := r.start(f, "a1")
		var fresh running
		r.check(r.db.Update(func(tx *store.Tx) (err error) {
			if n, err := f.StopIn(tx, "a"); n != 1 {
				return fmt.Errorf("stopped %d runs: %w", n, err)
			}
			fresh, err = f.StartIn(tx, "a2")
			return err
		}))
		r.stopped(old)
		r.equal("the new run", r.inspect(fresh).Status, flow.Working)
	})
}

func TestRunStoppedInTheWriteThatStartsItDoesNothing(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter}, r.busy)
		r.run()
		r.check(r.db.Update(func(tx *store.Tx) error {
			_, startErr := f.StartIn(tx, "a")
			tx.AfterCommit(func() { time.Sleep(time.Second) }) // holds up the hooks that follow
			_, stopErr := f.StopIn(tx, "a")
			return errors.Join(startErr, stopErr)
		}))
		r.noted()
	})
}

func TestRunThatPassedItsFinishTimeoutWhileDownStartsNoStep(t *testing.T) {
	test(t, func(r *rig) {
		s := spec{FinishTimeout: time.Minute, Together: flow.Together{Max: 300}}
		f := r.oneStep(s, untilCancelled)
		r.run()
		r.check(r.db.Update(func(tx *store.Tx) (err error) {
			for i := 0; i < s.Together.Max && err == nil; i++ {
				_, err = f.StartIn(tx, "x")
			}
			return err
		}))
		r.restart()
		r.pass(time.Hour)
		r.oneStep(s, r.refuse)
		r.run()
		r.noted()
		r.equal("stopped", len(r.list(flow.Query{Status: flow.Stopped, Limit: 1000})), s.Together.Max)
	})
}

func TestOnStopIsTheRunsDurableLastWork(t *testing.T) {
	test(t, func(r *rig) {
		define := func() simple {
			r.noteEnds()
			return r.oneStep(spec{OnStop: func(ctx context.Context, in string, stop flow.Stop) error {
				sent, _ := flow.Progress[int](ctx)
				err := r.mark(ctx, in, stop.Step, sent, stop.Reason)
				flow.Sleep(ctx, "nap", time.Hour)
				return err
			}}, func(ctx context.Context) error {
				return errors.Join(untilCancelled(ctx), flow.SaveProgress(ctx, 3))
			})
		}
		f := define()
		r.run()
		run := r.start(f, "x")
		r.check(r.engine.Stop(run.ID))
		r.equal("status", r.inspect(run).Status, flow.Stopping)
		r.crash()
		define()
		r.run()
		r.pass(time.Hour)
		r.noted("0s x work 3 <nil>", "1h0m0s end of f - 0")
		d := r.inspect(run)
		r.equal("saved", []any{d.Status, d.Steps[1].Name, d.Steps[2].Name}, []any{flow.Stopped, "onStop.mark", "onStop.nap"})
	})
}

func TestRunIsStoppedWhenOnStopFailsOrIsStoppedToo(t *testing.T) {
	test(t, func(r *rig) {
		r.noteEnds()
		f := r.define(spec{OnStop: func(ctx context.Context, in string, stop flow.Stop) error {
			if in == "fail" {
				return errNo
			}
			return errors.Join(r.mark(ctx, stop.Step), flow.Do(ctx, "hang", untilCancelled))
		}}, nap(day))
		r.run()
		hanging, failing := r.start(f, "hang"), r.start(f, "fail")
		r.check(errors.Join(r.engine.Stop(hanging.ID), r.engine.Stop(failing.ID)))
		r.pass(time.Second)
		r.check(r.engine.Stop(hanging.ID))
		r.stopped(hanging)
		r.stopped(failing)
		r.noted("0s nap", "1s end of f - 0", "3m35s end of f - 0")
	})
}

func TestFinishTimeoutCountsSleepsButNotQueueing(t *testing.T) {
	test(t, func(r *rig) {
		r.noteEnds()
		f := r.define(spec{
			Key: firstLetter, Together: flow.Together{PerKey: 1}, FinishTimeout: time.Minute,
			OnStop: func(ctx context.Context, in string, stop flow.Stop) error { return r.mark(ctx, in, stop.Reason.Name) },
		}, func(ctx context.Context, in string) error {
			if in == "a works" {
				return flow.Do(ctx, "work", untilCancelled)
			}
			return nap(day)(ctx, in)
		})
		r.run()
		r.start(f, "a sleeps")
		r.stopped(r.start(f, "a works"))
		r.noted("1m0s a sleeps FunctionTimeout", "1m0s end of f FunctionTimeout 0", "2m0s a works FunctionTimeout", "2m0s end of f FunctionTimeout 0")
	})
}

func TestRunOfAnUndefinedFlowWaitsAWeekForIt(t *testing.T) {
	test(t, func(r *rig) {
		r.run()
		asleep := r.start(r.define(spec{Name: "asleep"}, nap(day)), "x")
		r.restart()
		r.start(r.define(spec{Name: "queued"}, nothing), "x")
		back := r.start(r.define(spec{Name: "back"}, nothing), "x")
		r.restart()
		r.noteEnds()
		r.run()
		r.pass(6 * day)
		r.define(spec{Name: "back"}, nothing)
		r.equal("once defined", r.inspect(back).Status, flow.Succeeded)
		r.pass(2 * day)
		r.noted("168h0m0s end of queued AppUnavailable 0", "192h0m0s end of asleep AppUnavailable 0")
		r.equal("status", r.inspect(asleep).Status, flow.Failed)
	})
}

func TestEndEventTellsOfTheRunAndStartsListenersInItsWrite(t *testing.T) {
	test(t, func(r *rig) {
		ends := make(chan flow.End, 1)
		r.listen("listener", func(_ context.Context, end flow.End) error { ends <- end; return nil })
		r.oneStep(spec{On: []flow.Trigger[string]{flow.On(ping)}, Tries: 2}, func(context.Context) error { panic("boom") })
		r.run()
		r.ping("k", "data")
		end, failed := <-ends, r.list(flow.Query{Flow: "f"})[0]
		r.equal("the stack names this file", strings.Contains(end.Error.Stack, "stop_test.go"), true)
		r.equal("end", end, flow.End{
			Flow: "f", Run: failed.ID, Key: "k", Attempts: 2, Event: "ping", Input: []byte(`"data"`),
			Error: &flow.Failure{Name: flow.NamePanic, Message: "panic: a value of type string", Step: "work", Stack: end.Error.Stack},
		})

		r.check(r.halt())
		r.ping("k", "data")
		before := r.disk.commits.Load()
		r.check(r.engine.Stop(r.list(flow.Query{Status: flow.Queued})[0].ID))
		r.equal("listeners queued", len(r.list(flow.Query{Flow: "listener", Status: flow.Queued})), 1)
		r.equal("commits", r.disk.commits.Load()-before, int64(1))
	})
}

func TestInvokedRunRaisesItsEndToo(t *testing.T) {
	test(t, func(r *rig) {
		r.noteEnds()
		child := r.oneStep(spec{Name: "child", Tries: 1}, func(context.Context) error { return errNo })
		parent := r.define(spec{}, func(ctx context.Context, in string) error { _, err := child.Invoke(ctx, "call", in, day); return err })
		r.run()
		r.fails(r.start(parent, "x"), flow.NameError, `step "call"`)
		r.noted("0s end of child Error 1", "0s end of f Error 0")
	})
}

func TestStopByAnEngineWithoutFlowsIsToldLater(t *testing.T) {
	test(t, func(r *rig) {
		run := r.start(r.define(spec{}, nothing), "x")
		r.restart()
		r.check(r.engine.Stop(run.ID))
		r.equal("status", r.inspect(run).Status, flow.Stopped)
		for range 2 {
			r.restart()
			r.noteEnds()
			r.run()
		}
		r.noted("0s end of f - 0")
	})
}

func TestOnFailureHearsOnlyOfItsOwnFlowsFailures(t *testing.T) {
	test(t, func(r *rig) {
		body := func(ctx context.Context, in string) error {
			return errors.Join(nap(time.Second)(ctx, in), flow.NoRetry(errNo))
		}
		f := r.define(spec{OnFailure: func(ctx context.Context, end flow.End) error { return r.mark(ctx, string(end.Input)) }}, body)
		r.run()
		r.start(r.define(spec{Name: "other"}, body), "other")
		r.start(f, "fails")
		r.check(r.engine.Stop(r.start(f, "stopped").ID))
		r.pass(time.Hour)
		r.noted(`1s "fails"`)
		r.equal("runs of the handler", len(r.list(flow.Query{Flow: "f-failure"})), 1)
	})
}

func TestListenersCannotStartALoop(t *testing.T) {
	test(t, func(r *rig) {
		bad := r.define(spec{}, func(context.Context, string) error { return flow.NoRetry(errNo) })
		r.listen("fails", func(context.Context, flow.End) error { return flow.NoRetry(errNo) })
		r.listen("invokes", func(ctx context.Context, _ flow.End) error { _, err := bad.Invoke(ctx, "call", "x", day); return err })
		r.run()
		r.start(bad, "x")
		count := func(name string) int { return len(r.list(flow.Query{Flow: name})) }
		r.equal("runs of f, fails and invokes", []int{count("f"), count("fails"), count("invokes")}, []int{2, 2, 1})
	})
}

func TestFlowIsNotStartedByTheEndOfItsOwnRun(t *testing.T) {
	test(t, func(r *rig) {
		f, err := flow.Define(r.engine, flow.Spec[flow.End]{Name: "f", On: []flow.Trigger[flow.End]{flow.On(flow.RunFailed())}},
			func(context.Context, flow.End) (int, error) { return 0, flow.NoRetry(errNo) })
		r.check(err)
		r.run()
		_, err = f.Start(r.Context(), flow.End{})
		r.check(err)
		r.equal("runs", len(r.list(flow.Query{})), 1)
	})
}

func TestRetryByHandGoesOnFromTheFailedStep(t *testing.T) {
	for name, report := range map[string]func(error) error{
		"its StepError": func(err error) error { return err },
		"other words":   func(error) error { return flow.NoRetry(errNo) },
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(r *rig) {
				f := r.define(spec{Tries: 2}, func(ctx context.Context, _ string) error {
					r.check(r.mark(ctx, "first"))
					if err := flow.Do(ctx, "work", func(ctx context.Context) error {
						if r.note("try", flow.Try(ctx)); flow.Try(ctx) < 4 {
							return errNo
						}
						return nil
					}); err != nil {
						return report(err)
					}
					return nil
				})
				r.run()
				run := r.start(f, "x")
				r.says(r.engine.Retry(run.ID), "is sleeping")
				r.pass(time.Minute)
				r.check(r.engine.Retry(run.ID))
				r.succeeds(run)
				r.noted("0s first", "0s try 1", "5s try 2", "1m0s try 3", "1m5s try 4")
			})
		})
	}
}

func TestListenerCannotLoopThroughTransact(t *testing.T) {
	rows, again := store.NewTable[int]("rows"), flow.NewEvent[string]("again")
	test(t, func(r *rig) {
		doom := func(ctx context.Context) error {
			flow.Sleep(ctx, "nap", time.Minute)
			return flow.NoRetry(errNo)
		}
		f := r.define(spec{On: []flow.Trigger[string]{flow.On(again)}}, func(ctx context.Context, _ string) error { return doom(ctx) })
		_, err := flow.Define(r.engine, flow.Spec[flow.Write[int]]{Name: "watcher", On: []flow.Trigger[flow.Write[int]]{flow.OnWrite(rows)}},
			func(ctx context.Context, _ flow.Write[int]) (bool, error) { return false, doom(ctx) })
		r.check(err)
		_, err = flow.Define(r.engine, flow.Spec[flow.End]{Name: "listener", On: []flow.Trigger[flow.End]{flow.On(flow.RunFailed())}},
			func(ctx context.Context, _ flow.End) (bool, error) {
				return flow.Transact(ctx, "all three", func(tx *store.Tx) (bool, error) {
					_, err := f.StartIn(tx, "b")
					return true, errors.Join(err, again.EmitIn(r.engine, tx, "", "c"), rows.Put(tx, "d", 1))
				})
			})
		r.check(err)
		r.run()
		r.start(f, "a")
		r.pass(3 * time.Minute)
		r.equal("failed runs", len(r.list(flow.Query{Status: flow.Failed})), 4)
		r.equal("listeners", len(r.list(flow.Query{Flow: "listener"})), 1)
	})
}
