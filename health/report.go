// Package health says whether pager is doing its job.
//
// [Assess] turns the [Facts] that pager already knows into a [Report], with no
// outside call. [Handler] serves the report, [Fetch] reads it from another
// machine, and [Report.Text] and [Report.Markdown] show it to a person.
package health

import "time"

// A Report is the body of GET /health. In one made by [Assess], lists and maps
// are never null, and times are whole seconds in UTC.
type Report struct {
	// OK is true when there are no problems.
	OK bool `json:"ok"`
	// Problems has a sentence for each thing that is wrong, with what to do.
	Problems []string `json:"problems"`
	// Notes are worth knowing, but do not make pager unhealthy.
	Notes []string `json:"notes"`
	// Details is nil in a report that tells no more than the above.
	*Details
}

// Details are what the verdict rests on.
type Details struct {
	// Schedule is when the last complete run ended, or nil.
	Schedule *time.Time `json:"schedule"`
	// Failure is the schedule's last failure, however old, or nil.
	Failure  *Failure `json:"failure"`
	Telegram Telegram `json:"telegram"`
	GitHub   GitHub   `json:"github"`
	// Tokens is keyed by the name of each credential's setting.
	Tokens map[string]Token `json:"tokens"`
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

// Telegram is the verdict on Telegram's side.
type Telegram struct {
	OK bool `json:"ok"`
	// Webhook is true when updates come by webhook, false when they are polled.
	Webhook bool `json:"webhook"`
	// Pending counts the updates that Telegram holds for pager.
	Pending int `json:"pending"`
}

// GitHub is the verdict on GitHub's side: the credential and the hooks.
type GitHub struct {
	OK bool `json:"ok"`
}

// A Token is the state of one credential.
type Token struct {
	// Expires is nil if the token does not expire, or that is not known.
	Expires *time.Time `json:"expires"`
	Refused bool       `json:"refused"`
}
