package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A wording is what a card says of one kind of action.
type wording struct{ doing, done, failed string }

var actionWordings = map[string]wording{
	"Post":    {doing: "Posting…", done: "pressed Post", failed: "Could not post"},
	"Close":   {doing: "Closing…", done: "pressed Close", failed: "Could not close"},
	"Merge":   {doing: "Merging…", done: "pressed Merge", failed: "Could not merge"},
	"Rerun":   {doing: "Asking for a rerun…", done: "pressed Rerun", failed: "Could not rerun"},
	"Deploy":  {doing: "Approving the deployment…", done: "pressed Deploy", failed: "Could not deploy"},
	"Reject":  {doing: "Rejecting the deployment…", done: "pressed Reject", failed: "Could not reject"},
	"Dismiss": {doing: "Dismissing…", done: "pressed Dismiss", failed: "Could not dismiss"},
}

// A confirmedAction is an action that pager has said it is starting.
type confirmedAction struct {
	button  string
	at      time.Time
	comment string // for Post

	waited, cancelled, failed bool
}

// An effect is what GitHub has of an action.
type effect int

const (
	notCarriedOut effect = iota
	carriedOut
	ambiguous // part of it was carried out, or someone else has done the same
)

var replyNumber = regexp.MustCompile(`reply-\d+`)

// noteAction follows the start of an action, or its cancelling, by a press's answer.
func (s *subject) noteAction(card fakegram.Message, answer fakegram.Answer, at time.Time) {
	for button, words := range actionWordings {
		if answer.Text == words.doing {
			s.action = &confirmedAction{button: button, at: at, comment: replyNumber.FindString(card.Text)}
			s.started++
		}
	}
	if s.action != nil && (answer.Text == "Cancelling…" || answer.Text == "Stopping…") {
		s.action.cancelled = true
	}
}

// checkOutcomeIn compares what a card says of its last action with what GitHub has carried
// out.
func (m *month) checkOutcomeIn(call fakegram.Call) {
	text := call.Params["text"]
	about := m.subjectIn(text)
	if about == nil || about.action == nil {
		return
	}
	action, words := about.action, actionWordings[about.action.button]
	switch {
	case strings.Contains(text, "Waiting to try again"):
		_, isUpdate := about.model.(*updateModel)
		if !isUpdate || call.At.Sub(action.at) > time.Minute { // an update that is refused within seconds is still being watched
			action.waited = true
		}
		if buttons := call.Params["reply_markup"]; !strings.Contains(buttons, "Cancel") && !strings.Contains(buttons, "Stop") {
			m.errorf("an action waits without Cancel:\n%s", written(call))
		}
	case strings.Contains(text, words.done) && about.effect(m, *action) == notCarriedOut:
		m.errorf("GitHub has not carried out the %s of %s, yet the card says:\n%s",
			action.button, action.at.UTC().Format(time.StampMilli), text)
	case strings.Contains(text, words.failed):
		action.failed = true
		if about.effect(m, *action) == carriedOut {
			m.errorf("GitHub has carried out the %s of %s, yet the card says:\n%s",
				action.button, action.at.UTC().Format(time.StampMilli), text)
		}
	}
}

// isGivingUp tells the notice about a failed action from a card.
func isGivingUp(text string) bool {
	return strings.HasPrefix(text, "⚠️ Could not") || strings.HasPrefix(text, "❔ Tried to")
}

// checkGivingUp wants a notice with sound for an action that waited and then failed,
// and no outcome still unknown once GitHub has been answering.
func (s *subject) checkGivingUp(m *month) {
	if cards := m.waitingCards(s.mark); len(cards) > 0 && strings.Contains(cards[0].Text, "it is not known whether") {
		m.errorf("an outcome is still unknown:\n%s", cards[0].Text)
	}
	if s.action == nil || !s.action.waited || !s.action.failed || s.action.cancelled {
		return
	}
	notified := slices.ContainsFunc(m.telegram.Calls("sendMessage"), func(call fakegram.Call) bool {
		return isGivingUp(call.Params["text"]) && call.At.After(s.action.at) && !call.Params.Bool("disable_notification")
	})
	if !notified {
		m.errorf("pager gave up the %s of %s without a notice", s.action.button, s.mark)
	}
}

// wrote reports whether GitHub has carried out a write to a path in a repository
// since an action was confirmed, whether or not its answer arrived.
func (m *month) wrote(action confirmedAction, repo *fakehub.Repo, method, path string, args ...any) bool {
	calls := m.github.Calls(method, fmt.Sprintf("/repositories/%d/", repo.ID())+fmt.Sprintf(path, args...))
	return slices.ContainsFunc(calls, func(call fakehub.Call) bool {
		return !call.At.Before(action.at) && call.Status >= http.StatusOK && call.Status < http.StatusMultipleChoices
	})
}

// effectOf returns the effect of an action, given whether pager's own write went
// through and whether what it aims at may be so anyway.
func effectOf(wrote, soAnyway bool) effect {
	switch {
	case wrote:
		return carriedOut
	case soAnyway:
		return ambiguous
	default:
		return notCarriedOut
	}
}

func commentEffect(comments []fakehub.Comment, action confirmedAction) effect {
	return effectOf(slices.ContainsFunc(comments, func(c fakehub.Comment) bool {
		return replyNumber.FindString(c.Body) == action.comment
	}),
		false)
}

// threadEffect is the effect of an action on an issue, or on a pull request if pull is not nil.
func (m *month) threadEffect(
	action confirmedAction, repo *fakehub.Repo, issue *fakehub.Issue, pull *fakehub.Pull, reopened time.Time,
) effect {
	switch action.button {
	case "Post":
		return commentEffect(issue.State().Comments, action)
	case "Merge":
		return effectOf(m.wrote(action, repo, "PUT", "pulls/%d/merge*", pull.Number()), pull.State().Merged)
	default:
		wasClosed := issue.State().Closed || !reopened.Before(action.at)
		return effectOf(m.wrote(action, repo, "PATCH", "*/%d", issue.Number()), wasClosed)
	}
}

func (c *conversationModel) effect(m *month, action confirmedAction) effect {
	if c.discussion != nil {
		return commentEffect(c.discussion.State().Comments, action)
	}
	return m.threadEffect(action, c.repo.Repo, c.issue, c.pull, c.reopened)
}

func (r *requestModel) effect(m *month, action confirmedAction) effect {
	return m.threadEffect(action, m.repo, r.Issue, r.Pull, time.Time{})
}

func (u *updateModel) effect(*month, confirmedAction) effect {
	return effectOf(false, slices.ContainsFunc(u.pulls, func(pull *fakehub.Pull) bool { return pull.State().Merged }))
}

func (w *workflowModel) effect(m *month, action confirmedAction) effect {
	return effectOf(slices.ContainsFunc(w.runs, func(run *fakehub.Run) bool {
		return run.State().Attempt > 1 && m.wrote(action, m.repo, "POST", "actions/runs/%d/rerun*", run.ID())
	}), false)
}

func (d *deploymentModel) effect(m *month, action confirmedAction) effect {
	return effectOf(m.wrote(action, m.repo, "POST", "actions/runs/%d/pending_deployments", d.run.ID()), false)
}

func (as *alertsModel) effect(*month, confirmedAction) effect {
	return effectOf(false,
		slices.ContainsFunc(as.alerts, func(a *modelAlert) bool { return a.State().State != "open" || a.raised > 0 }))
}

func (*advisoryModel) effect(*month, confirmedAction) effect { return notCarriedOut }
