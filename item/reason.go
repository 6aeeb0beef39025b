package item

// A Reason says why an item is open or quiet, or why an action waits or has failed.
// Package card puts it into words.
type Reason struct {
	Code ReasonCode `json:"code"`
	By   string     `json:"by,omitempty"` // the login of whoever acted
	To   string     `json:"to,omitempty"` // the login or team that they addressed
	Verb Verb       `json:"verb,omitempty"`
	// Text is not pager's own wording. It is GitHub's answer, an error, or the names of checks.
	Text string `json:"text,omitempty"`
}

// A ReasonCode is the kind of a [Reason]. Codes are stored, so they never change.
type ReasonCode string

// Because returns a reason that has only a code.
func Because(code ReasonCode) Reason { return Reason{Code: code} }

// BecauseOf returns the reason for an error that has no code of its own.
func BecauseOf(errorText string) Reason { return Reason{Code: ReasonError, Text: errorText} }

// IsZero reports whether there is no reason.
func (r Reason) IsZero() bool { return r.Code == "" }

// Why an item is open.
const (
	ReasonUnanswered       ReasonCode = "unanswered" // with By and Verb
	ReasonRequest          ReasonCode = "request"    // with By and To
	ReasonAnyonesTurn      ReasonCode = "anyones_turn"
	ReasonPersonsTurn      ReasonCode = "persons_turn" // with To
	ReasonApproved         ReasonCode = "approved"
	ReasonDequeued         ReasonCode = "dequeued"
	ReasonOwnChecksFail    ReasonCode = "own_checks_fail"
	ReasonRelease          ReasonCode = "release"
	ReasonHeldRuns         ReasonCode = "held_runs"
	ReasonRunFailed        ReasonCode = "run_failed"
	ReasonRunTimedOut      ReasonCode = "run_timed_out"
	ReasonRunCancelled     ReasonCode = "run_cancelled"
	ReasonRunDidNotStart   ReasonCode = "run_did_not_start"
	ReasonAwaitsReview     ReasonCode = "awaits_review"
	ReasonOpenAlerts       ReasonCode = "open_alerts"
	ReasonVulnerability    ReasonCode = "vulnerability"
	ReasonOpenUpdate       ReasonCode = "open_update"
	ReasonNotified         ReasonCode = "notified"
	ReasonTokenRefused     ReasonCode = "token_refused"
	ReasonTokenLastDay     ReasonCode = "token_last_day"
	ReasonTokenExpiresSoon ReasonCode = "token_expires_soon"
	ReasonOpenQuestion     ReasonCode = "open_question"
	ReasonReport           ReasonCode = "report"
	ReasonPractice         ReasonCode = "practice"
	ReasonProposal         ReasonCode = "proposal"
	ReasonTrouble          ReasonCode = "trouble"
	ReasonAccessLost       ReasonCode = "access_lost"
	ReasonFoldedItems      ReasonCode = "folded_items"
)

// Why an item needs nobody.
const (
	ReasonEnded             ReasonCode = "ended" // with Verb
	ReasonMaintainerReplied ReasonCode = "maintainer_replied"
	ReasonDraft             ReasonCode = "draft"
	ReasonOpenedByBot       ReasonCode = "opened_by_bot"
	ReasonNobodyAsked       ReasonCode = "nobody_asked"
	ReasonNotRed            ReasonCode = "not_red"
	ReasonRunRejected       ReasonCode = "run_rejected"
	ReasonRunStopped        ReasonCode = "run_stopped"
	ReasonOtherBranch       ReasonCode = "other_branch"
	ReasonGracePeriod       ReasonCode = "grace_period"
	ReasonRunEnded          ReasonCode = "run_ended"
	ReasonNoReviewAwaited   ReasonCode = "no_review_awaited"
	ReasonMayBeTimer        ReasonCode = "may_be_timer"
	ReasonNoAlerts          ReasonCode = "no_alerts"
	ReasonNoReporter        ReasonCode = "no_reporter"
	ReasonUpdateEnded       ReasonCode = "update_ended"
	ReasonTokenReplaced     ReasonCode = "token_replaced"
	ReasonQuestionWithdrawn ReasonCode = "question_withdrawn"
	ReasonReportExpired     ReasonCode = "report_expired"
	ReasonPracticeOver      ReasonCode = "practice_over"
	ReasonRunsRetried       ReasonCode = "runs_retried"
	ReasonAccessDismissed   ReasonCode = "access_dismissed"
	ReasonAccessRestored    ReasonCode = "access_restored"
	ReasonNothingFolded     ReasonCode = "nothing_folded"
	ReasonUnwatched         ReasonCode = "unwatched"
	ReasonUnreadable        ReasonCode = "unreadable"
	ReasonDroppedByRule     ReasonCode = "dropped_by_rule"
)

// Why a card came without a sound.
const (
	ReasonSilentItem  ReasonCode = "silent_item"
	ReasonMuted       ReasonCode = "muted"
	ReasonQuietHours  ReasonCode = "quiet_hours"
	ReasonSameCommit  ReasonCode = "same_commit"
	ReasonJustSounded ReasonCode = "just_sounded"
	ReasonAway        ReasonCode = "away"
	// ReasonEscalates means that a page to whoever is on call makes the sound instead.
	ReasonEscalates ReasonCode = "escalates"
	// ReasonToldInPrivate means that private notices have made the sound instead.
	ReasonToldInPrivate ReasonCode = "told_in_private"
)

// Why an action waits, or has ended as it did.
const (
	ReasonError           ReasonCode = "error"       // with Text
	ReasonGitHubSays      ReasonCode = "github_says" // with Text
	ReasonGitHubMoved     ReasonCode = "github_moved"
	ReasonGitHubBadToken  ReasonCode = "github_bad_token"
	ReasonGitHubNotFound  ReasonCode = "github_not_found"
	ReasonOnOwnersCard    ReasonCode = "on_owners_card"
	ReasonStopped         ReasonCode = "stopped"
	ReasonChanged         ReasonCode = "changed"
	ReasonNotSentInTime   ReasonCode = "not_sent_in_time"
	ReasonNoAnswerInTime  ReasonCode = "no_answer_in_time"
	ReasonNowReadOnly     ReasonCode = "now_read_only"
	ReasonPersonRemoved   ReasonCode = "person_removed"
	ReasonTokenRemoved    ReasonCode = "token_removed"
	ReasonAlreadyEnded    ReasonCode = "already_ended" // with Verb
	ReasonNewerRun        ReasonCode = "newer_run"
	ReasonAlreadyRerun    ReasonCode = "already_rerun"
	ReasonReviewOver      ReasonCode = "review_over"
	ReasonNotAReviewer    ReasonCode = "not_a_reviewer"
	ReasonMaybeDispatched ReasonCode = "maybe_dispatched"
)

// Why a pull request was not merged, or not yet.
const (
	ReasonInMergeQueue      ReasonCode = "in_merge_queue"
	ReasonMergeStateUnknown ReasonCode = "merge_state_unknown"
	ReasonConflicts         ReasonCode = "conflicts"
	ReasonStacked           ReasonCode = "stacked"
	ReasonBehind            ReasonCode = "behind"
	ReasonChangesRequested  ReasonCode = "changes_requested"
	ReasonNeedsApproval     ReasonCode = "needs_approval"
	ReasonNeedsChecks       ReasonCode = "needs_checks" // with Text
	ReasonBranchRule        ReasonCode = "branch_rule"
	ReasonChecksUnreadable  ReasonCode = "checks_unreadable"
	ReasonNewFailingCheck   ReasonCode = "new_failing_check"
	ReasonNewPendingCheck   ReasonCode = "new_pending_check"
	ReasonChecksFail        ReasonCode = "checks_fail"
	ReasonChecksPending     ReasonCode = "checks_pending"
	ReasonObjection         ReasonCode = "objection"
	ReasonNotGreenInTime    ReasonCode = "not_green_in_time"
	ReasonMergedWhenGreen   ReasonCode = "merged_when_green"
	ReasonNoChecks          ReasonCode = "no_checks"
	ReasonUntrustedBot      ReasonCode = "untrusted_bot"
	ReasonNotBotsBranch     ReasonCode = "not_bots_branch"
	ReasonNotBotsCommits    ReasonCode = "not_bots_commits"
	ReasonSomeUnanswered    ReasonCode = "some_unanswered"
	ReasonAllRefused        ReasonCode = "all_refused"
)
