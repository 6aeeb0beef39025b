package flow_test

import (
	"compress/gzip"
	"context"
	"io"
	"os"
	"testing"
	"time"

	"github.com/pager/pager/flow"
)

// The first release wrote testdata/released.db.gz, at the time at which a rig begins. It had the
// flows below, and a run of "f" for each of "sleep", "wait", "wait in vain", "invoke", "fail",
// "k1" and "k2". The event for "sleep" had been emitted.
func TestRunsStoredByTheFirstReleaseGoOn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.noError(r.close())
		packed, err := os.Open("testdata/released.db.gz")
		r.noError(err)
		defer packed.Close()
		unpacked, err := gzip.NewReader(packed)
		r.noError(err)
		file, err := io.ReadAll(unpacked)
		r.noError(err)
		r.noError(os.WriteFile(r.path, file, 0o600))
		r.open()
		r.advance(time.Minute)

		child := r.define(spec{Name: "child"}, sleepFor(time.Hour))
		key := func(in string) string { return map[string]string{"k1": "k", "k2": "k"}[in] }
		r.define(spec{Key: key, Together: flow.Together{PerKey: 1}}, func(ctx context.Context, in string) (err error) {
			got := ""
			switch in {
			case "sleep":
				flow.Sleep(ctx, "nap", 2*day)
				got, _ = ping.Wait(ctx, "ping", in, day)
			case "wait", "wait in vain":
				got, _ = ping.Wait(ctx, "ping", in, day)
			case "invoke":
				got, err = child.Invoke(ctx, "call", "result", day)
			case "k1", "k2":
				flow.Sleep(ctx, "nap", time.Hour)
			}
			r.noError(r.noteStep(ctx, in+":", got))
			return err
		})
		r.wantCounts("child sleeping 1", "f queued 1", "f sleeping 5", "f failed 1")
		r.emitPing("wait", "late")
		r.noError(r.engine.Retry(r.list(flow.Query{Status: flow.Failed})[0].ID))
		r.startEngine()
		r.advance(2 * day)
		r.wantNotes("1m0s wait: late", "1m0s fail:", "1h0m0s invoke: result", "1h0m0s k1:", "2h0m0s k2:",
			"24h0m0s wait in vain:", "48h0m0s sleep: early")
		r.wantCounts("child succeeded 1", "f succeeded 7")
	})
}
