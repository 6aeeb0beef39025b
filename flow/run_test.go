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

func TestWaitAfterARetryDoesNotHearTheOldFailure(t *testing.T) {
	test(t, func(r *rig) {
		r.config.Logger = slog.New(slog.NewTextHandler(slowLog{}, nil)) // it holds up the news of the failure
		r.restart()
		passes := 0
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			if passes++; passes == 1 {
				return flow.NoRetry(errNo)
			}
			flow.Sleep(ctx, "nap", time.Hour)
			return nil
		})
		r.run()
		run := r.start(f, "a")
		r.check(r.engine.Retry(run.ID))
		run, err := f.Find(run.ID)
		r.check(err)
		r.succeeds(run)
	})
}

func TestWaitEndsWhenTheStoreIsClosed(t *testing.T) {
	test(t, func(r *rig) {
		run := r.start(r.define(spec{}, nothing), "a")
		time.AfterFunc(time.Hour, func() { _ = r.db.Close() })
		r.is(r.wait(run), store.ErrClosed)
	})
}
