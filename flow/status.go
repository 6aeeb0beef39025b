package flow

// A Status is the state of a run or of one of its steps.
type Status string

// A run is under way while it is queued, working or sleeping. It has ended once it
// has succeeded, failed or been stopped.
const (
	Queued    Status = "queued"    // held back by a limit, or collecting more starts
	Working   Status = "working"   // its function is being called
	Sleeping  Status = "sleeping"  // waiting for a time, a retry, an event or another run
	Stopping  Status = "stopping"  // told to stop, but its OnStop has not finished
	Succeeded Status = "succeeded" // its function returned a result
	Failed    Status = "failed"    // only Engine.Retry makes it continue
	Stopped   Status = "stopped"   // by Stop, StopOn or its FinishTimeout
)

// TimedOut is the status of a wait that ended without its event or run. A run never has it.
const TimedOut Status = "timed out"

// Statuses lists every Status of a run, in the order of a run's life.
func Statuses() []Status {
	return []Status{Queued, Working, Sleeping, Stopping, Succeeded, Failed, Stopped}
}

// Ended reports whether s is Succeeded, Failed or Stopped.
func (s Status) Ended() bool { return s == Succeeded || s == Failed || s == Stopped }

// verbPhrase returns the words that follow "the run" in an error, such as "is queued".
func (s Status) verbPhrase() string {
	switch s {
	case Succeeded, Failed:
		return string(s)
	case Stopped:
		return "was stopped"
	}
	return "is " + string(s)
}
