package flow_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

func TestTransactIsNotFailedByAWriteThatWasLost(t *testing.T) {
	test(t, func(r *rig) {
		taken, proceed, release := store.NewTable[bool]("taken"), make(chan struct{}), make(chan struct{})
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			<-proceed
			_, err := flow.Transact(ctx, "book", func(tx *store.Tx) (bool, error) {
				if _, err := taken.Get(tx, "seat"); err == nil {
					return false, flow.NoRetry(errNo)
				}
				return true, nil
			})
			return err
		})
		r.run()
		run := r.start(f, "a")
		for _, write := range []func(*store.Tx) error{
			func(*store.Tx) error { <-release; return nil }, // so that the next two share a commit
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
		r.succeeds(run)
	})
}

func TestStartThatAStepHadToRepeatHappensOnce(t *testing.T) {
	test(t, func(r *rig) {
		child := r.define(spec{Name: "child"}, nothing)
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			return flow.Do(ctx, "start", func(ctx context.Context) error {
				if flow.Try(ctx) > 1 {
					_, err := child.Start(ctx, in)
					return err
				}
				r.disk.broken.Store(true)
				_, err := child.Start(ctx, in)
				r.is(err, errDisk)
				r.disk.broken.Store(false)
				_, err = child.Start(ctx, in)
				r.is(err, nil)
				return errNo
			})
		})
		r.run()
		r.succeeds(r.start(f, "a"))
		r.equal("children", len(r.list(flow.Query{Flow: "child"})), 1)
	})
}

func TestStartInAStepHappensOnceAlsoIfAStepIsAddedBeforeIt(t *testing.T) {
	test(t, func(r *rig) {
		var f simple
		program := func(before, after func(context.Context) error) {
			child := r.define(spec{Name: "child"}, nothing)
			f = r.define(spec{}, func(ctx context.Context, in string) error {
				return errors.Join(before(ctx), flow.Do(ctx, "start", func(ctx context.Context) error {
					_, err := child.Start(ctx, in)
					return errors.Join(err, after(ctx))
				}))
			})
			r.run()
		}
		program(context.Context.Err, untilCancelled)
		run := r.start(f, "a")
		r.crash()
		program(func(ctx context.Context) error { return r.mark(ctx) }, context.Context.Err)
		r.equal("status", r.inspect(run).Status, flow.Succeeded)
		r.equal("children", len(r.list(flow.Query{Flow: "child"})), 1)
	})
}
