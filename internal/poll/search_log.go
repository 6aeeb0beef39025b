package poll

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pager/pager/github"
)

// A search is the state of one search for repositories.
type search struct {
	finished time.Time // zero if it has not
	nextPage int       // where an unfinished search resumes
	note     string    // for health, if GitHub would not show the repositories
}

// isDue reports whether to run the search. A refused one runs again sooner than its
// period, so that someone who has fixed the token's access does not wait for hours.
func (s search) isDue(period time.Duration, now time.Time) bool {
	if s.note != "" {
		period = pauseAfterRefusal
	}
	return now.Sub(s.finished) >= period
}

// A searchLog keeps the state of each search since the start. It is safe for concurrent use.
type searchLog struct {
	mu   sync.Mutex
	byID map[string]search
}

func (l *searchLog) get(id string) search {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byID[id]
}

func (l *searchLog) set(id string, s search) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byID[id] = s
}

// finish records that a search for something ended in err, which may be nil. If GitHub hid
// what was searched for, it keeps a note. It returns any other error, and the search stays due.
func (l *searchLog) finish(id, searchedFor string, err error) error {
	switch {
	case err == nil:
		l.set(id, search{finished: time.Now()})
	case github.IsHidden(err):
		l.set(id, search{finished: time.Now(), note: fmt.Sprintf("the token cannot see %s (%v)", searchedFor, err)})
	default:
		return err
	}
	return nil
}

func (l *searchLog) isEmpty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.byID) == 0
}

func (l *searchLog) notes() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var notes []string
	for _, id := range slices.Sorted(maps.Keys(l.byID)) {
		if note := l.byID[id].note; note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}
