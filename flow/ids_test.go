package flow_test

import (
	"context"
	"testing"
	"time"

	"github.com/pager/pager/flow"
)

func (r *rig) startWith(f stringFlow, in string, options ...flow.StartOption) stringRun {
	r.Helper()
	run, err := f.Start(r.Context(), in, options...)
	r.noError(err)
	return run
}

func TestIDReturnsTheFirstRunForAsLongAsItIsKept(t *testing.T) {
	withRig(t, func(r *rig) {
		r.config.KeepRuns = time.Hour
		r.restart()
		f := r.define(spec{}, sleepFor(3*time.Hour))
		other := r.define(spec{Name: "other"}, noop)
		r.startEngine()
		first := r.startWith(f, "first", flow.ID("17"))
		r.wantEqual("another flow shares the id", r.startWith(other, "", flow.ID("17")).ID == first.ID, false)
		for range 3 { // twice asleep, and once ended
			r.advance(70 * time.Minute)
			r.wantEqual("the run", r.startWith(f, "again", flow.ID("17")).ID, first.ID)
		}
		out, err := r.startWith(f, "again", flow.ID("17")).Wait(r.Context())
		r.noError(err)
		r.wantEqual("the result", out, "first")
		r.advance(31 * time.Minute)
		r.wantEqual("an expired run is returned", r.startWith(f, "", flow.ID("17")).ID == first.ID, false)

		_, err = f.Start(r.Context(), "", flow.ID(""))
		r.wantErrorText(err, "an ID must have 1 to")
	})
}

func TestIDOfAStartThatJoinedReturnsTheJoinedRun(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter, Join: true}, sleepFor(time.Minute))
		r.startEngine()
		first := r.startWith(f, "a1", flow.ID("1"))
		r.startWith(f, "a2", flow.ID("2"))
		r.wantSuccess(first)
		r.wantEqual("the run", r.startWith(f, "a2", flow.ID("2")).ID, first.ID)
	})
}

func TestDroppedStartDoesNotUseUpItsID(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Pace: flow.Pace{PerMinute: 1, Drop: true}}, noop)
		r.startEngine()
		r.start(f, "")
		_, err := f.Start(r.Context(), "", flow.ID("1"))
		r.wantErrorIs(err, flow.ErrDropped)
		r.advance(time.Minute)
		r.wantSuccess(r.startWith(f, "", flow.ID("1")))
	})
}

func TestEmitHappensOnceForAnID(t *testing.T) {
	withRig(t, func(r *rig) {
		r.config.KeepRuns = time.Hour
		r.restart()
		paid := flow.NewEvent[string]("paid")
		r.define(spec{On: []flow.Trigger[string]{flow.On(paid)}}, func(ctx context.Context, in string) error {
			return r.noteStep(ctx, in)
		})
		r.startEngine()
		r.noError(paid.Emit(r.Context(), r.engine, "k", "first", flow.ID("1")))
		r.noError(r.engine.Emit(r.Context(), "paid", "k", "repeat", flow.ID("1")))
		r.noError(paid.Emit(r.Context(), r.engine, "k", "second", flow.ID("2")))
		r.advance(2 * time.Hour)
		r.noError(paid.Emit(r.Context(), r.engine, "k", "much later", flow.ID("1")))
		r.wantNotes("0s first", "0s second", "2h0m0s much later")
	})
}
