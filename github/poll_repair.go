package github

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// repair looks for what no list of changes shows: a thread that was deleted or moved,
// a comment that was withdrawn, a rerun of an old run, or whatever ended before the first look.
func (l *poller) repair(ctx context.Context) error {
	others, othersErr := l.reread(ctx, func(it item.Item) bool {
		return it.Kind == item.KindDiscussion || it.Kind == item.KindDeployment || it.Kind == item.KindWorkflow
	})
	threads, threadsErr := l.repairThreads(ctx)
	quotes, quotesErr := l.rereadQuotes(ctx)
	if err := l.storeConfirmed(ctx, slices.Concat(others, threads, quotes)); err != nil {
		return err
	}
	return cmp.Or(othersErr, threadsErr, quotesErr)
}

// reread asks about some of the unsettled items, one by one. It returns what it
// learned, and the first failure.
func (l *poller) reread(ctx context.Context, wanted func(item.Item) bool) (all []item.Signal, failure error) {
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
		if affectsAllCalls(ctx, err) {
			return all, err
		}
		if it.Kind != item.KindWorkflow && isGoneOrMoved(err) { // a workflow is red even if its run is deleted
			signals = l.gone(it, err)
		}
		all, failure = append(all, signals...), cmp.Or(failure, ignoreDenied(err))
	}
	return all, failure
}

// gone ends an item whose read has shown that it is no longer in the repository.
func (l *poller) gone(it item.Item, err error) []item.Signal {
	how := item.Deleted
	if isMoved(err) {
		how = item.Moved
	}
	return []item.Signal{it.GoneSignal(l.repo, how, time.Now())}
}

// readWorkflow reads a red workflow's failed run, and the newest on its branch.
func (l *poller) readWorkflow(ctx context.Context, it item.Item) (signals []item.Signal, err error) {
	w := it.Workflow
	page, err := get[runPage](ctx, l.Client, inRepo(l.repo, "/actions/runs?per_page=50&branch=%s", url.QueryEscape(w.Branch)))
	if err == nil && !slices.ContainsFunc(page.Runs, func(r run) bool { return r.ID == w.Red.ID }) {
		var red run
		red, err = get[run](ctx, l.Client, inRepo(l.repo, "/actions/runs/%d", w.Red.ID))
		page.Runs = append(page.Runs, red)
	}
	for _, r := range page.Runs {
		if r.Workflow == w.ID && r.Number >= w.Red.Number {
			signals = append(signals, l.runSignals(r)...)
		}
	}
	return fromAPI(signals...), err
}

// repairThreads compares the unsettled issues and pull requests with the list of open
// ones, and asks about those that it lacks. It returns what it learned, and the first failure.
func (l *poller) repairThreads(ctx context.Context) (signals []item.Signal, failure error) {
	doubted, err := l.openThreads()
	if err != nil || len(doubted) == 0 {
		return nil, err
	}
	at := time.Now()
	_, err = scan(ctx, l, inRepo(l.repo, "/issues?state=open&per_page=100"), "", func(page []thread) bool {
		for _, t := range page {
			if it := doubted[t.Number]; it.Thread != nil && t.rewrites(it.Thread.Header) {
				signals = append(signals, fromAPI(t.signal(it.Kind, l.repo, item.SeqRead(at)))...)
			}
			delete(doubted, t.Number)
		}
		return len(doubted) > 0
	})
	if err != nil {
		return nil, err
	}
	for number, it := range doubted {
		found, err := l.missingThread(ctx, it, number)
		if affectsAllCalls(ctx, err) {
			return signals, err
		}
		signals, failure = append(signals, found...), cmp.Or(failure, ignoreDenied(err))
	}
	return signals, failure
}

// rewrites reports whether a thread's title or body is no longer what is stored.
func (t thread) rewrites(page item.ThreadHeader) bool {
	return cut(t.Title, maxTitle) != page.Title || excerpt(t.Body) != page.Text
}

// openThreads returns the unsettled items by the number of each issue or pull
// request that they take to be open.
func (l *poller) openThreads() (map[int]item.Item, error) {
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
		case it.Thread != nil && it.Kind != item.KindDiscussion && it.Thread.Header.Ended == "":
			open[it.Thread.Number] = it
		}
	}
	return open, err
}

func (l *poller) missingThread(ctx context.Context, it item.Item, number int) ([]item.Signal, error) {
	if it.Kind != item.KindIssue {
		pull, err := l.Pull(ctx, l.repo, number)
		if isGone(err) && it.Kind == item.KindPull { // GitHub removes a spammer's
			return l.gone(it, err), nil
		}
		return pull.Signals, err
	}
	at := time.Now()
	t, err := get[thread](ctx, l.Client, inRepo(l.repo, "/issues/%d", number))
	switch {
	case isGoneOrMoved(err):
		return l.gone(it, err), nil
	case err != nil:
		return nil, err
	default:
		return fromAPI(t.signal(it.Kind, l.repo, item.SeqRead(at))), nil
	}
}
