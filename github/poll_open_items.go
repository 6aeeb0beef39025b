package github

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// pollOpenItems checks the unsettled items for what no listing of updates shows: a thread
// that was deleted or moved, a comment that was edited or deleted, a rerun of an old
// workflow run, or an item that ended before the first poll.
func (p *poller) pollOpenItems(ctx context.Context) error {
	others, othersErr := p.rereadItems(ctx, item.KindDiscussion, item.KindDeployment, item.KindWorkflow)
	threads, threadsErr := p.compareOpenThreads(ctx)
	comments, commentsErr := p.rereadWaitingComments(ctx)
	if signals := slices.Concat(others, threads, comments); len(signals) > 0 {
		if err := p.confirmRepo(ctx); err != nil {
			return err
		}
		if err := p.saveSignals(signals...); err != nil {
			return err
		}
	}
	return cmp.Or(othersErr, threadsErr, commentsErr)
}

// rereadItems reads each unsettled item of the given kinds. It returns what it learned,
// and the first failure.
func (p *poller) rereadItems(ctx context.Context, kinds ...item.Kind) (signals []item.Signal, firstErr error) {
	items, err := p.store.Unsettled()
	if err != nil {
		return nil, err
	}
	for _, it := range items {
		if !slices.Contains(kinds, it.Kind) {
			continue
		}
		found, err := p.rereadItem(ctx, it)
		if AffectsAllCalls(ctx, err) {
			return signals, err
		}
		signals = append(signals, found...)
		firstErr = cmp.Or(firstErr, ignoreDenied(err))
	}
	return signals, firstErr
}

func (p *poller) rereadItem(ctx context.Context, it item.Item) ([]item.Signal, error) {
	it.Repo = p.repo
	if it.Kind == item.KindWorkflow {
		return p.rereadWorkflow(ctx, it.Workflow) // it stays red even if its run is deleted
	}
	signals, err := p.client.Read(ctx, it)
	if isGoneOrMoved(err) {
		return p.goneSignals(it, err), nil
	}
	return signals, err
}

// goneSignals ends an item after err has shown that it was deleted or moved.
func (p *poller) goneSignals(it item.Item, err error) []item.Signal {
	how := item.Deleted
	if isMoved(err) {
		how = item.Moved
	}
	return []item.Signal{it.GoneSignal(p.repo, how, time.Now())}
}

// rereadWorkflow reads a red workflow's failed run, and the newer runs on its branch.
func (p *poller) rereadWorkflow(ctx context.Context, w *item.Workflow) ([]item.Signal, error) {
	if w.Branch == item.AllTags {
		signals, err := p.client.laterTagPass(ctx, p.repo, *w)
		return fromAPI(signals...), err
	}
	page, err := get[runPage](ctx, p.client, inRepo(p.repo, "/actions/runs?per_page=50&branch=%s", url.QueryEscape(w.Branch)))
	if err != nil {
		return nil, err
	}
	runs := page.Runs
	if !slices.ContainsFunc(runs, func(r run) bool { return r.ID == w.Red.ID }) {
		var red run
		red, err = get[run](ctx, p.client, inRepo(p.repo, "/actions/runs/%d", w.Red.ID))
		if err == nil {
			runs = append(runs, red)
		}
	}
	var signals []item.Signal
	for _, r := range runs {
		if r.Workflow == w.ID && r.Number >= w.Red.Number && !w.IsExcused(r.item()) {
			signals = append(signals, p.runSignals(r)...)
		}
	}
	return fromAPI(signals...), err // the newer runs count even if the failed one could not be read
}

// compareOpenThreads compares the issues and pull requests that pager takes to be open
// with GitHub's listing of open ones, and reads each that is not listed. It returns what
// it learned, and the first failure.
func (p *poller) compareOpenThreads(ctx context.Context) (signals []item.Signal, firstErr error) {
	unlisted, err := p.storedOpenThreads()
	if err != nil || len(unlisted) == 0 {
		return nil, err
	}
	at := time.Now()
	_, err = scan(ctx, p, inRepo(p.repo, "/issues?state=open&per_page=100"), "", func(page []thread) (more bool) {
		for _, t := range page {
			if it := unlisted[t.Number]; it.Thread != nil && t.wasEditedSince(it.Thread.Header) {
				signals = append(signals, t.readSignal(it.Kind, p.repo, at))
			}
			delete(unlisted, t.Number)
		}
		return len(unlisted) > 0
	})
	if err != nil {
		return nil, err
	}
	for number, it := range unlisted {
		found, err := p.readUnlistedThread(ctx, it, number)
		if AffectsAllCalls(ctx, err) {
			return signals, err
		}
		signals = append(signals, found...)
		firstErr = cmp.Or(firstErr, ignoreDenied(err))
	}
	return signals, firstErr
}

// wasEditedSince reports whether a thread's title or body differs from the stored one.
func (t *thread) wasEditedSince(stored item.ThreadHeader) bool {
	return truncate.Runes(t.Title, maxTitle) != stored.Title || excerpt(t.Body) != stored.Text
}

// storedOpenThreads returns the unsettled items by the number of each issue or pull
// request that they take to be open. A dependency update can have several.
func (p *poller) storedOpenThreads() (map[int]item.Item, error) {
	items, err := p.store.Unsettled()
	if err != nil {
		return nil, err
	}
	open := map[int]item.Item{}
	for _, it := range items {
		switch {
		case it.Dependency != nil:
			for _, pull := range it.Dependency.Open() {
				if pull.Repo.ID == p.repo.ID {
					open[pull.Number] = it
				}
			}
		case it.Thread != nil && it.Kind != item.KindDiscussion && it.Thread.Header.Ended == "":
			open[it.Thread.Number] = it
		}
	}
	return open, nil
}

// readUnlistedThread finds out why a thread is not among the open ones.
func (p *poller) readUnlistedThread(ctx context.Context, it item.Item, number int) ([]item.Signal, error) {
	if it.Kind == item.KindIssue {
		return p.rereadItem(ctx, it)
	}
	pull, err := p.client.Pull(ctx, p.repo, number)
	if isGone(err) && it.Kind == item.KindPull { // GitHub removes a spammer's pull requests
		return p.goneSignals(it, err), nil
	}
	return pull.Signals, err
}

// threadsRereadAnHour bounds the threads whose comments [poller.rereadWaitingComments]
// reads. If there are more, each hour takes the next ones.
const threadsRereadAnHour = 30

// rereadWaitingComments finds the edits and deletions of comments that did not change
// their thread's updated_at. It returns what it learned, and the first failure.
func (p *poller) rereadWaitingComments(ctx context.Context) (signals []item.Signal, firstErr error) {
	items, err := p.store.Unsettled()
	if err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, func(it item.Item) bool { return it.Thread == nil || len(it.Thread.WaitingComments()) == 0 })
	slices.SortFunc(items, func(a, b item.Item) int { return cmp.Compare(a.ID, b.ID) })
	hour := int(time.Now().Unix() / 3600)
	for n := range min(len(items), threadsRereadAnHour) {
		it := items[(hour*threadsRereadAnHour+n)%len(items)]
		it.Repo = p.repo
		found, err := p.client.rereadComments(ctx, it, func(item.Activity) bool { return true })
		signals = append(signals, found...)
		if AffectsAllCalls(ctx, err) {
			return signals, err
		}
		firstErr = cmp.Or(firstErr, ignoreDenied(err))
	}
	return signals, firstErr
}
