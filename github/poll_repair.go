package github

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// repair looks for the ends that no list of changes shows: a thread that was
// deleted or moved, a rerun of an old run, or whatever ended before the first look.
func (l *look) repair(ctx context.Context) error {
	signals, failure := l.reread(ctx, func(it item.Item) bool {
		return it.Kind == item.KindDiscussion || it.Kind == item.KindDeployment || it.Kind == item.KindWorkflow
	})
	ended, err := l.endedThreads(ctx)
	if failure, signals = cmp.Or(failure, err), append(signals, ended...); len(signals) == 0 {
		return failure
	}
	return cmp.Or(l.Store(Haul{Position: l.position, Repo: l.repo, New: signals}), failure)
}

// reread asks about some of the unsettled items, one by one. It returns what it
// learned, and the first failure.
func (l *look) reread(ctx context.Context, wanted func(item.Item) bool) (all []item.Signal, failure error) {
	items, failure := l.Unsettled()
	for _, it := range items {
		if !wanted(it) {
			continue
		}
		it.Repo = l.repo
		read := l.Read
		if it.Kind == item.KindWorkflow {
			read = l.readWorkflow
		}
		signals, err := read(ctx, it)
		if stopsAll(ctx, err) {
			return all, err
		}
		if it.Kind != item.KindWorkflow && isGone(err) { // a workflow is red even if its run is deleted
			signals = []item.Signal{it.Gone(l.repo, item.Deleted, time.Now())}
		}
		all, failure = append(all, signals...), cmp.Or(failure, optional(err))
	}
	return all, failure
}

// readWorkflow reads a red workflow's failed run, and the newest on its branch.
func (l *look) readWorkflow(ctx context.Context, it item.Item) (signals []item.Signal, err error) {
	w := it.Workflow
	page, err := get[runPage](ctx, l.Client, in(l.repo, "/actions/runs?per_page=50&branch=%s", url.QueryEscape(w.Branch)))
	if err == nil && !slices.ContainsFunc(page.Runs, func(r run) bool { return r.ID == w.Red.ID }) {
		var red run
		red, err = get[run](ctx, l.Client, in(l.repo, "/actions/runs/%d", w.Red.ID))
		page.Runs = append(page.Runs, red)
	}
	for _, r := range page.Runs {
		if r.Workflow == w.ID && r.Number >= w.Red.Number {
			signals = append(signals, l.runSignals(r)...)
		}
	}
	return asked(signals...), err
}

// endedThreads asks about the unsettled issues and pull requests that are not
// among the open ones. It returns what it learned, and the first failure.
func (l *look) endedThreads(ctx context.Context) (signals []item.Signal, failure error) {
	doubted, err := l.openThreads()
	if err != nil || len(doubted) == 0 {
		return nil, err
	}
	_, err = scan(ctx, l, in(l.repo, "/issues?state=open&per_page=100"), "", func(page []thread) bool {
		for _, t := range page {
			delete(doubted, t.Number)
		}
		return len(doubted) > 0
	})
	if err != nil {
		return nil, err
	}
	for number, it := range doubted {
		found, err := l.missingThread(ctx, it, number)
		if stopsAll(ctx, err) {
			return signals, err
		}
		signals, failure = append(signals, found...), cmp.Or(failure, optional(err))
	}
	return signals, failure
}

// openThreads returns the unsettled items by the number of each issue or pull
// request that they take to be open.
func (l *look) openThreads() (map[int]item.Item, error) {
	items, err := l.Unsettled()
	open := map[int]item.Item{}
	for _, it := range items {
		switch {
		case it.Dependency != nil:
			for _, b := range it.Dependency.Open() {
				if b.Repo.ID == l.repo.ID {
					open[b.Number] = it
				}
			}
		case it.Thread != nil && it.Kind != item.KindDiscussion && it.Thread.Page.Ended == "":
			open[it.Thread.Number] = it
		}
	}
	return open, err
}

func (l *look) missingThread(ctx context.Context, it item.Item, number int) ([]item.Signal, error) {
	if it.Kind != item.KindIssue {
		pull, err := l.Pull(ctx, l.repo, number)
		if isGone(err) && it.Kind == item.KindPull { // GitHub removes a spammer's
			return []item.Signal{it.Gone(l.repo, item.Deleted, time.Now())}, nil
		}
		return pull.Signals, err
	}
	at := time.Now()
	t, err := get[thread](ctx, l.Client, in(l.repo, "/issues/%d", number))
	switch {
	case isGone(err):
		return []item.Signal{it.Gone(l.repo, item.Deleted, at)}, nil
	case err != nil:
		return nil, err
	case t.Number != number || t.Node != it.Thread.Page.Node && !l.holds(t): // a rename alone keeps both
		return []item.Signal{it.Gone(l.repo, item.Moved, at)}, nil
	default:
		return asked(t.signal(it.Kind, l.repo, item.SeqRead(at))), nil
	}
}
