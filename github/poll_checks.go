package github

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// A pull request's checks change without updating the pull request, so no listing shows
// the change. These two feeds must ask about each pull request, and so are limited to
// the most recently updated.
const (
	pullsWithChecksPolled   = 10
	pullsWithBlockersPolled = 100
)

// pollChecks finds new check runs and commit statuses. While there are none, its calls
// do not count against the rate limit.
func (p *poller) pollChecks(ctx context.Context) error {
	return p.refreshPulls(ctx, pullsWithChecksPolled, p.checksChanged)
}

// pollBlockers also finds what shows only in a pull request's overall state: a conflict
// with a base that has moved, a check that the credential cannot read, or a resolved review thread.
func (p *poller) pollBlockers(ctx context.Context) error {
	var backlogErr error
	if p.isFirstPoll() {
		backlogErr = ignoreDenied(p.readTeamsPulls(ctx))
	}
	if AffectsAllCalls(ctx, backlogErr) {
		return backlogErr
	}
	err := p.refreshPulls(ctx, pullsWithBlockersPolled,
		p.checksChanged, p.mergeStateChanged, p.unlistedChecksChanged, p.resolvedChanged)
	return cmp.Or(backlogErr, err)
}

// A changeTest reports whether a pull request's stored checks are out of date.
type changeTest func(context.Context, *item.Thread) (bool, error)

// refreshPulls reads the checks of a pull request again if one of the tests finds a
// change. It goes on past a pull request that cannot be read, and returns the first failure.
func (p *poller) refreshPulls(ctx context.Context, limit int, tests ...changeTest) error {
	pulls, err := p.pullsWithChecks()
	if err != nil {
		return err
	}
	var firstErr error
	for _, it := range pulls[:min(len(pulls), limit)] {
		err := ignoreDenied(p.refreshPull(ctx, it, tests))
		if AffectsAllCalls(ctx, err) {
			return err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return firstErr
}

// pullsWithChecks returns the open pull requests whose cards show checks, and the team's
// own, the most recently updated first.
func (p *poller) pullsWithChecks() ([]item.Item, error) {
	items, err := p.store.Unsettled()
	if err != nil {
		return nil, err
	}
	var pulls []item.Item
	for _, it := range items {
		isOpenPull := it.Kind == item.KindPull && it.Thread.Header.Ended == ""
		if isOpenPull && it.Thread.Checks.Head != "" && it.WantsDetails(time.Now()) {
			pulls = append(pulls, it)
		}
	}
	slices.SortStableFunc(pulls, func(a, b item.Item) int { return b.Thread.Header.At.Compare(a.Thread.Header.At) })
	return pulls, nil
}

func (p *poller) refreshPull(ctx context.Context, it item.Item, tests []changeTest) error {
	changed, err := anyChanged(ctx, it.Thread, tests)
	if err != nil || !changed {
		return err
	}
	if err := p.confirmRepoOnce(ctx); err != nil {
		return err
	}
	it.Repo = p.repo
	signals, readErr := p.client.readPull(ctx, it)
	if len(signals) == 0 {
		return readErr
	}
	// Save only what no listing shows. pollThreads finds pushes by comparing with the stored
	// pull request, and would miss one that was stored here.
	signal := checksSignal(it, signals[0].Thread.Checks)
	signal.Thread.Resolved = signals[0].Thread.Resolved
	if err := p.saveSignals(signal); err != nil {
		return err
	}
	return readErr
}

// anyChanged runs the tests until one finds a change. A denied call is a change too,
// since the tests ask only for what could be read before.
func anyChanged(ctx context.Context, t *item.Thread, tests []changeTest) (bool, error) {
	for _, test := range tests {
		changed, err := test(ctx, t)
		if changed || Denied(err) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

// checksChanged compares the ETags of the head's check runs and commit statuses.
func (p *poller) checksChanged(ctx context.Context, t *item.Thread) (bool, error) {
	versions := t.Checks.Versions
	if t.Checks.Head != t.Refs.Head || versions == (item.CheckVersions{}) {
		return true, nil
	}
	changed, err := p.listChanged(ctx, checkRunsPath, t.Refs.Head, versions.CheckRuns)
	if err != nil || changed {
		return changed, err
	}
	return p.listChanged(ctx, statusesPath, t.Refs.Head, versions.Statuses)
}

// listChanged reports whether the first page of a commit's listing has another ETag.
// A listing without an ETag was refused last time, and is not asked for.
func (p *poller) listChanged(ctx context.Context, path, commit, etag string) (bool, error) {
	if etag == "" {
		return false, nil
	}
	_, err := p.client.do(ctx, inRepo(p.repo, path, url.PathEscape(commit), 1).ifChanged(etag), nil)
	if err != nil {
		return false, ignoreUnchanged(err)
	}
	return true, nil
}

// mergeStateChanged compares mergeable_state. The ETag alone would not do: a pull
// request gets a new one with each star on its repository.
func (p *poller) mergeStateChanged(ctx context.Context, t *item.Thread) (bool, error) {
	var pull thread
	_, err := p.client.do(ctx, inRepo(p.repo, "/pulls/%d", t.Number).ifChanged(t.Checks.Versions.Pull), &pull)
	if err != nil {
		return false, ignoreUnchanged(err)
	}
	return pull.MergeState != t.Checks.Versions.MergeState, nil
}

// unlistedChecksChanged covers the checks that the stored ETags do not: those on later
// pages, and those that show only in GitHub's rollup.
func (p *poller) unlistedChecksChanged(ctx context.Context, t *item.Thread) (bool, error) {
	if !t.Checks.Overall {
		return t.Checks.Unreadable || t.Checks.Versions.Paged, nil
	}
	state, err := p.client.pullStatus(ctx, p.repo, Pull{Thread: t}).rollup(t.Refs.Head)
	if err != nil {
		return t.Checks.Versions.Rollup != "", nil // the state that the card shows can no longer be read
	}
	return state != t.Checks.Versions.Rollup, nil
}

// resolvedChanged compares the resolved review threads, if a turn depends on them.
func (p *poller) resolvedChanged(ctx context.Context, t *item.Thread) (bool, error) {
	if !t.HasReviewReplies() {
		return false, nil
	}
	resolved, err := p.client.resolvedThreads(ctx, p.repo, t.Header.Node)
	if err != nil {
		return false, ignoreDenied(err)
	}
	return !slices.Equal(resolved.Roots, t.Resolved.Roots), nil
}
