package retry_test

import (
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// runFailingStep runs a flow whose one step always fails with an error, and returns when
// each of its three tries was made, counted from the start.
func runFailingStep(t *testing.T, stepErr error) (tries []time.Duration) {
	t.Helper()
	db, err := store.Open(filepath.Join(t.TempDir(), "flows.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	engine := flow.New(db, flow.Config{Logger: slog.New(slog.DiscardHandler)})
	start := time.Now()
	call := func(context.Context) error {
		tries = append(tries, time.Since(start))
		return stepErr
	}
	spec := flow.Spec[int]{Name: "call", Tries: 3}
	calls, err := flow.Define(engine, spec, func(ctx context.Context, _ int) (int, error) { return 0, flow.Do(ctx, "call", call) })
	if err != nil {
		t.Fatal(err)
	}
	err = db.Update(func(tx *store.Tx) error {
		_, err := calls.StartIn(tx, 0)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 24*time.Hour)
	defer cancel()
	if err := engine.Run(ctx); err != nil {
		t.Fatal(err)
	}
	return tries
}

func TestARefusalIsFinalAndAnOutageIsTriedAgain(t *testing.T) {
	tests := map[string]struct {
		err   error
		tries int
	}{
		"GitHub refuses":   {err: &github.Error{Status: http.StatusForbidden}, tries: 1},
		"Telegram refuses": {err: &telegram.Error{Code: http.StatusBadRequest}, tries: 1},
		"GitHub is down":   {err: &github.Error{Status: http.StatusBadGateway}, tries: 3},
		"Telegram is down": {err: telegram.ErrUnavailable, tries: 3},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if tries := runFailingStep(t, retry.Classify(test.err)); len(tries) != test.tries {
					t.Errorf("it was tried %d times, want %d", len(tries), test.tries)
				}
			})
		})
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := runFailingStep(t, retry.Classify(&telegram.LimitError{Until: time.Now().Add(time.Hour)}))
		if len(tries) < 2 || tries[1] != time.Hour {
			t.Errorf("it was tried after %v, want the second try after an hour", tries)
		}
	})
}

// Runs end with the audit log's summary, so its wording must keep the prefixes.
func TestARunFailsExactlyIfItsAuditSummarySaysNotDoneOrUnknown(t *testing.T) {
	for _, result := range []item.Result{item.ResultDone, item.ResultSent, item.ResultNotDone, item.ResultUnknown} {
		summary := card.AuditOutcome(item.Ending{Result: result}, nil)
		_, err := retry.Result(summary, nil)
		wantFailure := result == item.ResultNotDone || result == item.ResultUnknown
		if failed := err != nil; failed != wantFailure {
			t.Errorf("%q gives the error %v", summary, err)
		}
		if retry.IsUnknown(summary) != (result == item.ResultUnknown) {
			t.Errorf("IsUnknown is wrong about %q", summary)
		}
	}
}
