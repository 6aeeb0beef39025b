package flow_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// oneStep defines a flow that is a single step.
func (r *rig) oneStep(s spec, fn func(context.Context) error, options ...flow.Option) simple {
	return r.define(s, func(ctx context.Context, _ string) error { return flow.Do(ctx, "work", fn, options...) })
}

func (r *rig) refuse(context.Context) error {
	r.note("try")
	return errNo
}

func TestFinishedStepIsDurableBeforeTheNextAndNeverRunsAgain(t *testing.T) {
	test(t, func(r *rig) {
		define := func(second func(context.Context) error) simple {
			return r.define(spec{}, func(ctx context.Context, _ string) error {
				return errors.Join(r.mark(ctx, "first"), flow.Do(ctx, "second", second))
			})
		}
		f := define(untilCancelled)
		r.run()
		id := r.start(f, "x").ID
		r.crash()
		f = define(func(ctx context.Context) error { r.note("second, try", flow.Try(ctx)); return nil })
		r.run()
		run, err := f.Find(id)
		r.check(err)
		r.succeeds(run)
		r.noted("0s first", "0s second, try 2")
	})
}

func TestResultIsSavedWhileTheFlowLingersBetweenSteps(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			return errors.Join(r.mark(ctx), untilCancelled(ctx))
		})
		r.run()
		run := r.start(f, "x")
		r.pass(time.Second)
		r.equal("saved steps", len(r.inspect(run).Steps), 1)
	})
}

func TestLoneRunTakesFourCommitsAndNoReadsInThem(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			return errors.Join(r.mark(ctx), r.mark(ctx), r.mark(ctx))
		})
		r.run()
		r.succeeds(r.start(f, "warm up"))
		commits, reads := r.disk.commits.Load(), r.disk.reads.Load()
		r.succeeds(r.start(f, "x"))
		r.equal("commits", r.disk.commits.Load()-commits, int64(4))
		r.equal("reads", r.disk.reads.Load()-reads, int64(0))
	})
}

func TestStepsAreKnownByNameAndOccurrence(t *testing.T) {
	test(t, func(r *rig) {
		define := func(names ...string) simple {
			return r.define(spec{}, func(ctx context.Context, _ string) error {
				var got []string
				for i, name := range names {
					v, _ := flow.Step(ctx, name, func(context.Context) (string, error) { return fmt.Sprint(name, i), nil })
					got = append(got, v)
				}
				flow.Sleep(ctx, "nap", time.Hour)
				return r.mark(ctx, got)
			})
		}
		r.run()
		r.start(define("a", "b", "a"), "x")
		r.restart()
		define("new", "a", "a", "b")
		r.run()
		r.pass(time.Hour)
		r.noted("1h0m0s [new0 a0 a2 b1]")
	})
}

func TestStepReturnsItsStoredValueWithEveryDigit(t *testing.T) {
	type value struct {
		ID     int64
		Any    any
		hidden int
	}
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			v, err := flow.Step(ctx, "id", func(context.Context) (value, error) { return value{1<<62 + 1, int64(1<<62 + 1), 7}, nil })
			r.equal("value", v, value{1<<62 + 1, json.Number("4611686018427387905"), 0})
			return err
		})
		r.run()
		r.succeeds(r.start(f, "x"))
	})
}

func TestSteppedPolicyWaits(t *testing.T) {
	test(t, func(r *rig) {
		r.run()
		r.fails(r.start(r.oneStep(spec{}, r.refuse), "x"), flow.NameError, "no")
		r.noted("0s try", "5s try", "35s try", "3m35s try")
		r.began = time.Now()
		r.fails(r.start(r.oneStep(spec{Name: "longer", Tries: 6}, r.refuse), "x"), flow.NameError, "no")
		r.noted("0s try", "5s try", "35s try", "3m35s try", "6m35s try", "9m35s try")
	})
}

func TestDoublingPolicyWaits(t *testing.T) {
	test(t, func(r *rig) {
		r.run()
		for tries, s := range map[int]spec{5: {Name: "default", Policy: flow.Doubling}, 21: {Name: "most", Policy: flow.Doubling, Tries: 21}} {
			run := r.start(r.oneStep(s, r.refuse), "x")
			r.fails(run, flow.NameError, "no")
			failed, cut := r.inspect(run).Steps[0].FailedTries, false
			r.equal("tries", len(failed), tries)
			for i := range len(failed) - 1 {
				wait, full := failed[i+1].At.Sub(failed[i].At), min(time.Second<<i, time.Hour)
				if cut = cut || wait < full; wait < full/2 || wait > full {
					r.Errorf("wait %d = %v, want from half of %v to all of it", i+1, wait, full)
				}
			}
			r.equal("some wait was cut", cut, true)
		}
	})
}

func TestEachStepHasItsOwnTriesAndPolicy(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{Tries: 2, Policy: flow.Doubling}, func(ctx context.Context, _ string) error {
			_ = flow.Do(ctx, "a", r.refuse, flow.Stepped)
			return flow.Do(ctx, "b", r.refuse, flow.Stepped, flow.Tries(3))
		})
		r.run()
		r.fails(r.start(f, "x"), flow.NameError, `step "b"`)
		r.noted("0s try", "5s try", "5s try", "10s try", "40s try")
	})
}

func TestErrorsThatFailAStepAtOnce(t *testing.T) {
	step := func(v any) func(context.Context) error {
		return func(ctx context.Context) error {
			_, err := flow.Step(ctx, "work", func(context.Context) (any, error) { return v, nil })
			return err
		}
	}
	do := func(fn func(outer, inner context.Context) error) func(context.Context) error {
		return func(outer context.Context) error {
			return flow.Do(outer, "work", func(inner context.Context) error { return fn(outer, inner) })
		}
	}
	for name, c := range map[string]struct {
		body       func(context.Context) error
		name, text string
	}{
		"NoRetry":        {do(func(_, _ context.Context) error { return fmt.Errorf("card: %w", flow.NoRetry(errNo)) }), flow.NameNonRetriable, "card: no"},
		"cannot encode":  {step(func() {}), flow.NameNonRetriable, "cannot be encoded"},
		"too large":      {step(strings.Repeat("x", flow.MaxValue)), flow.NameOutputTooLarge, "pass a reference"},
		"step in a step": {do(func(_, ctx context.Context) error { return step(1)(ctx) }), flow.NameNonRetriable, "inside step"},
		"outer context":  {do(func(ctx, _ context.Context) error { return step(1)(ctx) }), flow.NameNonRetriable, "still at work"},
		"sleep in a step": {do(func(_, ctx context.Context) error {
			flow.Sleep(ctx, "nap", time.Hour)
			return nil
		}), flow.NameNonRetriable, "inside step"},
		"step in Transact": {func(ctx context.Context) error {
			_, err := flow.Transact(ctx, "work", func(*store.Tx) (int, error) { return 0, step(1)(ctx) })
			return err
		}, flow.NameNonRetriable, "inside Transact"},
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(r *rig) {
				r.run()
				run := r.start(r.define(spec{}, func(ctx context.Context, _ string) error { return c.body(ctx) }), "x")
				r.fails(run, c.name, c.text)
				r.equal("failed tries", len(r.inspect(run).Steps[0].FailedTries), 1)
			})
		})
	}
}

func TestRetryAtSetsTheNextTryAndCountsAsOne(t *testing.T) {
	test(t, func(r *rig) {
		f := r.oneStep(spec{Tries: 3}, func(ctx context.Context) error { return flow.RetryAt(r.refuse(ctx), time.Now().Add(time.Hour)) })
		r.run()
		r.fails(r.start(f, "x"), flow.NameRetryAfter, "no")
		r.noted("0s try", "1h0m0s try", "2h0m0s try")
	})
}

func TestEveryFailedTryIsKeptPanicsIncluded(t *testing.T) {
	test(t, func(r *rig) {
		f := r.oneStep(spec{}, func(ctx context.Context) error {
			switch flow.Try(ctx) {
			case 1:
				panic("boom")
			case 2:
				runtime.Goexit()
			case 3:
				return errNo
			}
			return nil
		})
		r.run()
		run := r.start(f, "x")
		r.succeeds(run)
		failed := r.inspect(run).Steps[0].FailedTries
		var got []string
		for _, try := range failed {
			got = append(got, fmt.Sprint(try.At.Sub(r.began), " ", try.Name, " ", try.Message))
		}
		r.equal("failed tries", got, []string{"0s Panic panic: a value of type string", "5s Panic runtime.Goexit was called", "35s Error no"})
		r.equal("the stack names this file", strings.Contains(failed[0].Stack, "step_test.go"), true)
	})
}

func TestRunThatKillsTheProcessRunsOutOfTries(t *testing.T) {
	for name, c := range map[string]struct {
		body   func(ctx context.Context, kill func(context.Context) error) error
		deaths int
	}{
		"in a step":     {func(ctx context.Context, kill func(context.Context) error) error { return flow.Do(ctx, "work", kill) }, 4},
		"between steps": {func(ctx context.Context, kill func(context.Context) error) error { return kill(ctx) }, 5},
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(r *rig) {
				killed, deaths := make(chan struct{}, 1), 0
				kill := func(ctx context.Context) error { killed <- struct{}{}; return untilCancelled(ctx) }
				body := func(ctx context.Context, _ string) error { return c.body(ctx, kill) }
				run := r.start(r.define(spec{}, body), "x")
				for r.run(); r.inspect(run).Status != flow.Failed && deaths < 10; r.run() {
					<-killed
					deaths++
					r.crash()
					r.define(spec{}, body)
				}
				r.equal("deaths", deaths, c.deaths)
				r.equal("error", r.inspect(run).Error.Message, "the process ended during this try")
			})
		})
	}
}

func TestCleanShutdownCostsNoTry(t *testing.T) {
	test(t, func(r *rig) {
		work := func(ctx context.Context) error { r.note(flow.Try(ctx), flow.Repeated(ctx)); return untilCancelled(ctx) }
		r.start(r.oneStep(spec{Tries: 1}, work), "x")
		for range 3 {
			r.run()
			r.restart()
			r.oneStep(spec{Tries: 1}, work)
		}
		r.noted("0s 1 false", "0s 1 true", "0s 1 true")
	})
}

func TestShutdownKeepsAResultThatComesWithinGraceAndAbandonsTheRest(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			d, _ := time.ParseDuration(in)
			return flow.Do(ctx, "work", func(context.Context) error { time.Sleep(d); return nil })
		})
		r.run()
		quick, slow := r.start(f, "2s"), r.start(f, "1m")
		r.restart()
		r.equal("shutdown took", time.Since(r.began), 3*time.Second)
		r.equal("quick step", r.inspect(quick).Steps[0].Status, flow.Succeeded)
		r.equal("slow step", r.inspect(slow).Steps[0].Status, flow.Queued)
		r.pass(time.Minute)
	})
}

func TestStepErrorIsTheSameOnEveryPassAndCanBeHandled(t *testing.T) {
	test(t, func(r *rig) {
		var seen []flow.StepError
		f := r.define(spec{Tries: 2}, func(ctx context.Context, _ string) error {
			failed, _ := errors.AsType[*flow.StepError](flow.Do(ctx, "charge", r.refuse))
			seen = append(seen, *failed)
			flow.Sleep(ctx, "nap", time.Minute)
			return r.mark(ctx, "undo", failed.Step, failed.Name, failed.Message, failed.Tries)
		})
		r.run()
		r.succeeds(r.start(f, "x"))
		r.noted("0s try", "5s try", "1m5s undo charge Error no 2")
		r.equal("on the second pass", seen[1], seen[0])
	})
}

func TestAttemptReturnsFailureAsAValue(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			good := flow.Attempt(ctx, "good", func(context.Context) (int, error) { return 7, nil })
			bad := flow.Attempt(ctx, "bad", func(context.Context) (int, error) { return 7, flow.NoRetry(errNo) })
			return r.mark(ctx, good, bad)
		})
		r.run()
		r.succeeds(r.start(f, "x"))
		r.noted("0s {7 false  } {0 true NonRetriableError no}")
	})
}

func TestFailureOutsideAStep(t *testing.T) {
	for name, c := range map[string]struct {
		end   func(context.Context) error
		name  string
		tries int
	}{
		"error":       {func(context.Context) error { return errNo }, flow.NameError, 4},
		"panic":       {func(context.Context) error { panic("boom") }, flow.NamePanic, 4},
		"nil pointer": {func(context.Context) error { return (*fs.PathError)(nil) }, flow.NamePanic, 4},
		"timeout":     {untilCancelled, flow.NameTimeout, 4},
		"NoRetry":     {func(context.Context) error { return flow.NoRetry(errNo) }, flow.NameNonRetriable, 1},
		"StepError":   {func(ctx context.Context) error { return flow.Do(ctx, "bad", untilCancelled, flow.Tries(1)) }, flow.NameTimeout, 0},
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(r *rig) {
				r.run()
				run := r.start(r.define(spec{}, func(ctx context.Context, _ string) error { return errors.Join(r.mark(ctx), c.end(ctx)) }), "x")
				r.fails(run, c.name, "")
				d := r.inspect(run)
				r.equal("failed tries", len(d.FailedTries), c.tries)
				r.equal("kept", []any{d.Error.Name, d.Steps[0].Status}, []any{c.name, flow.Succeeded})
				r.noted("0s ")
			})
		})
	}
}

func TestIdempotencyKeyIsOneStepsOwn(t *testing.T) {
	test(t, func(r *rig) {
		uses := map[string]int{}
		f := r.define(spec{Tries: 2}, func(ctx context.Context, _ string) error {
			for _, name := range []string{"a", "a", "b"} {
				_ = flow.Do(ctx, name, func(ctx context.Context) error { uses[flow.IdempotencyKey(ctx)]++; return errNo })
			}
			return nil
		})
		r.run()
		r.succeeds(r.start(f, "x"))
		r.succeeds(r.start(f, "x"))
		r.equal("keys", len(uses), 6)
		for _, n := range uses {
			r.equal("tries with one key", n, 2)
		}
	})
}

func TestTryTimeoutIsKeptWithinBounds(t *testing.T) {
	for given, want := range map[time.Duration]string{0: "5m0s", time.Millisecond: "1s", time.Minute: "1m0s", time.Hour: "14m0s"} {
		test(t, func(r *rig) {
			f := r.oneStep(spec{Tries: 1}, func(ctx context.Context) error { r.note(untilCancelled(ctx)); return ctx.Err() }, flow.Timeout(given))
			r.run()
			r.fails(r.start(f, "x"), flow.NameTimeout, want)
			r.noted(want + " context deadline exceeded")
		})
	}
}

func TestStepThatIgnoresItsTimeoutIsAbandoned(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{Timeout: time.Second}, func(ctx context.Context, _ string) error {
			n, err := flow.Step(ctx, "work", func(ctx context.Context) (int, error) {
				if flow.Try(ctx) == 1 {
					time.Sleep(time.Minute)
					r.note("late progress is refused:", flow.SaveProgress(ctx, 1) != nil)
				}
				return flow.Try(ctx), nil
			})
			flow.Sleep(ctx, "nap", time.Hour)
			return errors.Join(err, r.mark(ctx, "result of try", n))
		})
		r.run()
		r.succeeds(r.start(f, "x"))
		r.noted("1m0s late progress is refused: true", "1h0m6s result of try 2")
	})
}

func TestRunOverTheStateLimitFails(t *testing.T) {
	test(t, func(r *rig) {
		big := json.RawMessage(`"` + strings.Repeat("x", flow.MaxValue-2) + `"`)
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			for {
				if _, err := flow.Step(ctx, "big", func(context.Context) (json.RawMessage, error) { return big, nil }); err != nil {
					return err
				}
			}
		})
		r.run()
		r.fails(r.start(f, "x"), flow.NameStateOverflowed, "split it")
	})
}

func TestProgressReachesTheNextTryAcrossACrash(t *testing.T) {
	test(t, func(r *rig) {
		work := func(ctx context.Context) error {
			done, ok := flow.Progress[int](ctx)
			r.note(done, ok)
			r.check(flow.SaveProgress(ctx, done+10))
			if done == 10 {
				return untilCancelled(ctx)
			}
			return errNo
		}
		r.run()
		r.start(r.oneStep(spec{Tries: 3}, work), "x")
		r.pass(5 * time.Second)
		r.crash()
		r.oneStep(spec{Tries: 3}, work)
		r.run()
		r.pass(time.Hour)
		r.noted("0s 0 false", "5s 10 true", "35s 20 true")
	})
}

func TestTransactWritesOnceAndOnlyOnSuccess(t *testing.T) {
	counts := store.NewTable[int]("counts")
	test(t, func(r *rig) {
		calls := 0
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			n, err := flow.Transact(ctx, "count", func(tx *store.Tx) (int, error) {
				n, _ := counts.Get(tx, "n")
				err := counts.Put(tx, "n", n+1)
				if calls++; calls == 1 {
					err = errNo
				}
				return n + 1, err
			})
			flow.Sleep(ctx, "nap", time.Second)
			return errors.Join(err, r.mark(ctx, n, calls))
		})
		r.run()
		r.succeeds(r.start(f, "x"))
		r.noted("6s 1 2")
	})
}

func TestTryThatDiedIsCountedAlsoIfTheNextPassFailsBeforeIt(t *testing.T) {
	for name, c := range map[string]struct {
		cause error
		tries flow.Tries
	}{
		"retried":                         {errNo, 2},
		"retried by hand":                 {flow.NoRetry(errNo), 2},
		"retried by hand, with every try": {flow.NoRetry(errNo), 1},
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(r *rig) {
				f := r.define(spec{}, func(ctx context.Context, _ string) error { return flow.Do(ctx, "charge", untilCancelled) })
				r.run()
				run := r.start(f, "a")
				r.crash()
				passes := 0
				r.define(spec{}, func(ctx context.Context, _ string) error {
					if passes++; passes == 1 {
						return c.cause
					}
					return flow.Do(ctx, "charge", func(ctx context.Context) error {
						r.equal("Repeated and Try", []any{flow.Repeated(ctx), flow.Try(ctx)}, []any{true, 2})
						return nil
					}, c.tries)
				})
				r.run()
				if r.inspect(run).Status == flow.Failed {
					r.check(r.engine.Retry(run.ID))
				}
				r.pass(time.Minute)
				r.equal("status", r.inspect(run).Status, flow.Succeeded)
			})
		})
	}
}

func TestRetryByHandForgivesOnlyTheDeathBeforeIt(t *testing.T) {
	test(t, func(r *rig) {
		charge := func(ctx context.Context) error { r.note("try", flow.Try(ctx)); return untilCancelled(ctx) }
		r.run()
		run := r.start(r.oneStep(spec{Tries: 1}, charge), "a")
		r.crash()
		r.define(spec{}, func(context.Context, string) error { return flow.NoRetry(errNo) })
		r.run()
		r.restart()
		r.check(r.engine.Retry(run.ID))
		for range 2 {
			r.crash()
			r.oneStep(spec{Tries: 1}, charge)
			r.run()
		}
		r.noted("0s try 1", "0s try 2")
		r.equal("status", r.inspect(run).Status, flow.Failed)
	})
}

func TestValueNestedTooDeeplyToStoreFailsItsStep(t *testing.T) {
	type list struct{ Next *list }
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			_, err := flow.Step(ctx, "nest", func(context.Context) (head *list, _ error) {
				for range map[string]int{"deep": 9900, "unreadable": 10_000, "unwritable": 10_001}[in] {
					head = &list{head}
				}
				return head, nil
			})
			return err
		})
		r.run()
		r.succeeds(r.start(f, "deep"))
		for _, in := range []string{"unreadable", "unwritable"} {
			run := r.start(f, in)
			if status := r.inspect(run).Status; status != flow.Failed {
				r.Fatalf("the %s run is %s", in, status)
			}
			r.fails(run, flow.NameNonRetriable, "nested too deeply")
		}
	})
}
