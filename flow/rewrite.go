package flow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/pager/pager/records/store"
)

// A SavedRun is a run as [Rewrite] offers it. Assign new JSON to its Input and
// Output, and to the Output and Progress of its steps; other changes are ignored.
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

// Fail corrects a run that is stored as succeeded, so that it has failed. It loses
// its output, and no event is raised. For any other run Rewrite returns an error.
func (r *SavedRun) Fail(failure Failure) { r.failure = &failure }

// Rewrite stores what change makes of each run of a flow, ended ones too. It is for
// a migration: call it inside a write, while no engine is running. It passes over
// damaged runs, which the engine fails when it comes to them. A new input also
// replaces the copy in each [End] event of the run that is still kept.
func Rewrite(tx *store.Tx, flow string, change func(*SavedRun) error) error {
	entries, err := take(tx, byStatus.Index, store.Prefix(part("")+part(flow)), -1)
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
	r, runErr := read(tx, id)
	entries, stepsErr := readSteps(tx, id)
	err := errors.Join(runErr, stepsErr)
	if damaged(err) || errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}

	saved := &SavedRun{ID: id, Key: r.Key, Status: r.status(), Input: slices.Clone(r.Input), Output: slices.Clone(r.Output)}
	savedSteps := make([]*SavedStep, len(entries))
	for i, s := range entries {
		savedSteps[i] = &SavedStep{Name: s.Name, Output: slices.Clone(s.Value), Progress: slices.Clone(s.Progress)}
	}
	saved.Steps = slices.Clone(savedSteps)
	if err := change(saved); err != nil {
		return err
	}

	for i, s := range entries {
		if err := savedSteps[i].putOver(tx, id, *s); err != nil {
			return err
		}
	}
	if !bytes.Equal(saved.Input, r.Input) {
		if err := saved.rewriteEnds(tx); err != nil {
			return err
		}
	}
	return saved.putOver(tx, r)
}

// rewriteEnds puts the run's input in its end events.
func (r *SavedRun) rewriteEnds(tx *store.Tx) error {
	changed := map[string]storedEvent{}
	for _, name := range []string{runFailed, runStopped, runRecovered} {
		about := await{Event: name, Key: r.Key}
		for row, err := range events.Range(tx, store.Prefix(about.topic())) {
			if damaged(err) {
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
			changed[row.Key] = storedEvent{row.Value.Sequence, data}
		}
	}
	for key, event := range changed {
		if err := events.Put(tx, key, event); err != nil {
			return err
		}
	}
	return nil
}

// putOver stores the step in place of an entry, unless nothing has changed.
func (s *SavedStep) putOver(tx *store.Tx, run string, stored entry) error {
	if bytes.Equal(s.Output, stored.Value) && bytes.Equal(s.Progress, stored.Progress) {
		return nil
	}
	stored.Value = s.Output
	stored.Progress = s.Progress
	return steps.Put(tx, stepKey(run, stored.position), stored)
}

// putOver stores the run in place of a record, unless nothing has changed.
func (r *SavedRun) putOver(tx *store.Tx, stored record) error {
	if r.failure == nil && bytes.Equal(r.Input, stored.Input) && bytes.Equal(r.Output, stored.Output) {
		return nil
	}
	stored.Input = r.Input
	stored.Output = r.Output
	if r.failure != nil {
		if stored.State != Succeeded {
			return fmt.Errorf("only a run that succeeded can be turned into a failed one, and this one %s", stored.status().past())
		}
		stored.State = Failed
		stored.Failure = r.failure
		stored.Output = nil
	}
	return runs.Put(tx, stored.id, stored)
}
