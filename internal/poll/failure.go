package poll

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// A feedFailure is why the last poll of a feed failed.
type feedFailure struct {
	repo string
	what string // the feed's name, or "anything" if the repository itself was refused
	why  string
}

// A failureLog keeps the feeds that are failing, for health. It is safe for concurrent use.
type failureLog struct {
	log *slog.Logger

	mu           sync.Mutex
	byRepo       map[int64]map[string]feedFailure // by repository id, then by feed
	rateLimitEnd time.Time                        // of the last rate limit that was logged
}

// note records the result of a poll. It logs a failure only when it is new.
func (l *failureLog) note(repo item.Repo, feed github.Feed, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	tokenRefused := github.HasStatus(err, http.StatusUnauthorized) // health reports that by itself
	if err == nil || tokenRefused {
		delete(l.byRepo[repo.ID], feed.Name)
		return
	}
	if l.byRepo[repo.ID] == nil {
		l.byRepo[repo.ID] = map[string]feedFailure{}
	}
	failures := l.byRepo[repo.ID]
	previous := failures[feed.Name]

	failure := feedFailure{repo: repo.Name, what: feed.Name, why: err.Error()}
	if feed.IsRepo() && github.Refusal(err) != nil {
		failure.what = "anything"
		clear(failures)
	}
	failures[feed.Name] = failure

	isNew := failure != previous
	if end, limited := github.RetryAt(err); limited { // every feed runs into the same limit
		isNew = !end.Equal(l.rateLimitEnd)
		l.rateLimitEnd = end
	}
	if isNew && !github.IsOff(err) {
		l.log.Warn("A poll failed", "repository", repo.ID, "feed", feed.Name, "error", err)
	}
}

func (l *failureLog) forget(repoID int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byRepo, repoID)
}

// notes returns one note for each kind of failure, however many repositories have it.
func (l *failureLog) notes() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	type kind struct{ what, why string }
	repos := map[kind][]string{}
	for _, failures := range l.byRepo {
		for _, failure := range failures {
			k := kind{what: failure.what, why: failure.why}
			repos[k] = append(repos[k], failure.repo)
		}
	}
	var notes []string
	for k, names := range repos {
		where := slices.Min(names)
		if len(names) > 1 {
			where += fmt.Sprintf(" and %d more", len(names)-1)
		}
		notes = append(notes, fmt.Sprintf("pager cannot poll %s in %s (%s)", k.what, where, k.why))
	}
	slices.Sort(notes)
	return notes
}
