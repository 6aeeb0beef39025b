package catchup

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const (
	// arriving is how long after a webhook a repository is taken to have them.
	arriving = 24 * time.Hour

	// A refusal, unlike "not modified", counts against the hourly limit, so a
	// refused feed waits: four of its periods, but at least refusedWait.
	refusedWait = 15 * time.Minute
	offWait     = 6 * time.Hour

	// details is the place in [github.Feeds] of the repository itself.
	details = 0
)

// A watch polls one repository. Only its own goroutine uses it.
type watch struct {
	*Catchup
	id       int64
	position github.PollState
	read     map[int]time.Time // when each feed was last read, by its place
	held     map[int]time.Time // until when each is left alone, after a refusal
	lost     int               // how many parts were unreadable at the last visit
}

func (c *Catchup) watch(ctx context.Context, id int64, turns chan struct{}) {
	w := &watch{Catchup: c, id: id, read: map[int]time.Time{}, held: map[int]time.Time{}}
	for {
		select {
		case turns <- struct{}{}:
		case <-ctx.Done():
			return
		}
		began := time.Now()
		if err := w.visit(ctx, began); err != nil && ctx.Err() == nil {
			c.Log.Error("A repository could not be polled", "repository", id, "error", err)
		}
		<-turns
		select {
		case <-time.After(c.Every - time.Since(began)):
		case <-ctx.Done():
			return
		}
	}
}

// visit reads the feeds that are due. What goes wrong with one is noted for
// health; the error is for what keeps them all from being tried.
func (w *watch) visit(ctx context.Context, now time.Time) (err error) {
	defer catchPanic(&err)
	if hidden, err := w.followAccess(); hidden || err != nil {
		return err
	}
	for place, feed := range github.Feeds() {
		repo, err := w.load()
		if err != nil || ctx.Err() != nil || place != details && (w.position.DefaultBranch == "" || now.Before(w.held[details])) {
			return err // nothing else can be read without the repository's details
		}
		if now.Sub(w.read[place]) < max(w.period(repo, now), feed.Every) || now.Before(w.held[place]) {
			continue
		}
		failure := w.GitHub.Poll(ctx, feed, repo.Repo, w.position, w)
		if ctx.Err() != nil {
			break
		}
		if w.held[place] = w.retryAt(failure, now, place, feed); failure == nil {
			w.read[place] = now
		}
		w.noteGap(place, feed, repo.Name, failure)
	}
	return nil
}

func (w *watch) period(repo records.Repo, now time.Time) time.Duration {
	if w.Webhooks && now.Sub(repo.Delivered) < arriving {
		return w.Hooked
	}
	return w.Every
}

// retryAt returns the time before which a feed is not worth another try.
func (w *watch) retryAt(failure error, now time.Time, place int, feed github.Feed) time.Time {
	switch at, limited := github.RetryAt(failure); {
	case limited:
		return at
	case failure == nil || github.Refusal(failure) == nil && place == details:
		return time.Time{}
	case github.Refusal(failure) == nil:
		return now.Add(feed.Every / 4) // a slow feed is too costly to read every minute
	case github.IsOff(failure):
		return now.Add(offWait)
	case place == details:
		return now.Add(refusedWait)
	default:
		return now.Add(max(4*feed.Every, refusedWait))
	}
}

// load reads the repository, and at first also how far it has been polled.
func (w *watch) load() (records.Repo, error) {
	return records.Read(w.Records, func(tx *store.Tx) (repo records.Repo, err error) {
		if w.position.Cursors == nil {
			w.position, err = polls.Get(tx, store.IntKey(w.id))
		}
		if _, damaged := errors.AsType[*store.DamagedError](err); err != nil && !damaged && !errors.Is(err, store.ErrNotFound) {
			return repo, err
		}
		return w.Records.Repo(tx, w.id)
	})
}

// followAccess reports whether the repository is hidden, and so not worth polling.
// When access to a part has returned, it makes every feed due.
func (w *watch) followAccess() (hidden bool, err error) {
	u, err := records.Read(w.Records, func(tx *store.Tx) (records.Unreadable, error) { return w.Records.Unreadable(tx, w.id, "") })
	if err != nil {
		return false, err
	}
	if len(u.Losses) < w.lost {
		clear(w.read)
		clear(w.held)
	}
	w.lost = len(u.Losses)
	if u.Hidden {
		w.forgetGaps() // health tells of the repository as a whole
	}
	return u.Hidden, nil
}
