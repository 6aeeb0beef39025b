package card

import (
	"strings"

	"github.com/pager/pager/item"
)

// Reason puts a reason into words, as a clause that can follow "because".
// It returns "" for the zero reason.
func Reason(r item.Reason) string {
	words := reasons[r.Code]
	if !strings.Contains(words, "{") {
		return words
	}
	return strings.NewReplacer("{by}", r.By, "{to}", r.To, "{verb}", verbs[r.Verb], "{text}", r.Text).Replace(words)
}

// reasons has the words for each code. Braces stand for the fields of an [item.Reason].
var reasons = map[item.ReasonCode]string{
	// Why an item is open.
	item.ReasonUnanswered:       "{by} {verb}, and no maintainer has answered",
	item.ReasonRequest:          "it waits for {to} to answer {by}",
	item.ReasonAnyonesTurn:      "it is anyone's turn",
	item.ReasonPersonsTurn:      "it is {to}'s turn",
	item.ReasonApproved:         "it is approved and not merged",
	item.ReasonOwnChecksFail:    "its checks fail, and its author is one of the team",
	item.ReasonDequeued:         "the merge queue has dropped it",
	item.ReasonRelease:          "a release is waiting",
	item.ReasonHeldRuns:         "its runs wait for approval",
	item.ReasonRunFailed:        "its newest run failed",
	item.ReasonRunTimedOut:      "its newest run timed out",
	item.ReasonRunCancelled:     "its newest run was cancelled, and GitHub does not say why",
	item.ReasonRunDidNotStart:   "its newest run could not start",
	item.ReasonAwaitsReview:     "it waits for a review",
	item.ReasonOpenAlerts:       "security alerts are open",
	item.ReasonVulnerability:    "a vulnerability was reported",
	item.ReasonNotified:         "GitHub has notified its owner",
	item.ReasonOpenUpdate:       "a dependency update is waiting",
	item.ReasonTokenRefused:     "GitHub refuses it",
	item.ReasonTokenLastDay:     "it expires within a day",
	item.ReasonTokenExpiresSoon: "it expires soon",
	item.ReasonOpenQuestion:     "a job waits for the answer",
	item.ReasonReport:           "a job reported",
	item.ReasonPractice:         "it is a practice card",
	item.ReasonProposal:         "the control repository proposes something",
	item.ReasonTrouble:          "pager needs attention",
	item.ReasonAccessLost:       "pager cannot read a watched repository",
	item.ReasonFoldedItems:      "items are waiting without a card",

	// Why an item needs nobody.
	item.ReasonEnded:             "it is {verb}",
	item.ReasonMaintainerReplied: "a maintainer has answered",
	item.ReasonDraft:             "it is a draft",
	item.ReasonOpenedByBot:       "a bot opened it",
	item.ReasonNobodyAsked:       "no outsider has spoken, and none of your people was asked",
	item.ReasonNotRed:            "it is not red",
	item.ReasonRunRejected:       "somebody rejected the deployment",
	item.ReasonRunStopped:        "a person or a newer run cancelled it",
	item.ReasonOtherBranch:       "it is not on the default branch",
	item.ReasonGracePeriod:       "it may still pass on a rerun",
	item.ReasonRunEnded:          "its run has ended",
	item.ReasonNoReviewAwaited:   "it is not waiting for a review",
	item.ReasonMayBeTimer:        "it may only be waiting for a timer",
	item.ReasonNoAlerts:          "no alert is open",
	item.ReasonNoReporter:        "nobody reported it",
	item.ReasonUpdateEnded:       "all its pull requests are merged or closed",
	item.ReasonTokenReplaced:     "it has been replaced",
	item.ReasonQuestionWithdrawn: "it was withdrawn",
	item.ReasonReportExpired:     "it is over a week old",
	item.ReasonPracticeOver:      "the practice is over",
	item.ReasonRunsRetried:       "its runs were started again",
	item.ReasonAccessDismissed:   "what pager cannot read is settled until access returns",
	item.ReasonAccessRestored:    "pager can read the repositories that it watches now",
	item.ReasonNothingFolded:     "all its items have been opened or have settled",
	item.ReasonUnwatched:         "github.repos no longer names its repository",
	item.ReasonUnreadable:        "pager cannot read it on GitHub; it comes back when access returns",
	item.ReasonDroppedByRule:     "a rule drops it",

	// Why a card came without a sound.
	item.ReasonSilentItem:    "its item is a silent one",
	item.ReasonMuted:         "its repository is muted",
	item.ReasonQuietHours:    "it came in quiet hours",
	item.ReasonSameCommit:    "another card has sounded for the same commit",
	item.ReasonJustSounded:   "the item had just made a sound",
	item.ReasonAway:          "its reader is away",
	item.ReasonEscalates:     "whoever is on call is paged instead",
	item.ReasonToldInPrivate: "those whose turn it is are told in private",

	// Why an action waits, or has ended as it did.
	item.ReasonError:           "{text}",
	item.ReasonGitHubSays:      "GitHub says “{text}”",
	item.ReasonGitHubMoved:     "GitHub says that it has moved",
	item.ReasonGitHubBadToken:  "GitHub no longer accepts the token",
	item.ReasonGitHubNotFound:  "GitHub says “Not Found”: it is gone, or the token may not change it",
	item.ReasonOnOwnersCard:    "the reason is on its owner's card",
	item.ReasonStopped:         "it was stopped",
	item.ReasonChanged:         "it has changed since the card showed it",
	item.ReasonNotSentInTime:   "it did not go out within ten minutes",
	item.ReasonNoAnswerInTime:  "no answer came in time",
	item.ReasonNowReadOnly:     "pager is now read-only",
	item.ReasonPersonRemoved:   "they are no longer in the settings",
	item.ReasonTokenRemoved:    "their token is no longer in the settings",
	item.ReasonAlreadyEnded:    "it is already {verb}",
	item.ReasonNewerRun:        "a newer run has started",
	item.ReasonAlreadyRerun:    "somebody has already run it again",
	item.ReasonReviewOver:      "it is no longer waiting for a review",
	item.ReasonNotAReviewer:    "GitHub does not let them review it: they are not among its reviewers, or it is their own",
	item.ReasonMaybeDispatched: "perhaps sent; it is not repeated",

	// Why a pull request was not merged, or not yet.
	item.ReasonInMergeQueue:      "it is in the merge queue",
	item.ReasonMergeStateUnknown: "GitHub has not worked out whether it can be merged",
	item.ReasonConflicts:         "it has conflicts",
	item.ReasonStacked:           "it would also merge the pull requests below it in its stack; merge those first",
	item.ReasonBehind:            "a rule of its branch wants it brought up to date first",
	item.ReasonChangesRequested:  "it is blocked by a rule of its branch: a review asks for changes",
	item.ReasonNeedsApproval:     "it is blocked by a rule of its branch: it needs an approving review",
	item.ReasonNeedsChecks:       "it is blocked by a rule of its branch: required checks have not passed ({text})",
	item.ReasonBranchRule:        "it is blocked by a rule of its branch, such as a required review or check",
	item.ReasonChecksUnreadable:  "its checks could not be read",
	item.ReasonNewFailingCheck:   "a check is failing that Confirm did not tell of",
	item.ReasonNewPendingCheck:   "a check is pending that Confirm did not tell of",
	item.ReasonChecksFail:        "its checks fail",
	item.ReasonChecksPending:     "its checks are pending",
	item.ReasonObjection:         "a review asks for changes",
	item.ReasonNotGreenInTime:    "its checks were not green within 24 hours",
	item.ReasonMergedWhenGreen:   "merged once its checks had been green for a minute",
	item.ReasonNoChecks:          "it has no checks",
	item.ReasonUntrustedBot:      "its bot is not named in github.update_bots",
	item.ReasonNotBotsBranch:     "it is not the bot's own branch",
	item.ReasonNotBotsCommits:    "not all its commits are the bot's, and verified",
	item.ReasonSomeUnanswered:    "GitHub did not answer every call",
	item.ReasonAllRefused:        "no pull request was merged",
}
