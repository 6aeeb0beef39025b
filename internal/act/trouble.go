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

// When one of pager's own runs fails for good, a trouble card says so. It lists the failed
// runs of one flow, and has a button to retry them.

// defineTroubleFlows defines the flows behind trouble cards. Their names, the names of
// their steps and their inputs are stored data.
func (a *Actor) defineTroubleFlows() error {
	onFailure := flow.Spec[flow.End]{
		Name: "trouble",
		On:   []flow.Trigger[flow.End]{flow.On(flow.RunFailed(), needsTroubleCard)},
	}
	if _, err := flow.Define(a.Engine, onFailure, a.runTrouble); err != nil {
		return err
	}
	onRecovery := flow.Spec[flow.End]{
		Name: "recovered",
		On:   []flow.Trigger[flow.End]{flow.On(flow.RunRecovered())},
	}
	if _, err := flow.Define(a.Engine, onRecovery, a.runRecovered); err != nil {
		return err
	}
	var err error
	a.retryFlow, err = flow.Define(a.Engine, flow.Spec[[]string]{Name: "retry"}, a.runRetry)
	return err
}

// needsTroubleCard leaves out the failures that people can already see, such as on an item's card.
func needsTroubleCard(end flow.End) bool { return !retry.WasReported(end.Error.Message) }

// runTrouble is the flow "trouble". It puts a failed run on its flow's trouble card.
func (a *Actor) runTrouble(ctx context.Context, end flow.End) (struct{}, error) {
	return flow.Transact(ctx, "page", func(tx *store.Tx) (struct{}, error) {
		now := time.Now().UTC()
		failed := item.RunFailure{
			Stamp: item.Stamp{At: now, Seq: item.SeqRead(now)},
			Run:   end.Run,
			Error: end.Error.Message,
		}
		return struct{}{}, a.Intake.Apply(tx, item.SourceFailedRun, item.TroubleSignal(end.Flow, failed))
	})
}

// runRecovered is the flow "recovered". It takes a run off its trouble card once a retry
// has succeeded, which matters if the retry was asked for outside the chat.
func (a *Actor) runRecovered(ctx context.Context, end flow.End) (struct{}, error) {
	return flow.Transact(ctx, "settle", func(tx *store.Tx) (struct{}, error) {
		id := item.TroubleSignal(end.Flow, item.RunFailure{}).ID()
		rec, err := a.Records.Get(tx, id)
		if err != nil || rec.Trouble == nil {
			return struct{}{}, err
		}
		failed, listed := rec.Trouble.Runs[end.Run]
		if !listed || failed.Retried {
			return struct{}{}, nil
		}
		return struct{}{}, a.markRetried(tx, item.SourceRetry, end.Flow, failed)
	})
}

// markRetried takes a failed run off its trouble card.
func (a *Actor) markRetried(tx *store.Tx, source item.Source, flowName string, failed item.RunFailure) error {
	failed.Retried = true
	failed.Seq++ // newer than the stored failure, and older than any later one
	return a.Intake.Apply(tx, source, item.TroubleSignal(flowName, failed))
}

// startRetry has the runs on a trouble card started again. One that fails again pages again.
func (a *Actor) startRetry(tx *store.Tx, trouble item.Trouble) error {
	var runIDs []string
	for _, failed := range trouble.Failed() {
		runIDs = append(runIDs, failed.Run)
		if err := a.markRetried(tx, item.SourcePress, trouble.Flow, failed); err != nil {
			return err
		}
	}
	_, err := a.retryFlow.StartIn(tx, runIDs)
	return err
}

// runRetry is the flow "retry". It is a flow because the engine cannot retry a run
// inside the transaction of the press.
func (a *Actor) runRetry(ctx context.Context, runIDs []string) (struct{}, error) {
	for _, id := range runIDs {
		err := flow.Do(ctx, "retry "+id, func(context.Context) error { return a.retryIfFailed(id) })
		if err != nil {
			return struct{}{}, err
		}
	}
	return struct{}{}, nil
}

func (a *Actor) retryIfFailed(runID string) error {
	run, err := a.Engine.Inspect(runID)
	hasExpired := errors.Is(err, flow.ErrNotFound)
	wasRetriedElsewhere := err == nil && run.Status != flow.Failed
	if hasExpired || wasRetriedElsewhere {
		return nil
	}
	return a.Engine.Retry(runID)
}
