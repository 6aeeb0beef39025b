package fakehub

// This file is also copied into the first release, to regenerate its test data
// (see internal/e2e/testdata/released), so it may use only names that existed then.

// SkipIDs makes the next id the one after last, unless the ids are past that. A
// story that skips before each event gets the same ids whenever it is played,
// however many webhooks were delivered on the way.
func (h *Hub) SkipIDs(last int64) {
	defer h.lock()()
	h.lastID = max(h.lastID, last)
}
