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
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// defineOneStep defines a flow that is a single step.
func (r *rig) defineOneStep(s spec, fn func(context.Context) error, options ...flow.Option) stringFlow {
	return r.define(s, func(ctx context.Context, _ string) error { return flow.Do(ctx, "work", fn, options...) })
}

func (r *rig) noteAndFail(context.Context) error {
	r.note("try")
	return errTest
}

func TestFinishedStepIsDurableBeforeTheNextAndNeverRunsAgain(t *testing.T) {
	withRig(t, func(r *rig) {
		define := func(second func(context.Context) error) stringFlow {
			return r.define(spec{}, func(ctx context.Context, _ string) error {
				return errors.Join(r.noteStep(ctx, "first"), flow.Do(ctx, "second", second))
			})
		}
		f := define(untilCancelled)
		r.startEngine()
		id := r.start(f, "x").ID
		r.crash()
		f = define(func(ctx context.Context) error {
			r.note("second, try", flow.Try(ctx))
			return nil
		})
		r.startEngine()
		run, err := f.Find(id)
		r.noError(err)
		r.wantSuccess(run)
		r.wantNotes("0s first", "0s second, try 2")
	})
}

func TestResultIsSavedWhileTheFlowBlocksBetweenSteps(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			return errors.Join(r.noteStep(ctx), untilCancelled(ctx))
		})
		r.startEngine()
		run := r.start(f, "x")
		r.advance(time.Second)
		r.wantEqual("saved steps", len(r.inspect(run).Steps), 1)
	})
}

func TestLoneRunTakesFourCommitsAndNoReadsInThem(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			return errors.Join(r.noteStep(ctx), r.noteStep(ctx), r.noteStep(ctx))
		})
		r.startEngine()
		r.wantSuccess(r.start(f, "warm up"))
		commits, reads := r.disk.commits.Load(), r.disk.reads.Load()
		r.wantSuccess(r.start(f, "x"))
		r.wantEqual("commits", r.disk.commits.Load()-commits, int64(4))
		r.wantEqual("reads", r.disk.reads.Load()-reads, int64(0))
	})
}

func TestStepsAreKnownByNameAndOccurrence(t *testing.T) {
	withRig(t, func(r *rig) {
		define := func(names ...string) stringFlow {
			return r.define(spec{}, func(ctx context.Context, _ string) error {
				var got []string
				for i, name := range names {
					v, _ := flow.Step(ctx, name, func(context.Context) (string, error) { return fmt.Sprint(name, i), nil })
					got = append(got, v)
				}
				flow.Sleep(ctx, "nap", time.Hour)
				return r.noteStep(ctx, got)
			})
		}
		r.startEngine()
		r.start(define("a", "b", "a"), "x")
		r.restart()
		define("new", "a", "a", "b")
		r.startEngine()
		r.advance(time.Hour)
		r.wantNotes("1h0m0s [new0 a0 a2 b1]")
	})
}

func TestStepReturnsItsStoredValueWithEveryDigit(t *testing.T) {
	type value struct {
		ID     int64
		Any    any
		hidden int
	}
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			v, err := flow.Step(ctx, "id", func(context.Context) (value, error) {
				return value{ID: 1<<62 + 1, Any: int64(1<<62 + 1), hidden: 7}, nil
			})
			r.wantEqual("value", v, value{ID: 1<<62 + 1, Any: json.Number("4611686018427387905")})
			return err
		})
		r.startEngine()
		r.wantSuccess(r.start(f, "x"))
	})
}

func TestSteppedPolicyWaits(t *testing.T) {
	withRig(t, func(r *rig) {
		r.startEngine()
		r.wantFailure(r.start(r.defineOneStep(spec{}, r.noteAndFail), "x"), flow.NameError, "no")
		r.wantNotes("0s try", "5s try", "35s try", "3m35s try")
		r.startTime = time.Now()
		r.wantFailure(r.start(r.defineOneStep(spec{Name: "longer", Tries: 6}, r.noteAndFail), "x"), flow.NameError, "no")
		r.wantNotes("0s try", "5s try", "35s try", "3m35s try", "6m35s try", "9m35s try")
	})
}

func TestDoublingPolicyWaits(t *testing.T) {
	withRig(t, func(r *rig) {
		r.startEngine()
		for tries, s := range map[int]spec{5: {Name: "default", Policy: flow.Doubling}, 21: {Name: "most", Policy: flow.Doubling, Tries: 21}} {
			run := r.start(r.defineOneStep(s, r.noteAndFail), "x")
			r.wantFailure(run, flow.NameError, "no")
			failed := r.inspect(run).Steps[0].FailedTries
			shortened := false
			r.wantEqual("tries", len(failed), tries)
			for i := range len(failed) - 1 {
				wait := failed[i+1].At.Sub(failed[i].At)
				full := min(time.Second<<i, time.Hour)
				shortened = shortened || wait < full
				if wait < full/2 || wait > full {
					r.Errorf("wait %d = %v, want from half of %v to all of it", i+1, wait, full)
				}
			}
			r.wantEqual("some wait was shortened", shortened, true)
		}
	})
}

func TestEachStepHasItsOwnTriesAndPolicy(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Tries: 2, Policy: flow.Doubling}, func(ctx context.Context, _ string) error {
			_ = flow.Do(ctx, "a", r.noteAndFail, flow.Stepped)
			return flow.Do(ctx, "b", r.noteAndFail, flow.Stepped, flow.Tries(3))
		})
		r.startEngine()
		r.wantFailure(r.start(f, "x"), flow.NameError, `step "b"`)
		r.wantNotes("0s try", "5s try", "5s try", "10s try", "40s try")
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
		"NoRetry": {
			body: do(func(_, _ context.Context) error { return fmt.Errorf("card: %w", flow.NoRetry(errTest)) }),
			name: flow.NameNonRetriable,
			text: "card: no",
		},
		"cannot encode": {body: step(func() {}), name: flow.NameNonRetriable, text: "cannot be encoded"},
		"too large": {
			body: step(strings.Repeat("x", flow.MaxValue)),
			name: flow.NameOutputTooLarge,
			text: "pass a reference",
		},
		"step in a step": {
			body: do(func(_, ctx context.Context) error { return step(1)(ctx) }),
			name: flow.NameNonRetriable,
			text: "inside step",
		},
		"outer context": {
			body: do(func(ctx, _ context.Context) error { return step(1)(ctx) }),
			name: flow.NameNonRetriable,
			text: "still at work",
		},
		"sleep in a step": {
			body: do(func(_, ctx context.Context) error {
				flow.Sleep(ctx, "nap", time.Hour)
				return nil
			}),
			name: flow.NameNonRetriable,
			text: "inside step",
		},
		"step in Transact": {
			body: func(ctx context.Context) error {
				_, err := flow.Transact(ctx, "work", func(*store.Tx) (int, error) { return 0, step(1)(ctx) })
				return err
			},
			name: flow.NameNonRetriable,
			text: "inside Transact",
		},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.startEngine()
				run := r.start(r.define(spec{}, func(ctx context.Context, _ string) error { return c.body(ctx) }), "x")
				r.wantFailure(run, c.name, c.text)
				r.wantEqual("failed tries", len(r.inspect(run).Steps[0].FailedTries), 1)
			})
		})
	}
}

func TestRetryAtSetsTheNextTryAndCountsAsOne(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.defineOneStep(spec{Tries: 3}, func(ctx context.Context) error { return flow.RetryAt(r.noteAndFail(ctx), time.Now().Add(time.Hour)) })
		r.startEngine()
		r.wantFailure(r.start(f, "x"), flow.NameRetryAfter, "no")
		r.wantNotes("0s try", "1h0m0s try", "2h0m0s try")
	})
}

func TestEveryFailedTryIsKeptPanicsIncluded(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.defineOneStep(spec{}, func(ctx context.Context) error {
			switch flow.Try(ctx) {
			case 1:
				panic("boom")
			case 2:
				runtime.Goexit()
			case 3:
				return errTest
			}
			return nil
		})
		r.startEngine()
		run := r.start(f, "x")
		r.wantSuccess(run)
		failed := r.inspect(run).Steps[0].FailedTries
		var got []string
		for _, try := range failed {
			got = append(got, fmt.Sprint(try.At.Sub(r.startTime), " ", try.Name, " ", try.Message))
		}
		r.wantEqual("failed tries", got, []string{"0s Panic panic: a value of type string", "5s Panic runtime.Goexit was called", "35s Error no"})
		r.wantEqual("the stack names this file", strings.Contains(failed[0].Stack, "step_test.go"), true)
	})
}

func TestRunThatKillsTheProcessRunsOutOfTries(t *testing.T) {
	for name, c := range map[string]struct {
		body    func(ctx context.Context, kill func(context.Context) error) error
		crashes int
	}{
		"in a step": {
			body:    func(ctx context.Context, kill func(context.Context) error) error { return flow.Do(ctx, "work", kill) },
			crashes: 4,
		},
		"between steps": {
			body:    func(ctx context.Context, kill func(context.Context) error) error { return kill(ctx) },
			crashes: 5,
		},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				killed := make(chan struct{}, 1)
				crashes := 0
				kill := func(ctx context.Context) error {
					killed <- struct{}{}
					return untilCancelled(ctx)
				}
				body := func(ctx context.Context, _ string) error { return c.body(ctx, kill) }
				run := r.start(r.define(spec{}, body), "x")
				r.startEngine()
				for r.inspect(run).Status != flow.Failed && crashes < 10 {
					<-killed
					crashes++
					r.crash()
					r.define(spec{}, body)
					r.startEngine()
				}
				r.wantEqual("crashes", crashes, c.crashes)
				r.wantEqual("error", r.inspect(run).Error.Message, "the process ended during this try")
			})
		})
	}
}

func TestCleanShutdownCostsNoTry(t *testing.T) {
	withRig(t, func(r *rig) {
		work := func(ctx context.Context) error {
			r.note(flow.Try(ctx), flow.Repeated(ctx))
			return untilCancelled(ctx)
		}
		r.start(r.defineOneStep(spec{Tries: 1}, work), "x")
		for range 3 {
			r.startEngine()
			r.restart()
			r.defineOneStep(spec{Tries: 1}, work)
		}
		r.wantNotes("0s 1 false", "0s 1 true", "0s 1 true")
	})
}

func TestShutdownKeepsAResultThatComesWithinGraceAndAbandonsTheRest(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			d, _ := time.ParseDuration(in)
			return flow.Do(ctx, "work", func(context.Context) error {
				time.Sleep(d)
				return nil
			})
		})
		r.startEngine()
		quick, slow := r.start(f, "2s"), r.start(f, "1m")
		r.restart()
		r.wantEqual("shutdown took", time.Since(r.startTime), 3*time.Second)
		r.wantEqual("quick step", r.inspect(quick).Steps[0].Status, flow.Succeeded)
		r.wantEqual("slow step", r.inspect(slow).Steps[0].Status, flow.Queued)
		r.advance(time.Minute)
	})
}

func TestStepErrorIsTheSameOnEveryPassAndCanBeHandled(t *testing.T) {
	withRig(t, func(r *rig) {
		var seen []flow.StepError
		f := r.define(spec{Tries: 2}, func(ctx context.Context, _ string) error {
			failed, _ := errors.AsType[*flow.StepError](flow.Do(ctx, "charge", r.noteAndFail))
			seen = append(seen, *failed)
			flow.Sleep(ctx, "nap", time.Minute)
			return r.noteStep(ctx, "undo", failed.Step, failed.Name, failed.Message, failed.Tries)
		})
		r.startEngine()
		r.wantSuccess(r.start(f, "x"))
		r.wantNotes("0s try", "5s try", "1m5s undo charge Error no 2")
		r.wantEqual("on the second pass", seen[1], seen[0])
	})
}

func TestAttemptReturnsFailureAsAValue(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			good := flow.Attempt(ctx, "good", func(context.Context) (int, error) { return 7, nil })
			bad := flow.Attempt(ctx, "bad", func(context.Context) (int, error) { return 7, flow.NoRetry(errTest) })
			return r.noteStep(ctx, good, bad)
		})
		r.startEngine()
		r.wantSuccess(r.start(f, "x"))
		r.wantNotes("0s {7 false  } {0 true NonRetriableError no}")
	})
}

func TestFailureOutsideAStep(t *testing.T) {
	for name, c := range map[string]struct {
		end   func(context.Context) error
		name  string
		tries int
	}{
		"error": {end: func(context.Context) error { return errTest }, name: flow.NameError, tries: 4},
		"panic": {end: func(context.Context) error { panic("boom") }, name: flow.NamePanic, tries: 4},
		"nil pointer": {
			end:   func(context.Context) error { return (*fs.PathError)(nil) },
			name:  flow.NamePanic,
			tries: 4,
		},
		"timeout": {end: untilCancelled, name: flow.NameTimeout, tries: 4},
		"NoRetry": {
			end:   func(context.Context) error { return flow.NoRetry(errTest) },
			name:  flow.NameNonRetriable,
			tries: 1,
		},
		"StepError": {
			end:   func(ctx context.Context) error { return flow.Do(ctx, "bad", untilCancelled, flow.Tries(1)) },
			name:  flow.NameTimeout,
			tries: 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.startEngine()
				run := r.start(r.define(spec{}, func(ctx context.Context, _ string) error { return errors.Join(r.noteStep(ctx), c.end(ctx)) }), "x")
				r.wantFailure(run, c.name, "")
				d := r.inspect(run)
				r.wantEqual("failed tries", len(d.FailedTries), c.tries)
				r.wantEqual("kept", []any{d.Error.Name, d.Steps[0].Status}, []any{c.name, flow.Succeeded})
				r.wantNotes("0s ")
			})
		})
	}
}

func TestIdempotencyKeyIsOneStepsOwn(t *testing.T) {
	withRig(t, func(r *rig) {
		uses := map[string]int{}
		f := r.define(spec{Tries: 2}, func(ctx context.Context, _ string) error {
			for _, name := range []string{"a", "a", "b"} {
				_ = flow.Do(ctx, name, func(ctx context.Context) error {
					uses[flow.IdempotencyKey(ctx)]++
					return errTest
				})
			}
			return nil
		})
		r.startEngine()
		r.wantSuccess(r.start(f, "x"))
		r.wantSuccess(r.start(f, "x"))
		r.wantEqual("keys", len(uses), 6)
		for _, n := range uses {
			r.wantEqual("tries with one key", n, 2)
		}
	})
}

func TestTryTimeoutIsKeptWithinBounds(t *testing.T) {
	for given, want := range map[time.Duration]string{0: "5m0s", time.Millisecond: "1s", time.Minute: "1m0s", time.Hour: "14m0s"} {
		withRig(t, func(r *rig) {
			f := r.defineOneStep(spec{Tries: 1}, func(ctx context.Context) error {
				r.note(untilCancelled(ctx))
				return ctx.Err()
			}, flow.Timeout(given))
			r.startEngine()
			r.wantFailure(r.start(f, "x"), flow.NameTimeout, want)
			r.wantNotes(want + " context deadline exceeded")
			r.wantEqual("it is logged", r.countLogged("was clamped") == 1, given == time.Millisecond || given == time.Hour)
		})
	}
}

func TestStepThatIgnoresItsTimeoutIsAbandoned(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Timeout: time.Second}, func(ctx context.Context, _ string) error {
			n, err := flow.Step(ctx, "work", func(ctx context.Context) (int, error) {
				if flow.Try(ctx) == 1 {
					time.Sleep(time.Minute)
					r.note("late progress is refused:", flow.SaveProgress(ctx, 1) != nil)
				}
				return flow.Try(ctx), nil
			})
			flow.Sleep(ctx, "nap", time.Hour)
			return errors.Join(err, r.noteStep(ctx, "result of try", n))
		})
		r.startEngine()
		r.wantSuccess(r.start(f, "x"))
		r.wantNotes("1m0s late progress is refused: true", "1h0m6s result of try 2")
	})
}

func TestRunOverTheStateLimitFails(t *testing.T) {
	withRig(t, func(r *rig) {
		big := json.RawMessage(`"` + strings.Repeat("x", flow.MaxValue-2) + `"`)
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			for {
				if _, err := flow.Step(ctx, "big", func(context.Context) (json.RawMessage, error) { return big, nil }); err != nil {
					return err
				}
			}
		})
		r.startEngine()
		r.wantFailure(r.start(f, "x"), flow.NameStateOverflowed, "split it")
	})
}

func TestProgressReachesTheNextTryAcrossACrash(t *testing.T) {
	withRig(t, func(r *rig) {
		work := func(ctx context.Context) error {
			done, ok := flow.Progress[int](ctx)
			r.note(done, ok)
			r.noError(flow.SaveProgress(ctx, done+10))
			if done == 10 {
				return untilCancelled(ctx)
			}
			return errTest
		}
		r.startEngine()
		r.start(r.defineOneStep(spec{Tries: 3}, work), "x")
		r.advance(5 * time.Second)
		r.crash()
		r.defineOneStep(spec{Tries: 3}, work)
		r.startEngine()
		r.advance(time.Hour)
		r.wantNotes("0s 0 false", "5s 10 true", "35s 20 true")
	})
}

func TestTransactWritesOnceAndOnlyOnSuccess(t *testing.T) {
	counts := store.NewTable[int]("counts")
	withRig(t, func(r *rig) {
		calls := 0
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			n, err := flow.Transact(ctx, "count", func(tx *store.Tx) (int, error) {
				n, _ := counts.Get(tx, "n")
				err := counts.Put(tx, "n", n+1)
				calls++
				if calls == 1 {
					err = errTest
				}
				return n + 1, err
			})
			flow.Sleep(ctx, "nap", time.Second)
			return errors.Join(err, r.noteStep(ctx, n, calls))
		})
		r.startEngine()
		r.wantSuccess(r.start(f, "x"))
		r.wantNotes("6s 1 2")
	})
}

func TestTryThatCrashedIsCountedAlsoIfTheNextPassFailsBeforeIt(t *testing.T) {
	for name, c := range map[string]struct {
		cause error
		tries flow.Tries
	}{
		"retried":                         {cause: errTest, tries: 2},
		"retried by hand":                 {cause: flow.NoRetry(errTest), tries: 2},
		"retried by hand, with every try": {cause: flow.NoRetry(errTest), tries: 1},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				f := r.define(spec{}, func(ctx context.Context, _ string) error { return flow.Do(ctx, "charge", untilCancelled) })
				r.startEngine()
				run := r.start(f, "a")
				r.crash()
				passes := 0
				r.define(spec{}, func(ctx context.Context, _ string) error {
					passes++
					if passes == 1 {
						return c.cause
					}
					return flow.Do(ctx, "charge", func(ctx context.Context) error {
						r.wantEqual("Repeated and Try", []any{flow.Repeated(ctx), flow.Try(ctx)}, []any{true, 2})
						return nil
					}, c.tries)
				})
				r.startEngine()
				if r.inspect(run).Status == flow.Failed {
					r.noError(r.engine.Retry(run.ID))
				}
				r.advance(time.Minute)
				r.wantEqual("status", r.inspect(run).Status, flow.Succeeded)
			})
		})
	}
}

func TestValueNestedTooDeeplyToStoreFailsItsStep(t *testing.T) {
	type list struct{ Next *list }
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			_, err := flow.Step(ctx, "nest", func(context.Context) (head *list, _ error) {
				for range map[string]int{"deep": 9900, "unreadable": 10_000, "unwritable": 10_001}[in] {
					head = &list{Next: head}
				}
				return head, nil
			})
			return err
		})
		r.startEngine()
		r.wantSuccess(r.start(f, "deep"))
		for _, in := range []string{"unreadable", "unwritable"} {
			run := r.start(f, in)
			if status := r.inspect(run).Status; status != flow.Failed {
				r.Fatalf("the %s run is %s", in, status)
			}
			r.wantFailure(run, flow.NameNonRetriable, "nested too deeply")
		}
	})
}

func TestTransactIsNotFailedByAWriteThatWasLost(t *testing.T) {
	withRig(t, func(r *rig) {
		taken := store.NewTable[bool]("taken")
		proceed := make(chan struct{})
		release := make(chan struct{})
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			<-proceed
			_, err := flow.Transact(ctx, "book", func(tx *store.Tx) (bool, error) {
				if _, err := taken.Get(tx, "seat"); err == nil {
					return false, flow.NoRetry(errTest)
				}
				return true, nil
			})
			return err
		})
		r.startEngine()
		run := r.start(f, "a")
		for _, write := range []func(*store.Tx) error{
			func(*store.Tx) error {
				<-release
				return nil
			}, // blocks, so that the next write and the Transact share a commit
			func(tx *store.Tx) error { return taken.Put(tx, "seat", true) },
		} {
			go func() { _ = r.db.Update(write) }()
			synctest.Wait()
		}
		close(proceed)
		synctest.Wait()
		r.disk.broken.Store(true)
		close(release)
		synctest.Wait()
		r.disk.broken.Store(false)
		r.wantSuccess(run)
	})
}
