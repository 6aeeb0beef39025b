package flow_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

func TestEventThatFailsItsCheckIsRefusedWithoutRetry(t *testing.T) {
	sized := flow.NewEvent("sized", func(n int) error {
		if n < 1 {
			return errTest
		}
		return nil
	})
	withRig(t, func(r *rig) {
		_, err := flow.Define(r.engine, flow.Spec[int]{Name: "listener", On: []flow.Trigger[int]{flow.On(sized)}},
			func(ctx context.Context, n int) (int, error) { return n, r.noteStep(ctx, n) })
		r.noError(err)
		f := r.defineOneStep(spec{}, func(ctx context.Context) error {
			r.note("try")
			return sized.Emit(ctx, r.engine, "", 0)
		})
		r.startEngine()
		r.wantErrorIs(sized.Emit(r.Context(), r.engine, "", 0), errTest)
		r.wantErrorIs(r.engine.Emit(r.Context(), "sized", "", -1), errTest)
		r.noError(sized.Emit(r.Context(), r.engine, "", 3))
		r.wantFailure(r.start(f, "x"), flow.NameNonRetriable, "refused")
		r.wantNotes("0s 3", "0s try")
	})
}

func TestUndeclaredEventWorksAndTwoTypesWarnOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, key string) error {
			data, _ := flow.NewEvent[json.RawMessage]("loose").Wait(ctx, "wait", key, day)
			return r.noteStep(ctx, string(data))
		})
		r.startEngine()
		r.start(f, "k")
		r.noError(r.engine.Emit(r.Context(), "loose", "k", map[string]int{"n": 1}))
		r.wantNotes(`0s {"n":1}`)
		r.wantEqual("warnings", r.countLogged("two shapes"), 0)
		r.noError(errors.Join(r.engine.Emit(r.Context(), "loose", "k", 1), r.engine.Emit(r.Context(), "loose", "k", 2)))
		r.wantEqual("warnings", r.countLogged("two shapes"), 1)
	})
}

func TestTriggerFiltersAndAPanickingOneCostsOnlyItsRun(t *testing.T) {
	withRig(t, func(r *rig) {
		listen := func(name string, where func(string) bool) {
			r.define(spec{Name: name, On: []flow.Trigger[string]{flow.On(ping, where)}},
				func(ctx context.Context, in string) error { return r.noteStep(ctx, name, in) })
		}
		listen("flawed", func(string) bool { panic("boom") })
		listen("picky", func(data string) bool { return data == "yes" })
		r.startEngine()
		r.emitPing("k", "no")
		r.emitPing("k", "yes")
		r.wantNotes("0s picky yes")
		r.wantEqual("runs with the event's key", len(r.list(flow.Query{Flow: "picky", Key: "k"})), 1)
		r.wantEqual("flawed", r.list(flow.Query{Flow: "flawed", Status: flow.Failed})[1].Error.Name, flow.NamePanic)
	})
}

func TestStartAndEmitJoinTheCallersTransaction(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{On: []flow.Trigger[string]{flow.On(ping)}, Together: flow.Together{Max: 2}},
			func(ctx context.Context, in string) error { return r.noteStep(ctx, in) })
		write := func(in string, outcome error) {
			r.wantErrorIs(r.db.Update(func(tx *store.Tx) error {
				_, err := f.StartIn(tx, "start "+in)
				return errors.Join(err, ping.EmitIn(r.engine, tx, "", "emit "+in), outcome)
			}), outcome)
		}
		write("before Run", nil)
		r.startEngine()
		write("undone", errTest)
		write("kept", nil)
		r.wantNotes("0s start before Run", "0s emit before Run", "0s start kept", "0s emit kept")
		r.wantErrorIs(r.db.View(func(tx *store.Tx) error {
			_, err := f.StartIn(tx, "x")
			return err
		}), store.ErrReadOnly)
	})
}

func TestWriteToATableStartsARunInThatWrite(t *testing.T) {
	type write = flow.Write[int]
	stock := store.NewTable[int]("stock")
	withRig(t, func(r *rig) {
		for name, key := range map[string]func(write) string{"by row": nil, "own key": func(write) string { return "all" }} {
			low := flow.OnWrite(stock, func(w write) bool { return w.New != nil && *w.New < 3 })
			_, err := flow.Define(r.engine, flow.Spec[write]{Name: name, Key: key, On: []flow.Trigger[write]{low}},
				func(ctx context.Context, w write) (int, error) {
					return 0, r.noteStep(ctx, []byte(w.Key), w.Old != nil, *w.New)
				})
			r.noError(err)
		}
		put := func(key string, n int, outcome error) {
			r.wantErrorIs(r.db.Update(func(tx *store.Tx) error { return errors.Join(stock.Put(tx, key, n), outcome) }), outcome)
		}
		put("a", 9, nil)
		put("a", 1, errTest)
		put("a", 2, nil)
		put("\xff", 0, nil)
		r.wantEqual("keyed by the row", len(r.list(flow.Query{Flow: "by row", Key: "a"})), 1)
		r.wantEqual("keyed by the flow", len(r.list(flow.Query{Flow: "own key", Key: "all"})), 2)
		r.startEngine()
		r.wantNotes("0s [97] true 2", "0s [97] true 2", "0s [255] false 0", "0s [255] false 0")
	})
}

type approval struct{ OK bool }

func TestDataThatDoesNotFitIsRefusedByNameAndNeverFailsAWaitingRun(t *testing.T) {
	approved := flow.NewEvent[approval]("approved")
	withRig(t, func(r *rig) {
		body := func(ctx context.Context, key string) error {
			got, ok := approved.Wait(ctx, "approval", key, day)
			return r.noteStep(ctx, key, got, ok)
		}
		emit := func(key, data string) error {
			return r.engine.Emit(r.Context(), "approved", key, json.RawMessage(data))
		}
		r.startEngine()
		r.startAll(r.define(spec{}, body), "a", "b")
		r.wantErrorText(emit("a", `{"OK":"yes"}`), "does not fit")

		r.restart()
		r.define(spec{}, body)
		r.startEngine()
		r.noError(errors.Join(emit("a", `{"OK":"yes"}`), r.stopEngine())) // this engine had not met the type
		r.startEngine()
		r.advance(time.Hour)
		r.noError(emit("a", `{"OK":true}`))
		r.advance(day)
		r.wantNotes("1h0m0s a {true} true", "24h0m0s b {false} false")

		r.restart()
		r.engine.Declare(approved)
		r.wantErrorText(emit("a", `{"OK":"yes"}`), "does not fit")
	})
}

func TestEventIsDeletedOnceItIsOldAndNoEarlierRunIsLeft(t *testing.T) {
	withRig(t, func(r *rig) {
		stored := func() bool {
			snapshot, err := r.disk.Read()
			r.noError(err)
			defer snapshot.Release()
			_, _, err = snapshot.Scan("flow.events", store.Span{})()
			return err == nil
		}
		r.config.KeepEvents = time.Hour
		r.restart()
		f := r.defineChild()
		r.startEngine()
		r.start(f, "5h")
		r.emitPing("k", "")
		r.start(f, "99h")
		r.advance(4 * time.Hour)
		r.wantEqual("stored while the earlier run sleeps", stored(), true)
		r.advance(2 * time.Hour)
		r.wantEqual("stored after it", stored(), false)
	})
}
