package poll

import (
	"sync"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// How long pager goes without evidence before it checks access. A loss is seen within
// 36 minutes. It is a problem once the second check after that has failed too, which
// takes up to 22 minutes more.
const (
	checkAfterCheck   = 30 * time.Minute
	checkAfterPoll    = 35 * time.Minute
	checkWhileLost    = 10 * time.Minute
	checkWhileDeleted = 6 * time.Hour // GitHub can restore a deleted repository
)

// A repoKey identifies a repository by its id, or by its name if GitHub has never shown it.
type repoKey struct {
	id   int64
	name string
}

func keyOf(id int64, name string) repoKey {
	if id != 0 {
		return repoKey{id: id}
	}
	return repoKey{name: name}
}

// repoAccess is what polls and checks have shown of one repository since the start.
type repoAccess struct {
	readableUntil map[item.RepoPart]time.Time // a part needs no check before this time
	lastCheck     time.Time
	lastResult    github.Access
	denied        bool // a poll was, since the last check
}

// An accessLog decides which access checks are due. It is safe for concurrent use.
type accessLog struct {
	mu     sync.Mutex
	byRepo map[repoKey]*repoAccess
}

// entry returns a repository's entry, and adds it if need be. The caller holds l.mu.
func (l *accessLog) entry(repo item.Repo) *repoAccess {
	key := keyOf(repo.ID, repo.Name)
	if l.byRepo[key] == nil {
		l.byRepo[key] = &repoAccess{readableUntil: map[item.RepoPart]time.Time{}}
	}
	return l.byRepo[key]
}

// notePoll records the result of a poll. A success puts off the check of the feed's part.
// A denial makes that check due, since only a check records a loss.
func (l *accessLog) notePoll(repo item.Repo, feed github.Feed, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.entry(repo)
	switch {
	case err == nil && feed.Part != "":
		entry.readableUntil[feed.Part] = time.Now().Add(checkAfterPoll)
	case github.Denied(err) && feed.IsRepo():
		clear(entry.readableUntil)
		entry.denied = true
	case github.Denied(err) && !github.IsOff(err) && feed.Part != "":
		delete(entry.readableUntil, feed.Part)
		entry.denied = true
	}
}

func (l *accessLog) wasDenied(repo item.Repo) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entry(repo).denied
}

// noteCheck records the result of a check of some parts.
func (l *accessLog) noteCheck(repo item.Repo, parts []item.RepoPart, result github.Access) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.entry(repo)
	entry.lastCheck = time.Now()
	entry.lastResult = result
	entry.denied = false
	for _, part := range parts {
		entry.readableUntil[part] = entry.lastCheck.Add(checkAfterCheck)
	}
}

// due returns the parts of a repository to check now, and the result of its last check.
// lost is what the records say cannot be read in it.
func (l *accessLog) due(repo item.Repo, lost records.Unreadable, now time.Time) ([]item.RepoPart, github.Access) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.entry(repo)
	isDue := func(part item.RepoPart) bool {
		// A check's result replaces all the recorded losses, so a repository that has
		// one is checked as a whole.
		switch {
		case lost.Deleted:
			return now.Sub(entry.lastCheck) >= checkWhileDeleted
		case len(lost.Losses) > 0:
			return now.Sub(entry.lastCheck) >= checkWhileLost
		default:
			return !now.Before(entry.readableUntil[part])
		}
	}
	var parts []item.RepoPart
	for _, part := range item.RepoParts() {
		if isDue(part) {
			parts = append(parts, part)
		}
	}
	return parts, entry.lastResult
}
