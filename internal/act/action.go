package act

import (
	"context"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// An actionSpec is one row of [actions]. It says how a button changes GitHub.
//
// A call to GitHub can take effect even though its answer is lost. So besides the
// function that does the work, a row has two that find out whether it was done.
// approve.go is the smallest example of all three.
type actionSpec struct {
	button item.Button

	// flowName names the flow whose runs carry out the action. It is stored data.
	flowName string

	// perform does the work. It is called again from the top whenever the run resumes,
	// so it must call GitHub only inside steps, whose names are stored data:
	//
	//   - Use [actionRun.nonIdempotentStep], unless a repeat of the step is harmless.
	//   - If GitHub no longer has what the card showed, return [refuse] with a reason.
	//   - Wrap each call that changes GitHub in [actionRun.write].
	//   - Pass what GitHub answers to [actionRun.applySignals], so the card shows it at once.
	//
	// A nil error means that the action was done. The Ending is usually zero. It can
	// add a detail to a success, such as "it is in the merge queue".
	perform func(r actionRun, ctx context.Context) (item.Ending, error)

	// isDoneInRecords reports whether pager's own records show the action as done,
	// usually because a webhook has arrived. Current is the item as it is stored now.
	// It runs inside a transaction, so it must not call GitHub. If webhooks tell
	// nothing about the action, use [actionRun.isNeverInRecords].
	isDoneInRecords func(r actionRun, tx *store.Tx, current item.Item) (bool, error)

	// isDoneOnGitHub asks GitHub whether the action was done, and must only read. It is
	// called before a write is repeated, and while the outcome is unknown. Returning
	// false lets pager write again or report "not done", so if in doubt return an error.
	isDoneOnGitHub func(r actionRun, ctx context.Context, gh repoClient) (bool, error)
}

// actions is the table of the buttons that change GitHub. For a new one, add a row here
// and put its three functions in a new file. Draft and Fix have no row, because
// package control carries them out.
func actions() []actionSpec {
	return []actionSpec{
		{
			button:          item.Close,
			flowName:        "close",
			perform:         actionRun.close,
			isDoneInRecords: actionRun.isClosedInRecords,
			isDoneOnGitHub:  actionRun.isClosedOnGitHub,
		},
		{
			button:          item.Spam,
			flowName:        "spam",
			perform:         actionRun.closeSpam,
			isDoneInRecords: actionRun.isNeverInRecords,
			isDoneOnGitHub:  actionRun.isSpamClosedOnGitHub,
		},
		{
			button:          item.Label,
			flowName:        "label",
			perform:         actionRun.label,
			isDoneInRecords: actionRun.isLabelledInRecords,
			isDoneOnGitHub:  actionRun.isLabelledOnGitHub,
		},
		{
			button:          item.Assign,
			flowName:        "assign",
			perform:         actionRun.assign,
			isDoneInRecords: actionRun.isNeverInRecords,
			isDoneOnGitHub:  actionRun.isAssignedOnGitHub,
		},
		{
			button:          item.Post,
			flowName:        "comment",
			perform:         actionRun.postComment,
			isDoneInRecords: actionRun.isPostedInRecords,
			isDoneOnGitHub:  actionRun.isPostedOnGitHub,
		},
		{
			button:          item.Approve,
			flowName:        "approve",
			perform:         actionRun.approve,
			isDoneInRecords: actionRun.isApprovedInRecords,
			isDoneOnGitHub:  actionRun.isApprovedOnGitHub,
		},
		{
			button:          item.RequestChanges,
			flowName:        "request-changes",
			perform:         actionRun.requestChanges,
			isDoneInRecords: actionRun.isPostedInRecords,
			isDoneOnGitHub:  actionRun.areChangesRequestedOnGitHub,
		},
		{
			button:          item.Merge,
			flowName:        "merge",
			perform:         actionRun.merge,
			isDoneInRecords: actionRun.isMergedInRecords,
			isDoneOnGitHub:  actionRun.isMergedOnGitHub,
		},
		{
			button:          item.MergeWhenGreen,
			flowName:        "merge-when-green",
			perform:         actionRun.mergeWhenGreen,
			isDoneInRecords: actionRun.isMergedInRecords,
			isDoneOnGitHub:  actionRun.isMergedOnGitHub,
		},
		{
			button:          item.MergeUpdate,
			flowName:        "merge-green",
			perform:         actionRun.mergeUpdate,
			isDoneInRecords: actionRun.isUpdateMergedInRecords,
			isDoneOnGitHub:  actionRun.isUpdateMergedOnGitHub,
		},
		{
			button:          item.Allow,
			flowName:        "allow-run",
			perform:         actionRun.allowRuns,
			isDoneInRecords: actionRun.areRunsAllowedInRecords,
			isDoneOnGitHub:  actionRun.areRunsAllowedOnGitHub,
		},
		{
			button:          item.Rerun,
			flowName:        "rerun",
			perform:         actionRun.rerun,
			isDoneInRecords: actionRun.isRerunInRecords,
			isDoneOnGitHub:  actionRun.isRerunOnGitHub,
		},
		{
			button:          item.Deploy,
			flowName:        "deploy",
			perform:         actionRun.reviewDeployment,
			isDoneInRecords: actionRun.isReviewedInRecords,
			isDoneOnGitHub:  actionRun.isReviewedOnGitHub,
		},
		{
			button:          item.Reject,
			flowName:        "reject",
			perform:         actionRun.reviewDeployment,
			isDoneInRecords: actionRun.isReviewedInRecords,
			isDoneOnGitHub:  actionRun.isReviewedOnGitHub,
		},
		{
			button:          item.Dismiss,
			flowName:        "dismiss",
			perform:         actionRun.dismissAlerts,
			isDoneInRecords: actionRun.areAlertsDismissedInRecords,
			isDoneOnGitHub:  actionRun.areAlertsDismissedOnGitHub,
		},
	}
}
