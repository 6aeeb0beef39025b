package flow

import (
	"cmp"
	"encoding/json"
)

// A runRecord is a row of flow.runs: everything that is stored of a run except its
// steps. The JSON names are the stored format, and must not change.
//
// A function that takes a runRecord by value saves it, and the caller's copy is then
// out of date.
type runRecord struct {
	id string
	// stored is the record as it is in the table, or nil for a new run. It saves a
	// read when the indexes are updated.
	stored *runRecord

	Flow  string
	Key   string          `json:",omitempty"`
	Input json.RawMessage `json:",omitempty"`
	// Event names the event that started the run, if one did.
	Event string `json:",omitempty"`
	// Tick is the tick of the schedule that started the run, if one did.
	Tick timestamp `json:",omitempty"`
	// Lineage names the flows that were started by an end event in the chain of starts
	// that led to this run. This run's end event does not start them again.
	Lineage []string `json:",omitempty"`
	Rules   runRules `json:",omitzero"`

	// State is never Stopping: see the status method.
	State  Status
	Output json.RawMessage `json:",omitempty"`
	// Failure says why the run failed or was stopped.
	Failure *Failure `json:",omitempty"`

	Created timestamp
	Started timestamp `json:",omitempty"`
	Ended   timestamp `json:",omitempty"`

	// WakeAt is the run's timer. Engine.fireTimer lists what it can be set for.
	WakeAt timestamp `json:"Wake,omitempty"`
	// Deadline is when the run's FinishTimeout is over.
	Deadline timestamp `json:",omitempty"`

	// Stage tells which queue the run is in. It is 0 if the run is not queued.
	Stage stage `json:",omitempty"`
	// QueueSequence orders the run in its queue by arrival.
	QueueSequence int64 `json:"Ticket,omitempty"`
	// BatchCount and BatchBytes measure the inputs of a batch that is still collecting.
	BatchCount int `json:"Gathered,omitempty"`
	BatchBytes int `json:"Bytes,omitempty"`
	// HoldsKey says that the run counts against PerKey.
	HoldsKey bool `json:",omitempty"`
	// RateCountedAt is when the run was counted against PerMinute.
	RateCountedAt timestamp `json:"Paced,omitempty"`

	// Targets are the events and the runs that a sleeping run waits for. WaitSequence is
	// the sequence number with which that wait began.
	Targets      []waitTarget `json:",omitempty"`
	WaitSequence int64        `json:",omitempty"`
	// WaitingFor takes the place of Targets in a run that an older version put to sleep.
	WaitingFor *waitTarget `json:"Await,omitempty"`
	// Awaited says that another run may be waiting for this one to end.
	Awaited bool `json:",omitempty"`
	// Parent is the run that started this one. This run is kept while its parent may await it.
	Parent string `json:",omitempty"`
	// StopsWithParent comes from the option. StoppedWithParent says that this has happened.
	StopsWithParent   bool `json:",omitempty"`
	StoppedWithParent bool `json:",omitempty"`

	// FailedTries are the failed tries of the code between steps.
	FailedTries []FailedTry `json:"Tries,omitempty"`
	// ForgivenTries is how many of FailedTries no longer count against the limit.
	ForgivenTries int `json:"Forgiven,omitempty"`
	// Crashes is the number of passes during which the process crashed, and which have
	// not yet been counted against a step.
	Crashes int `json:"Deaths,omitempty"`
	// Attempts is the value for End.Attempts.
	Attempts int `json:",omitempty"`
	// FailedStep is the position of the step that failed the run, or 0.
	FailedStep int `json:"Culprit,omitempty"`
	// ManualRetries is how many times Engine.Retry or Engine.Resume has continued the run.
	ManualRetries int `json:"Retried,omitempty"`
	// CrashForgiven says that the last crash came before a manual retry, so that it
	// does not use up one of the new tries.
	CrashForgiven bool `json:"Pardoned,omitempty"`
	// CrashShared says that the last crash cannot be blamed on this run.
	CrashShared bool `json:",omitempty"`
	// CrashStreak is the number of crashes since one of the run's tries last returned.
	CrashStreak int `json:",omitempty"`
	// Isolated says that the run is a suspect whose turn to work has come.
	Isolated bool `json:",omitempty"`

	// Stopping says that the run was stopped and has an OnStop. From then on its passes
	// call OnStop in place of the flow's function.
	Stopping bool `json:",omitempty"`
	// PassLeaving says that the run was stopped during a pass that has not exited yet.
	PassLeaving bool `json:"Leaving,omitempty"`
	// StopStep names the step that was working when the run was stopped.
	StopStep string `json:",omitempty"`
	// OnStopFailure says why OnStop failed.
	OnStopFailure *Failure `json:",omitempty"`
	// EarlierStops is how many times the run was resumed after its OnStop had begun.
	EarlierStops int `json:",omitempty"`
	// EndEventPending says that the run has ended, but its end event is not yet emitted.
	EndEventPending bool `json:"Untold,omitempty"`
}

// runRules are the parts of a Spec that are stored with each run. With them, an engine
// that does not define the flow can still stop the run and advance the queues behind it.
type runRules struct {
	Group     string `json:",omitempty"`
	PerKey    int    `json:",omitempty"`
	PerMinute int    `json:",omitempty"`
	Drop      bool   `json:",omitempty"`
	Turns     bool   `json:",omitempty"`
	Priority  int    `json:",omitempty"`
	Join      bool   `json:",omitempty"`
	HasOnStop bool   `json:"OnStop,omitempty"`
}

// EncodeJSON implements [store.Encoder].
func (r *runRecord) EncodeJSON() ([]byte, error) {
	if len(r.Output) < largeValue {
		return json.Marshal(r)
	}
	rest := *r
	rest.Output = nil
	return encodeWithField(&rest, "Output", r.Output)
}

// status returns the status that users see. A run whose OnStop is queued, working or
// sleeping is shown as Stopping. A nil run has the status "".
func (r *runRecord) status() Status {
	if r == nil {
		return ""
	}
	if r.Stopping && !r.State.Ended() {
		return Stopping
	}
	return r.State
}

// due returns when the run's timer fires, or never.
func (r *runRecord) due() timestamp {
	return min(cmp.Or(r.WakeAt, never), cmp.Or(r.Deadline, never))
}

// overdue reports whether the run has exceeded its FinishTimeout.
func (r *runRecord) overdue() bool { return r.Deadline != 0 && r.Deadline <= now() }

// countedTries returns how many failed tries count against the limit.
func (r *runRecord) countedTries() int { return len(r.FailedTries) - r.ForgivenTries }

// forgiveTries gives the code between steps its full number of tries again.
func (r *runRecord) forgiveTries() { r.ForgivenTries = len(r.FailedTries) }

// clearWaiting clears everything that the run was waiting for: its queue, its timer, an
// event or another run, and the exit of a stopped pass.
func (r *runRecord) clearWaiting() {
	r.Stage = 0
	r.QueueSequence = 0
	r.WakeAt = 0
	r.Targets = nil
	r.WaitSequence = 0
	r.WaitingFor = nil
	r.PassLeaving = false
}
