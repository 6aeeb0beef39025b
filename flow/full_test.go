package flow_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
)

func TestOnAFullDiskAResultIsHeldAndNoStepBeginsOrRepeats(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			_, err := flow.Step(ctx, "send", func(context.Context) (string, error) {
				r.note("sent", in, "with room:", !r.disk.full.Load())
				time.Sleep(time.Second)
				return strings.Repeat("a result that does not fit ", 100), nil
			})
			return err
		})
		r.run()
		atWork := r.start(f, "first")
		r.noted("0s sent first with room: true")

		r.disk.full.Store(true)
		r.pass(time.Minute)
		startedWhileFull := r.start(f, "second") // its record is small enough
		r.pass(time.Hour)
		r.noted()

		r.disk.full.Store(false)
		for _, run := range []running{atWork, startedWhileFull} {
			r.succeeds(run)
			r.equal("failed tries", len(r.inspect(run).Steps[0].FailedTries), 0)
		}
		if len(r.notes) != 1 || !strings.HasSuffix(r.notes[0], "sent second with room: true") {
			r.Errorf("once there was room: %q, want only the second run's step", r.notes)
		}
	})
}
