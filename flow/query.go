package flow

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pager/pager/records/store"
)

// MaxPage is the most runs that [Engine.Runs] returns at once.
const MaxPage = 1000

const defaultPageSize = 100

// A Query selects runs. A field that is empty matches every run.
type Query struct {
	Flow   string
	Key    string
	Status Status
	// OnStopFailed selects only the stopped runs whose OnStop failed.
	OnStopFailed bool
	// After is the ID of the last run on the previous page.
	After string
	// Limit is the size of a page: 100 by default, and at most 1,000.
	Limit int
}

// A Summary is a run as [Engine.Runs] lists it.
type Summary struct {
	ID      string    `json:"id"`
	Flow    string    `json:"flow"`
	Key     string    `json:"key,omitempty"`
	Status  Status    `json:"status"`
	Created time.Time `json:"created"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	// Wakes is the latest time at which a sleeping run continues.
	Wakes time.Time `json:"wakes,omitzero"`
	// Error says why the run failed or was stopped, or that its record is damaged.
	Error *Failure `json:"error,omitempty"`
	// OnStopError says why the OnStop of a stopped run failed. Engine.Retry tries it again.
	OnStopError *Failure `json:"on_stop_error,omitempty"`
}

// A Detail is everything that is saved of a run.
type Detail struct {
	Summary
	Parent string          `json:"parent,omitempty"` // the run that started this one, if one did
	Event  string          `json:"event,omitempty"`  // the event that started the run, if one did
	Input  json.RawMessage `json:"input,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	// Steps are in the order in which the run reached them. A step that is in its
	// first try is listed only once it has saved progress.
	Steps []StepDetail `json:"steps"`
	// FailedTries are the failed tries of the code between steps.
	FailedTries []FailedTry `json:"failed_tries,omitempty"`
}

// A StepDetail is everything that is saved of a step, a sleep, a wait or an invoke.
type StepDetail struct {
	Name string `json:"name"`
	// Status is Succeeded, Failed or TimedOut. An unfinished step has its run's status.
	Status Status    `json:"status"`
	Ended  time.Time `json:"ended,omitzero"`
	// Until is the time of the next try, or the end of a sleep or a wait.
	Until       time.Time       `json:"until,omitzero"`
	Output      json.RawMessage `json:"output,omitempty"`
	Progress    json.RawMessage `json:"progress,omitempty"`
	Error       *Failure        `json:"error,omitempty"`
	FailedTries []FailedTry     `json:"failed_tries,omitempty"`
	Event       string          `json:"event,omitempty"`   // for a wait, the name of the event
	Invoked     string          `json:"invoked,omitempty"` // for an invoke or an await, the id of the other run
}

// Runs returns a page of runs, newest first. It reads only the runs on the page.
func (e *Engine) Runs(q Query) ([]Summary, error) {
	if q.Status != "" && !slices.Contains(Statuses(), q.Status) {
		return nil, fmt.Errorf("the status must be one of %v, not %.40q", Statuses(), q.Status)
	}
	q.Limit = min(positiveOr(q.Limit, defaultPageSize), MaxPage)
	page := []Summary{}
	err := e.db.View(func(tx *store.Tx) (err error) {
		if q.OnStopFailed {
			page, err = q.failedOnStops(tx)
			return err
		}
		entries, err := q.newestEntries(tx)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			summary, err := readSummary(tx, entry)
			if err != nil {
				return err
			}
			page = append(page, summary)
		}
		return nil
	})
	return page, err
}

// failedOnStops returns a page for OnStopFailed. Such runs are few, so they share one index.
func (q *Query) failedOnStops(tx *store.Tx) ([]Summary, error) {
	page := []Summary{}
	for entry, err := range runsByFailedOnStop.Range(tx, store.Span{To: q.After, Reverse: true}) {
		if err != nil || len(page) == q.Limit {
			return page, err
		}
		r, err := readRun(tx, entry.Key)
		if err != nil && !isGone(err) {
			return nil, err
		}
		if err == nil && q.matches(&r) {
			page = append(page, r.summary())
		}
	}
	return page, nil
}

func (q *Query) matches(r *runRecord) bool {
	return cmp.Or(q.Flow, r.Flow) == r.Flow && cmp.Or(q.Key, r.Key) == r.Key && cmp.Or(q.Status, Stopped) == Stopped
}

// readSummary returns the summary of the run that an index entry points to. If the
// run's record is damaged, the summary has what the entry itself tells.
func readSummary(tx *store.Tx, entry store.Entry) (Summary, error) {
	r, err := readRun(tx, entry.Key)
	if errors.Is(err, ErrNotFound) {
		err = errRunMissing
	}
	if isDamaged(err) {
		r.Key, r.Flow = keyAndFlowOf(entry.Sort)
		r.State = statusOf(entry.Sort)
		r.Created = timestamp(sequenceOf(r.id))
		r.Failure = failureOf(err)
	} else if err != nil {
		return Summary{}, err
	}
	return r.summary(), nil
}

// newestEntries returns the index entries for one page. The index is sorted by flow
// and status first, so it reads a page for each pair that matches and merges them.
func (q *Query) newestEntries(tx *store.Tx) ([]store.Entry, error) {
	ix := runsByKey
	if q.Key == "" {
		ix = runsByStatus
	}
	under := lengthPrefixed(q.Key)
	if q.Flow != "" {
		under += lengthPrefixed(q.Flow)
	}
	prefixes, err := listStatusPrefixes(tx, ix, under)
	if err != nil {
		return nil, err
	}
	beforeID := cmp.Or(q.After, "\xff")
	var entries []store.Entry
	for _, prefix := range prefixes {
		if q.Status != "" && statusOf(prefix) != q.Status {
			continue
		}
		newest, err := scanIndex(tx, ix.index, store.Span{From: prefix, To: prefix + beforeID, Reverse: true}, q.Limit)
		if err != nil {
			return nil, err
		}
		entries = append(entries, newest...)
	}
	slices.SortFunc(entries, func(a, b store.Entry) int { return cmp.Compare(b.Key, a.Key) })
	return entries[:min(len(entries), q.Limit)], nil
}

// Inspect returns a run with its steps, or ErrNotFound.
func (e *Engine) Inspect(id string) (Detail, error) {
	var d Detail
	err := e.db.View(func(tx *store.Tx) error {
		r, err := readRun(tx, id)
		if err != nil {
			return err
		}
		d = Detail{
			Summary:     r.summary(),
			Parent:      r.Parent,
			Event:       r.Event,
			Input:       r.Input,
			Output:      r.Output,
			Steps:       []StepDetail{},
			FailedTries: r.FailedTries,
		}
		for row, err := range steps.Range(tx, store.Prefix(id)) {
			if isDamaged(err) {
				row.Value.Failure = failureOf(err)
			} else if err != nil {
				return err
			}
			d.Steps = append(d.Steps, row.Value.detail(d.Status))
		}
		return nil
	})
	return d, err
}

func (r *runRecord) summary() Summary {
	s := Summary{
		ID:      r.id,
		Flow:    r.Flow,
		Key:     r.Key,
		Status:  r.status(),
		Created: r.Created.time(),
		Started: r.Started.time(),
		Ended:   r.Ended.time(),
		Error:   r.Failure,

		OnStopError: r.OnStopFailure,
	}
	if r.State == Sleeping {
		s.Wakes = r.WakeAt.time()
	}
	return s
}

func (s *stepRecord) detail(runStatus Status) StepDetail {
	d := StepDetail{
		Name:        s.Name,
		Status:      runStatus,
		Ended:       s.Ended.time(),
		Output:      s.Value,
		Progress:    s.Progress,
		Error:       s.Failure,
		FailedTries: s.FailedTries,
	}
	if runStatus != Stopped {
		d.Until = s.Until.time()
	}
	switch {
	case s.Failure != nil:
		d.Status = Failed
	case s.timedOut():
		d.Status = TimedOut
	case s.finished():
		d.Status = Succeeded
	}
	if s.isEventWait() {
		d.Event = s.WaitingFor.Event
	} else if s.WaitingFor != nil {
		d.Invoked = s.WaitingFor.Key
	}
	return d
}
