package flow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/pager/pager/records/store"
)

// A SavedRun is a run as [Rewrite] passes it to its callback. The callback may assign
// new JSON to Input and Output, and to the Output and Progress of the steps. Other
// changes are ignored.
type SavedRun struct {
	ID     string
	Key    string
	Status Status
	// Input is nil while the run is a batch that is still collecting its inputs.
	Input  json.RawMessage
	Output json.RawMessage
	Steps  []*SavedStep

	failure *Failure
}

// A SavedStep is a step, a sleep, a wait or an invoke of a SavedRun.
type SavedStep struct {
	Name     string
	Output   json.RawMessage
	Progress json.RawMessage
}

// Fail turns a run that is stored as succeeded into a failed one. The run loses its
// output, and no event is emitted. If the run has another status, Rewrite returns an error.
func (r *SavedRun) Fail(failure Failure) { r.failure = &failure }

// Rewrite calls change for each run of a flow, including ended runs, and stores the
// changes. It is meant for migrations: call it inside Update, while no engine is
// running. It skips damaged runs, which the engine fails when it next reads them.
//
// A new input also replaces the copy of the input in the run's stored [End] events.
func Rewrite(tx *store.Tx, flow string, change func(*SavedRun) error) error {
	runsOfFlow := store.Prefix(lengthPrefixed("") + lengthPrefixed(flow))
	entries, err := scanIndex(tx, runsByStatus.index, runsOfFlow, noLimit)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := rewriteRun(tx, entry.Key, change); err != nil {
			return fmt.Errorf("rewrite run %s of flow %s: %w", entry.Key, flow, err)
		}
	}
	return nil
}

func rewriteRun(tx *store.Tx, id string, change func(*SavedRun) error) error {
	r, runErr := readRun(tx, id)
	records, stepsErr := readSteps(tx, id)
	err := errors.Join(runErr, stepsErr)
	if isDamaged(err) || errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}

	saved := &SavedRun{ID: id, Key: r.Key, Status: r.status(), Input: slices.Clone(r.Input), Output: slices.Clone(r.Output)}
	savedSteps := make([]*SavedStep, len(records))
	for i, s := range records {
		savedSteps[i] = &SavedStep{Name: s.Name, Output: slices.Clone(s.Value), Progress: slices.Clone(s.Progress)}
	}
	saved.Steps = slices.Clone(savedSteps)
	if err := change(saved); err != nil {
		return err
	}

	for i, s := range records {
		if err := savedSteps[i].saveIfChanged(tx, id, *s); err != nil {
			return err
		}
	}
	if !bytes.Equal(saved.Input, r.Input) {
		if err := saved.rewriteEndEvents(tx); err != nil {
			return err
		}
	}
	return saved.saveIfChanged(tx, r)
}

// rewriteEndEvents puts the run's new input in its stored end events.
func (r *SavedRun) rewriteEndEvents(tx *store.Tx) error {
	changed := map[string]eventRecord{}
	for _, name := range []string{eventRunFailed, eventRunStopped, eventRunRecovered} {
		target := waitTarget{Event: name, Key: r.Key}
		for row, err := range events.Range(tx, store.Prefix(target.topic())) {
			if isDamaged(err) {
				continue
			}
			if err != nil {
				return err
			}
			var end End
			if err := json.Unmarshal(row.Value.Data, &end); err != nil {
				return err
			}
			if end.Run != r.ID {
				continue
			}
			end.Input = r.Input
			data, err := json.Marshal(end)
			if err != nil {
				return err
			}
			row.Value.Data = data
			changed[row.Key] = row.Value
		}
	}
	for key, event := range changed {
		if err := events.Put(tx, key, event); err != nil {
			return err
		}
	}
	return nil
}

// saveIfChanged copies the changes into the stored step, and saves it if there are any.
func (s *SavedStep) saveIfChanged(tx *store.Tx, runID string, stored stepRecord) error {
	if bytes.Equal(s.Output, stored.Value) && bytes.Equal(s.Progress, stored.Progress) {
		return nil
	}
	if err := checkOutput(s.Output); err != nil {
		return err
	}
	stored.Value = s.Output
	stored.Progress = s.Progress
	return steps.Put(tx, stepKey(runID, stored.position), stored)
}

// saveIfChanged copies the changes into the stored run, and saves it if there are any.
func (r *SavedRun) saveIfChanged(tx *store.Tx, stored runRecord) error {
	if r.failure == nil && bytes.Equal(r.Input, stored.Input) && bytes.Equal(r.Output, stored.Output) {
		return nil
	}
	if err := checkOutput(r.Output); err != nil {
		return err
	}
	stored.Input = r.Input
	stored.Output = r.Output
	if r.failure != nil {
		if stored.State != Succeeded {
			return fmt.Errorf("only a run that succeeded can be turned into a failed one, and this one %s", stored.status().verbPhrase())
		}
		stored.State = Failed
		stored.Failure = r.failure
		stored.Output = nil
		if err := tallies.Delete(tx, stored.Flow); err != nil { // so that the runs are counted again
			return err
		}
	}
	return runs.Put(tx, stored.id, stored)
}

// checkOutput is needed because the store does not check a large result: see encodeWithField.
func checkOutput(output json.RawMessage) error {
	if len(output) > 0 && !json.Valid(output) {
		return errors.New("an Output is not valid JSON")
	}
	return nil
}
