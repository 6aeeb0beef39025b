package flow_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
)

// defineChild defines the flow "child". Its input is how long to sleep, or "fail".
func (r *rig) defineChild() stringFlow {
	return r.define(spec{Name: "child"}, func(ctx context.Context, in string) error {
		if in == "fail" {
			return flow.NoRetry(flow.WithCode(errTest, "refused"))
		}
		nap, _ := time.ParseDuration(in)
		flow.Sleep(ctx, "nap", nap)
		return nil
	})
}

func TestAwaitGetsResultsThroughACrashAndLongAfterTheChildEnded(t *testing.T) {
	withRig(t, func(r *rig) {
		define := func() stringFlow {
			child := r.defineChild()
			return r.define(spec{}, func(ctx context.Context, _ string) error {
				var runs []stringRun
				for _, in := range []string{"720h", "1m", "fail"} {
					run, err := child.Start(ctx, in)
					r.noError(err)
					runs = append(runs, run)
				}
				for _, run := range runs {
					out, err := run.Await(ctx)
					if failed, ok := errors.AsType[*flow.StepError](err); ok {
						out = failed.Code
					}
					r.noError(r.noteStep(ctx, out))
				}
				return nil
			})
		}
		r.startEngine()
		run := r.start(define(), "")
		r.crash()
		define()
		r.startEngine()
		r.advance(30 * day)
		r.wantNotes("720h0m0s 720h", "720h0m0s 1m", "720h0m0s refused")
		r.advance(14 * day)
		r.wantEqual("runs left", len(r.list(flow.Query{})), 0)
		_, err := run.Await(r.Context())
		r.wantErrorText(err, "use Wait")
	})
}

func TestMapReturnsResultsInOrderAndRetryRepeatsOnlyTheFailedRuns(t *testing.T) {
	withRig(t, func(r *rig) {
		child := r.define(spec{Name: "child"}, func(ctx context.Context, in string) error {
			nap, _ := time.ParseDuration(in)
			flow.Sleep(ctx, "nap", nap)
			if in == "2m" && time.Since(r.startTime) < time.Hour {
				return flow.NoRetry(errTest)
			}
			return r.noteStep(ctx, in)
		})
		parent := r.define(spec{}, func(ctx context.Context, in string) error {
			results, err := flow.Map(ctx, "all", child, strings.Fields(in))
			r.note(fmt.Sprintf("%q", results))
			return err
		})
		r.startEngine()
		r.start(parent, "")
		run := r.start(parent, "3m 2m 1m")
		r.wantFailure(run, flow.NameNonRetriable, "input 1: no")
		r.wantNotes("0s []", "1m0s 1m", "3m0s 3m", `3m0s ["3m" "" "1m"]`)
		r.advance(time.Hour)
		r.noError(r.engine.Retry(run.ID))
		r.wantSuccess(run)
		r.wantNotes("1h3m0s 2m", `1h3m0s ["3m" "2m" "1m"]`)
	})
}

func TestFirstTakesTheEarliestCaseAndLeavesTheOthers(t *testing.T) {
	pong := flow.NewEvent[string]("pong")
	withRig(t, func(r *rig) {
		child := r.defineChild()
		f := r.define(spec{}, func(ctx context.Context, key string) error {
			run, err := child.Start(ctx, "3h")
			r.noError(err)
			flow.Sleep(ctx, "nap", time.Hour)
			var got string
			cases := []flow.Case{ping.Case(key, &got), pong.Case(key, &got), run.Case(&got)}
			for range 5 {
				got = "-"
				i, err := flow.First(ctx, "next", 90*time.Minute, cases...)
				r.noError(errors.Join(err, r.noteStep(ctx, i, got)))
				if i == 2 {
					cases = cases[:2]
				}
			}
			return nil
		})
		r.startEngine()
		run := r.start(f, "k")
		r.noError(pong.Emit(r.Context(), r.engine, "k", "early"))
		r.emitPing("k", "later")
		r.advance(2 * time.Hour)
		r.noError(pong.Emit(r.Context(), r.engine, "k", "awaited"))
		r.wantSuccess(run)
		r.wantNotes("1h0m0s 1 early", "1h0m0s 0 later", "2h0m0s 1 awaited", "3h0m0s 2 3h", "4h30m0s -1 -")
	})
}

func TestMarkedChildrenStopAndResumeWithTheirParent(t *testing.T) {
	withRig(t, func(r *rig) {
		child := r.defineChild()
		parent := r.define(spec{}, func(ctx context.Context, _ string) error {
			_, err := child.Start(ctx, "2h")
			r.noError(err)
			_, err = flow.Map(ctx, "all", child, []string{"0s", "1h", "1h"}, flow.StopWithParent())
			return err
		})
		r.startEngine()
		run := r.start(parent, "")
		r.noError(r.engine.Stop(run.ID))
		r.wantCounts("child sleeping 1", "child succeeded 1", "child stopped 2", "f stopped 1")
		r.noError(r.engine.Resume(run.ID))
		r.wantSuccess(run)
		r.wantCounts("child sleeping 1", "child succeeded 3", "f succeeded 1")

		_, err := child.Start(r.Context(), "", flow.StopWithParent())
		r.wantErrorText(err, "no parent")
	})
}
