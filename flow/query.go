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

// A Query selects runs. An empty field selects any.
type Query struct {
	Flow   string
	Key    string
	Status Status
	// After is the ID of the last run on the page before.
	After string
	// Limit is the size of a page: 100 by default, and at most 1,000.
	Limit int
}

// A Summary is a run in a list.
type Summary struct {
	ID      string    `json:"id"`
	Flow    string    `json:"flow"`
	Key     string    `json:"key,omitempty"`
	Status  Status    `json:"status"`
	Created time.Time `json:"created"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	// Wakes is when a sleeping run goes on at the latest.
	Wakes time.Time `json:"wakes,omitzero"`
	// Error is why the run failed or was stopped, or that its record is damaged.
	Error *Failure `json:"error,omitempty"`
}

// A Detail is all that is saved of a run.
type Detail struct {
	Summary
	Event  string          `json:"event,omitempty"` // that started it
	Input  json.RawMessage `json:"input,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	// Steps are in the order that the run reached them. One in its first try is not
	// among them until it saves progress.
	Steps []StepDetail `json:"steps"`
	// FailedTries are those of the code between steps.
	FailedTries []FailedTry `json:"failed_tries,omitempty"`
}

// A StepDetail is all that is saved of a step, a sleep, a wait or an invoke.
type StepDetail struct {
	Name string `json:"name"`
	// Status is Succeeded, Failed or TimedOut, or for an unfinished step that of its run.
	Status Status    `json:"status"`
	Ended  time.Time `json:"ended,omitzero"`
	// Until is the time of the next try, or the end of a sleep or a wait.
	Until       time.Time       `json:"until,omitzero"`
	Output      json.RawMessage `json:"output,omitempty"`
	Progress    json.RawMessage `json:"progress,omitempty"`
	Error       *Failure        `json:"error,omitempty"`
	FailedTries []FailedTry     `json:"failed_tries,omitempty"`
	Event       string          `json:"event,omitempty"`   // that it waits for
	Invoked     string          `json:"invoked,omitempty"` // the id of the run that it started
}

// Runs returns a page of runs, newest first. It reads only the runs on the page.
func (e *Engine) Runs(q Query) ([]Summary, error) {
	if q.Status != "" && !slices.Contains(Statuses(), q.Status) {
		return nil, fmt.Errorf("the status must be one of %v, not %.40q", Statuses(), q.Status)
	}
	q.Limit = min(cmp.Or(max(q.Limit, 0), 100), 1000)
	page := []Summary{}
	err := e.db.View(func(tx *store.Tx) error {
		entries, err := q.entries(tx)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			r, err := read(tx, entry.Key)
			if errors.Is(err, ErrNotFound) {
				err = errLost
			}
			if damaged(err) {
				r.Key, r.Flow = shelfOwner(entry.Sort)
				r.State, r.Created, r.Failure = shelfStatus(entry.Sort), instant(sequenceOf(r.id)), &faultOf(err).Failure
			} else if err != nil {
				return err
			}
			page = append(page, r.summary())
		}
		return nil
	})
	return page, err
}

// entries takes a page from each shelf that matches, and keeps the newest.
func (q *Query) entries(tx *store.Tx) ([]store.Entry, error) {
	ix, prefix := byKey, part(q.Key)
	if q.Key == "" {
		ix = byStatus
	}
	if q.Flow != "" {
		prefix += part(q.Flow)
	}
	all, err := shelves(tx, ix, prefix)
	if err != nil {
		return nil, err
	}
	var entries []store.Entry
	for _, shelf := range all {
		if q.Status != "" && shelfStatus(shelf) != q.Status {
			continue
		}
		newest, err := take(tx, ix.Index, store.Span{From: shelf, To: shelf + cmp.Or(q.After, "\xff"), Reverse: true}, q.Limit)
		if err != nil {
			return nil, err
		}
		entries = append(entries, newest...)
	}
	slices.SortFunc(entries, func(a, b store.Entry) int { return cmp.Compare(b.Key, a.Key) })
	return entries[:min(len(entries), q.Limit)], nil
}

// shelves returns the shelves under a prefix that have runs, with one read for each.
func shelves(tx *store.Tx, ix runIndex, prefix string) ([]string, error) {
	var all []string
	for rest := store.Prefix(prefix); ; {
		first, err := take(tx, ix.Index, rest, 1)
		if len(first) == 0 {
			return all, err
		}
		sort := first[0].Sort
		shelf := sort[:max(len(sort)-len(first[0].Key), 0)]
		all, rest.From = append(all, shelf), max(shelf+"\xff", sort+"\x00")
	}
}

// Inspect returns a run with its steps, or ErrNotFound.
func (e *Engine) Inspect(id string) (Detail, error) {
	var d Detail
	err := e.db.View(func(tx *store.Tx) error {
		r, err := read(tx, id)
		if err != nil {
			return err
		}
		d = Detail{Summary: r.summary(), Event: r.Event, Input: r.Input, Output: r.Output, Steps: []StepDetail{}, FailedTries: r.Tries}
		for row, err := range steps.Range(tx, store.Prefix(id)) {
			if damaged(err) {
				row.Value.Failure = &faultOf(err).Failure
			} else if err != nil {
				return err
			}
			d.Steps = append(d.Steps, row.Value.detail(d.Status))
		}
		return nil
	})
	return d, err
}

func (r *record) summary() Summary {
	s := Summary{
		ID: r.id, Flow: r.Flow, Key: r.Key, Status: r.status(), Error: r.Failure,
		Created: r.Created.time(), Started: r.Started.time(), Ended: r.Ended.time(),
	}
	if r.State == Sleeping {
		s.Wakes = r.Wake.time()
	}
	return s
}

func (s *entry) detail(ofRun Status) StepDetail {
	d := StepDetail{
		Name: s.Name, Status: ofRun, Ended: s.Ended.time(), Until: s.Until.time(),
		Output: s.Value, Progress: s.Progress, Error: s.Failure, FailedTries: s.Tries,
	}
	if ofRun == Stopped {
		d.Until = time.Time{}
	}
	switch {
	case s.Failure != nil:
		d.Status = Failed
	case s.timedOut():
		d.Status = TimedOut
	case s.Ended != 0:
		d.Status = Succeeded
	}
	if s.Await != nil && s.Await.Event != "" {
		d.Event = s.Await.Event
	} else if s.Await != nil {
		d.Invoked = s.Await.Key
	}
	return d
}
