package flow_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
)

var ping = flow.NewEvent[string]("ping")

func (r *rig) emitPing(key, data string) {
	r.Helper()
	r.noError(ping.Emit(r.Context(), r.engine, key, data))
	synctest.Wait()
}

func TestSleepSurvivesRestartsAndRecoverAndRunsDeferredCalls(t *testing.T) {
	withRig(t, func(r *rig) {
		body := func(ctx context.Context, _ string) error {
			defer func() { r.note("left", recover()) }()
			flow.Sleep(ctx, "a day", day)
			flow.SleepUntil(ctx, "the past", time.Time{})
			flow.SleepUntil(ctx, "the third day", r.startTime.Add(3*day))
			flow.Sleep(ctx, "for ever", math.MaxInt64)
			return nil
		}
		r.startEngine()
		run := r.start(r.define(spec{}, body), "x")
		r.advance(time.Hour)
		r.crash()
		r.define(spec{}, body)
		r.startEngine()
		r.advance(4 * day)
		r.wantNotes("0s left <nil>", "24h0m0s left <nil>", "72h0m0s left <nil>")
		r.wantEqual("status", r.inspect(run).Status, flow.Sleeping)
	})
}

func TestWaitingRunsHoldNoGoroutine(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			if in == "sleep" {
				flow.Sleep(ctx, "nap", day)
			}
			ping.Wait(ctx, "ping", in, day)
			return nil
		})
		r.startEngine()
		before := runtime.NumGoroutine()
		for range 25 {
			r.startAll(f, "sleep", "wait")
		}
		r.wantEqual("sleeping", len(r.list(flow.Query{Status: flow.Sleeping})), 50)
		if grown := runtime.NumGoroutine() - before; grown > 5 {
			r.Errorf("50 waiting runs hold %d goroutines", grown)
		}
	})
}

func TestWaitGetsEachEventOfItsKeySinceTheRunBeganOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, key string) error {
			flow.Sleep(ctx, "nap", time.Hour)
			for ok := true; ok; {
				var data string
				data, ok = ping.Wait(ctx, "ping", key, time.Hour)
				r.noError(r.noteStep(ctx, data, ok))
			}
			return nil
		})
		r.startEngine()
		r.emitPing("a", "before the run")
		run := r.start(f, "a")
		r.emitPing("a", "early")
		r.emitPing("ab", "another key")
		r.advance(90 * time.Minute)
		r.emitPing("a", "awaited")
		r.wantSuccess(run)
		r.wantNotes("1h0m0s early true", "1h30m0s awaited true", "2h30m0s false")
	})
}

func TestEventIsKeptHoweverLongTheRunTakesToReachItsWait(t *testing.T) {
	withRig(t, func(r *rig) {
		body := func(ctx context.Context, in string) error {
			nap, _ := time.ParseDuration(in)
			flow.Sleep(ctx, "nap", nap)
			_, ok := ping.Wait(ctx, "ping", in, time.Hour)
			return r.noteStep(ctx, in, ok)
		}
		f := r.define(spec{}, body)
		r.startEngine()
		r.startAll(f, "23h", "25h")
		r.emitPing("23h", "")
		r.emitPing("25h", "")
		r.advance(26 * time.Hour)
		r.wantNotes("23h0m0s 23h true", "25h0m0s 25h true")

		r.startAll(f, "0s", "0m")
		r.restart()
		r.emitPing("0s", "in time")
		r.advance(2 * day)
		r.emitPing("0m", "too late")
		r.define(spec{}, body)
		r.startEngine()
		r.wantNotes("74h0m0s 0s true", "74h0m0s 0m false")
	})
}

func TestInvoke(t *testing.T) {
	withRig(t, func(r *rig) {
		child := r.define(spec{Name: "child", Together: flow.Together{Max: 1}}, func(ctx context.Context, in string) error {
			if in == "fail" {
				return flow.NoRetry(errTest)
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
			return r.noteStep(ctx, in, out)
		})
		r.startEngine()
		r.startAll(parent, "1m", "2h", "fail", "missing")
		r.noError(r.engine.Stop(r.inspect(r.start(parent, "9h")).Steps[0].Invoked))
		r.advance(3 * time.Hour)
		r.wantNotes("1m0s 1m 1m", "1h0m0s 2h InvokeTimeout", "0s fail NonRetriableError", "0s missing FunctionNotFound", "0s 9h Error")
		r.wantEqual("invoked runs", len(r.list(flow.Query{Flow: "child"})), 4)
	})
}

func TestAWaitWithoutItsEventIsShownAsTimedOut(t *testing.T) {
	withRig(t, func(r *rig) {
		arrived := flow.NewEvent[*string]("arrived")
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			arrived.Wait(ctx, "arrival", in, time.Hour)
			return nil
		})
		r.startEngine()
		heard, missed := r.start(f, "heard"), r.start(f, "missed")
		r.noError(arrived.Emit(r.Context(), r.engine, "heard", nil))
		r.wantEqual("while it waits", r.inspect(missed).Steps[0].Status, flow.Sleeping)
		r.advance(2 * time.Hour)
		r.wantEqual("with an event whose data is null", r.inspect(heard).Steps[0].Status, flow.Succeeded)
		r.wantEqual("without the event", r.inspect(missed).Steps[0].Status, flow.TimedOut)
	})
}
