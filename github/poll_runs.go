package github

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

const (
	// staleRun is the age at which a failure can no longer be rerun. A first look passes over it.
	staleRun = 30 * 24 * time.Hour
	// longRun is how long a look keeps paging back for a run that has not ended.
	longRun = 24 * time.Hour

	runsAPage = 50
)

// runs reads the workflow runs that have changed, and the deployments that wait in
// them. A deployment that cannot be read holds up nothing else.
func (l *poller) runs(ctx context.Context) error {
	all, next, err := l.recentRuns(ctx)
	if err != nil {
		return err
	}
	decided, failure := l.reread(ctx, func(it item.Item) bool { return it.Kind == item.KindDeployment })
	l.find(time.Now(), decided...)
	since := newest(timestamp{l.from.Since}, timestamp{next.Since.Add(-staleRun)})
	for place, r := range all {
		if !r.Updated.Before(since) {
			l.find(r.Updated.Time, l.runSignals(r)...)
		}
		if r.Conclusion == "" && next.Since.Sub(r.Created.Time) < longRun {
			if next.OldestRunning = r.Created.Time; place >= runsAPage {
				next.ETag = "" // it speaks only for the first page
			}
		}
	}
	return l.takeWaits(ctx, all, next, failure)
}

// takeWaits finds the deployments that wait in the runs, and then takes all that
// has been found. It returns the first failure, counting one from before.
func (l *poller) takeWaits(ctx context.Context, runs []run, next Cursor, failure error) error {
	for _, r := range runs {
		if r.Status == "waiting" && !affectsAllCalls(ctx, failure) {
			waits, err := l.newWaits(ctx, r, next.Since.Add(overlap))
			l.find(r.Updated.Time, waits...)
			failure = cmp.Or(failure, ignoreDenied(err))
		}
	}
	if failure != nil {
		next.ETag = "" // so that the next look asks about the deployments again
	}
	return cmp.Or(l.take(next), failure)
}

// recentRuns pages back as far as a run can have changed: GitHub lists them only
// by when they began.
func (l *poller) recentRuns(ctx context.Context) (all []run, next Cursor, err error) {
	next, err = scan(ctx, l, inRepo(l.repo, "/actions/runs?per_page=%d", runsAPage), l.from.ETag, func(page runPage) bool {
		all = append(all, page.Runs...)
		return !l.first() && !slices.ContainsFunc(page.Runs, func(r run) bool {
			return r.Created.Before(l.from.Since) && (l.from.OldestRunning.IsZero() || r.Created.Before(l.from.OldestRunning))
		})
	})
	return all, next, err
}

// waitingRuns finds the deployments that wait in runs which are no longer recent:
// reruns, and later stages of a run that has taken days.
func (l *poller) waitingRuns(ctx context.Context) error {
	all, next, err := l.runsWith(ctx, "status=waiting")
	if err != nil {
		return err
	}
	return l.takeWaits(ctx, all, next, nil)
}

// failedRuns likewise finds such runs that have failed on the default branch.
func (l *poller) failedRuns(ctx context.Context) error {
	all, next, err := l.runsWith(ctx, "status=failure&branch="+url.QueryEscape(l.position.DefaultBranch))
	if err != nil {
		return err
	}
	for _, r := range all {
		if !l.first() && !r.Updated.Before(l.from.Since) { // an earlier failure may have been mended by a run that no look saw
			l.find(r.Updated.Time, l.runSignals(r)...)
		}
	}
	return l.take(next)
}

// runsWith returns the newest runs that pass a filter.
func (l *poller) runsWith(ctx context.Context, filter string) (all []run, next Cursor, err error) {
	next, err = scan(ctx, l, inRepo(l.repo, "/actions/runs?per_page=%d&%s", runsAPage, filter), l.from.ETag, func(page runPage) bool {
		all = page.Runs
		return false
	})
	return all, next, err
}

func (l *poller) runSignals(r run) []item.Signal {
	p := l.payload("completed")
	p.Run = r
	return p.runSignals()
}

// newWaits returns a run's waits for a review that are not known yet. GitHub does
// not say when one began. The time at which the run was listed is after that, so
// a late webhook is no news, and before any decision, so that one still ends it.
func (l *poller) newWaits(ctx context.Context, r run, listed time.Time) (signals []item.Signal, err error) {
	gates, err := l.pendingDeployments(ctx, l.repo, r.ID)
	if err != nil {
		return nil, err
	}
	for _, gate := range gates {
		p := l.payload("requested")
		p.Run, p.Environment, p.Since.Time = r, gate.environment, newest(r.Updated, timestamp{listed})
		wait := p.deploymentReviewSignals()[0]
		known, err := l.Item(wait.ID())
		if err != nil {
			return nil, err
		}
		if d := known.Deployment; d == nil || !d.Waits() || d.Wait.Attempt < wait.Deployment.Wait.Attempt {
			signals = append(signals, wait)
		}
	}
	return signals, nil
}
