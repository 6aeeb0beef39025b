package poll

import (
	"slices"

	"github.com/pager/pager/github"
)

// A queue holds the due feeds of one priority. The hinted ones come first, and otherwise
// the oldest.
type queue struct {
	priority github.Priority
	// free is how many more of them may be polled at the same time. It starts at more than
	// one, so that a repository that hangs or has many changes does not delay all the others.
	free    int
	waiting []*watchedFeed
}

// pollsAtOnce is how many feeds of each priority are polled at the same time.
const pollsAtOnce = 4

// add puts a feed in the queue, and takes it out of any other. If it is here already, it keeps its place.
func (q *queue) add(f *watchedFeed) {
	if f.queue == q {
		return
	}
	f.leaveQueue()
	f.queue = q
	place := len(q.waiting)
	for f.isHinted() && place > 0 && !q.waiting[place-1].isHinted() {
		place--
	}
	q.waiting = slices.Insert(q.waiting, place, f)
}

func (f *watchedFeed) leaveQueue() {
	if q := f.queue; q != nil {
		i := slices.Index(q.waiting, f)
		q.waiting = slices.Delete(q.waiting, i, i+1)
		f.queue = nil
	}
}
