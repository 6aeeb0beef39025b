package act_test

import (
	"strings"
	"testing"

	"github.com/pager/pager/internal/act/acttest"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/item"
)

// wantReply fails the test unless pager has replied to a message once, and with a text.
func wantReply(t *testing.T, r *acttest.Rig, message fakegram.Message, text string) {
	t.Helper()
	replies := r.RepliesTo(message)
	if len(replies) != 1 {
		t.Fatalf("%q got %d replies, want 1", message.Text, len(replies))
	}
	r.WantText(replies[0], text)
}

func TestEachCommandGetsItsReply(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		issue, _ := r.OpenIssue("It crashes")
		replies := map[string]string{
			"/help":                           "/inbox",
			"/status":                         "All is well with acme/control",
			"/status@" + fakegram.BotUsername: "All is well",
			"/inbox":                          "It crashes",
			"/why " + issue.URL():             "no maintainer has answered",
			"/mute":                           "Name a repository",
			"/mute 2h acme/shop":              "without a sound until",
			"/unmute acme/shop":               "make a sound again",
			"/comment Thanks":                 "in an item's topic",
			"/dance":                          "no such command",
		}
		for command, want := range replies {
			wantReply(t, r, r.Telegram.Say(acttest.Maintainer, acttest.Chat, 0, command), want)
		}
	})
}

func TestInAnItemsTopicACommandIsAboutThatItem(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		say := func(text string) fakegram.Message {
			return r.Telegram.Say(acttest.Maintainer, acttest.Chat, issueCard.Topic, text)
		}
		wantReply(t, r, say("/why"), "no maintainer has answered")
		wantReply(t, r, say("/mute"), "without a sound until")
		say("/comment I will look.")
		r.WantText(issueCard, "I will look.")
	})
}

func TestStatusGivesAPublicChatNoDetails(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		r.Telegram.ChangeChat(acttest.Chat, func(c *fakegram.Chat) { c.Username = "acme" })
		wantReply(t, r, r.Telegram.Say(acttest.Maintainer, acttest.Chat, 0, "/status"), "All is well")
		if leaks := r.Messages("acme/control"); len(leaks) > 0 {
			t.Errorf("the public chat was told: %s", leaks[0].Text)
		}
	})
}

func TestWhatIsNotMeantForPagerIsIgnored(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		r.Telegram.Say(acttest.Maintainer, acttest.Chat, issueCard.Topic, "Has anyone seen this before?")
		r.Telegram.Reply(acttest.Maintainer, issueCard, "/start@another_bot")
		r.Telegram.Say(acttest.Stranger, acttest.Chat, 0, "/inbox")
		r.Telegram.Reply(acttest.Stranger, issueCard, "Post this for me.")

		if messages := r.Messages(""); len(messages) != 1 || messages[0].Text != issueCard.Text {
			t.Error("want only the card in the chat, unchanged")
		}
	})
}

func TestWhatIsMeantForPagerAndCannotBeUsedGetsAReason(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		r.ChangePolicy(func(p *item.Policy) { p.Control = false })
		_, issueCard := r.OpenIssue("It crashes")
		wantReply(t, r, r.Telegram.ReplySticker(acttest.Maintainer, issueCard), "takes only text")

		mention := r.Telegram.Say(acttest.Maintainer, acttest.Chat, 0, "@"+fakegram.BotUsername+" hello")
		wantReply(t, r, mention, "Nothing was done with that")
		wantReply(t, r, r.Telegram.Reply(acttest.Maintainer, r.RepliesTo(mention)[0], "Why not?"), "not a live card")
	})
}

func TestAReplyToACardIsPostedOnlyAfterItsAuthorPressesPost(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		issue, issueCard := r.OpenIssue("It crashes")
		r.Telegram.Reply(acttest.Teammate, issueCard, "I will look.")
		r.WantText(issueCard, "I will look.")
		r.Press(acttest.Maintainer, issueCard, "Post")
		r.Settle()
		if comments := issue.State().Comments; len(comments) > 0 {
			t.Fatalf("it was posted: %+v", comments)
		}

		r.Press(acttest.Teammate, issueCard, "Post")
		r.Settle()
		const signed = "I will look.\n\n— written by `teammate`"
		if comments := issue.State().Comments; len(comments) != 1 || !strings.HasPrefix(comments[0].Body, signed) {
			t.Errorf("the comments are %+v, want one that says who wrote it", comments)
		}
	})
}

func TestAfterPressingReplyOnlyThatPersonsNextTextIsAComment(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		_, issueCard := r.OpenIssue("It crashes")
		r.Press(acttest.Maintainer, issueCard, "Reply", "Cancel")
		r.Telegram.Say(acttest.Maintainer, acttest.Chat, issueCard.Topic, "Never mind.")
		r.Press(acttest.Maintainer, issueCard, "Reply")
		r.Telegram.Say(acttest.Teammate, acttest.Chat, issueCard.Topic, "Lunch?")
		if r.Offers(issueCard, "Post") {
			t.Fatalf("talk was taken as a comment:\n%s", r.Current(issueCard).Text)
		}

		// The card is not in the main view, so pager says where the comment went.
		wantReply(t, r, r.Telegram.Say(acttest.Maintainer, acttest.Chat, 0, "I will look."), "not posted until you press Post")
		r.WantText(issueCard, "I will look.")
	})
}
