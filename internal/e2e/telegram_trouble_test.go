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

// useUpRateLimit sends messages until the chat's limit for the minute is used up. After that,
// the limiter allows one write at a time.
func (r *rig) useUpRateLimit() {
	filler := telegram.Message{Text: "filler", Silent: true}
	for {
		if _, err := r.Pager.Telegram.Chat(mainChat, telegram.PriorityNormal).Send(r.t.Context(), filler); err != nil {
			return
		}
	}
}

func TestAFallbackGetsThroughAChatThatIsAtItsLimit(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*rig, fakegram.Message){
		"formatting refused": func(r *rig, _ fakegram.Message) { r.refuseTelegram("", "parse_mode", "can't parse entities: no") },
		"link refused":       func(r *rig, _ fakegram.Message) { r.refuseTelegram("", `"url"`, "BUTTON_URL_INVALID") },
		"card deleted":       func(r *rig, card fakegram.Message) { r.telegram.DeleteMessage(mainChat, card.ID) },
		"topic deleted":      func(r *rig, card fakegram.Message) { r.telegram.DeleteTopic(mainChat, card.Topic) },
		"topic called missing": func(r *rig, card fakegram.Message) {
			r.telegram.DeleteMessage(mainChat, card.ID)
			r.refuseTelegram("sendMessage", "message_thread_id", "message thread not found")
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Awkward", "")
				r.advance(2 * time.Minute)
				r.useUpRateLimit()
				spoil(r, r.card("Awkward"))
				issue.Comment("visitor", "The news")
				r.advance(90 * time.Second)
				r.card("Awkward", "The news")
				wantEqual(r, "writes refused with 429", r.telegram.Floods(), 0)
			}, rateLimitsOn)
		})
	}
}

func TestAnOldCardLosesItsButtonsInAChatThatIsAtItsLimit(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Aged", "")
		r.advance(time.Minute)
		old := r.card("Aged")
		issue.Close("maintainer")
		r.advance(time.Minute)
		r.restartAfter(3 * day)
		r.useUpRateLimit()
		issue.Reopen("visitor")
		r.advance(90 * time.Second)
		r.wantButtons(old)
	}, rateLimitsOn)
}

func TestNewsStillSoundsOnceItsTopicIsClosed(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		topic := r.telegram.CreateTopic(r.person, mainChat, "Triage")
		r.configure(fmt.Sprint("[[rules]]\nkind = 'issue'\naction = 'page'\ntopic = ", topic))
		r.restartAfter(0)
		issue := r.repo.OpenIssue("visitor", "Shut in", "")
		old := r.card("Shut in")
		wantEqual(r, "the topic", old.Topic, topic)
		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Role = fakegram.Member })
		r.telegram.CloseTopic(r.person, mainChat, topic)
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundsDuring(func() { issue.Comment("visitor", "The news") }), 1)
		wantEqual(r, "the topic", r.card("The news").Topic, 0)
		wantEqual(r, "healthy", r.health().OK, true)
	})
}

func TestACardThatCannotBeEditedIsReplaced(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "From the last bot", "")
		old := r.card("From the last bot")
		r.restartAfter(3 * day)
		for _, method := range []string{"editMessageText", "editMessageReplyMarkup"} {
			r.telegram.Inject(fakegram.Fault{
				Method: method, When: func(p fakegram.Params) bool { return p.Int("message_id") == old.ID },
				Effect: fakegram.Refuse(400, "Bad Request: message can't be edited"),
			})
		}
		wantEqual(r, "sounds", r.soundsDuring(func() { issue.Comment("visitor", "The news") }), 1)
		r.card("The news")
		wantEqual(r, "a run failed", r.health().Failure != nil, false)
	})
}

func TestACardGoesToTheMainViewWhateverItsTopicIsRefusedFor(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.refuseTelegram("createForumTopic", "", "CHAT_ADMIN_REQUIRED")
		r.repo.OpenIssue("visitor", "Homeless", "")
		wantEqual(r, "the topic", r.card("Homeless").Topic, 0)
	})
}

func TestAChangeThatIsUndoneAfterALostAnswerIsUndoneInTheChat(t *testing.T) {
	t.Parallel()
	t.Run("edit", func(t *testing.T) {
		withPager(t, func(r *rig) {
			r.repo.OpenIssue("visitor", "Second thoughts", "")
			card := r.card("Second thoughts")
			fix := r.telegram.Inject(fakegram.Fault{
				Method: "editMessageText", When: containing("Completed"), Effect: fakegram.LoseAnswer(),
			})
			r.press(card, "Close", "Cancel")
			fix()
			r.advance(time.Minute)
			r.wantButtons(card, "Reply", "Close", "Later", "Done", "More", "Open")
		})
	})
	t.Run("rename", func(t *testing.T) {
		withPager(t, func(r *rig) {
			issue := r.repo.OpenIssue("visitor", "Second thoughts", "")
			card := r.card("Second thoughts")
			r.telegram.Inject(fakegram.Fault{Method: "editForumTopic", When: containing("✅"), Effect: fakegram.LoseAnswer()})
			issue.Close("maintainer")
			r.waitIdle()
			issue.Reopen("visitor")
			r.advance(time.Minute)
			wantEqual(r, "the topic", r.topic(card).Name, "shop#1 Second thoughts")
		})
	})
}

func TestACardThatHangsDoesNotHoldItsSharedTopic(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", When: containing("Stuck"), Effect: fakegram.Hang()})
		r.repo.OpenIssue("visitor", "Stuck", "")
		r.waitIdle()
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.advance(3 * time.Second)
		r.card("CI on main")
		wantEqual(r, "topics", len(r.telegram.Topics(mainChat)), 1)
	}, "PAGER_TELEGRAM_LAYOUT=repo")
}

func TestASharedTopicIsMadeOnceHoweverSlowly(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "createForumTopic", Effect: slow(8 * time.Second)})
		for round := range 2 {
			for i := range 3 {
				r.repo.OpenIssue("visitor", fmt.Sprint("Round ", round, " ", i), "")
			}
			r.advance(time.Minute)
			topics := r.telegram.Topics(mainChat)
			wantEqual(r, "topics ever made", len(topics), round+1)
			for i := range 3 {
				wantEqual(r, "the card's topic", r.card(fmt.Sprint("Round ", round, " ", i)).Topic, topics[round].ID)
			}
			r.telegram.DeleteTopic(mainChat, topics[round].ID)
		}
	}, "PAGER_TELEGRAM_LAYOUT=repo")
}

func TestASharedTopicKeepsItsRepositorysNewName(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Before", "")
		old := r.card("Before")
		r.advance(time.Minute)
		r.repo.Rename("maintainer", "acme/store")
		r.repo.OpenIssue("visitor", "After", "")
		wantEqual(r, "the topic", r.topic(r.card("After")).Name, "acme/store")
		r.press(old, "Done")
		wantEqual(r, "the topic after a press on an older card", r.topic(old).Name, "acme/store")
	}, "PAGER_TELEGRAM_LAYOUT=repo")
}

func TestTopicsThatVanishAtOnceAreNotMadeOverAndOver(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.useUpRateLimit()
		r.refuseTelegram("sendMessage", "message_thread_id", "message thread not found")
		r.refuseTelegram("editForumTopic", "", "TOPIC_ID_INVALID")
		r.repo.OpenIssue("visitor", "Homeless", "")
		r.advance(5 * time.Minute)
		wantEqual(r, "the topic", r.card("Homeless").Topic, 0)
		wantEqual(r, "topics ever made", len(r.telegram.Topics(mainChat)), 1)
	}, rateLimitsOn)
}

func TestAShutdownLetsASendFinish(t *testing.T) {
	t.Parallel()
	for name, cause := range map[string]func(*rig){
		"a first card": func(r *rig) { r.repo.OpenIssue("visitor", "In flight", "") },
		"a card that comes back": func(r *rig) {
			issue, _ := r.openAndSnooze("In flight")
			r.advance(time.Until(r.record(r.issueID(issue)).Due.At))
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: slow(900 * time.Millisecond)})
				cause(r)
				r.advance(500 * time.Millisecond)
				r.restartAfter(time.Minute)
				r.advance(time.Minute)
				r.card("In flight")
			}, laterInAnHour)
		})
	}
}

func TestHealthKnowsOfALostRightToWriteBeforeACardDoes(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Role = fakegram.Muted })
		r.advance(6 * time.Minute)
		r.wantText(r.health().Text(), "Telegram refuses the chat")
		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Role = fakegram.Admin })
		r.advance(6 * time.Minute)
		wantEqual(r, "healthy", r.health().OK, true)
	})
}

func TestHealthKnowsWhenTelegramRefusesEveryPoll(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.refuseTelegram("getUpdates", "", "no")
		r.advance(20 * time.Minute)
		wantEqual(r, "Telegram is well", r.health().Telegram.OK, false)
	})
}

func TestAGroupThatMovedWhilePagerWasAwayIsFollowed(t *testing.T) {
	t.Parallel()
	const group, supergroup = -4001, -1001000000777
	withPager(t, func(r *rig) {
		r.telegram.AddChat(fakegram.Group(group))
		r.repo.OpenIssue("visitor", "Before", "")
		r.advance(time.Minute)
		r.stop()
		r.telegram.Migrate(r.person, group, supergroup)
		r.advance(2 * day) // Telegram has dropped its notice
		r.start()
		r.advance(time.Minute)
		wantEqual(r, "cards in the supergroup", len(r.telegram.Shown(supergroup)), 1)
	}, fmt.Sprint("PAGER_TELEGRAM_CHAT=", group))
}

func TestALongOutageIsLoggedOncePerCard(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.network.Down(telegramHost)
		r.repo.OpenIssue("visitor", "Patient", "")
		r.advance(time.Hour)
		wantEqual(r, "log lines", strings.Count(r.logs.String(), "A card could not be shown"), 1)
		r.network.Up(telegramHost)
		r.advance(time.Minute)
		r.card("Patient")
	})
}

func TestATelegramThatIsSlowerThanItsTimeoutDoesNotPageOverAndOver(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: slow(20 * time.Second)})
		wantEqual(r, "sounds for the first item", r.soundsDuring(func() { r.repo.OpenIssue("visitor", "First", "") }), 2)
		wantEqual(r, "sounds for the next", r.soundsDuring(func() { r.repo.OpenIssue("visitor", "Next", "") }), 1)
	})
}

func TestRefusedFormattingAndLinksFallBackOnAPlainCard(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.refuseTelegram("sendMessage", "parse_mode", "can't parse entities: Unsupported start tag")
		r.refuseTelegram("sendMessage", `"url"`, "BUTTON_URL_INVALID")
		issue := r.repo.OpenIssue("visitor", "Plain will do", "")
		r.wantButtons(r.card("Plain will do", issue.URL()), "Reply", "Close", "Later", "Done", "More")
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
			withPager(t, func(r *rig) {
				for _, method := range []string{"getChat", "createForumTopic", "sendMessage", "getUpdates"} {
					r.telegram.Inject(fakegram.Fault{Method: method, Times: 2, Effect: effect})
				}
				r.repo.OpenIssue("visitor", "Through", "")
				r.advance(5 * time.Minute)
				r.press(r.card("Through"), "Done")
				wantEqual(r, "topics", len(r.telegram.Topics(mainChat)), 1)
				wantEqual(r, "the log holds the bot's token", strings.Contains(r.logs.String(), fakegram.Token), false)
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
			withPager(t, func(r *rig) {
				fix := r.telegram.Inject(fakegram.Fault{Method: "sendMessage", When: containing("CI on main"), Effect: effect})
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure") // urgent, so always sent first
				r.repo.OpenIssue("visitor", "Innocent", "")
				r.advance(3 * time.Second)
				r.card("Innocent")

				r.advance(16 * time.Minute)
				r.wantText(r.health().Failure.What, "behind i")
				wantEqual(r, "backlog", r.health().Backlog, 1)
				fix()
				r.advance(15 * time.Minute)
				r.card("CI on main")
				wantEqual(r, "backlog", r.health().Backlog, 0)
			})
		})
	}
}

func TestASendWhoseAnswerIsLostLeavesOneLiveCard(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: fakegram.LoseAnswer()})
		issue := r.repo.OpenIssue("visitor", "Twice", "")
		r.advance(5 * time.Second)
		cards := r.cards("Twice")
		if len(cards) != 2 {
			t.Fatalf("%d cards, want the unrecorded one and its repeat", len(cards))
		}
		r.wantText(r.press(cards[0], "Close").Text, "out of date")
		r.wantButtons(cards[0])
		r.press(cards[1], "Close", "Completed")
		r.waitIdle()
		wantEqual(r, "closed", issue.State().Closed, true)
	})
}

func TestPagerBeginsNoSendWhileItStops(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "createForumTopic", Times: 1, Effect: slow(4 * time.Second)})
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: slow(4 * time.Second)})
		r.repo.OpenIssue("visitor", "Only once", "")
		r.waitIdle()
		r.restartAfter(time.Minute)
		r.advance(time.Minute)
		wantEqual(r, "sounds", r.soundCount(), 1)
	})
}
