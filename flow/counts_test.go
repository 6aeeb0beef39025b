package flow_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// wantCounts checks the counts, each written as "flow status runs".
func (r *rig) wantCounts(want ...string) {
	r.Helper()
	synctest.Wait()
	counts, err := r.engine.Counts()
	r.noError(err)
	var got []string
	for _, c := range counts {
		got = append(got, fmt.Sprint(c.Flow, " ", c.Status, " ", c.Runs))
	}
	r.wantEqual("counts", got, want)
}

func TestCountsFollowTheRunsAndAreTakenAgainIfTheStoreHasNone(t *testing.T) {
	withRig(t, func(r *rig) {
		r.startEngine()
		r.startAll(r.defineChild(), "0s", "0s", "1h", "fail")
		want := []flow.Count{
			{Flow: "child", Status: flow.Sleeping, Runs: 1},
			{Flow: "child", Status: flow.Succeeded, Runs: 2},
			{Flow: "child", Status: flow.Failed, Runs: 1, ByCode: map[string]int{"refused": 1}},
		}
		for range 2 {
			counts, err := r.engine.Counts()
			r.noError(err)
			r.wantEqual("counts", counts, want)
			r.restart()
			r.noError(r.db.Update(func(tx *store.Tx) error { return store.NewTable[int]("flow.counts").Delete(tx, "child") }))
		}
		r.defineChild()
		r.startEngine()
		r.advance(7 * day)
		r.wantCounts("child succeeded 1")
		r.advance(time.Hour)
		r.wantCounts()
	})
}

func TestHookIsAroundEachTry(t *testing.T) {
	type spanKey struct{}
	withRig(t, func(r *rig) {
		r.config.AroundTry = func(ctx context.Context, info flow.TryInfo, try func(context.Context) error) {
			r.note(info.Flow, info.Key, info.Step, info.Try, try(context.WithValue(ctx, spanKey{}, "span")))
			panic("a flawed hook")
		}
		r.restart()
		f := r.define(spec{Key: firstLetter}, func(ctx context.Context, _ string) error {
			err := flow.Do(ctx, "work", func(ctx context.Context) error {
				r.wantEqual("in the step's context", ctx.Value(spanKey{}), "span")
				if flow.Try(ctx) == 1 {
					panic("boom")
				}
				return nil
			})
			r.noError(err)
			_, err = flow.Transact(ctx, "write", func(*store.Tx) (int, error) { return 0, nil })
			return err
		})
		r.startEngine()
		r.wantSuccess(r.start(f, "k"))
		r.wantNotes("0s f k work 1 panic: a value of type string", "5s f k work 2 <nil>", "5s f k write 1 <nil>")
	})
}
