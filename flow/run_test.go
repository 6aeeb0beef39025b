package flow_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

type slowLog struct{}

func (slowLog) Write(line []byte) (int, error) {
	time.Sleep(time.Second)
	return len(line), nil
}

func TestWaitAfterARetryDoesNotReturnTheOldFailure(t *testing.T) {
	withRig(t, func(r *rig) {
		r.config.Logger = slog.New(slog.NewTextHandler(slowLog{}, nil)) // logging the failure delays the notification of it
		r.restart()
		passes := 0
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			passes++
			if passes == 1 {
				return flow.NoRetry(errTest)
			}
			flow.Sleep(ctx, "nap", time.Hour)
			return nil
		})
		r.startEngine()
		run := r.start(f, "a")
		r.noError(r.engine.Retry(run.ID))
		run, err := f.Find(run.ID)
		r.noError(err)
		r.wantSuccess(run)
	})
}

func TestWaitEndsWhenTheStoreIsClosed(t *testing.T) {
	withRig(t, func(r *rig) {
		run := r.start(r.define(spec{}, noop), "a")
		time.AfterFunc(time.Hour, func() { _ = r.db.Close() })
		r.wantErrorIs(r.wait(run), store.ErrClosed)
	})
}
