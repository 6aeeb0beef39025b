package card

import (
	"strings"

	"github.com/pager/pager/item"
)

// verbs are worded to follow a login, as in "octocat opened it".
var verbs = map[item.Verb]string{
	item.Opened:           "opened it",
	item.Reopened:         "reopened it",
	item.MarkedReady:      "marked it ready",
	item.Pushed:           "pushed",
	item.Commented:        "commented",
	item.Reviewed:         "reviewed it",
	item.Approved:         "approved",
	item.RequestedChanges: "asked for changes",
	item.ReviewDismissed:  "had a review dismissed",
	item.Enqueued:         "put it in the merge queue",
	item.Dequeued:         "dropped it from the merge queue",
	item.Mentioned:        "mentioned",
	item.Assigned:         "assigned",
	item.AskedForReview:   "asked for a review from",
	item.Closed:           "closed",
	item.Merged:           "merged",
	item.Answered:         "answered",
	item.Deleted:          "deleted",
	item.Moved:            "moved",
	item.Published:        "published",
	item.Withdrawn:        "withdrawn",
}

// runResults are worded to follow "run 12".
var runResults = map[item.RunResult]string{
	item.Running:        "is running",
	item.Passed:         "passed",
	item.Failed:         "failed",
	item.TimedOut:       "timed out",
	item.StartupFailure: "could not start",
	item.Cancelled:      "was cancelled",
	item.Stopped:        "was stopped",
	item.Rejected:       "was rejected",
	item.Inconclusive:   "ended",
}

var dismissals = map[string]string{
	item.FalsePositive: "False positive",
	item.WontFix:       "Won't fix",
	item.UsedInTests:   "Used in tests",
	item.Revoked:       "Revoked",
}

var closeReasons = map[string]string{
	item.Completed:  "Completed",
	item.NotPlanned: "Not planned",
}

// Choice returns the words for what was chosen with a button.
func Choice(b item.Button, choice string) string {
	switch b {
	case item.Close:
		return closeReasons[choice]
	case item.Merge, item.MergeWhenGreen, item.MergeUpdate:
		return mergeMethods[choice].label
	case item.Cancel:
		return strings.Replace(choice, string(item.MergeWhenGreen), "Merge when green", 1)
	case item.Dismiss:
		return dismissals[choice]
	case item.Unfold:
		return strings.Replace(choice, item.SeveralRepos, severalRepos, 1)
	default:
		return choice
	}
}
