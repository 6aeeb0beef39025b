package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/telegram"
)

// fillWindow uses up the minute's ordinary writes, so that room comes back one write at a time.
func (r *rig) fillWindow() {
	for {
		if _, err := r.Pager.Telegram.Chat(stageChat, telegram.PriorityNormal).Send(r.t.Context(), telegram.Message{Text: "filler", Silent: true}); err != nil {
			return
		}
	}
}

func TestAFallbackGetsThroughAChatThatIsAtItsLimit(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*rig, fakegram.Message){
		"formatting refused": func(r *rig, _ fakegram.Message) { r.refuse("", "parse_mode", "can't parse entities: no") },
		"link refused":       func(r *rig, _ fakegram.Message) { r.refuse("", `"url"`, "BUTTON_URL_INVALID") },
		"card deleted":       func(r *rig, card fakegram.Message) { r.telegram.DeleteMessage(stageChat, card.ID) },
		"topic deleted":      func(r *rig, card fakegram.Message) { r.telegram.DeleteTopic(stageChat, card.Topic) },
		"topic called missing": func(r *rig, card fakegram.Message) {
			r.telegram.DeleteMessage(stageChat, card.ID)
			r.refuse("sendMessage", "message_thread_id", "message thread not found")
		},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Awkward", "")
				r.pass(2 * time.Minute)
				r.fillWindow()
				spoil(r, r.card("Awkward"))
				issue.Comment("visitor", "The news")
				r.pass(90 * time.Second)
				r.card("Awkward", "The news")
				equal(r, "writes refused with 429", r.telegram.Floods(), 0)
			}, paced)
		})
	}
}

func TestAnOldCardLosesItsButtonsInAChatThatIsAtItsLimit(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Aged", "")
		r.pass(time.Minute)
		old := r.card("Aged")
		issue.Close("maintainer")
		r.pass(time.Minute)
		r.away(3 * day)
		r.fillWindow()
		issue.Reopen("visitor")
		r.pass(90 * time.Second)
		r.offers(old)
	}, paced)
}

func TestNewsStillSoundsOnceItsTopicIsClosed(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		topic := r.telegram.CreateTopic(r.person, stageChat, "Triage")
		r.configure(fmt.Sprint("[[rules]]\nkind = 'issue'\naction = 'page'\ntopic = ", topic))
		r.away(0)
		issue := r.repo.OpenIssue("visitor", "Shut in", "")
		old := r.card("Shut in")
		equal(r, "the topic", old.Topic, topic)
		r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) { c.Role = fakegram.Member })
		r.telegram.CloseTopic(r.person, stageChat, topic)
		r.pass(time.Hour)
		equal(r, "sounds", r.soundsDuring(func() { issue.Comment("visitor", "The news") }), 1)
		equal(r, "the topic", r.card("The news").Topic, 0)
		equal(r, "healthy", r.health().OK, true)
	})
}

func TestACardThatCannotBeEditedIsReplaced(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "From the last bot", "")
		old := r.card("From the last bot")
		r.away(3 * day)
		for _, method := range []string{"editMessageText", "editMessageReplyMarkup"} {
			r.telegram.Inject(fakegram.Fault{
				Method: method, When: func(p fakegram.Params) bool { return p.Int("message_id") == old.ID },
				Effect: fakegram.Refuse(400, "Bad Request: message can't be edited"),
			})
		}
		equal(r, "sounds", r.soundsDuring(func() { issue.Comment("visitor", "The news") }), 1)
		r.card("The news")
		equal(r, "a run failed", r.health().Failure != nil, false)
	})
}

func TestACardGoesToTheMainViewWhateverItsTopicIsRefusedFor(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.refuse("createForumTopic", "", "CHAT_ADMIN_REQUIRED")
		r.repo.OpenIssue("visitor", "Homeless", "")
		equal(r, "the topic", r.card("Homeless").Topic, 0)
	})
}

func TestAChangeThatIsUndoneAfterALostAnswerIsUndoneInTheChat(t *testing.T) {
	t.Parallel()
	t.Run("edit", func(t *testing.T) {
		play(t, func(r *rig) {
			r.repo.OpenIssue("visitor", "Second thoughts", "")
			card := r.card("Second thoughts")
			mend := r.telegram.Inject(fakegram.Fault{Method: "editMessageText", When: holding("Confirm"), Effect: fakegram.LoseAnswer()})
			r.press(card, "Close", "Cancel")
			mend()
			r.pass(time.Minute)
			r.offers(card, "Reply", "Close", "Later", "Ignore", "Done", "Open")
		})
	})
	t.Run("rename", func(t *testing.T) {
		play(t, func(r *rig) {
			issue := r.repo.OpenIssue("visitor", "Second thoughts", "")
			card := r.card("Second thoughts")
			r.telegram.Inject(fakegram.Fault{Method: "editForumTopic", When: holding("✅"), Effect: fakegram.LoseAnswer()})
			issue.Close("maintainer")
			r.settle()
			issue.Reopen("visitor")
			r.pass(time.Minute)
			equal(r, "the topic", r.topic(card).Name, "shop#1 Second thoughts")
		})
	})
}

func TestACardThatHangsDoesNotHoldItsSharedTopic(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", When: holding("Stuck"), Effect: fakegram.Hang()})
		r.repo.OpenIssue("visitor", "Stuck", "")
		r.settle()
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.pass(3 * time.Second)
		r.card("CI on main")
		equal(r, "topics", len(r.telegram.Topics(stageChat)), 1)
	}, "PAGER_TELEGRAM_LAYOUT=repo")
}

func TestASharedTopicIsMadeOnceHoweverSlowly(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "createForumTopic", Effect: slow(8 * time.Second)})
		for round := range 2 {
			for i := range 3 {
				r.repo.OpenIssue("visitor", fmt.Sprint("Round ", round, " ", i), "")
			}
			r.pass(time.Minute)
			topics := r.telegram.Topics(stageChat)
			equal(r, "topics ever made", len(topics), round+1)
			for i := range 3 {
				equal(r, "the card's topic", r.card(fmt.Sprint("Round ", round, " ", i)).Topic, topics[round].ID)
			}
			r.telegram.DeleteTopic(stageChat, topics[round].ID)
		}
	}, "PAGER_TELEGRAM_LAYOUT=repo")
}

func TestASharedTopicKeepsItsRepositorysNewName(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Before", "")
		old := r.card("Before")
		r.pass(time.Minute)
		r.repo.Rename("maintainer", "acme/store")
		r.repo.OpenIssue("visitor", "After", "")
		equal(r, "the topic", r.topic(r.card("After")).Name, "acme/store")
		r.press(old, "Done")
		equal(r, "the topic after a press on an older card", r.topic(old).Name, "acme/store")
	}, "PAGER_TELEGRAM_LAYOUT=repo")
}

func TestTopicsThatVanishAtOnceAreNotMadeOverAndOver(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.fillWindow()
		r.refuse("sendMessage", "message_thread_id", "message thread not found")
		r.refuse("editForumTopic", "", "TOPIC_ID_INVALID")
		r.repo.OpenIssue("visitor", "Homeless", "")
		r.pass(5 * time.Minute)
		equal(r, "the topic", r.card("Homeless").Topic, 0)
		equal(r, "topics ever made", len(r.telegram.Topics(stageChat)), 1)
	}, paced)
}

func TestAShutdownLetsASendFinish(t *testing.T) {
	t.Parallel()
	for name, cause := range map[string]func(*rig){
		"a first card": func(r *rig) { r.repo.OpenIssue("visitor", "In flight", "") },
		"a card that comes back": func(r *rig) {
			issue, _ := r.putAside("In flight")
			r.pass(time.Until(r.record(r.issueID(issue)).Due.At))
		},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: slow(900 * time.Millisecond)})
				cause(r)
				r.pass(500 * time.Millisecond)
				r.away(time.Minute)
				r.pass(time.Minute)
				r.card("In flight")
			}, laterInAnHour)
		})
	}
}

func TestHealthKnowsOfALostRightToWriteBeforeACardDoes(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) { c.Role = fakegram.Muted })
		r.pass(6 * time.Minute)
		r.says(r.health().Text(), "Telegram refuses the chat")
		r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) { c.Role = fakegram.Admin })
		r.pass(6 * time.Minute)
		equal(r, "healthy", r.health().OK, true)
	})
}

func TestHealthKnowsWhenTelegramRefusesEveryPoll(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.refuse("getUpdates", "", "no")
		r.pass(20 * time.Minute)
		equal(r, "Telegram is well", r.health().Telegram.OK, false)
	})
}

func TestAGroupThatMovedWhilePagerWasAwayIsFollowed(t *testing.T) {
	t.Parallel()
	const group, supergroup = -4001, -1001000000777
	play(t, func(r *rig) {
		r.telegram.AddChat(fakegram.Group(group))
		r.repo.OpenIssue("visitor", "Before", "")
		r.pass(time.Minute)
		r.down()
		r.telegram.Migrate(r.person, group, supergroup)
		r.pass(2 * day) // Telegram has dropped its notice
		r.up()
		r.pass(time.Minute)
		equal(r, "cards in the supergroup", len(r.telegram.Shown(supergroup)), 1)
	}, fmt.Sprint("PAGER_TELEGRAM_CHAT=", group))
}

func TestALongOutageIsLoggedOncePerCard(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.network.Down(telegramHost)
		r.repo.OpenIssue("visitor", "Patient", "")
		r.pass(time.Hour)
		equal(r, "log lines", strings.Count(r.logs.String(), "A card could not be shown"), 1)
		r.network.Up(telegramHost)
		r.pass(time.Minute)
		r.card("Patient")
	})
}

func TestATelegramThatIsSlowerThanItsTimeoutDoesNotPageOverAndOver(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: slow(20 * time.Second)})
		equal(r, "sounds for the first item", r.soundsDuring(func() { r.repo.OpenIssue("visitor", "First", "") }), 2)
		equal(r, "sounds for the next", r.soundsDuring(func() { r.repo.OpenIssue("visitor", "Next", "") }), 1)
	})
}
