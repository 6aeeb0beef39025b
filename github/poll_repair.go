package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// repair looks for the ends that no list of changes shows: a thread that was
// deleted or moved, a rerun of an old run, or whatever ended before the first look.
func (l *look) repair(ctx context.Context) error {
	signals, err := l.reread(ctx, func(it item.Item) bool {
		return it.Kind == item.KindDiscussion || it.Kind == item.KindDeployment || it.Kind == item.KindWorkflow
	})
	if err != nil {
		return err
	}
	ended, err := l.endedThreads(ctx)
	if signals = append(signals, ended...); err != nil || len(signals) == 0 {
		return err
	}
	return l.Store(Haul{Position: l.position, Repo: l.repo, Signals: signals})
}

// reread asks about some of the unsettled items, one by one.
func (l *look) reread(ctx context.Context, wanted func(item.Item) bool) (all []item.Signal, err error) {
	items, err := l.Unsettled()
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
		if it.Kind == item.KindDiscussion && HasStatus(err, http.StatusNotFound) {
			signals = []item.Signal{it.Gone(l.repo, item.Deleted, time.Now())}
		} else if optional(err) != nil {
			return nil, err
		}
		all = append(all, signals...)
	}
	return all, err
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
// among the open ones.
func (l *look) endedThreads(ctx context.Context) (signals []item.Signal, err error) {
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
		if optional(err) != nil {
			return nil, err
		}
		signals = append(signals, found...)
	}
	return signals, nil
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
		return pull.Signals, err
	}
	at := time.Now()
	t, err := get[thread](ctx, l.Client, in(l.repo, "/issues/%d", number))
	switch {
	case HasStatus(err, http.StatusNotFound, http.StatusGone):
		return []item.Signal{it.Gone(l.repo, item.Deleted, at)}, nil
	case err != nil:
		return nil, err
	case t.Node != it.Thread.Page.Node && !strings.HasPrefix(t.URL, l.repo.URL+"/"): // it answers from its new place
		return []item.Signal{it.Gone(l.repo, item.Moved, at)}, nil
	default:
		return asked(t.signal(it.Kind, l.repo, item.SeqRead(at))), nil
	}
}
