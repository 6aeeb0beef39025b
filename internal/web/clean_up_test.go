package web_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
)

func TestAFailedCleanUpIsListedAsFailedAndCanBeRetried(t *testing.T) {
	withEngine(t, func(r *rig) {
		recovers := time.Now().Add(time.Hour)
		cleanUp := func(ctx context.Context, _ int, _ flow.Stop) error {
			if time.Now().After(recovers) {
				return nil
			}
			return flow.Do(ctx, "report", refuse)
		}
		f, err := flow.Define(r.Engine, flow.Spec[int]{Name: "close", OnStop: cleanUp}, func(ctx context.Context, n int) (int, error) {
			flow.Sleep(ctx, "wait", time.Hour)
			return n, nil
		})
		r.must(err)
		run, err := f.Start(context.Background(), 1)
		r.must(err)
		r.must(r.Engine.Stop(run.ID))
		time.Sleep(2 * time.Hour)

		wantUnreported := func(want int) {
			t.Helper()
			counts, err := r.Engine.Counts()
			r.must(err)
			if got := retry.Unreported(counts); got != want {
				t.Errorf("%d failed runs for health, want %d", got, want)
			}
		}
		wantUnreported(1)
		r.page("/runs?status=failed", run.ID, "its clean-up failed: refused")
		r.page("/api/runs?status=failed", run.ID, "on_stop_error")
		r.page("/runs/"+run.ID, "Its clean-up failed", `value="retry"`)

		r.send(http.StatusSeeOther, "POST /runs/"+run.ID, "do=retry", bearer)
		r.wantStatus(run.ID, flow.Stopped)
		r.page("/runs?status=failed", "No run matches")
		wantUnreported(0)
	})
}
