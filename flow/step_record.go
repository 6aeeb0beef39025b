package flow

import (
	"encoding/json"
	"strings"

	"github.com/pager/pager/records/store"
)

// onStopPrefix begins the stored names of the steps inside OnStop.
const onStopPrefix = "onStop."

// A stepRecord is a row of flow.steps: a step, a sleep, a wait or an invoke. The JSON
// names are the stored format, and must not change.
type stepRecord struct {
	position int // counts from 1, in the order in which the run first reached its steps

	Name string
	// Occurrence is how many times the run had reached this name before.
	Occurrence int `json:",omitempty"`

	// Ended is 0 until the step has finished, with a Value, a Failure or neither.
	Ended   timestamp       `json:",omitempty"`
	Value   json.RawMessage `json:",omitempty"`
	Failure *Failure        `json:",omitempty"`

	FailedTries []FailedTry `json:"Tries,omitempty"`
	// ForgivenTries is how many of FailedTries no longer count against the limit.
	ForgivenTries int `json:"Forgiven,omitempty"`
	// Until is the time of the next try, or the end of a sleep or a wait.
	Until    timestamp       `json:",omitempty"`
	Progress json.RawMessage `json:",omitempty"`
	// Interrupted says that a stop or a shutdown cancelled a try. Such a try is not
	// in FailedTries.
	Interrupted bool `json:"Cut,omitempty"`

	// WaitingFor is set for a wait or an invoke. Of several cases it is the first, and
	// then the one that ended the wait.
	WaitingFor *waitTarget `json:"Await,omitempty"`
	// EventSequence is the sequence number of the event that ended a wait.
	EventSequence int64 `json:"Heard,omitempty"`
	// TimedOut says that a wait ended without any of its cases.
	TimedOut bool `json:",omitempty"`
	// FailedRuns are the awaited runs that failed the step.
	FailedRuns []string `json:",omitempty"`
}

// EncodeJSON implements [store.Encoder].
func (s *stepRecord) EncodeJSON() ([]byte, error) {
	if len(s.Value) < largeValue {
		return json.Marshal(s)
	}
	rest := *s
	rest.Value = nil
	return encodeWithField(&rest, "Value", s.Value)
}

func (s *stepRecord) finished() bool { return s.Ended != 0 }

func (s *stepRecord) inOnStop() bool { return strings.HasPrefix(s.Name, onStopPrefix) }

func (s *stepRecord) isEventWait() bool { return s.WaitingFor != nil && s.WaitingFor.Event != "" }

// timedOut reports whether the step is a wait that ended without any of its cases.
// An older version showed that only by the missing value.
func (s *stepRecord) timedOut() bool {
	return s.TimedOut || s.isEventWait() && s.finished() && s.Value == nil
}

// stepError returns the error of a step that has failed. Call it from the flow's function.
func (s *stepRecord) stepError() *StepError {
	return &StepError{
		Step:     s.Name,
		Name:     s.Failure.Name,
		Code:     s.Failure.Code,
		Message:  s.Failure.Message,
		Stack:    s.Failure.Stack,
		Tries:    s.countedTries(),
		position: s.position,
		callers:  callerStack(),
	}
}

// countedTries returns how many failed tries count against the limit.
func (s *stepRecord) countedTries() int { return len(s.FailedTries) - s.ForgivenTries }

// forgiveTries gives the step its full number of tries again.
func (s *stepRecord) forgiveTries() { s.ForgivenTries = len(s.FailedTries) }

// markFinished marks the step as finished, whether it succeeded or failed.
func (s *stepRecord) markFinished() {
	s.Ended = now()
	s.Until = 0
}

func stepKey(runID string, position int) string { return runID + store.IntKey(int64(position)) }

// readSteps returns the saved steps of a run, by position.
func readSteps(tx *store.Tx, runID string) ([]*stepRecord, error) {
	var all []*stepRecord
	for row, err := range steps.Range(tx, store.Prefix(runID)) {
		if err != nil {
			return nil, err
		}
		row.Value.position = int(store.KeyInt(row.Key[len(runID):]))
		all = append(all, &row.Value)
	}
	return all, nil
}
