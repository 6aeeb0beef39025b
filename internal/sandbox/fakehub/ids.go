package fakehub

// SkipIDs makes the next id the one after last, unless the ids are past that. A
// story that skips before each event gets the same ids whenever it is played,
// however many webhooks were delivered on the way.
func (h *Hub) SkipIDs(last int64) {
	defer h.lock()()
	h.lastID = max(h.lastID, last)
}
