// Package health says whether pager is doing its job. It promises no stable API.
//
// [Assess] turns the [Facts] that pager already knows into a [Report], with no
// outside call. A [Monitor] does so over time, and keeps the history through
// restarts. [Handler] serves the report, [Fetch] reads it from another
// machine, and [Report.Text] and [Report.Markdown] show it to a person. A
// [Heartbeat] tells an outside service that all is well.
package health

import "time"

// A Report is the body of GET /health. In one made by [Assess], lists and maps
// are never null, and times are whole seconds in UTC.
type Report struct {
	// OK is true when there are no problems.
	OK bool `json:"ok"`
	// Unknown is true if no report could be had. Problems then says why.
	Unknown bool `json:"unknown,omitempty"`
	// Problems has a sentence for each thing that is wrong, with what to do.
	Problems []string `json:"problems"`
	// Notes are worth knowing, but do not make pager unhealthy.
	Notes []string `json:"notes"`
	// Details is nil in a report that was fetched without the token.
	*Details
}

// Details are the figures and states behind a report.
type Details struct {
	// Schedule is when the last complete run ended, or nil.
	Schedule *time.Time `json:"schedule"`
	// Failure is the schedule's last failure, however old, or nil.
	Failure  *Failure `json:"failure"`
	Telegram Telegram `json:"telegram"`
	GitHub   Service  `json:"github"`
	// Tokens is keyed by the name of each credential's setting.
	Tokens map[string]Token `json:"tokens"`
	// History holds up to 20 problems: those that go on, then the last that have ended.
	History []Problem `json:"history"`
	// Backlog counts the cards that are waiting to be shown.
	Backlog int `json:"backlog"`
	// FailedRuns counts the flow runs that have failed for good.
	FailedRuns int `json:"failed_runs"`
	// Damaged counts the stored records that cannot be read.
	Damaged int    `json:"damaged_records"`
	Version string `json:"version"`
}

// A Failure is something that went wrong in a run of the schedule.
type Failure struct {
	At time.Time `json:"at"`
	// What is the step and the item's id, with a space between.
	What string `json:"what"`
	// Error is the API's answer.
	Error string `json:"error"`
}

// A Problem is something that makes pager unhealthy, or once did.
type Problem struct {
	Start time.Time `json:"start"`
	// End is nil while it goes on.
	End   *time.Time `json:"end"`
	Cause string     `json:"cause"`
}

// A State is what the last calls to a service have shown.
type State string

// The states.
const (
	StateOK      State = "ok"
	StateFailing State = "failing"
	StateUnknown State = "unknown" // it has not answered since pager started
)

// Service is the state of pager's dealings with Telegram or GitHub.
type Service struct {
	// OK is true only in [StateOK].
	OK    bool  `json:"ok"`
	State State `json:"state"`
}

// Telegram is the state of Telegram's side.
type Telegram struct {
	Service
	// Webhook is true when updates come by webhook, false when they are polled.
	Webhook bool `json:"webhook"`
	// Pending counts the updates that Telegram holds for pager.
	Pending int `json:"pending"`
}

// A Token is the state of one credential.
type Token struct {
	// Expires is nil if the token does not expire, or that is not known.
	Expires *time.Time `json:"expires"`
	Refused bool       `json:"refused"`
}
