package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records"
)

func TestOutsideTextStaysText(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		const title = "Keep Vec<T> when n < 3 && <b>"
		r.repo.OpenIssue("visitor", title, "@everyone try /mute now <script>x</script> <!-- the template --> [a](javascript:b)")
		card := r.card(title)
		r.says(r.topic(card).Name, title)
		equal(r, "mentions and commands", len(card.Find("mention", "text_mention", "bot_command")), 0)
		equal(r, "the template's comment is shown", strings.Contains(card.Text, "the template"), false)
		equal(r, "sends", len(r.telegram.Calls("sendMessage")), 1)
	})
}

func TestAnyTextFits(t *testing.T) {
	t.Parallel()
	for name, body := range map[string]string{
		"markdown": strings.Repeat("- **bold** [link](https://example.com/x) `code` <b>&\n", 1200),
		"emoji":    strings.Repeat("👩‍👩‍👧🎉", 10_000),
		"nesting":  strings.Repeat("> ", 30_000),
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.repo.OpenIssue("visitor", strings.Repeat("🐛", 256), body)
				if card := r.card("acme/shop#1"); card.HTML == "" {
					t.Error("the card fell back on its plain form")
				}
			})
		})
	}
}

func TestNullsAndListsInAPayloadStillMakeACard(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.Configure(func(s *fakehub.Settings) { s.Properties = map[string]any{"teams": []string{"a", "b"}} })
		r.hook.SetMode(fakehub.Hold)
		r.repo.OpenIssue("visitor", "No body or user", "x")
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "No head repository", Fork: true}).DeleteFork()
		held := r.hook.TakeHeld()
		r.hook.Send(held[0].With("issue.body", nil).With("issue.user", nil))
		r.hook.Send(held[1].With("pull_request.head.repo", nil).With("pull_request.body", nil))
		r.card("No body or user", "ghost opened it")
		r.card("No head repository", "visitor opened it")
	})
}

func TestALongListEndsInACount(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		var jobs []fakehub.Job
		for i := range 200 {
			jobs = append(jobs, fakehub.Job{Name: fmt.Sprint("shard ", i), Conclusion: "failure"})
		}
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure", jobs...)
		r.card("CI on main", "shard 0", "and 195 more")
	})
}

func TestACardDoesNotWaitForItsDetails(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		mend := r.github.Inject(fakehub.Fault{Reply: fakehub.Hang})
		pull := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Faster cart"})
		card := r.card("Faster cart", "+12 −3 in 1 file")
		pull.SetCheck("lint", "failure")
		mend()
		r.pass(time.Minute)
		r.says(r.now(card).Text, "Checks failing: lint")
		equal(r, "sounds", r.sounds(), 1)
	})
}

func TestRefusedFormattingAndLinksFallBackOnAPlainCard(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.refuse("sendMessage", "parse_mode", "can't parse entities: Unsupported start tag")
		r.refuse("sendMessage", `"url"`, "BUTTON_URL_INVALID")
		issue := r.repo.OpenIssue("visitor", "Plain will do", "")
		r.offers(r.card("Plain will do", issue.URL()), "Reply", "Close", "Later", "Ignore", "Done")
	})
}

func TestNewsEditsTheCardAndSoundsAtMostOnceInTenMinutes(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Chatty", "")
		card := r.card("Chatty")
		for i := range 25 {
			r.pass(time.Minute)
			issue.Comment("visitor", fmt.Sprint("remark ", i))
		}
		equal(r, "the card", r.card("Chatty", "remark 24").ID, card.ID)
		equal(r, "sounds in 25 minutes", r.sounds(), 3)
	})
}

func TestTenChangesWhileWaitingCostOneEdit(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Chatty", "")
		card := r.card("Chatty")
		r.telegram.Inject(fakegram.Fault{Method: "editMessageText", Times: 1, Effect: fakegram.Flood(30 * time.Second)})
		for i := range 10 {
			issue.Comment("visitor", fmt.Sprint("remark ", i))
			r.settle()
		}
		equal(r, "edits while Telegram said to wait", r.now(card).Edits, 0)
		r.pass(30 * time.Second)
		equal(r, "edits", r.card("remark 9").Edits, 1)
		equal(r, "calls to edit", len(r.telegram.Calls("editMessageText")), 2)
	})
}

func TestASettledItemComesBackAsANewCardInItsTopic(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Question", "")
		first := r.card("Question")
		issue.Comment("maintainer", "Does this help?")
		r.says(r.now(first).Text, "✅", "maintainer commented")
		r.offers(first, "Open")
		equal(r, "the topic", r.topic(first).Name, "✅ shop#1 Question")

		r.pass(records.SoundGap)
		issue.Comment("visitor", "No.")
		second := r.card("Question", "No.")
		equal(r, "the old card is deleted", r.now(first).Deleted, true)
		equal(r, "the new card's topic", second.Topic, first.Topic)
		equal(r, "the topic", r.topic(second).Name, "shop#1 Question")
		equal(r, "sounds", r.sounds(), 2)
	})
}

func TestAnOldCardThatCannotBeDeletedLosesItsButtonsAndItsText(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Some day", "")
		old := r.card("Some day")
		r.press(old, "Later")
		r.away(3 * day)
		equal(r, "the old card is deleted", r.now(old).Deleted, false)
		r.offers(old)
		equal(r, "its text", r.now(old).Text, "🗂 This message is out of date.")
		r.offers(r.card("Some day"), "Reply", "Close", "Later", "Ignore", "Done", "Open")
	}, "PAGER_LATER=3d")
}

func TestADeletedCardOrTopicIsMadeAgain(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Persistent", "")
		first := r.card("Persistent")
		r.telegram.DeleteMessage(stageChat, first.ID)
		issue.Label("maintainer", "bug")
		second := r.card("Persistent", "bug")
		equal(r, "the topic after the card was deleted", second.Topic, first.Topic)
		equal(r, "a stand-in for a deleted card is silent", second.Silent, true)

		r.telegram.DeleteTopic(stageChat, first.Topic)
		r.pass(records.SoundGap)
		issue.Comment("visitor", "Still here")
		if third := r.card("Still here"); third.Topic == first.Topic || third.Topic == 0 || third.Silent {
			t.Errorf("the card is in topic %d, silent %t; want a new topic and a sound", third.Topic, third.Silent)
		}
	})
}

func TestRefusedTopicsAreTriedAgainLater(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		mend := r.refuse("createForumTopic", "", "not enough rights to create a topic")
		r.repo.OpenIssue("visitor", "First", "")
		r.repo.OpenIssue("visitor", "Second", "")
		equal(r, "the topic", r.card("First").Topic+r.card("Second").Topic, 0)
		equal(r, "tries to make a topic", len(r.telegram.Calls("createForumTopic")), 1)
		mend()
		r.pass(15 * time.Minute)
		r.repo.OpenIssue("visitor", "Third", "")
		equal(r, "the topic", r.topic(r.card("Third")).Name, "shop#3 Third")
	})
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	for layout, topics := range map[string]string{"item": "[shop#1 One shop#2 Two]", "repo": "[acme/shop]", "plain": "[]"} {
		t.Run(layout, func(t *testing.T) {
			play(t, func(r *rig) {
				r.repo.OpenIssue("visitor", "One", "")
				r.card("One")
				r.repo.OpenIssue("visitor", "Two", "")
				equal(r, "the card is in a topic", r.card("Two").Topic != 0, layout != "plain")
				names := []string{}
				for _, topic := range r.telegram.Topics(stageChat) {
					names = append(names, topic.Name)
				}
				equal(r, "topics", fmt.Sprint(names), topics)
			}, "PAGER_TELEGRAM_LAYOUT="+layout)
		})
	}
}

func TestAGroupThatBecomesASupergroupIsFollowed(t *testing.T) {
	t.Parallel()
	const group, supergroup = -4001, -1001000000777
	for _, told := range []bool{true, false} {
		t.Run(fmt.Sprint("told ", told), func(t *testing.T) {
			play(t, func(r *rig) {
				r.telegram.AddChat(fakegram.Group(group))
				issue := r.repo.OpenIssue("visitor", "Before", "")
				r.pass(time.Minute)
				equal(r, "cards in the group, which has no topics", len(r.telegram.Shown(group)), 1)
				if !told {
					r.telegram.Inject(fakegram.Fault{Method: "getUpdates", Effect: fakegram.BadGateway()})
					r.pass(time.Minute)
				}
				r.telegram.Migrate(r.person, group, supergroup)
				r.settle()
				issue.Comment("visitor", "After")
				r.settle()
				r.telegram.ClearFaults()
				r.down()
				r.up()
				cards := r.telegram.Shown(supergroup)
				if len(cards) != 1 {
					t.Fatalf("%d cards in the supergroup, want 1", len(cards))
				}
				r.press(cards[0], "Done")
				r.says(r.now(cards[0]).Text, "Done")
				equal(r, "healthy", r.health().OK, true)
			}, fmt.Sprint("PAGER_TELEGRAM_CHAT=", group))
		})
	}
}

func TestAPrivateRepositoryIsNotShownInAPublicChat(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		secret := r.github.AddRepo("maintainer/secret", fakehub.Settings{Private: true})
		secret.AddHook(stageHook())
		issue := secret.OpenIssue("visitor", "Merger plans", "")
		r.repo.OpenIssue("visitor", "Public matter", "")
		r.card("Public matter")
		r.telegram.Say(r.person, stageChat, 0, "/inbox")
		r.telegram.Say(r.person, stageChat, 0, "/why "+issue.URL())
		r.pass(16 * time.Minute)
		for _, call := range r.telegram.Writes() {
			if text := fmt.Sprint(call.Params); strings.Contains(text, "secret") || strings.Contains(text, "Merger") {
				t.Errorf("%s told of the private repository: %s", call.Method, text)
			}
		}
		r.says(r.health().Failure.Error, "the chat is public")

		r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) { c.Username = "" })
		r.pass(30 * time.Minute)
		r.card("Merger plans", "maintainer/secret#1 · issue")
	})
}

func TestTroubleAtTelegramIsSurvived(t *testing.T) {
	t.Parallel()
	for name, effect := range map[string]fakegram.Effect{
		"an HTML 502": fakegram.BadGateway(),
		"a 429":       fakegram.Flood(7 * time.Second),
		"a hang":      fakegram.Hang(),
		"a 500":       fakegram.Refuse(500, "Internal Server Error"),
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				for _, method := range []string{"getChat", "createForumTopic", "sendMessage", "getUpdates"} {
					r.telegram.Inject(fakegram.Fault{Method: method, Times: 2, Effect: effect})
				}
				r.repo.OpenIssue("visitor", "Through", "")
				r.pass(5 * time.Minute)
				r.press(r.card("Through"), "Done")
				equal(r, "topics", len(r.telegram.Topics(stageChat)), 1)
				equal(r, "the log holds the bot's token", strings.Contains(r.logs.String(), fakegram.Token), false)
			})
		})
	}
}

func TestACardThatFailsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for name, effect := range map[string]fakegram.Effect{
		"refused": fakegram.Refuse(400, "Bad Request: no"), "502": fakegram.BadGateway(), "hung": fakegram.Hang(),
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				mend := r.telegram.Inject(fakegram.Fault{Method: "sendMessage", When: holding("CI on main"), Effect: effect})
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure") // urgent, so always first in line
				r.repo.OpenIssue("visitor", "Innocent", "")
				r.pass(3 * time.Second)
				r.card("Innocent")

				r.pass(16 * time.Minute)
				r.says(r.health().Failure.What, "behind i")
				equal(r, "backlog", r.health().Backlog, 1)
				mend()
				r.pass(15 * time.Minute)
				r.card("CI on main")
				equal(r, "backlog", r.health().Backlog, 0)
			})
		})
	}
}

func TestASendWhoseAnswerIsLostLeavesOneLiveCard(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: fakegram.LoseAnswer()})
		issue := r.repo.OpenIssue("visitor", "Twice", "")
		r.pass(5 * time.Second)
		cards := r.cards("Twice")
		if len(cards) != 2 {
			t.Fatalf("%d cards, want the unrecorded one and its repeat", len(cards))
		}
		r.says(r.press(cards[0], "Close").Text, "out of date")
		r.offers(cards[0])
		r.press(cards[1], "Close", "Confirm")
		r.settle()
		equal(r, "closed", issue.State().Closed, true)
	})
}

func TestAnItemThatSettlesWhileItsCardIsOnTheWayEndsSettled(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: slow(2 * time.Second)})
		issue := r.repo.OpenIssue("visitor", "Brief", "")
		r.settle()
		issue.Close("visitor")
		r.pass(2 * time.Second)
		r.offers(r.card("Brief", "Closed by visitor"), "Open")
	})
}

func TestACommentThatIsEditedOrDeletedLeavesTheCard(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*fakehub.Issue, int64){
		"edited":  func(i *fakehub.Issue, id int64) { i.EditComment("visitor", id, "My password is [removed]") },
		"deleted": func(i *fakehub.Issue, id int64) { i.DeleteComment("maintainer", id) },
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				issue := r.repo.OpenIssue("maintainer", "Login", "")
				id := issue.Comment("visitor", "My password is hunter2")
				r.card("hunter2")
				r.pass(time.Minute)
				change(issue, id)
				r.noCard("hunter2")
			})
		})
	}
}

func TestCardsLeaveAGroupThatBecomesASupergroup(t *testing.T) {
	t.Parallel()
	const group, supergroup = -4001, -1001000000777
	play(t, func(r *rig) {
		r.telegram.AddChat(fakegram.Group(group))
		r.repo.OpenIssue("visitor", "Before", "")
		r.pass(time.Minute)
		r.telegram.Migrate(r.person, group, supergroup)
		r.pass(2 * time.Hour)
		equal(r, "cards in the supergroup", len(r.telegram.Shown(supergroup)), 1)
	}, fmt.Sprint("PAGER_TELEGRAM_CHAT=", group))
}

func TestACardQuotesWhatFollowsAnHTMLCommentInCode(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "A bug", "<!-- Describe it -->\nA lone `<!--` crashes the parser.")
		r.says(r.card().Text, "A lone <!-- crashes the parser.")
	})
}
