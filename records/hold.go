package records

import (
	"sync"
	"time"

	"github.com/pager/pager/item"
)

// holds are the items whose renders wait a moment, because news that would change them is on
// its way. They are not stored: after a restart the cards simply go out.
type holds struct {
	mu     sync.Mutex
	byItem map[item.ID]map[Awaited]*time.Timer
}

// Awaited is the news that a hold waits for. An item can be held for several.
type Awaited int

// What a hold can wait for.
const (
	AwaitedPermission Awaited = iota // whether an outsider is really a maintainer
	AwaitedComments                  // the comments that a transferred issue came with
	AwaitedChoices                   // the labels or merge methods that a prompt offers
)

// Hold makes [Records.NextPending] skip an item for a short time, or until [Records.Release].
// Holding an item again for the same news does not add to the time.
func (r *Records) Hold(id item.ID, news Awaited, d time.Duration) {
	r.holds.mu.Lock()
	defer r.holds.mu.Unlock()
	if r.holds.byItem[id] == nil {
		r.holds.byItem[id] = map[Awaited]*time.Timer{}
	}
	if r.holds.byItem[id][news] == nil {
		r.holds.byItem[id][news] = time.AfterFunc(d, func() { r.Release(id, news) })
	}
}

// Release ends an item's hold for some news, if it has one.
func (r *Records) Release(id item.ID, news Awaited) {
	r.holds.mu.Lock()
	defer r.holds.mu.Unlock()
	timers := r.holds.byItem[id]
	if timers[news] == nil {
		return
	}
	timers[news].Stop()
	delete(timers, news)
	if len(timers) == 0 {
		delete(r.holds.byItem, id)
		r.NotifyPending()
	}
}

func (h *holds) has(id item.ID) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.byItem[id] != nil
}
