package control_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/pager/pager/internal/act/acttest"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

func wantDispatches(t *testing.T, r *acttest.Rig, want int) {
	t.Helper()
	r.Settle()
	if got := len(r.ControlRepo.Dispatches()); got != want {
		t.Fatalf("the control repository got %d dispatches, want %d", got, want)
	}
}

func TestADraftIsDispatchedAndItsAnswerWaitsForPost(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		issue, issueCard := r.OpenIssue("It crashes")
		r.Press(acttest.Maintainer, issueCard, "Draft")
		wantDispatches(t, r, 1)
		r.WantAudit(item.Draft, item.ResultSent)
		want := fmt.Sprintf(`{"item":%q,"repo":"acme/shop","number":1,"pull":false,"language":"English"}`, r.IssueID(issue))
		if got := r.ControlRepo.Dispatches()[0]; got.EventType != "pager-draft" || string(got.Payload) != want {
			t.Errorf("got %s %s, want pager-draft %s", got.EventType, got.Payload, want)
		}

		_, err := r.Send(control.Request{Type: "draft", Item: r.IssueID(issue), Text: "Which version?"})
		r.Must(err)
		r.WantText(issueCard, "Which version?")
		if !r.Offers(issueCard, "Post") || len(issue.State().Comments) > 0 {
			t.Error("want the draft waiting for Post, and nothing on GitHub")
		}
	})
}

func TestADispatchIsSentAtMostOnceAndIsUnknownUntilTheJobAnswers(t *testing.T) {
	tests := map[string]struct {
		reply http.HandlerFunc
		crash bool
	}{
		"the answer is lost": {reply: fakehub.Disconnect},
		"the answer is 502":  {reply: fakehub.BadGateway},
		"pager crashes":      {reply: fakehub.Hang, crash: true},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
				issue, issueCard := r.OpenIssue("It crashes")
				r.GitHub.Inject(fakehub.Fault{Path: "*/dispatches", Times: 1, After: true, Reply: test.reply})
				r.Press(acttest.Maintainer, issueCard, "Draft")
				if test.crash {
					r.Crash()
				}
				r.Wait(item.ActionTimeout)
				wantDispatches(t, r, 1)
				r.WantAudit(item.Draft, item.ResultUnknown)

				_, err := r.Send(control.Request{Type: "note", Item: r.IssueID(issue), Text: "No reply is needed."})
				r.Must(err)
				r.WantAudit(item.Draft, item.ResultSent)
			})
		})
	}
}

func TestNothingIsDispatchedToAPublicRepository(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		r.ControlRepo.Configure(func(s *fakehub.Settings) { s.Private = false })
		_, issueCard := r.OpenIssue("It crashes")
		r.Press(acttest.Maintainer, issueCard, "Draft")
		r.WantText(issueCard, "must be private")

		askBot(r, "what is new?")
		r.WantText(r.Message("could not be passed on"), "must be private")
		wantDispatches(t, r, 0)
	})
}

func TestCancelStopsAJobThatIsWaitingToBeDispatched(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		endOutage := r.GitHub.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		r.Press(acttest.Maintainer, issueCard, "Draft", "Cancel")
		endOutage()
		r.Wait(item.ActionTimeout)
		wantDispatches(t, r, 0)
		r.WantAudit(item.Draft, item.ResultNotDone)
	})
}

// askBot writes a free text in the main view.
func askBot(r *acttest.Rig, text string) fakegram.Message {
	return r.Telegram.Say(acttest.Maintainer, acttest.Chat, 0, "@"+fakegram.BotUsername+" "+text)
}

func wantReaction(t *testing.T, r *acttest.Rig, message fakegram.Message, want string) {
	t.Helper()
	if got := r.Current(message).Reaction; got != want {
		t.Errorf("%q has the reaction %q, want %q", message.Text, got, want)
	}
}

func TestAFreeTextsReactionShowsWhetherItWasAnswered(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		answered := askBot(r, "what is new?")
		forgotten := askBot(r, "what is old?")
		wantDispatches(t, r, 2)
		wantReaction(t, r, answered, card.Seen)

		_, err := r.Send(control.Request{Type: "note", Message: answered.ID, Text: "Nothing."})
		r.Must(err)
		if replies := r.RepliesTo(answered); len(replies) != 1 {
			t.Errorf("the text has %d replies, want 1", len(replies))
		}

		r.Wait(item.JobTimeout)
		step := r.Control.TextsStep()
		due, err := step.Due(time.Now())
		r.Must(err)
		for _, key := range due {
			r.Must(step.Do(t.Context(), key))
		}
		wantReaction(t, r, answered, card.Answered)
		wantReaction(t, r, forgotten, card.Unanswered)
	})
}
