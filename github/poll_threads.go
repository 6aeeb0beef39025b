package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// pollThreads reads the issues and pull requests that were updated, and retries those
// that failed before.
func (p *poller) pollThreads(ctx context.Context) error {
	if err := p.readUpdatedThreads(ctx); ignoreUnchanged(err) != nil {
		return err
	}
	return p.runRetries(ctx, p.retryThread)
}

// readUpdatedThreads reads the threads from the oldest update to the newest. It saves
// after each, so that an interrupted poll can resume.
func (p *poller) readUpdatedThreads(ctx context.Context) error {
	began := time.Now()
	updated, next, err := p.listUpdatedThreads(ctx)
	if err != nil {
		return err
	}
	updated = slices.DeleteFunc(updated, func(t thread) bool { return t.Updated.Before(p.cursor.DoneThrough) })
	if len(updated) == 0 {
		return p.save(next)
	}
	events, eventsErr := p.listIssueEvents(ctx, updated)
	if AffectsAllCalls(ctx, eventsErr) {
		return eventsErr
	}
	progress := p.cursor
	doneThrough := &progress.DoneThrough
	if eventsErr != nil {
		// Comments need not wait for the events. The threads are read again once those can be read.
		doneThrough = &progress.DoneWithoutEvents
	}
	for _, t := range slices.Backward(updated) {
		if t.Updated.Before(*doneThrough) {
			continue
		}
		signals, err := p.readThread(ctx, t, events[t.Number], began)
		switch {
		case AffectsAllCalls(ctx, err):
			return err
		case err == nil:
			p.collect(t.Updated.Time, signals...)
		case !isGoneOrMoved(err):
			p.retryLater(fmt.Sprint("#", t.Number), events[t.Number], err)
		}
		*doneThrough = t.Updated.Time
		if err := p.save(progress); err != nil {
			return err
		}
	}
	if eventsErr != nil {
		return eventsErr
	}
	return p.save(next)
}

// failuresBeforePartialRead is how often a thread must fail, which takes about four
// minutes, before pager goes by the part of it that can be read. That may page for
// something that has been answered, which is better than not paging at all.
const failuresBeforePartialRead = 3

// retryThread reads a thread that an earlier poll could not.
func (p *poller) retryThread(ctx context.Context, key string) error {
	pending := p.retries[key]
	began := time.Now()
	t, err := get[thread](ctx, p.client, inRepo(p.repo, "/issues/%s", strings.TrimPrefix(key, "#")))
	if err != nil {
		return err
	}
	if err := p.confirmRepo(ctx); err != nil {
		return err
	}
	signals, err := p.readThread(ctx, t, pending.Events, began)
	partWillDo := pending.Failures >= failuresBeforePartialRead && !isGoneOrMoved(err)
	if err == nil || partWillDo {
		p.collect(t.Updated.Time, signals...)
	}
	return err
}

// listUpdatedThreads returns the issues and pull requests that were updated since the
// last poll, the most recent first. A first poll takes one page of open ones.
func (p *poller) listUpdatedThreads(ctx context.Context) ([]thread, Cursor, error) {
	if !p.isFirstPoll() {
		listing := inRepo(p.repo, "/issues?state=all&sort=updated&direction=desc&per_page=50")
		return listUpdated(ctx, p, listing, func(t thread) time.Time { return t.Updated.Time })
	}
	var open []thread
	next, err := scan(ctx, p, inRepo(p.repo, "/issues?state=open&%s", newestUpdateFirst), "", func(page []thread) (more bool) {
		open = page
		return false
	})
	next.ETag = "" // later polls use the other listing
	// A first poll can come late. The next one then finds what was said meanwhile in closed threads.
	if newsSince := p.store.NewsSince(); newsSince.Before(next.Since) {
		next.FirstPoll = newsSince
		next.Since = newsSince
	}
	return open, next, err
}

// readThread returns the signals of an issue or a pull request: its present state, and
// what has been done in it since the first poll. If some calls fail, it returns what the
// others gave, and the first failure.
func (p *poller) readThread(ctx context.Context, t thread, events []issueEvent, began time.Time) ([]item.Signal, error) {
	kind := item.KindIssue
	if t.AsPull != nil {
		kind = item.KindPull
	}
	r, err := p.newThreadReader(&t, kind, began)
	if err != nil {
		return nil, err
	}
	// A credential may be allowed to read issues but not pull requests.
	commentsErr := ignoreForbidden(r.readComments(ctx, "issues", t.Comments))
	var pullErr error
	if kind == item.KindPull {
		pullErr = ignoreForbidden(r.readPull(ctx))
	}
	r.addIssueEvents(events)
	if err := cmp.Or(commentsErr, pullErr); err != nil {
		return r.signals(), err
	}
	err = r.readTextChanges(ctx)
	return r.signals(), err
}
