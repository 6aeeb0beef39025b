package outcome_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/act/acttest"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const noticeText = "Could not close it"

// closeWhileGitHubIsDown confirms a Close that pager will have to give up on.
func closeWhileGitHubIsDown(r *acttest.Rig) (issueCard fakegram.Message) {
	_, issueCard = r.OpenIssue("It crashes")
	r.GitHub.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
	r.Press(acttest.Maintainer, issueCard, "Close", "Completed")
	return issueCard
}

// wantNotice fails the test unless a card has one reply, which sounds, mentions the
// maintainer and holds a text.
func wantNotice(t *testing.T, r *acttest.Rig, card fakegram.Message, text string) {
	t.Helper()
	notices := r.RepliesTo(card)
	if len(notices) != 1 {
		t.Fatalf("the card has %d replies, want 1", len(notices))
	}
	r.WantText(notices[0], text)
	mentions := notices[0].Find("text_mention")
	if notices[0].Silent || len(mentions) != 1 || mentions[0].User != acttest.Maintainer.ID {
		t.Errorf("silent: %t, mentions: %+v; want a sound, and the maintainer mentioned", notices[0].Silent, mentions)
	}
}

func wantNoTroubleCard(t *testing.T, r *acttest.Rig) {
	t.Helper()
	signal := item.TroubleSignal("notice", item.RunFailure{})
	rec, err := records.Read(r.Records, func(tx *store.Tx) (records.Record, error) { return r.Records.Get(tx, signal.ID()) })
	r.Must(err)
	if rec.ID != "" {
		t.Errorf("the notice has caused a trouble item: %+v", rec.Trouble)
	}
}

func TestWhoeverConfirmedAnActionIsToldThatPagerGaveUp(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		issueCard := closeWhileGitHubIsDown(r)
		r.Wait(item.ActionTimeout)
		wantNotice(t, r, issueCard, noticeText)
		r.WantAudit(item.Close, item.ResultNotDone)
	})
}

func TestWhoeverStartedAJobIsToldThatPagerGaveUp(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		r.GitHub.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		r.Press(acttest.Maintainer, issueCard, "Draft")
		r.Wait(item.ActionTimeout)
		wantNotice(t, r, issueCard, "Could not draft a reply")
		r.WantAudit(item.Draft, item.ResultNotDone)
	})
}

func TestANoticeWaitsForTheBotToBeLetBackIntoTheChat(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		issueCard := closeWhileGitHubIsDown(r)
		r.Telegram.Kick(acttest.Chat)
		r.Wait(time.Hour)
		r.Telegram.Readmit(acttest.Chat)
		r.Wait(time.Hour)
		wantNotice(t, r, issueCard, noticeText)
		wantNoTroubleCard(t, r)
	})
}

func TestANoticeThatCanNeverBeSentCausesNoTroubleCard(t *testing.T) {
	refusals := map[string]fakegram.Effect{
		"the bot stays kicked":  fakegram.Refuse(http.StatusForbidden, "Forbidden: bot was kicked from the supergroup chat"),
		"Telegram refuses it":   fakegram.Refuse(http.StatusBadRequest, "Bad Request: something new"),
		"Telegram stays broken": fakegram.BadGateway(),
	}
	for name, refusal := range refusals {
		t.Run(name, func(t *testing.T) {
			acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
				issueCard := closeWhileGitHubIsDown(r)
				r.Telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: refusal})
				r.Wait(10 * time.Hour)

				failed, err := r.Engine.Runs(flow.Query{Flow: "notice", Status: flow.Failed})
				r.Must(err)
				if len(failed) != 1 {
					t.Fatalf("%d runs of the notice have failed, want 1", len(failed))
				}
				wantNoTroubleCard(t, r)
				r.WantText(issueCard, noticeText)
			})
		})
	}
}
