package records

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// This file reads the pending renders, for those who carry them out.

// PendingAdded delivers after a commit that stored a pending render. Several such
// commits may deliver only once.
func (r *Records) PendingAdded() <-chan struct{} { return r.pendingAdded }

// NotifyPending makes [Records.PendingAdded] deliver. It never blocks.
func (r *Records) NotifyPending() {
	select {
	case r.pendingAdded <- struct{}{}:
	default:
	}
}

// NextPending returns the next item to render and its lane, or "" if there is none. It goes
// by priority, then by chat, and then by how long an item has waited. It skips each lane
// that isOpen refuses, each item that is held, and each that accept refuses.
func (r *Records) NextPending(isOpen func(Lane) bool, accept func(item.ID) bool) (lane Lane, id item.ID, err error) {
	err = r.View(func(tx *store.Tx) error {
		var rest store.Span
		for {
			first, err := firstEntry(byPending.Range(tx, rest))
			if err != nil || first.Key == "" {
				return err
			}
			lane = laneOf(first.Sort)
			if isOpen(lane) {
				id, err = r.firstAccepted(tx, lane, accept)
				if err != nil || id != "" {
					return err
				}
			}
			rest.From = lane.span().To
		}
	})
	return lane, id, err
}

func (r *Records) firstAccepted(tx *store.Tx, lane Lane, accept func(item.ID) bool) (item.ID, error) {
	for entry, err := range byPending.Range(tx, lane.span()) {
		if err != nil {
			return "", err
		}
		if id := item.ID(entry.Key); !r.holds.has(id) && accept(id) {
			return id, nil
		}
	}
	return "", nil
}

func (l Lane) span() store.Span { return store.Prefix(l.key()) }

// InLane returns up to limit of a lane's items, the oldest first.
func (r *Records) InLane(tx *store.Tx, lane Lane, limit int) ([]item.ID, error) {
	return Keys[item.ID](byPending.Range(tx, lane.span()), limit)
}

// FailedRenders returns the ids of the items whose cards could not be rendered. If cleanups
// is set, it returns instead those for which only the cleanup has failed.
func (r *Records) FailedRenders(cleanups bool) ([]string, error) {
	span := store.Span{To: PriorityCleanup.key()}
	if cleanups {
		span = store.Span{From: PriorityCleanup.key()}
	}
	return Read(r, func(tx *store.Tx) ([]string, error) { return Keys[string](byFailure.Range(tx, span), All) })
}

// maxBacklog is where [Records.Backlog] stops counting.
const maxBacklog = 1000

// Backlog counts the pending renders that are more than cleanup, up to 1,000.
func (r *Records) Backlog() (int, error) {
	span := store.Span{To: PriorityCleanup.key()}
	return Read(r, func(tx *store.Tx) (int, error) {
		waiting := map[item.ID]bool{} // an item can be in both indexes
		for _, index := range []*store.Index[Record]{byPending, byFailure} {
			ids, err := Keys[item.ID](index.Range(tx, span), maxBacklog-len(waiting))
			if err != nil {
				return 0, err
			}
			for _, id := range ids {
				waiting[id] = true
			}
		}
		return len(waiting), nil
	})
}
