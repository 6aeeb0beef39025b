package flow

import (
	"encoding/json"
	"slices"
	"strings"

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
	changedAt  timestamp              // when the first of changed was marked
	lastEvent  map[waitTarget]int64   // the sequence number of the last event that the run has had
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
		h.noteEvent(s)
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
// reached. It looks only at the steps with the pass's prefix: see [pass.stepPrefix].
func (h *history) hasUnreached(prefix string) bool {
	return slices.ContainsFunc(h.steps, func(s *stepRecord) bool {
		isOwn := strings.HasPrefix(s.Name, prefix) && s.inOnStop() == (prefix != "")
		return isOwn && s.Occurrence >= h.reached[s.Name]
	})
}

// markChanged makes the pass's next transaction save a step.
func (h *history) markChanged(s *stepRecord) {
	if len(h.changed) == 0 {
		h.changedAt = now()
	} else if h.changed[len(h.changed)-1] == s {
		return
	}
	h.changed = append(h.changed, s)
}

// flushAt returns by when the changed steps must be saved, or never.
func (h *history) flushAt() timestamp {
	if len(h.changed) == 0 {
		return never
	}
	return h.changedAt + timestamp(flushDelay)
}

// finish gives a step its value, which may be nil. The next transaction saves it.
func (h *history) finish(s *stepRecord, value json.RawMessage) {
	s.Value = value
	s.markFinished()
	h.size += len(value)
	h.markChanged(s)
}

// changedBytes returns the size of the values that the next transaction must save.
func (h *history) changedBytes() (size int) {
	for _, s := range h.changed {
		size += len(s.Value) + len(s.Progress)
	}
	return size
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

// results returns the last result of each of the flow's steps that has succeeded.
func (h *history) results() map[string]json.RawMessage {
	results := map[string]json.RawMessage{}
	for _, s := range h.steps {
		if s.finished() && s.Failure == nil && !s.timedOut() && !s.inOnStop() {
			results[s.Name] = s.Value
		}
	}
	return results
}

// finishWait finishes a step with the event, or the end of a run, that it waited for.
func (h *history) finishWait(s *stepRecord, o *occurrence) {
	s.WaitingFor = &o.target
	s.EventSequence = o.sequence
	s.Failure = o.failure
	if o.failure != nil {
		s.FailedRuns = []string{o.target.Key}
	}
	h.noteEvent(s)
	h.finish(s, o.value)
}

func (h *history) noteEvent(s *stepRecord) {
	if s.EventSequence == 0 {
		return
	}
	if h.lastEvent == nil {
		h.lastEvent = map[waitTarget]int64{}
	}
	h.lastEvent[*s.WaitingFor] = max(h.lastEvent[*s.WaitingFor], s.EventSequence)
}
