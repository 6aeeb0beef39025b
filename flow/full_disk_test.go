package flow_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
)

func TestOnAFullDiskAResultIsHeldAndNoStepBeginsOrRepeats(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			_, err := flow.Step(ctx, "send", func(context.Context) (string, error) {
				r.note("sent", in, "with room:", !r.disk.full.Load())
				time.Sleep(time.Second)
				return strings.Repeat("a result that does not fit ", 100), nil
			})
			return err
		})
		r.startEngine()
		atWork := r.start(f, "first")
		r.wantNotes("0s sent first with room: true")

		r.disk.full.Store(true)
		r.advance(time.Minute)
		startedWhileFull := r.start(f, "second") // its record is small enough
		r.advance(time.Hour)
		r.wantNotes()

		r.disk.full.Store(false)
		for _, run := range []stringRun{atWork, startedWhileFull} {
			r.wantSuccess(run)
			r.wantEqual("failed tries", len(r.inspect(run).Steps[0].FailedTries), 0)
		}
		if len(r.notes) != 1 || !strings.HasSuffix(r.notes[0], "sent second with room: true") {
			r.Errorf("once there was room: %q, want only the second run's step", r.notes)
		}
	})
}

func TestEngineWaitsOutAFullDiskWithoutRepeatingAStep(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Together: flow.Together{Max: 1}}, func(ctx context.Context, in string) error {
			return errors.Join(r.workOneSecond(ctx, in), r.noteStep(ctx, in, "second"))
		})
		r.startEngine()
		first, second := r.start(f, "a"), r.start(f, "b")
		r.disk.broken.Store(true)
		_, err := f.Start(r.Context(), "refused")
		r.wantErrorIs(err, errDisk)
		r.advance(time.Minute)
		r.wantNotes("0s a")
		r.disk.broken.Store(false)
		r.wantSuccess(first)
		r.wantSuccess(second)
		r.wantEqual("later steps", len(r.notes), 3)
		r.wantEqual("runs", len(r.list(flow.Query{})), 2)
	})
}

func TestFullDiskDoesNotTimeOutTheCodeBetweenSteps(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Tries: 1, Timeout: time.Minute}, func(ctx context.Context, _ string) error {
			err := flow.Do(ctx, "fill", func(context.Context) error {
				r.disk.broken.Store(true)
				return nil
			})
			time.Sleep(time.Second)
			return errors.Join(err, r.noteStep(ctx))
		})
		r.startEngine()
		for range 20 { // repeat, because a select picks at random among ready cases
			run := r.start(f, "a")
			r.advance(2 * time.Minute)
			r.disk.broken.Store(false)
			r.wantSuccess(run)
		}
	})
}
