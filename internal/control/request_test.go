package control_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/pager/pager/internal/act/acttest"
	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

func proposeClose(issue *fakehub.Issue) control.Request {
	return control.Request{
		Type:   "proposal",
		Action: "close",
		Text:   "It is a duplicate.",
		Target: control.Target{Kind: "issue", Repo: "acme/shop", Number: int64(issue.Number())},
	}
}

func TestAProposalDoesNothingUntilAPersonConfirmsIt(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		issue, _ := r.OpenIssue("It crashes")
		_, err := r.Send(proposeClose(issue))
		r.Must(err)
		proposalCard := r.Message("It is a duplicate.")
		if issue.State().Closed {
			t.Fatal("the proposal closed the issue by itself")
		}
		r.Press(acttest.Maintainer, proposalCard, "Confirm")
		r.WantAudit(item.Close, item.ResultDone)
	})
}

func TestAProposalThatGitHubHasOvertakenIsShownWithoutAButton(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		issue, _ := r.OpenIssue("It crashes")
		r.Hook.SetMode(fakehub.Drop)
		issue.Close("maintainer")
		_, err := r.Send(proposeClose(issue))
		r.Must(err)
		note := r.Message("It is a duplicate.")
		r.WantText(note, "has no button")
		if len(note.Buttons) > 0 {
			t.Errorf("it has the buttons %q", note.Labels())
		}
	})
}

func TestADraftNeedsAnItemThatTakesComments(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, err := r.Send(deployQuestion)
		r.Must(err)
		_, err = r.Send(control.Request{Type: "draft", Item: item.Question{Name: deployQuestion.ID}.Signal().ID(), Text: "x"})
		wantRefusal(t, err, "item is not an issue")
	})
}

func TestAReportBecomesACard(t *testing.T) {
	acttest.Run(t, func(_ *testing.T, r *acttest.Rig) {
		_, err := r.Send(control.Request{Type: "report", Title: "Nightly backup", Text: "It took an hour."})
		r.Must(err)
		r.WantText(r.Message("Nightly backup"), "It took an hour.")
	})
}

var deployQuestion = control.Request{Type: "ask", ID: "deploy-1", Question: "Deploy now?", Options: []string{"Yes", "No"}}

func wantRefusal(t *testing.T, err error, text string) {
	t.Helper()
	if !errors.Is(err, control.ErrRefused) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want a refusal with %q", err, text)
	}
}

func TestAQuestionIsAskedOnceAndItsAnswerIsReadAndSaved(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		for range 2 {
			_, err := r.Send(deployQuestion)
			r.Must(err)
		}
		another := deployQuestion
		another.Question = "Roll back now?"
		_, err := r.Send(another)
		wantRefusal(t, err, "id was used for another question")

		r.Press(acttest.Teammate, r.Message("Deploy now?"), "No")
		r.WantAudit(item.Answer, item.ResultDone)
		answer, err := control.Send[control.Answer](t.Context(), r.ControlClient(), control.Request{Type: "answer", ID: "deploy-1"})
		r.Must(err)
		if answer.Answer != "No" || answer.By.ID != acttest.Teammate.ID {
			t.Errorf("the answer is %+v, want the teammate's No", answer)
		}
		if file, _ := r.ControlRepo.File("pager-answers", "answers/deploy-1.json"); !strings.Contains(file, `"choice": 1`) {
			t.Errorf("the saved file is %q", file)
		}

		_, err = r.Send(control.Request{Type: "withdraw", ID: "deploy-1"})
		wantRefusal(t, err, "has been answered")
	})
}

func TestAWithdrawnQuestionCannotBeAnswered(t *testing.T) {
	acttest.Run(t, func(_ *testing.T, r *acttest.Rig) {
		_, err := r.Send(deployQuestion)
		r.Must(err)
		questionCard := r.Message("Deploy now?")
		_, err = r.Send(control.Request{Type: "withdraw", ID: "deploy-1", Reason: "The job timed out."})
		r.Must(err)
		r.PressAsShown(acttest.Maintainer, questionCard, "Yes")
		r.WantAudit(item.Answer)
		r.WantText(questionCard, "The job timed out.")
	})
}
