package github

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// A pull request's checks change without changing the pull request, so no list of
// changes shows them. These feeds ask about each, and so only about the pull
// requests that changed last.
const (
	pullsWithChecksPolled   = 10
	pullsWithBlockersPolled = 50
)

// checks finds new check runs and commit statuses. It is free while there are none.
func (l *poller) checks(ctx context.Context) error {
	return l.refreshPulls(ctx, pullsWithChecksPolled, l.checksChanged)
}

// blockers also finds what only shows in a pull request's overall state: a conflict
// with a base that has moved, or a check that the credential cannot read.
func (l *poller) blockers(ctx context.Context) error {
	return l.refreshPulls(ctx, pullsWithBlockersPolled, l.checksChanged, l.mergeStateChanged, l.unlistedChecksChanged)
}

// A changeTest reports whether a pull request's stored checks are out of date.
type changeTest func(context.Context, *item.Thread) (bool, error)

// refreshPulls reads the checks again where one of the tests finds a change. A
// pull request that cannot be read holds up no other.
func (l *poller) refreshPulls(ctx context.Context, most int, tests ...changeTest) error {
	pulls, err := l.pullsWithChecks()
	if err != nil {
		return err
	}
	var failure error
	for _, it := range pulls[:min(len(pulls), most)] {
		err := ignoreDenied(l.refreshPull(ctx, it, tests))
		if affectsAllCalls(ctx, err) {
			return err
		}
		if failure == nil {
			failure = err
		}
	}
	return failure
}

// pullsWithChecks returns the open pull requests whose cards show checks, the one
// that changed last going first.
func (l *poller) pullsWithChecks() ([]item.Item, error) {
	items, err := l.Unsettled()
	pulls := slices.DeleteFunc(items, func(it item.Item) bool {
		return it.Kind != item.KindPull || it.Thread.Header.Ended != "" || it.Thread.Checks.Head == "" || !it.WantsDetails(time.Now())
	})
	slices.SortStableFunc(pulls, func(a, b item.Item) int { return b.Thread.Header.At.Compare(a.Thread.Header.At) })
	return pulls, err
}

func (l *poller) refreshPull(ctx context.Context, it item.Item, tests []changeTest) error {
	changed, err := anyChanged(ctx, it.Thread, tests)
	if err != nil || !changed {
		return err
	}
	if err := l.confirm(ctx); err != nil {
		return err
	}
	it.Repo = l.repo
	signals, readErr := l.readPull(ctx, it)
	if len(signals) == 0 {
		return readErr
	}
	// The rest is left to the feed of threads, which tells what happened by comparing.
	checks := checksSignal(it, signals[0].Thread.Checks)
	if err := l.Save(PollResult{State: l.position, Repo: l.repo, New: []item.Signal{checks}}); err != nil {
		return err
	}
	return readErr
}

// anyChanged takes the refusal of what could be read before for a change.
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

func (l *poller) checksChanged(ctx context.Context, t *item.Thread) (bool, error) {
	versions := t.Checks.Versions
	if t.Checks.Head != t.Refs.Head || versions == (item.CheckVersions{}) {
		return true, nil
	}
	changed, err := l.listChanged(ctx, checkRunsPath, t.Refs.Head, versions.CheckRuns)
	if err != nil || changed {
		return changed, err
	}
	return l.listChanged(ctx, statusesPath, t.Refs.Head, versions.Statuses)
}

// listChanged does not ask for a list that was refused, and so has no ETag.
func (l *poller) listChanged(ctx context.Context, path, commit, etag string) (bool, error) {
	if etag == "" {
		return false, nil
	}
	_, err := l.do(ctx, inRepo(l.repo, path, url.PathEscape(commit), 1).ifChanged(etag), nil)
	if errors.Is(err, errUnchanged) {
		return false, nil
	}
	return err == nil, err
}

// mergeStateChanged compares the state itself, since a pull request's ETag also
// changes with each star that its repository gets.
func (l *poller) mergeStateChanged(ctx context.Context, t *item.Thread) (bool, error) {
	var pull thread
	_, err := l.do(ctx, inRepo(l.repo, "/pulls/%d", t.Number).ifChanged(t.Checks.Versions.Pull), &pull)
	if errors.Is(err, errUnchanged) {
		return false, nil
	}
	return err == nil && pull.MergeState != t.Checks.Versions.MergeState, err
}

// unlistedChecksChanged covers the checks that no ETag speaks for.
func (l *poller) unlistedChecksChanged(ctx context.Context, t *item.Thread) (bool, error) {
	if !t.Checks.Overall {
		return t.Checks.Unreadable || t.Checks.Versions.Paged, nil
	}
	state, err := l.pullStatus(ctx, l.repo, Pull{Thread: t}).rollup(t.Refs.Head)
	if err != nil {
		return t.Checks.Versions.Rollup != "", nil // the state that the card shows can no longer be read
	}
	return state != t.Checks.Versions.Rollup, nil
}
