package act_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/act/acttest"
	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

func TestPressesThatTakeEffectAtOnceAreAuditedAsDone(t *testing.T) {
	acttest.Run(t, func(_ *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		r.Press(acttest.Maintainer, issueCard, "Done", "Undo")
		r.WantAudit(item.Done, item.ResultDone)
		r.WantAudit(item.Undo, item.ResultDone)

		r.Repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		workflowCard := r.Message("CI")
		r.Press(acttest.Teammate, workflowCard, "Ack")
		r.WantAudit(item.Ack, item.ResultDone)
		r.WantText(workflowCard, "Teammate")
	})
}

func TestAPromptAndItsCancelAreNotAuditedAndLeaveGitHubAlone(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		before := len(r.GitHub.Calls("", ""))
		r.Press(acttest.Maintainer, issueCard, "Close", "Cancel")
		r.WantAudit(item.Close)
		r.WantAudit(item.Cancel)
		if calls := r.GitHub.Calls("", "")[before:]; len(calls) > 0 {
			t.Errorf("GitHub was called: %+v", calls)
		}
	})
}

func TestMergesPromptHasTheChecksReadAgain(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, pullCard := r.OpenPull("Add search")
		before := len(r.DetailsRequested)
		r.Press(acttest.Maintainer, pullCard, "Approve", "Cancel", "Merge")
		if requests := len(r.DetailsRequested) - before; requests != 1 {
			t.Errorf("details were requested %d times, want once, for Merge", requests)
		}
	})
}

func TestUnfoldGivesThreeFoldedItemsTheirCards(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		var signals []item.Signal
		r.Hook.SetMode(fakehub.Hold)
		for i := range 5 {
			r.Repo.OpenIssue("visitor", fmt.Sprint("Problem ", i), "Please help.")
		}
		for _, webhook := range r.Hook.TakeHeld() {
			delivery, err := github.Parse(webhook.Event, webhook.Payload)
			r.Must(err)
			signals = append(signals, delivery.Signals...)
		}
		r.Must(r.Records.Update(func(tx *store.Tx) error {
			return r.Actor.Intake.ApplyBacklog(tx, item.SourceFirstPoll, signals...)
		}))
		r.Wait(time.Minute)

		r.Press(acttest.Maintainer, r.Message("🌊"), "")
		if cards := r.Messages("Please help."); len(cards) != 3 {
			t.Errorf("%d items have cards, want 3", len(cards))
		}
	})
}

func TestRerunOnATroubleCardRetriesTheFailedRun(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		clearFault := r.Telegram.Inject(fakegram.Fault{
			Method: "sendMessage",
			When:   func(p fakegram.Params) bool { return strings.Contains(p["text"], "Backup finished") },
			Effect: fakegram.Refuse(http.StatusBadRequest, "Bad Request: something new"),
		})
		_, err := r.Send(control.Request{Type: "note", Text: "Backup finished"})
		r.Must(err)
		troubleCard := r.Message("note flow failed")

		clearFault()
		r.Press(acttest.Maintainer, troubleCard, "Rerun")
		r.Message("Backup finished")
		r.WantAudit(item.Retry, item.ResultDone)
		if r.Offers(troubleCard, "Rerun") {
			t.Error("the trouble card still offers Rerun")
		}
	})
}
