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
	// maxRerunAge is the age at which GitHub no longer reruns a run. Older runs are skipped.
	maxRerunAge = 30 * 24 * time.Hour
	// maxFollowedRunAge is how long polls keep paging back to a run that has not ended.
	maxFollowedRunAge = 24 * time.Hour

	runsPerPage = 50
)

// pollRuns reads the workflow runs that were updated, and the deployments that wait in
// them. If a deployment cannot be read, it saves the rest and returns that failure.
func (p *poller) pollRuns(ctx context.Context) error {
	runs, next, err := p.listRecentRuns(ctx)
	if err != nil {
		return err
	}
	deployments, deploymentErr := p.rereadItems(ctx, item.KindDeployment)
	p.collect(time.Now(), deployments...)
	since := later(p.cursor.Since, next.Since.Add(-maxRerunAge))
	for i, r := range runs {
		if !r.Updated.Before(since) {
			p.collect(r.Updated.Time, p.runSignals(r)...)
		}
		stillRunning := r.Conclusion == ""
		if stillRunning && next.Since.Sub(r.Created.Time) < maxFollowedRunAge {
			next.OldestRunning = r.Created.Time
			if i >= runsPerPage {
				next.ETag = "" // it covers only the first page, and this run is on a later one
			}
		}
	}
	return p.saveWithDeployments(ctx, runs, next, deploymentErr)
}

// saveWithDeployments collects the deployments that wait in the runs, and then saves.
// firstErr is an earlier failure to read a deployment, or nil. It returns the first such failure.
func (p *poller) saveWithDeployments(ctx context.Context, runs []run, next Cursor, firstErr error) error {
	listedAt := next.Since.Add(pollOverlap)
	for _, r := range runs {
		if r.Status != "waiting" || AffectsAllCalls(ctx, firstErr) {
			continue
		}
		signals, err := p.newDeployments(ctx, r, listedAt)
		p.collect(r.Updated.Time, signals...)
		firstErr = cmp.Or(firstErr, ignoreDenied(err))
	}
	if firstErr != nil {
		next.ETag = "" // so that the next poll asks about the deployments again
	}
	if err := p.save(next); err != nil {
		return err
	}
	return firstErr
}

// listRecentRuns returns the runs that may have been updated since the last poll. GitHub
// sorts runs only by creation, so it pages back to the oldest that was still running.
// A first poll takes one page.
func (p *poller) listRecentRuns(ctx context.Context) ([]run, Cursor, error) {
	horizon := p.cursor.Since
	if oldest := p.cursor.OldestRunning; !oldest.IsZero() && oldest.Before(horizon) {
		horizon = oldest
	}
	var runs []run
	listing := inRepo(p.repo, "/actions/runs?per_page=%d", runsPerPage)
	next, err := scan(ctx, p, listing, p.cursor.ETag, func(page runPage) (more bool) {
		runs = append(runs, page.Runs...)
		reachedHorizon := slices.ContainsFunc(page.Runs, func(r run) bool { return r.Created.Before(horizon) })
		return !p.isFirstPoll() && !reachedHorizon
	})
	return runs, next, err
}

// pollWaitingRuns finds the deployments that wait in runs too old for pollRuns to list:
// reruns, and later stages of a run that has taken days.
func (p *poller) pollWaitingRuns(ctx context.Context) error {
	runs, next, err := p.listRunsWith(ctx, "status=waiting")
	if err != nil {
		return err
	}
	return p.saveWithDeployments(ctx, runs, next, nil)
}

// pollFailedRuns finds the failures, on the default branch, of runs too old for pollRuns to list.
func (p *poller) pollFailedRuns(ctx context.Context) error {
	runs, next, err := p.listRunsWith(ctx, "status=failure&branch="+url.QueryEscape(p.state.DefaultBranch))
	if err != nil {
		return err
	}
	for _, r := range runs {
		// Skip older failures: a run that no poll saw may have fixed them.
		if !p.isFirstPoll() && !r.Updated.Before(p.cursor.Since) {
			p.collect(r.Updated.Time, p.runSignals(r)...)
		}
	}
	return p.save(next)
}

// listRunsWith returns the first page of the runs that match a query.
func (p *poller) listRunsWith(ctx context.Context, query string) ([]run, Cursor, error) {
	var runs []run
	listing := inRepo(p.repo, "/actions/runs?per_page=%d&%s", runsPerPage, query)
	next, err := scan(ctx, p, listing, p.cursor.ETag, func(page runPage) (more bool) {
		runs = page.Runs
		return false
	})
	return runs, next, err
}

func (p *poller) runSignals(r run) []item.Signal {
	webhook := p.newPayload("completed")
	webhook.Run = r
	return webhook.runSignals()
}

// newDeployments returns the signals of a run's pending deployments that are not stored yet.
//
// GitHub does not say when a deployment began to wait, so it is dated at the time when
// the run was listed. A late webhook for the same wait is then older, and pages nobody.
// Any review is newer, and ends the wait.
func (p *poller) newDeployments(ctx context.Context, r run, listedAt time.Time) ([]item.Signal, error) {
	all, err := p.client.pendingDeployments(ctx, p.repo, r.ID)
	if err != nil {
		return nil, err
	}
	var signals []item.Signal
	for _, pending := range all {
		webhook := p.newPayload("requested")
		webhook.Run = r
		webhook.Environment = pending.environment
		webhook.Reviewers = pending.reviewers
		webhook.Since.Time = later(r.Updated.Time, listedAt)
		signal := webhook.deploymentReviewSignals()[0]
		stored, err := p.store.Item(signal.ID())
		if err != nil {
			return nil, err
		}
		d := stored.Deployment
		isStored := d != nil && d.Waits() && d.Wait.Attempt >= signal.Deployment.Wait.Attempt
		if !isStored {
			signals = append(signals, signal)
		}
	}
	return signals, nil
}
