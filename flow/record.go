package flow

import (
	"cmp"
	"encoding/json"
	"slices"
)

// A Status says where a run is.
type Status string

// A run is under way while it is queued, working or sleeping, and has ended once
// it has succeeded, failed or been stopped.
const (
	Queued    Status = "queued"    // waiting for its turn
	Working   Status = "working"   // in memory
	Sleeping  Status = "sleeping"  // waiting for a time, a retry, an event or another run
	Stopping  Status = "stopping"  // told to stop, with its OnStop still to finish
	Succeeded Status = "succeeded" // its function returned a result
	Failed    Status = "failed"    // for good, unless it is retried by hand
	Stopped   Status = "stopped"   // by Stop, StopOn or its FinishTimeout
)

// TimedOut is the status of a wait that ended without its event. No run has it.
const TimedOut Status = "timed out"

// Statuses lists every Status of a run, in the order of a run's life.
func Statuses() []Status {
	return []Status{Queued, Working, Sleeping, Stopping, Succeeded, Failed, Stopped}
}

// rank is a status in an index. It is stored, so the order must not change. The
// statuses under way are adjacent, and follow the newest runs that succeeded, so
// that a short run moves within one page.
func (s Status) rank() string {
	order := [...]Status{Succeeded, Queued, Working, Sleeping, Stopping, Failed, Stopped}
	return string(rune('a' + slices.Index(order[:], s)))
}

// Ended reports whether s is Succeeded, Failed or Stopped.
func (s Status) Ended() bool { return s == Succeeded || s == Failed || s == Stopped }

// A record is all that is stored of a run apart from its steps. It is passed by
// value: a function that takes one saves it, and the caller's copy is then stale.
type record struct {
	id     string
	stored *record // as the table has it, or nil

	Flow    string
	Key     string          `json:",omitempty"`
	Input   json.RawMessage `json:",omitempty"`
	Event   string          `json:",omitempty"` // that started it
	Lineage []string        `json:",omitempty"` // flows that heard of an end on the way to this run
	Rules   rules           `json:",omitzero"`

	State   Status          // never Stopping
	Output  json.RawMessage `json:",omitempty"`
	Failure *Failure        `json:",omitempty"` // or the reason for a stop

	Created instant
	Started instant `json:",omitempty"`
	Ended   instant `json:",omitempty"`

	// Wake is when the run next needs the clock; Engine.ring says what for.
	Wake     instant `json:",omitempty"`
	Deadline instant `json:",omitempty"`

	Stage    stage   `json:",omitempty"` // the line that it is in
	Ticket   int64   `json:",omitempty"` // its place there
	Gathered int     `json:",omitempty"` // inputs of an open batch
	Bytes    int     `json:",omitempty"` // and their size
	HoldsKey bool    `json:",omitempty"`
	Paced    instant `json:",omitempty"` // when it counted against PerMinute

	Await   *await `json:",omitempty"`
	Awaited bool   `json:",omitempty"` // another run has invoked it

	tally
	Deaths   int `json:",omitempty"` // passes that died with the process, not yet charged to a step
	Attempts int `json:",omitempty"` // failed tries of what failed the run
	Culprit  int `json:",omitempty"` // position of the step that failed the run
	Retried  int `json:",omitempty"` // how often it has been retried by hand

	Pardoned bool   `json:",omitempty"` // its last death came before a retry by hand
	Stopping bool   `json:",omitempty"`
	Leaving  bool   `json:",omitempty"` // the pass that the stop came upon has yet to leave
	StopStep string `json:",omitempty"` // the step at work when the stop came
	Untold   bool   `json:",omitempty"` // its end event is still to be raised
}

// rules are the parts of a Spec that a run carries with it, so that it can be
// stopped and make way for others where its flow is not defined.
type rules struct {
	Group     string `json:",omitempty"`
	PerKey    int    `json:",omitempty"`
	PerMinute int    `json:",omitempty"`
	Drop      bool   `json:",omitempty"`
	Turns     bool   `json:",omitempty"`
	Priority  int    `json:",omitempty"`
	Join      bool   `json:",omitempty"`
	OnStop    bool   `json:",omitempty"`
}

func (r *record) status() Status {
	if r.Stopping && !r.State.Ended() {
		return Stopping
	}
	return r.State
}

// due is when the run's timer rings, or never.
func (r *record) due() instant { return min(cmp.Or(r.Wake, never), cmp.Or(r.Deadline, never)) }

func (r *record) overdue() bool { return r.Deadline != 0 && r.Deadline <= now() }

// unwait takes the run out of its line, and ends its sleep or wait.
func (r *record) unwait() { r.Stage, r.Ticket, r.Wake, r.Await, r.Leaving = 0, 0, 0, nil, false }
