package poll

import (
	"context"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const (
	// webhooksArriveFor is how long after a webhook a repository is polled at the slower period.
	webhooksArriveFor = 24 * time.Hour

	// A refusal counts against the hourly rate limit, unlike "not modified". So a refused
	// feed is paused for at least pauseAfterRefusal, or for pauseWhileOff if its feature
	// is turned off.
	pauseAfterRefusal = 15 * time.Minute
	pauseWhileOff     = 6 * time.Hour
)

// A watcher polls one repository. Only its own goroutine uses it.
type watcher struct {
	poller *Poller
	repoID int64
	store  *repoStore

	lastPolled  map[string]time.Time // when each feed last succeeded, by its name
	pausedUntil map[string]time.Time // likewise, after a failure
	lostParts   int                  // how many parts were unreadable in the last round
}

func (p *Poller) newWatcher(repoID int64) *watcher {
	return &watcher{
		poller: p, repoID: repoID, store: &repoStore{cfg: &p.cfg, repoID: repoID},
		lastPolled: map[string]time.Time{}, pausedUntil: map[string]time.Time{},
	}
}

// run polls until ctx ends. It holds a place in the semaphore during each round.
func (w *watcher) run(ctx context.Context, semaphore chan struct{}) {
	cfg := &w.poller.cfg
	for {
		select {
		case semaphore <- struct{}{}:
		case <-ctx.Done():
			return
		}
		began := time.Now()
		err := w.pollDueFeeds(ctx, began)
		<-semaphore
		if err != nil && ctx.Err() == nil {
			cfg.Log.Error("A repository could not be polled", "repository", w.repoID, "error", err)
		}
		if backoff.Sleep(ctx, cfg.Period-time.Since(began)) != nil {
			return
		}
	}
}

// pollDueFeeds is one round. A feed's failure is kept for health and is not returned.
// The error is for what keeps all feeds from being tried.
func (w *watcher) pollDueFeeds(ctx context.Context, now time.Time) (err error) {
	defer catchPanic(&err)
	hidden, err := w.followAccess()
	if err != nil || hidden {
		return err
	}
	for _, feed := range github.Feeds() {
		repo, err := w.store.load()
		if err != nil || repo.IsForeign(w.poller.cfg.Policy()) {
			return err
		}
		if w.isDue(feed, repo, now) {
			w.pollFeed(ctx, feed, repo.Repo, now)
		}
		if ctx.Err() != nil {
			return nil
		}
		if feed.IsRepo() {
			// No other feed can be read without the repository itself.
			neverRead := w.store.state.DefaultBranch == ""
			if neverRead || w.isPaused(feed, now) {
				return nil
			}
		}
	}
	return nil
}

func (w *watcher) isPaused(feed github.Feed, now time.Time) bool {
	return now.Before(w.pausedUntil[feed.Name])
}

func (w *watcher) isDue(feed github.Feed, repo records.Repo, now time.Time) bool {
	period := w.poller.cfg.Period
	if now.Sub(repo.Delivered) < webhooksArriveFor && !feed.NoWebhooks {
		period = w.poller.cfg.PeriodWithWebhooks
	}
	return now.Sub(w.lastPolled[feed.Name]) >= max(period, feed.MinPeriod) && !w.isPaused(feed, now)
}

func (w *watcher) pollFeed(ctx context.Context, feed github.Feed, repo item.Repo, now time.Time) {
	err := w.poller.cfg.GitHub.Poll(ctx, feed, repo, w.store.state, w.store)
	if ctx.Err() != nil {
		return
	}
	if err == nil {
		w.lastPolled[feed.Name] = now
	}
	w.pausedUntil[feed.Name] = pauseEnd(feed, err, now)
	w.poller.failures.note(repo, feed, err)
	w.poller.access.notePoll(repo, feed, err)
}

// pauseEnd returns the time before which a feed is not worth another try, after a poll
// that ended in err. It is zero if there is no need to wait.
func pauseEnd(feed github.Feed, err error, now time.Time) time.Time {
	if err == nil {
		return time.Time{}
	}
	if end, limited := github.RetryAt(err); limited {
		return end
	}
	if github.Refusal(err) == nil { // a 5xx, or no answer
		if feed.IsRepo() {
			return time.Time{} // a pause would stop the other feeds too
		}
		return now.Add(feed.MinPeriod / 4) // a slow feed is too costly to retry every minute
	}
	switch {
	case github.IsOff(err):
		return now.Add(pauseWhileOff)
	case feed.IsRepo():
		return now.Add(pauseAfterRefusal)
	default:
		return now.Add(max(4*feed.MinPeriod, pauseAfterRefusal))
	}
}

// followAccess reports whether the access checks have found the repository hidden, and so
// not worth polling. If access to a part has returned, it makes every feed due.
func (w *watcher) followAccess() (hidden bool, err error) {
	recs := w.poller.cfg.Records
	lost, err := records.Read(recs, func(tx *store.Tx) (records.Unreadable, error) { return recs.Unreadable(tx, w.repoID, "") })
	if err != nil {
		return false, err
	}
	if len(lost.Losses) < w.lostParts {
		clear(w.lastPolled)
		clear(w.pausedUntil)
	}
	w.lostParts = len(lost.Losses)
	if lost.Hidden {
		w.poller.failures.forget(w.repoID) // health reports the repository as a whole
	}
	return lost.Hidden, nil
}
