package poll

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// The two flows here add to a card that is whole without them. They are apart from the
// flow "details", so that a slow log or a hundred updates never delay what decides a need.
// If they cannot read something, they only log that.

func (p *Poller) defineEvidence() error {
	key := func(id item.ID) string { return string(id) }
	var evidenceErr, checksErr error
	p.evidence, evidenceErr = flow.Define(p.cfg.Engine, flow.Spec[item.ID]{
		Name:     "evidence",
		Key:      key,
		Pace:     flow.Pace{Debounce: 100 * time.Millisecond},
		Together: flow.Together{Max: 4},
		Policy:   flow.Doubling,
		Tries:    6,
	}, p.runEvidence)
	p.updateChecks, checksErr = flow.Define(p.cfg.Engine, flow.Spec[item.ID]{
		Name:     "update-checks",
		Key:      key,
		Pace:     flow.Pace{Debounce: 3 * time.Second},
		Together: flow.Together{Max: 2},
		Policy:   flow.Doubling,
		Tries:    10,
	}, p.runUpdateChecks)
	return errors.Join(evidenceErr, checksErr)
}

// RequestEvidence starts, in the caller's write, a run that reads an item's evidence.
func (p *Poller) RequestEvidence(tx *store.Tx, id item.ID) error {
	_, err := p.evidence.StartIn(tx, id)
	return err
}

// RequestUpdateChecks starts, in the caller's write, a run that reads the checks of a pull
// request for the card of its dependency update.
func (p *Poller) RequestUpdateChecks(tx *store.Tx, pull item.ID) error {
	_, err := p.updateChecks.StartIn(tx, pull)
	return err
}

func (p *Poller) runEvidence(ctx context.Context, id item.ID) (struct{}, error) {
	err := flow.Do(ctx, "read", func(ctx context.Context) error {
		return retry.Classify(p.readInto(ctx, id, (*github.Client).Evidence))
	})
	return struct{}{}, p.logGivingUp(id, err)
}

// checksWaits are the waits before an update's checks are read again while they have no
// result. Without webhooks, nothing tells of the end of a check from outside Actions.
var checksWaits = []time.Duration{2 * time.Minute, 10 * time.Minute, time.Hour}

func (p *Poller) runUpdateChecks(ctx context.Context, id item.ID) (struct{}, error) {
	read := func(notReadFor time.Duration) (again bool, err error) {
		return flow.Step(ctx, "read", func(ctx context.Context) (bool, error) {
			again, err := p.readUpdateChecks(ctx, id, notReadFor)
			return again, retry.Classify(err)
		})
	}
	again, err := read(0)
	for _, wait := range checksWaits {
		if err != nil || !again {
			break
		}
		flow.Sleep(ctx, "wait", wait)
		again, err = read(wait)
	}
	return struct{}{}, p.logGivingUp(id, err)
}

// readUpdateChecks reads a pull request's checks, and reports whether a result may yet come.
// If another run has read them within notReadFor, it leaves them to that run.
func (p *Poller) readUpdateChecks(ctx context.Context, id item.ID, notReadFor time.Duration) (again bool, err error) {
	rec, err := p.cfg.Records.Load(id)
	if err != nil || rec.Thread == nil || rec.Thread.Header.Ended != "" {
		return false, err
	}
	if notReadFor > 0 && time.Since(rec.Thread.Checks.At) < notReadFor {
		return false, nil
	}
	err = p.readInto(ctx, id, func(c *github.Client, ctx context.Context, it item.Item) ([]item.Signal, error) {
		signals, err := c.UpdateChecks(ctx, it)
		if len(signals) > 0 {
			state := signals[0].Thread.Checks.State()
			again = state == item.ChecksPending || state == item.ChecksAbsent
		}
		return signals, err
	})
	return again, err
}

// logGivingUp logs the error of a step that has failed for good, and returns any other.
func (p *Poller) logGivingUp(id item.ID, err error) error {
	if failed, ok := errors.AsType[*flow.StepError](err); ok {
		p.cfg.Log.Warn("A card does without something that could not be read from GitHub", "item", id, "error", failed.Message)
		return nil
	}
	return err
}
