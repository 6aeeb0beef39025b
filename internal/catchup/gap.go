package catchup

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/pager/pager/github"
)

// feedOf names a feed of a repository by its place in [github.Feeds].
type feedOf struct {
	repo int64
	feed int
}

// A gap is a feed whose last reading failed.
type gap struct {
	repo, what, why string
}

// noteGap keeps how a reading went, for health, and logs a failure that is new.
func (w *watch) noteGap(place int, feed github.Feed, repo string, failure error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	key := feedOf{w.id, place}
	if failure == nil || github.HasStatus(failure, http.StatusUnauthorized) { // health has its own words for that
		delete(w.unpolled, key)
		return
	}
	g := gap{repo: repo, what: feed.Name, why: failure.Error()}
	if place == details && github.Refusal(failure) != nil {
		g.what = "anything"
		for other := details + 1; other < len(github.Feeds()); other++ {
			delete(w.unpolled, feedOf{w.id, other})
		}
	}
	isNew := g != w.unpolled[key]
	if end, limited := github.RetryAt(failure); limited { // every feed runs into the same one
		isNew, w.limitEnd = !end.Equal(w.limitEnd), end
	}
	if isNew && !github.IsOff(failure) {
		w.Log.Warn("A poll failed", "repository", w.id, "feed", feed.Name, "error", failure)
	}
	w.unpolled[key] = g
}

func (w *watch) forgetGaps() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for place := range github.Feeds() {
		delete(w.unpolled, feedOf{w.id, place})
	}
}

// gapNotes says each thing that is wrong once, however many repositories share it.
func gapNotes(gaps map[feedOf]gap) (notes []string) {
	repos := map[gap][]string{}
	for g := range maps.Values(gaps) {
		kind := gap{what: g.what, why: g.why}
		repos[kind] = append(repos[kind], g.repo)
	}
	for g, names := range repos {
		where := slices.Min(names)
		if len(names) > 1 {
			where += fmt.Sprintf(" and %d more", len(names)-1)
		}
		notes = append(notes, fmt.Sprintf("pager cannot poll %s in %s (%s)", g.what, where, g.why))
	}
	slices.Sort(notes)
	return notes
}
