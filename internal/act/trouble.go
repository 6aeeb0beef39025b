package act

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

func (a *Actor) defineTrouble() (err error) {
	spec := flow.Spec[flow.End]{Name: "trouble", On: []flow.Trigger[flow.End]{flow.On(flow.RunFailed(), needsTroubleCard)}}
	if _, err := flow.Define(a.Engine, spec, a.trouble); err != nil {
		return err
	}
	spec = flow.Spec[flow.End]{Name: "recovered", On: []flow.Trigger[flow.End]{flow.On(flow.RunRecovered())}}
	if _, err := flow.Define(a.Engine, spec, a.recovered); err != nil {
		return err
	}
	a.retries, err = flow.Define(a.Engine, flow.Spec[[]string]{Name: "retry"}, a.retryRuns)
	return err
}

// needsTroubleCard leaves out the failures that an item's own card shows.
func needsTroubleCard(end flow.End) bool { return !retry.WasReported(end.Error.Message) }

// trouble pages for a run that failed for good.
func (a *Actor) trouble(ctx context.Context, end flow.End) (struct{}, error) {
	return flow.Transact(ctx, "page", func(tx *store.Tx) (struct{}, error) {
		now := time.Now().UTC()
		crash := item.RunFailure{Stamp: item.Stamp{At: now, Seq: item.SeqRead(now)}, Run: end.Run, Error: end.Error.Message}
		return struct{}{}, a.Intake.Apply(tx, item.SourceFailedRun, item.TroubleSignal(end.Flow, crash))
	})
}

// recovered takes a run off its trouble's card once a retry has succeeded, wherever
// that was asked for.
func (a *Actor) recovered(ctx context.Context, end flow.End) (struct{}, error) {
	return flow.Transact(ctx, "settle", func(tx *store.Tx) (struct{}, error) {
		rec, err := a.Records.Get(tx, item.TroubleSignal(end.Flow, item.RunFailure{}).ID())
		if err != nil || rec.Trouble == nil {
			return struct{}{}, err
		}
		crash, listed := rec.Trouble.Runs[end.Run]
		if !listed || crash.Retried {
			return struct{}{}, nil
		}
		return struct{}{}, a.markRetried(tx, item.SourceRetry, end.Flow, crash)
	})
}

func (a *Actor) markRetried(tx *store.Tx, source item.Source, flowName string, crash item.RunFailure) error {
	crash.Retried = true
	crash.Seq++
	return a.Intake.Apply(tx, source, item.TroubleSignal(flowName, crash))
}

// troubleDone follows a press of Done on a trouble's card. Call it after saving the press.
func (a *Actor) troubleDone(tx *store.Tx, t item.Trouble) error {
	if t.Access == nil {
		return nil
	}
	return a.Intake.DismissLosses(tx, t.Access.Repos)
}

// retry has a trouble's runs started again. One that fails again pages again.
func (a *Actor) retry(tx *store.Tx, t item.Trouble) error {
	var runs []string
	for _, crash := range t.Failed() {
		runs = append(runs, crash.Run)
		if err := a.markRetried(tx, item.SourcePress, t.Flow, crash); err != nil {
			return err
		}
	}
	_, err := a.retries.StartIn(tx, runs)
	return err
}

func (a *Actor) retryRuns(ctx context.Context, runs []string) (struct{}, error) {
	for _, id := range runs {
		err := flow.Do(ctx, "retry "+id, func(context.Context) error {
			run, err := a.Engine.Inspect(id)
			if errors.Is(err, flow.ErrNotFound) || err == nil && run.Status != flow.Failed {
				return nil // it has expired, or was retried from the command line
			}
			return a.Engine.Retry(id)
		})
		if err != nil {
			return struct{}{}, err
		}
	}
	return struct{}{}, nil
}
