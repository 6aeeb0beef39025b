package act_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/pager/pager/internal/act/acttest"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

func TestAnActionThatWorksIsDoneWithoutWaitingForAWebhook(t *testing.T) {
	acttest.Run(t, func(_ *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		r.Hook.SetMode(fakehub.Drop)
		r.Press(acttest.Maintainer, issueCard, "Close", "Completed")
		r.WantAudit(item.Close, item.ResultDone)
		r.WantText(issueCard, "Closed")
	})
}

func TestARefusedActionIsNotDoneAndIsNotTriedAgain(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		r.Repo.Configure(func(s *fakehub.Settings) { s.Archived = true })
		r.Press(acttest.Maintainer, issueCard, "Close", "Completed")
		r.Wait(time.Hour)

		r.WantAudit(item.Close, item.ResultNotDone)
		r.WantText(issueCard, "Could not close it")
		if writes := len(r.GitHub.Calls("PATCH", "")); writes != 1 {
			t.Errorf("%d writes went out, want 1", writes)
		}
		if messages := r.Messages(""); len(messages) != 1 {
			t.Errorf("the chat has %d messages, want only the card: no notice and no trouble card", len(messages))
		}
	})
}

func TestAnActionIsRefusedIfThePullRequestHasChangedSinceTheCardShowedIt(t *testing.T) {
	for button, label := range map[item.Button]string{item.Approve: "Approve", item.Merge: "Merge", item.Close: "Close"} {
		t.Run(label, func(t *testing.T) {
			acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
				pull, pullCard := r.OpenPull("Add search")
				r.Hook.SetMode(fakehub.Drop)
				pull.Push("visitor")
				r.Press(acttest.Maintainer, pullCard, label, "Confirm")

				r.WantAudit(button, item.ResultNotDone)
				r.WantText(pullCard, "it has changed since the card showed it")
				if state := pull.State(); state.Closed || len(state.Reviews) > 0 {
					t.Errorf("the pull request was changed: %+v", state)
				}
			})
		})
	}
}

func TestAWaitingActionEndsWhenTheSettingsComeToForbidIt(t *testing.T) {
	changes := map[string]func(*item.Policy){
		"pager is now read-only":             func(p *item.Policy) { p.ReadOnly = true },
		"they are no longer in the settings": func(p *item.Policy) { p.Team = p.Team[1:] },
	}
	for reason, change := range changes {
		t.Run(reason, func(t *testing.T) {
			acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
				issue, issueCard := r.OpenIssue("It crashes")
				endOutage := r.GitHub.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
				r.Press(acttest.Maintainer, issueCard, "Close", "Completed")
				r.WantText(issueCard, "Waiting to try again")
				r.WantAudit(item.Close, item.ResultUnderWay)

				r.ChangePolicy(change)
				endOutage()
				r.Wait(time.Minute)
				r.WantText(issueCard, reason)
				if issue.State().Closed {
					t.Error("the issue was closed")
				}
			})
		})
	}
}

func TestCancelStopsAWaitingAction(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		issue, issueCard := r.OpenIssue("It crashes")
		endOutage := r.GitHub.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		r.Press(acttest.Maintainer, issueCard, "Close", "Completed", "Cancel")
		endOutage()
		r.Wait(time.Hour)

		r.WantAudit(item.Cancel, item.ResultDone)
		r.WantAudit(item.Close, item.ResultNotDone)
		if issue.State().Closed {
			t.Error("the issue was closed")
		}
		if notices := r.RepliesTo(issueCard); len(notices) > 0 {
			t.Errorf("whoever cancelled got a notice: %s", notices[0].Text)
		}
	})
}

// closeIntoOutage presses Close. GitHub goes down during the write, which it first carries
// out or not. The outage lasts until pager has given up, and then until endOutage is called.
func closeIntoOutage(r *acttest.Rig, issueCard fakegram.Message, carriedOut bool) (endOutage func()) {
	outage := make(chan func(), 1)
	r.GitHub.Inject(fakehub.Fault{
		Method: "PATCH",
		Times:  1,
		After:  carriedOut,
		Reply: func(w http.ResponseWriter, req *http.Request) {
			outage <- r.GitHub.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
			fakehub.BadGateway(w, req)
		},
	})
	r.Press(acttest.Maintainer, issueCard, "Close", "Completed")
	r.Wait(item.ActionTimeout)
	return <-outage
}

func TestAWriteWithoutAnAnswerIsUnknownUntilGitHubCanBeRead(t *testing.T) {
	for _, want := range []item.Result{item.ResultDone, item.ResultNotDone} {
		t.Run(string(want), func(t *testing.T) {
			acttest.Run(t, func(_ *testing.T, r *acttest.Rig) {
				_, issueCard := r.OpenIssue("It crashes")
				r.Hook.SetMode(fakehub.Drop)
				endOutage := closeIntoOutage(r, issueCard, want == item.ResultDone)
				r.WantAudit(item.Close, item.ResultUnknown)
				r.WantText(issueCard, "it is not known whether that worked")

				endOutage()
				r.Wait(10 * time.Minute)
				r.WantAudit(item.Close, want)
			})
		})
	}
}

func TestAWebhookResolvesAnUnknownOutcomeAtOnce(t *testing.T) {
	acttest.Run(t, func(_ *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		r.Hook.SetMode(fakehub.Hold)
		closeIntoOutage(r, issueCard, true)
		r.Hook.Release()
		r.WantAudit(item.Close, item.ResultDone)
	})
}

func TestACommentIsPostedOnceWhateverBecomesOfTheAnswer(t *testing.T) {
	tests := map[string]struct {
		fault fakehub.Fault
		crash bool
	}{
		"the call is lost":   {fault: fakehub.Fault{Reply: fakehub.Disconnect}},
		"the answer is lost": {fault: fakehub.Fault{After: true, Reply: fakehub.Disconnect}},
		"pager crashes":      {fault: fakehub.Fault{After: true, Reply: fakehub.Hang}, crash: true},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
				issue, issueCard := r.OpenIssue("It crashes")
				r.Hook.SetMode(fakehub.Drop)
				test.fault.Method = "POST"
				test.fault.Times = 1
				r.GitHub.Inject(test.fault)
				r.Telegram.Reply(acttest.Maintainer, issueCard, "I will look.")
				r.Press(acttest.Maintainer, issueCard, "Post")
				if test.crash {
					r.Crash()
				}
				r.Wait(time.Minute)

				r.WantAudit(item.Post, item.ResultDone)
				if comments := issue.State().Comments; len(comments) != 1 {
					t.Errorf("the issue has %d comments, want 1", len(comments))
				}
			})
		})
	}
}
