package e2e

import (
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestNothingTypedToPagerIsDroppedInSilence(t *testing.T) {
	t.Parallel()
	// replaced returns a card that a newer one has replaced, and that could not be deleted.
	replaced := func(r *rig, card fakegram.Message) fakegram.Message {
		r.refuseTelegram("deleteMessage", "", "message can't be deleted")
		r.press(card, "Later", "1h")
		r.advance(2 * time.Hour)
		return r.refresh(card)
	}
	for name, c := range map[string]struct {
		write   func(*rig, *fakehub.Issue, fakegram.Message) fakegram.Message
		answer  string
		preview bool
		layout  string
	}{
		"text after Reply, outside the topic": {write: func(r *rig, _ *fakehub.Issue, card fakegram.Message) fakegram.Message {
			r.press(card, "Reply")
			return r.telegram.Say(r.person, mainChat, 0, "my words")
		}, answer: "not posted until you press Post", preview: true},
		"text after Reply, once the item has settled": {write: func(r *rig, issue *fakehub.Issue, card fakegram.Message) fakegram.Message {
			r.press(card, "Reply")
			issue.Close("visitor")
			r.waitIdle()
			return r.telegram.Say(r.person, mainChat, card.Topic, "my words")
		}, preview: true},
		"a reply to a replaced card": {write: func(r *rig, _ *fakehub.Issue, card fakegram.Message) fakegram.Message {
			return r.telegram.Reply(r.person, replaced(r, card), "my words")
		}, answer: "newest card", preview: true},
		"a reply to a replaced card that still has its buttons": {write: func(r *rig, _ *fakehub.Issue, card fakegram.Message) fakegram.Message {
			r.refuseTelegram("editMessageText", "out of date", "message can't be edited")
			return r.telegram.Reply(r.person, replaced(r, card), "my words")
		}, answer: "newest card", preview: true, layout: "plain"},
		"a reply to a dead card that names no item": {write: func(r *rig, _ *fakehub.Issue, card fakegram.Message) fakegram.Message {
			return r.telegram.Reply(r.person, replaced(r, card), "my words")
		}, answer: "not a live card", layout: "plain"},
		"a reply to a red workflow": {write: func(r *rig, _ *fakehub.Issue, _ fakegram.Message) fakegram.Message {
			r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
			return r.telegram.Reply(r.person, r.card("CI on main"), "my words")
		}, answer: "takes no comments"},
		"a comment on a settled item whose card was deleted": {write: func(r *rig, issue *fakehub.Issue, card fakegram.Message) fakegram.Message {
			issue.Close("visitor")
			r.telegram.DeleteMessage(mainChat, r.refresh(card).ID)
			return r.telegram.Say(r.person, mainChat, card.Topic, "/comment my words")
		}, preview: true},
		"a photo": {write: func(r *rig, _ *fakehub.Issue, card fakegram.Message) fakegram.Message {
			return r.telegram.ReplyPhoto(r.person, card, "my words")
		}, answer: "only text"},
		"an unknown command": {write: func(r *rig, _ *fakehub.Issue, _ fakegram.Message) fakegram.Message {
			return r.telegram.Say(r.person, mainChat, 0, "/inbx")
		}, answer: "no such command"},
		"a mention without a control repository": {write: func(r *rig, _ *fakehub.Issue, _ fakegram.Message) fakegram.Message {
			return r.telegram.Say(r.person, mainChat, 0, "@pager_bot my words")
		}, answer: "/help"},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				typed := c.write(r, issue, r.card("A bug"))
				wantEqual(r, "previews", len(r.cardsNow("Post this", "my words")), oneIf(c.preview))
				answer := ""
				for _, m := range r.telegram.Shown(mainChat) {
					if m.From.Bot && m.ReplyTo == typed.ID {
						answer = m.Text
					}
				}
				r.wantText(answer, c.answer)
				wantEqual(r, "it got an answer", answer != "", c.answer != "")
				wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
			}, "PAGER_TELEGRAM_LAYOUT="+c.layout)
		})
	}
}

func TestACommandForAnotherBotGetsNoAnswer(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.Say(r.person, mainChat, 0, "/weather@other_bot")
		r.waitIdle()
		wantEqual(r, "messages sent", len(r.telegram.Calls("sendMessage")), 0)
	})
}

func TestFormattingReachesGitHubAsThePreviewShowedIt(t *testing.T) {
	t.Parallel()
	const (
		typed    = `Run <code>go test ./...</code> and read <a href="https://example.com/docs">the docs</a>`
		markdown = "Run `go test ./...` and read [the docs](https://example.com/docs)"
	)
	for name, write := range map[string]func(*rig, fakegram.Message){
		"a reply": func(r *rig, card fakegram.Message) {
			r.telegram.ReplyFormatted(r.person, card, fakegram.MustParseHTML(typed))
		},
		"the command": func(r *rig, card fakegram.Message) {
			r.telegram.SayFormatted(r.person, mainChat, card.Topic, fakegram.MustParseHTML("/comment "+typed))
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				write(r, r.card("A bug"))
				r.press(r.card(markdown), "Post")
				r.waitIdle()
				r.wantText(issue.State().Comments[0].Body, markdown)
			})
		})
	}
}
