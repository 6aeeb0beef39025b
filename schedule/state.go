package schedule

import "time"

// State is what a schedule remembers across restarts. It marshals as JSON, and
// its size is bounded.
type State struct {
	// Completed is the end of the last run in which nothing failed, or zero. An item
	// that had to wait for the next run does not count as failed.
	Completed time.Time `json:"completed,omitzero"`
	// Failure is the last failure, or nil. A later run without failures keeps it.
	Failure *Failure `json:"failure,omitempty"`
	// Failing has the last failure of up to 100 items that are still due and whose last
	// try failed, the newest first.
	Failing []Failure `json:"failing,omitempty"`
	// FirstStep names the step that goes first next time, because it missed its turn.
	FirstStep string `json:"first_step,omitempty"`
	// Tried lists, for each step, up to 1,000 items that were tried and may still be
	// due. The item whose last try is oldest comes first.
	Tried map[string][]string `json:"tried,omitempty"`
	// History holds the last 12 runs, the newest first.
	History []Outcome `json:"history,omitempty"`
	// Stretches sums up the runs of the last week, the oldest first. It has 200 at most.
	Stretches []Stretch `json:"stretches,omitempty"`
}

// A Stretch is runs that followed each other with none missed, and that all failed or
// were all complete.
type Stretch struct {
	From   time.Time `json:"from"`  // the start of the first
	Until  time.Time `json:"until"` // the end of the last, or the start of the next stretch if that follows at once
	Runs   int       `json:"runs"`
	Failed bool      `json:"failed,omitempty"`
}

// An Outcome says how one run went.
type Outcome struct {
	Started time.Time     `json:"started"`
	Took    time.Duration `json:"took"`
	// Tried counts the items that the run tried, and Left those that it did not reach.
	Tried int `json:"tried,omitempty"`
	Left  int `json:"left,omitempty"`
	// Failed counts the items that failed, and the steps whose Due failed.
	Failed int `json:"failed,omitempty"`
	// Calls counts the network calls that the items made.
	Calls int `json:"calls,omitempty"`
}

// A Failure says what failed. It holds none of the item's content.
type Failure struct {
	At   time.Time `json:"at"`
	Step string    `json:"step"`
	// Item is the item's id, or empty if the step's Due or Next failed.
	Item string `json:"item,omitempty"`
	// Error is the error's text without URLs, cut to 500 characters. It is up to
	// the step to keep the item's content out of the errors that it returns.
	Error string `json:"error"`
	// Tries counts the item's failures in a row, as far as [State.Failing] remembers them.
	Tries int `json:"tries,omitempty"`
}
