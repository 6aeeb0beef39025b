package flow

import (
	"encoding/json"
	"slices"

	"github.com/pager/pager/records/store"
)

// stepOverheadBytes is what each step counts against MaxState, besides its name and value.
const stepOverheadBytes = 64

// A stepID identifies a step across passes.
type stepID struct {
	name       string
	occurrence int
}

// A history holds a run's steps during one pass. Only the pass goroutine uses it.
type history struct {
	steps      []*stepRecord          // by position
	loaded     map[stepID]*stepRecord // the steps that earlier passes saved
	reached    map[string]int         // how many times this pass has reached each name
	changed    []*stepRecord          // the steps that the next transaction must save
	size       int                    // the bytes that count against MaxState
	justFailed *stepRecord            // the last step that this pass reached, if that step failed
}

func (h *history) load(tx *store.Tx, runID string) error {
	saved, err := readSteps(tx, runID)
	if err != nil {
		return err
	}
	h.steps = saved
	h.loaded = make(map[stepID]*stepRecord, len(saved))
	for _, s := range saved {
		h.loaded[stepID{name: s.Name, occurrence: s.Occurrence}] = s
		h.size += stepOverheadBytes + len(s.Name) + len(s.Value)
	}
	return nil
}

// reach returns the step for the next occurrence of a name. It adds a new step if no
// earlier pass saved that one.
func (h *history) reach(name string) *stepRecord {
	if h.reached == nil {
		h.reached = map[string]int{}
	}
	id := stepID{name: name, occurrence: h.reached[name]}
	h.reached[name]++
	if s := h.loaded[id]; s != nil {
		return s
	}
	s := &stepRecord{position: 1, Name: name, Occurrence: id.occurrence}
	if n := len(h.steps); n > 0 {
		s.position = h.steps[n-1].position + 1
	}
	h.steps = append(h.steps, s)
	h.size += stepOverheadBytes + len(name)
	return s
}

// reachFirst returns the step for the first occurrence of a name, however many times
// the pass reaches that name.
func (h *history) reachFirst(name string) *stepRecord {
	if h.reached[name] == 0 {
		return h.reach(name)
	}
	first := slices.IndexFunc(h.steps, func(s *stepRecord) bool { return s.Name == name })
	return h.steps[first]
}

// hasUnreached reports whether an earlier pass saved a step that this pass has not
// reached. It looks either at the steps of OnStop or at those of the flow.
func (h *history) hasUnreached(inOnStop bool) bool {
	return slices.ContainsFunc(h.steps, func(s *stepRecord) bool {
		return s.inOnStop() == inOnStop && s.Occurrence >= h.reached[s.Name]
	})
}

// markChanged makes the pass's next transaction save a step.
func (h *history) markChanged(s *stepRecord) {
	if n := len(h.changed); n == 0 || h.changed[n-1] != s {
		h.changed = append(h.changed, s)
	}
}

// finish gives a step its value, which may be nil. The next transaction saves it.
func (h *history) finish(s *stepRecord, value json.RawMessage) {
	s.Value = value
	s.markFinished()
	h.size += len(value)
	h.markChanged(s)
}

// saveChanged writes the changed steps. It leaves them marked as changed, since tx
// may still be rolled back.
func (h *history) saveChanged(tx *store.Tx, runID string) error {
	for _, s := range h.changed {
		if err := steps.Put(tx, stepKey(runID, s.position), *s); err != nil {
			return err
		}
	}
	return nil
}

// stoppedStep returns the step at which the run was stopped. If name is not empty, a
// step of that name was working, and the result is the last one with that name.
// Otherwise the result is the last unfinished step outside OnStop, if there is one.
func (h *history) stoppedStep(name string) stepRecord {
	for _, s := range slices.Backward(h.steps) {
		wasWaiting := name == "" && !s.finished() && !s.inOnStop()
		if s.Name == name || wasWaiting {
			return *s
		}
	}
	return stepRecord{Name: name}
}

// lastEventSequence returns the sequence number of the last event that the run has
// received on a topic, or 0.
func (h *history) lastEventSequence(topic string) int64 {
	var last int64
	for _, s := range h.steps {
		if s.EventSequence > last && s.WaitingFor.topic() == topic {
			last = s.EventSequence
		}
	}
	return last
}
