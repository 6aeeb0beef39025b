package show

import (
	"maps"
	"time"

	"github.com/pager/pager/item"
)

// A rejectedCalls is the writes that have been refused on the way to showing an item.
//
// A refused write uses up room as any other does, and in a busy chat room comes
// back one write at a time. An item that began afresh after each wait would
// spend that room on the same refusal for ever, and never reach its fallback.
type rejectedCalls struct {
	refused map[write]error
	since   time.Time
}

// detourMemory is how long a detour is kept for an item that has to wait.
const detourMemory = 10 * time.Minute

// A write names a call, apart from what its message says.
type write struct {
	verb   string
	chat   int64
	target int64 // a topic or a message
	form
}

// once calls try, unless w has been refused already: then it returns that refusal.
func (d rejectedCalls) once(w write, try func() error) error {
	if err := d.refused[w]; err != nil {
		return err
	}
	err := try()
	if err != nil && !mustWait(err) {
		d.refused[w] = err
	}
	return err
}

// takeDetour returns the detour on which an item had to wait, or an empty one.
func (s *Reconciler) takeDetour(id item.ID) rejectedCalls {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.detours, func(_ item.ID, d rejectedCalls) bool { return time.Since(d.since) > detourMemory })
	d, ok := s.detours[id]
	if !ok {
		return rejectedCalls{map[write]error{}, time.Now()}
	}
	delete(s.detours, id)
	return d
}

func (s *Reconciler) keepDetour(id item.ID, d rejectedCalls) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(d.refused) > 0 {
		s.detours[id] = d
	}
}
