package act

import (
	"context"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// close is the action of Close, for an issue or a pull request. It must not be repeated
// blindly, since somebody may have reopened the thread after the first try.
func (r actionRun) close(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, r.nonIdempotentStep(ctx, "close", actionRun.tryClose)
}

func (r actionRun) tryClose(ctx context.Context, gh repoClient) error {
	if r.item.Kind == item.KindPull {
		pull, err := r.readUnchangedPull(ctx, gh, r.shownPull())
		if err != nil {
			return err
		}
		if pull.Header.Ended == item.Closed {
			return nil
		}
		if pull.Header.Ended != "" {
			return refuseFor(item.Reason{Code: item.ReasonAlreadyEnded, Verb: item.Merged})
		}
	}
	var closed item.Signal
	err := r.write(func() (err error) {
		closed, err = gh.Close(ctx, r.itemIn(gh), r.action.Choice)
		return err
	})
	if err != nil {
		return err
	}
	return r.applySignals(closed)
}

func (actionRun) isClosedInRecords(_ *store.Tx, current item.Item) (bool, error) {
	return current.Thread.Header.Ended == item.Closed, nil
}

func (r actionRun) isClosedOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	signals, err := gh.Read(ctx, r.itemIn(gh))
	if len(signals) == 0 {
		return false, err
	}
	// The first signal says whether the thread is closed, so it does not matter if a
	// later part of the read failed.
	if err := r.applySignals(signals...); err != nil {
		return false, err
	}
	if ended := signals[0].Thread.Header.Ended; ended != "" {
		return ended == item.Closed, nil
	}
	// It is open, but pager may have closed it and somebody else reopened it since.
	return gh.ClosedSince(ctx, r.itemIn(gh), r.action.At)
}
