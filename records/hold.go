package records

import (
	"sync"
	"time"

	"github.com/pager/pager/item"
)

// holds are the items whose renders wait a moment, because news that may settle them is on
// its way. They are not stored: after a restart the cards simply go out.
type holds struct {
	mu     sync.Mutex
	byItem map[item.ID]*time.Timer
}

// Hold makes [Records.NextPending] skip an item for a short time, or until [Records.Release].
// Holding an item that is held does not add to the time.
func (r *Records) Hold(id item.ID, d time.Duration) {
	r.holds.mu.Lock()
	defer r.holds.mu.Unlock()
	if r.holds.byItem[id] == nil {
		r.holds.byItem[id] = time.AfterFunc(d, func() { r.Release(id) })
	}
}

// Release ends an item's hold, if it has one.
func (r *Records) Release(id item.ID) {
	r.holds.mu.Lock()
	defer r.holds.mu.Unlock()
	if timer := r.holds.byItem[id]; timer != nil {
		timer.Stop()
		delete(r.holds.byItem, id)
		r.NotifyPending()
	}
}

func (h *holds) has(id item.ID) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.byItem[id] != nil
}
