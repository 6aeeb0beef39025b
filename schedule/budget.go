package schedule

import "sync"

// A budget holds the network calls that a run has neither made nor reserved for a
// running item.
type budget struct {
	mu    sync.Mutex
	calls int
}

// reserve takes ItemCalls out of the budget, or reports false if too few are left.
func (b *budget) reserve() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.calls < ItemCalls {
		return false
	}
	b.calls -= ItemCalls
	return true
}

// refund returns reserved calls that an item did not make.
func (b *budget) refund(calls int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.calls += calls
}

func (b *budget) left() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.calls
}
