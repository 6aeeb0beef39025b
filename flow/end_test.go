package flow_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// defineEndListener defines a flow that RunFailed and RunStopped start.
func (r *rig) defineEndListener(name string, fn func(context.Context, flow.End) error) {
	on := []flow.Trigger[flow.End]{flow.On(flow.RunFailed()), flow.On(flow.RunStopped())}
	_, err := flow.Define(r.engine, flow.Spec[flow.End]{Name: name, On: on},
		func(ctx context.Context, end flow.End) (int, error) { return 0, fn(ctx, end) })
	r.noError(err)
}

// noteEnds defines a listener that makes a note for each run that fails or is stopped.
func (r *rig) noteEnds() {
	r.defineEndListener("listener", func(ctx context.Context, end flow.End) error {
		reason := "-"
		if end.Error != nil {
			reason = end.Error.Name
		}
		return r.noteStep(ctx, "end of", end.Flow, reason, end.Attempts)
	})
}

func TestEndEventTellsOfTheRunAndStartsListenersInItsWrite(t *testing.T) {
	withRig(t, func(r *rig) {
		ends := make(chan flow.End, 1)
		r.defineEndListener("listener", func(_ context.Context, end flow.End) error {
			ends <- end
			return nil
		})
		r.defineOneStep(spec{On: []flow.Trigger[string]{flow.On(ping)}, Tries: 2}, func(context.Context) error { panic("boom") })
		r.startEngine()
		r.emitPing("k", "data")
		end := <-ends
		failed := r.list(flow.Query{Flow: "f"})[0]
		r.wantEqual("the stack names this file", strings.Contains(end.Error.Stack, "end_test.go"), true)
		r.wantEqual("end", end, flow.End{
			Flow: "f", Run: failed.ID, Key: "k", Attempts: 2, Event: "ping", Input: []byte(`"data"`),
			Error: &flow.Failure{Name: flow.NamePanic, Message: "panic: a value of type string", Step: "work", Stack: end.Error.Stack},
		})

		r.noError(r.stopEngine())
		r.emitPing("k", "data")
		before := r.disk.commits.Load()
		r.noError(r.engine.Stop(r.list(flow.Query{Status: flow.Queued})[0].ID))
		r.wantEqual("listeners queued", len(r.list(flow.Query{Flow: "listener", Status: flow.Queued})), 1)
		r.wantEqual("commits", r.disk.commits.Load()-before, int64(1))
	})
}

func TestInvokedRunEmitsItsEndEventToo(t *testing.T) {
	withRig(t, func(r *rig) {
		r.noteEnds()
		child := r.defineOneStep(spec{Name: "child", Tries: 1}, func(context.Context) error { return errTest })
		parent := r.define(spec{}, func(ctx context.Context, in string) error {
			_, err := child.Invoke(ctx, "call", in, day)
			return err
		})
		r.startEngine()
		r.wantFailure(r.start(parent, "x"), flow.NameError, `step "call"`)
		r.wantNotes("0s end of child Error 1", "0s end of f Error 0")
	})
}

func TestStopByAnEngineWithoutFlowsEmitsItsEventLater(t *testing.T) {
	withRig(t, func(r *rig) {
		run := r.start(r.define(spec{}, noop), "x")
		r.restart()
		r.noError(r.engine.Stop(run.ID))
		r.wantEqual("status", r.inspect(run).Status, flow.Stopped)
		for range 2 {
			r.restart()
			r.noteEnds()
			r.startEngine()
		}
		r.wantNotes("0s end of f - 0")
	})
}

func TestOnFailureStartsOnlyForItsOwnFlowsFailures(t *testing.T) {
	withRig(t, func(r *rig) {
		body := func(ctx context.Context, in string) error {
			return errors.Join(sleepFor(time.Second)(ctx, in), flow.NoRetry(errTest))
		}
		f := r.define(spec{OnFailure: func(ctx context.Context, end flow.End) error { return r.noteStep(ctx, string(end.Input)) }}, body)
		r.startEngine()
		r.start(r.define(spec{Name: "other"}, body), "other")
		r.start(f, "fails")
		r.noError(r.engine.Stop(r.start(f, "stopped").ID))
		r.advance(time.Hour)
		r.wantNotes(`1s "fails"`)
		r.wantEqual("runs of the handler", len(r.list(flow.Query{Flow: "f-failure"})), 1)
	})
}

func TestListenersCannotStartALoop(t *testing.T) {
	withRig(t, func(r *rig) {
		bad := r.define(spec{}, func(context.Context, string) error { return flow.NoRetry(errTest) })
		r.defineEndListener("fails", func(context.Context, flow.End) error { return flow.NoRetry(errTest) })
		r.defineEndListener("invokes", func(ctx context.Context, _ flow.End) error {
			_, err := bad.Invoke(ctx, "call", "x", day)
			return err
		})
		r.startEngine()
		r.start(bad, "x")
		count := func(name string) int { return len(r.list(flow.Query{Flow: name})) }
		r.wantEqual("runs of f, fails and invokes", []int{count("f"), count("fails"), count("invokes")}, []int{2, 2, 1})
	})
}

func TestFlowIsNotStartedByTheEndOfItsOwnRun(t *testing.T) {
	withRig(t, func(r *rig) {
		f, err := flow.Define(r.engine, flow.Spec[flow.End]{Name: "f", On: []flow.Trigger[flow.End]{flow.On(flow.RunFailed())}},
			func(context.Context, flow.End) (int, error) { return 0, flow.NoRetry(errTest) })
		r.noError(err)
		r.startEngine()
		_, err = f.Start(r.Context(), flow.End{})
		r.noError(err)
		r.wantEqual("runs", len(r.list(flow.Query{})), 1)
	})
}

func TestListenerCannotLoopThroughTransact(t *testing.T) {
	rows := store.NewTable[int]("rows")
	again := flow.NewEvent[string]("again")
	withRig(t, func(r *rig) {
		sleepAndFail := func(ctx context.Context) error {
			flow.Sleep(ctx, "nap", time.Minute)
			return flow.NoRetry(errTest)
		}
		f := r.define(spec{On: []flow.Trigger[string]{flow.On(again)}}, func(ctx context.Context, _ string) error { return sleepAndFail(ctx) })
		_, err := flow.Define(r.engine, flow.Spec[flow.Write[int]]{Name: "watcher", On: []flow.Trigger[flow.Write[int]]{flow.OnWrite(rows)}},
			func(ctx context.Context, _ flow.Write[int]) (bool, error) { return false, sleepAndFail(ctx) })
		r.noError(err)
		_, err = flow.Define(r.engine, flow.Spec[flow.End]{Name: "listener", On: []flow.Trigger[flow.End]{flow.On(flow.RunFailed())}},
			func(ctx context.Context, _ flow.End) (bool, error) {
				return flow.Transact(ctx, "all three", func(tx *store.Tx) (bool, error) {
					_, err := f.StartIn(tx, "b")
					return true, errors.Join(err, again.EmitIn(r.engine, tx, "", "c"), rows.Put(tx, "d", 1))
				})
			})
		r.noError(err)
		r.startEngine()
		r.start(f, "a")
		r.advance(3 * time.Minute)
		r.wantEqual("failed runs", len(r.list(flow.Query{Status: flow.Failed})), 4)
		r.wantEqual("listeners", len(r.list(flow.Query{Flow: "listener"})), 1)
	})
}

func TestErrorKeepsItsCodeThroughAReplayAndItsEventHasAStack(t *testing.T) {
	withRig(t, func(r *rig) {
		r.defineEndListener("listener", func(ctx context.Context, end flow.End) error {
			return r.noteStep(ctx, end.Error.Name, end.Error.Code, strings.Contains(end.Error.Stack, "_test.go:"))
		})
		decline := func(context.Context) (int, error) { return 0, flow.WithCode(flow.NoRetry(errTest), "declined") }
		f := r.define(spec{Tries: 1}, func(ctx context.Context, in string) error {
			r.wantEqual("the outcome's code", flow.Attempt(ctx, "try", decline).Code, "declined")
			_, err := flow.Step(ctx, "charge", decline)
			flow.Sleep(ctx, "nap", time.Hour)
			if in == "between steps" {
				return errTest
			}
			return err
		})
		r.startEngine()
		r.start(f, "between steps")
		failed, _ := errors.AsType[*flow.StepError](r.wait(r.start(f, "in a step")))
		r.wantEqual("the code from Wait", failed.Code, "declined")
		r.wantNotes("1h0m0s NonRetriableError declined true", "1h0m0s Error  true")
	})
}
