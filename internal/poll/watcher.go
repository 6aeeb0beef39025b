package poll

import (
	"context"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/records"
)

const (
	// webhooksArriveFor is how long after a webhook a repository is polled at the slower period.
	webhooksArriveFor = 24 * time.Hour

	// activeFor is how long a repository is active after a hint of news. It covers the time
	// from a push until its workflow runs are listed, and the time that most checks take.
	activeFor = 15 * time.Minute

	// repoIsFreshFor is how long a read of the repository itself vouches for its privacy.
	repoIsFreshFor = time.Minute

	// A refusal counts against the hourly rate limit, unlike "not modified". So a refused
	// feed is paused for at least pauseAfterRefusal, or for pauseWhileOff if its feature
	// is turned off.
	pauseAfterRefusal = 15 * time.Minute
	pauseWhileOff     = 6 * time.Hour
)

// A watcher is what the [dispatcher] knows of one repository. Only the dispatcher's
// goroutine uses it, except that a running poll has the store to itself.
type watcher struct {
	repo  records.Repo // as of this period
	store *repoStore
	state github.PollState // as of the last poll that has ended
	feeds []*watchedFeed   // in the order of [github.Feeds]

	polling     bool      // one of its feeds is being polled; two never are at once
	hidden      bool      // it is not worth polling: it is no longer watched, or GitHub does not show it
	lostParts   int       // how many parts were unreadable in the last period
	activeUntil time.Time // see [activeFor]
	repoReadAt  time.Time
}

// A watchedFeed is one feed of one repository.
type watchedFeed struct {
	github.Feed
	watcher *watcher

	queue       *queue          // where it waits, or nil
	hinted      github.Priority // what hints have asked for since its last poll; the sweep's if nothing
	lastPolled  time.Time       // the start of the period of its last poll; zero if that failed
	pausedUntil time.Time
	succeeded   bool // some poll of it has, since the start
}

func newWatcher(cfg *Config, repoID int64) *watcher {
	w := &watcher{store: &repoStore{cfg: cfg, repoID: repoID}}
	for _, feed := range github.Feeds() {
		w.feeds = append(w.feeds, &watchedFeed{Feed: feed, watcher: w})
	}
	// If this fails, so does the first poll, which reports it.
	_, _ = w.store.load()
	w.state = w.store.state
	return w
}

func (w *watcher) repoFeed() *watchedFeed { return w.feeds[0] }

func (w *watcher) getsWebhooks(now time.Time) bool {
	return now.Sub(w.repo.Delivered) < webhooksArriveFor
}

// isActive reports whether something has happened lately that more may follow from.
func (w *watcher) isActive(now time.Time) bool {
	return now.Before(w.activeUntil) || w.state.AwaitsRun(now)
}

// followAccess takes in what the access checks have found. If access to a part has
// returned, it makes every feed due.
func (w *watcher) followAccess(lost records.Unreadable) {
	if len(lost.Losses) < w.lostParts {
		for _, f := range w.feeds {
			f.lastPolled = time.Time{}
			f.pausedUntil = time.Time{}
		}
	}
	w.lostParts = len(lost.Losses)
	w.hidden = lost.Hidden
}

// mayPoll reports whether the feed is worth a try. None is while the repository itself is refused.
func (f *watchedFeed) mayPoll(now time.Time) bool {
	w := f.watcher
	return !w.hidden && !now.Before(f.pausedUntil) && !now.Before(w.repoFeed().pausedUntil)
}

func (f *watchedFeed) isHinted() bool { return f.hinted != github.PrioritySweep }

func (f *watchedFeed) isDue(cfg *Config, now time.Time) bool {
	period := cfg.Period
	if f.watcher.getsWebhooks(now) && !f.NoWebhooks {
		period = cfg.PeriodWithWebhooks
	}
	return f.isHinted() || now.Sub(f.lastPolled) >= max(period, f.MinPeriod)
}

// priority says which queue the feed waits in. many is the result of [Poller.areMany].
func (f *watchedFeed) priority(many bool, now time.Time) github.Priority {
	if !many {
		mustKeepOrder := f.FirstInOrder && !f.succeeded
		if f.MinPeriod > 0 || mustKeepOrder {
			return github.PrioritySoon
		}
		return github.PriorityRoutine
	}
	switch {
	case !f.watcher.isActive(now):
		return f.hinted
	case f.IsRuns(): // no hint tells that a run has ended
		return github.PriorityNews
	default:
		return max(f.hinted, github.PrioritySoon)
	}
}

// isFirstPoll reports whether the feed's next poll is its first, which trusts that the
// repository has just been read.
func (f *watchedFeed) isFirstPoll() bool {
	return !f.IsRepo() && !f.succeeded && !f.watcher.state.HasPolled(f.Name)
}

// pollFeed polls one feed of a repository. It keeps GitHub's failures for health, and logs pager's own.
func (p *Poller) pollFeed(ctx context.Context, store *repoStore, feed github.Feed, priority github.Priority) error {
	failure, err := p.tryFeed(ctx, store, feed, priority)
	if err != nil {
		p.cfg.Log.Error("A repository could not be polled", "repository", store.repoID, "error", err)
		return err
	}
	return failure
}

// tryFeed returns the poll's failure, or an error if it could not be tried or has panicked.
func (p *Poller) tryFeed(ctx context.Context, store *repoStore, feed github.Feed, priority github.Priority) (failure, err error) {
	defer catchPanic(&err)
	repo, err := store.load()
	if err != nil {
		return nil, err
	}
	failure = p.cfg.GitHub.Poll(ctx, feed, priority, repo.Repo, store.state, store)
	if ctx.Err() == nil {
		p.failures.note(repo.Repo, feed, failure)
		p.access.notePoll(repo.Repo, feed, failure)
	}
	return failure, nil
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
