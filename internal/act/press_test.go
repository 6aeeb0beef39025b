package act_test

import (
	"testing"
	"time"

	"github.com/pager/pager/internal/act/acttest"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func TestOnlyKnownPeopleInKnownChatsMayPress(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		if answer := r.Press(acttest.Stranger, issueCard, "Done"); answer != card.NotAllowed.Text {
			t.Errorf("a stranger was answered %q", answer)
		}

		const otherChat = -1002
		r.Telegram.AddChat(fakegram.Forum(otherChat))
		forwarded := r.Telegram.Say(acttest.Maintainer, otherChat, 0, "It crashes")
		forwarded.Buttons = issueCard.Buttons
		if answer := r.PressAsShown(acttest.Maintainer, forwarded, "Done"); answer != card.NotAllowed.Text {
			t.Errorf("a press in an unknown chat was answered %q", answer)
		}
		r.WantAudit(item.Done)
	})
}

func TestAPressOnACardThatIsNotTheLiveOneDoesNothingAndRemovesItsButtons(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		// Telegram shows the first card but loses its answer, so pager sends a second one.
		r.Telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: fakegram.LoseAnswer()})
		r.Repo.OpenIssue("visitor", "It crashes", "")
		r.Wait(time.Minute)
		cards := r.Messages("It crashes")
		if len(cards) != 2 {
			t.Fatalf("there are %d cards, want 2", len(cards))
		}
		old, live := cards[0], cards[1]

		if answer := r.Press(acttest.Maintainer, old, "Done"); answer != card.OldCard.Text {
			t.Errorf("the press was answered %q", answer)
		}
		r.WantAudit(item.Done)
		if r.Offers(old, "Done") || !r.Offers(live, "Done") {
			t.Error("want buttons on the live card only")
		}
	})
}

func TestAPressThatTelegramDeliversTwiceCountsOnce(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		update := telegram.Update{Press: &telegram.Press{
			ID:      "1",
			From:    telegram.User{ID: acttest.Maintainer.ID},
			Chat:    acttest.Chat,
			Message: issueCard.ID,
			Data:    acttest.ButtonData(issueCard, "Done"),
		}}
		r.Must(r.Actor.Handle(t.Context(), update))
		r.Press(acttest.Maintainer, issueCard, "Undo")
		r.Must(r.Actor.Handle(t.Context(), update))
		r.WantAudit(item.Done, item.ResultDone)
	})
}

func TestEachButtonNeedsTheTokenThatItsRowNames(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		pull, pullCard := r.OpenPull("Add search")
		for _, button := range []string{"Approve", "Merge"} {
			if answer := r.Press(acttest.Teammate, pullCard, button); answer != card.NeedsToken.Text {
				t.Errorf("%s without a token of one's own was answered %q", button, answer)
			}
		}

		r.Press(acttest.Maintainer, pullCard, "Approve")
		if answer := r.Press(acttest.Teammate, pullCard, "Confirm"); answer != card.NeedsToken.Text {
			t.Errorf("confirming another's Approve without a token was answered %q", answer)
		}
		r.Press(acttest.Maintainer, pullCard, "Confirm")
		r.Settle()
		if reviews := pull.State().Reviews; len(reviews) != 1 || reviews[0].Author != "maintainer" {
			t.Errorf("the reviews are %+v, want one by maintainer", reviews)
		}

		issue, issueCard := r.OpenIssue("It crashes")
		r.Press(acttest.Teammate, issueCard, "Close", "Completed")
		r.Settle()
		if by := issue.State().ClosedBy; by != "shared" {
			t.Errorf("the issue was closed by %q, want the shared token", by)
		}
	})
}

func TestASoleUserMergesWithTheSharedToken(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		r.ChangePolicy(func(p *item.Policy) { p.Team = item.Team{{Telegram: acttest.Teammate.ID}} })
		pull, pullCard := r.OpenPull("Add search")
		r.Press(acttest.Teammate, pullCard, "Merge", "Confirm")
		r.Settle()
		if state := pull.State(); !state.Merged || state.ClosedBy != "shared" {
			t.Errorf("merged: %t, by %q; want it merged with the shared token", state.Merged, state.ClosedBy)
		}
	})
}

func TestReadOnlyRefusesAButtonFromBeforeAndRedrawsTheCard(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		issue, issueCard := r.OpenIssue("It crashes")
		r.Press(acttest.Maintainer, issueCard, "Close")
		r.Settle()
		r.ChangePolicy(func(p *item.Policy) { p.ReadOnly = true })
		r.Press(acttest.Maintainer, issueCard, "Completed")

		r.WantAudit(item.Close)
		if issue.State().Closed {
			t.Error("the issue was closed")
		}
		if r.Offers(issueCard, "Completed") || r.Offers(issueCard, "Close") || !r.Offers(issueCard, "Done") {
			t.Errorf("the card has the buttons %q", r.Current(issueCard).Labels())
		}
	})
}
