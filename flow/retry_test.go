package flow_test

import (
	"context"
	"testing"
	"time"

	"github.com/pager/pager/flow"
)

func TestManualRetryGoesOnFromTheFailedStep(t *testing.T) {
	for name, report := range map[string]func(error) error{
		"its StepError": func(err error) error { return err },
		"other words":   func(error) error { return flow.NoRetry(errTest) },
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				f := r.define(spec{Tries: 2}, func(ctx context.Context, _ string) error {
					r.noError(r.noteStep(ctx, "first"))
					if err := flow.Do(ctx, "work", func(ctx context.Context) error {
						r.note("try", flow.Try(ctx))
						if flow.Try(ctx) < 4 {
							return errTest
						}
						return nil
					}); err != nil {
						return report(err)
					}
					return nil
				})
				r.startEngine()
				run := r.start(f, "x")
				r.wantErrorText(r.engine.Retry(run.ID), "is sleeping")
				r.advance(time.Minute)
				r.noError(r.engine.Retry(run.ID))
				r.wantSuccess(run)
				r.wantNotes("0s first", "0s try 1", "5s try 2", "1m0s try 3", "1m5s try 4")
			})
		})
	}
}

func TestManualRetryForgivesOnlyTheCrashBeforeIt(t *testing.T) {
	withRig(t, func(r *rig) {
		charge := func(ctx context.Context) error {
			r.note("try", flow.Try(ctx))
			return untilCancelled(ctx)
		}
		r.startEngine()
		run := r.start(r.defineOneStep(spec{Tries: 1}, charge), "a")
		r.crash()
		r.define(spec{}, func(context.Context, string) error { return flow.NoRetry(errTest) })
		r.startEngine()
		r.restart()
		r.noError(r.engine.Retry(run.ID))
		for range 2 {
			r.crash()
			r.defineOneStep(spec{Tries: 1}, charge)
			r.startEngine()
		}
		r.wantNotes("0s try 1", "0s try 2")
		r.wantEqual("status", r.inspect(run).Status, flow.Failed)
	})
}
