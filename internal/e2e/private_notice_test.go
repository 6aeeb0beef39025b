package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// byWebhookAndByPolling runs a test with the three [people], twice. arrive waits until
// pager has learned what has happened on GitHub.
func byWebhookAndByPolling(t *testing.T, test func(r *rig, arrive func())) {
	t.Run("webhook", func(t *testing.T) {
		withTeam(t, func(r *rig) { test(r, func() { r.advance(2 * time.Minute) }) }, pollingOff)
	})
	t.Run("polling", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			r := newPollingRig(t, people)
			r.github.AddToken(fakehub.Token{Value: "reviewer-token", Login: "reviewer"})
			r.repo.SetRole("reviewer", fakehub.Member)
			r.start()
			r.advance(90 * time.Second)
			test(r, func() { r.advance(2 * time.Minute) })
		})
	})
}

// soundsIn counts the messages that pager has sent to a chat with a sound.
func (r *rig) soundsIn(chat int64) (n int) {
	r.waitIdle()
	for _, m := range r.telegram.Messages(chat) {
		n += oneIf(m.From.Bot && !m.Silent)
	}
	return n
}

// wantSounds fails unless the main chat, and the private chats of the reviewer and the
// teammate, have made so many sounds.
func (r *rig) wantSounds(inGroup, forReviewer, forTeammate int) {
	r.t.Helper()
	got := [3]int{r.soundsIn(mainChat), r.soundsIn(reviewer.ID), r.soundsIn(teammate.ID)}
	wantEqual(r, "sounds in the group, for the reviewer and for the teammate", got, [3]int{inGroup, forReviewer, forTeammate})
}

// privateNotice returns the one message of pager's in a person's chat that has a text.
func (r *rig) privateNotice(person fakegram.User, text string) fakegram.Message {
	r.t.Helper()
	r.waitIdle()
	shown := r.telegram.Shown(person.ID)
	found := slices.DeleteFunc(slices.Clone(shown), func(m fakegram.Message) bool { return !strings.Contains(m.Text, text) })
	if len(found) != 1 {
		r.t.Fatalf("%d private messages hold %q, want 1 of:\n%+v", len(found), text, shown)
	}
	return found[0]
}

// inPrivateChat matches the calls to Telegram that are about a person's private chat.
func inPrivateChat(person fakegram.User) func(fakegram.Params) bool {
	return func(p fakegram.Params) bool { return p.Int("chat_id") == person.ID }
}

func TestOnePersonsTurnSoundsOnlyOnTheirPhone(t *testing.T) {
	t.Parallel()
	byWebhookAndByPolling(t, func(r *rig, arrive func()) {
		r.startBot(reviewer, teammate)
		r.repo.OpenIssue("maintainer", "Slow checkout", "").Comment("maintainer", "@reviewer is it the cache?")
		arrive()
		card := r.card("Slow checkout")
		notice := r.privateNotice(reviewer, "Slow checkout")
		r.wantText(notice.Text, "acme/shop#1", "Mentioned by maintainer", "is it the cache?")
		r.wantText(notice.HTML, fmt.Sprintf("https://t.me/c/1000000001/%d/%d", card.Topic, card.ID))
		r.restartAfter(time.Hour)
		r.advance(time.Hour)
		r.wantSounds(0, 1, 0)
		wantEqual(r, "the reviewer's messages, with the answer to /start", len(r.telegram.Shown(reviewer.ID)), 2)
	})
}

func TestATurnThatIsAlsoAnyonesSoundsInTheGroupAndNotInPrivate(t *testing.T) {
	t.Parallel()
	byWebhookAndByPolling(t, func(r *rig, arrive func()) {
		r.startBot(reviewer, teammate)
		r.repo.OpenIssue("visitor", "Slow checkout", "@reviewer help")
		arrive()
		r.privateNotice(reviewer, "Slow checkout")
		r.advance(time.Hour)
		r.wantSounds(1, 0, 0)
	})
}

func TestTheCardSoundsForSomeoneWhoHasNotStartedTheBot(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer)
		r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer @teammate")
		r.privateNotice(reviewer, "Slow checkout")
		r.advance(time.Hour)
		r.wantSounds(1, 0, 0)
	})
}

func TestANewTurnOnAnOpenCardSoundsOnlyForItsPerson(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer, teammate)
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.advance(time.Minute)
		p.RequestReview("maintainer", "reviewer")
		r.wantSounds(1, 1, 0)
		r.advance(time.Minute)
		p.RequestReview("maintainer", "teammate")
		r.advance(time.Hour)
		r.wantSounds(1, 1, 1)
	})
}

func TestOneItemSoundsForAPersonOnceInTenMinutesAndShowsItsNewsAtOnce(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer)
		issue := r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer")
		r.waitIdle()
		issue.Assign("maintainer", "reviewer")
		r.advance(2 * time.Minute)
		issue.Comment("maintainer", "@reviewer any news?")
		r.privateNotice(reviewer, "any news?")
		r.advance(7 * time.Minute)
		r.wantSounds(0, 1, 0)
		r.advance(time.Minute)
		r.wantSounds(0, 2, 0)
		r.advance(time.Hour)
		r.wantSounds(0, 2, 0)
		r.privateNotice(reviewer, "Slow checkout") // the new notice has replaced the old
	})
}

func TestATurnThatIsBackFromLaterSoundsOnlyForItsPerson(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer, teammate)
		r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer @teammate")
		r.pressAs(reviewer, r.card(), "Later")
		r.wantSounds(0, 1, 1)
		r.advance(2 * time.Hour)
		r.wantSounds(0, 2, 1)
		r.wantText(r.privateNotice(teammate, "Slow checkout").HTML, fmt.Sprintf(`/%d"`, r.card().ID))
	}, laterInAnHour)
}

func TestAPrivateNoticeLinksToItsItemsNewestCard(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer)
		r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer")
		r.press(r.sendCommand("/inbox"), "Open 1")
		card := r.card("Slow checkout", "turn")
		r.wantText(r.privateNotice(reviewer, "Slow checkout").HTML, fmt.Sprintf(`/%d"`, card.ID))
		r.wantSounds(0, 1, 0)
	})
}

func TestAPrivateNoticeIsEmptiedWithItsCard(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer)
		r.setPublic(true)
		r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer")
		notice := r.privateNotice(reviewer, "Slow checkout")
		r.repo.SetPrivate("maintainer", true)
		r.wantText(r.refresh(notice).Text, "out of date")
	})
}

func TestAnUrgentTurnSoundsOnlyForItsPersonAlsoAtNight(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer, teammate)
		r.repo.OpenIssue("maintainer", "Outage", "").Assign("maintainer", "reviewer")
		r.advance(time.Hour)
		r.wantSounds(0, 1, 0)
	}, "PAGER_QUIET_HOURS=22:00-07:00", "[[rules]]\nreason = [\"assignment\"]\naction = \"urgent\"")
}

func TestAPrivateNoticeKeepsItsPersonsQuietHours(t *testing.T) {
	t.Parallel()
	// The bubble's clock starts at midnight in UTC, which is 09:00 in Tokyo.
	team := strings.Replace(people, `token = "reviewer-token"`, `timezone = "Asia/Tokyo"`, 1) + `quiet_hours = "02:00-03:00"`
	withPager(t, func(r *rig) {
		r.startBot(r.person, reviewer, teammate)
		r.repo.SetRole("colleague", fakehub.Member)
		r.repo.OpenIssue("colleague", "At midnight", "@maintainer @reviewer @teammate")
		r.privateNotice(r.person, "At midnight")
		r.wantSounds(0, 1, 1)
		r.advance(2 * time.Hour)
		r.repo.OpenIssue("colleague", "At two", "@maintainer @reviewer @teammate")
		r.wantSounds(0, 2, 1)
		wantEqual(r, "sounds for someone with the general quiet hours", r.soundsIn(maintainerID), 0)
	}, "PAGER_QUIET_HOURS=22:00-07:00", team)
}

func TestAPrivateNoticeFromAMutedRepositoryMakesNoSound(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer)
		issue := r.repo.OpenIssue("maintainer", "Slow checkout", "")
		r.sendCommand("/mute acme/shop 1h")
		issue.Comment("maintainer", "@reviewer")
		r.privateNotice(reviewer, "Slow checkout")
		r.wantSounds(0, 0, 0)
	})
}

func TestPastThreeNoticesInTenMinutesAPersonGetsOneList(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer)
		for n := range 7 {
			r.repo.OpenIssue("maintainer", fmt.Sprint("Task ", n), "@reviewer")
			r.advance(10 * time.Second)
		}
		r.wantText(r.privateNotice(reviewer, "More is waiting").Text, "Task 3", "Task 4", "Task 5", "Task 6")
		r.wantSounds(0, 4, 0)
		wantEqual(r, "cards", len(r.cardsNow("Task")), 7)

		r.advance(10 * time.Minute)
		r.repo.OpenIssue("maintainer", "A later task", "@reviewer")
		r.wantNoText(r.privateNotice(reviewer, "A later task").Text, "More is waiting")
		r.wantSounds(0, 5, 0)
	})
}

func TestAPrivateNoticeLosesWordsThatAreWithdrawn(t *testing.T) {
	t.Parallel()
	for name, withdraw := range map[string]func(*fakehub.Issue, int64){
		"edited":  func(issue *fakehub.Issue, id int64) { issue.EditComment("maintainer", id, "@reviewer see the vault") },
		"deleted": func(issue *fakehub.Issue, id int64) { issue.DeleteComment("maintainer", id) },
		"answered and then deleted": func(issue *fakehub.Issue, id int64) {
			issue.Comment("reviewer", "Please remove that")
			issue.DeleteComment("maintainer", id)
		},
	} {
		t.Run(name, func(t *testing.T) {
			byWebhookAndByPolling(t, func(r *rig, arrive func()) {
				r.startBot(r.person, reviewer, teammate)
				issue := r.repo.OpenIssue("maintainer", "Access", "")
				id := issue.Comment("maintainer", "@reviewer the password is hunter2")
				arrive()
				issue.Comment("maintainer", "@teammate these are the words that the card quotes")
				arrive()
				r.privateNotice(reviewer, "hunter2")
				withdraw(issue, id)
				r.advance(2 * time.Hour)
				r.wantNoText(fmt.Sprint(r.telegram.Shown(reviewer.ID)), "hunter2")
				r.wantErased("hunter2")
				r.wantSounds(0, 1, 1)
			})
		})
	}
}

func TestTheCardSoundsIfAPrivateNoticeCannotBeSent(t *testing.T) {
	t.Parallel()
	failSends := func(effect fakegram.Effect) func(*rig) {
		return func(r *rig) {
			r.telegram.Inject(fakegram.Fault{Method: "sendMessage", When: inPrivateChat(reviewer), Effect: effect})
		}
	}
	for name, fail := range map[string]func(*rig){
		"blocked":                  func(r *rig) { r.telegram.SetBlocked(reviewer, true) },
		"blocked without a word":   func(r *rig) { r.telegram.Kick(reviewer.ID) },
		"refused":                  failSends(fakegram.Refuse(http.StatusBadRequest, "Bad Request: something new")),
		"no answer from that chat": failSends(fakegram.Refuse(http.StatusBadGateway, "Bad Gateway")),
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, func(r *rig) {
				r.startBot(reviewer)
				fail(r)
				r.waitIdle()
				r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer")
				r.wantSounds(1, 0, 0)
				shown := r.telegram.Shown(mainChat)
				wantEqual(r, "who the sound mentions", mentioned(shown[len(shown)-1]), "[1002]")
				r.advance(time.Hour)
				r.wantSounds(1, 0, 0)
				r.wantHealth(exitOK)
			})
		})
	}
}

func TestSomeoneWhoUnblocksTheBotGetsNoticesAgain(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer)
		r.telegram.SetBlocked(reviewer, true)
		r.waitIdle()
		r.repo.OpenIssue("maintainer", "First", "@reviewer")
		wantEqual(r, "the card is silent", r.card("First").Silent, false)
		r.telegram.SetBlocked(reviewer, false)
		r.waitIdle()
		r.repo.OpenIssue("maintainer", "Second", "@reviewer")
		r.wantSounds(1, 1, 0)
	})
}

func TestAPrivateNoticeWaitsOutAnOutageOfTelegram(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer, teammate)
		issue := r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer")
		r.advance(time.Minute)
		fix := r.telegram.Inject(fakegram.Fault{Effect: fakegram.Refuse(http.StatusBadGateway, "Bad Gateway")})
		issue.Assign("maintainer", "teammate")
		r.advance(5 * time.Minute)
		fix()
		r.advance(time.Hour)
		r.wantSounds(0, 1, 1)
	})
}

func TestASoleUserWhoseMainChatIsPrivateGetsOnlyTheCard(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fmt.Sprint("PAGER_TELEGRAM_CHAT=", maintainerID))
		r.telegram.AddChat(fakegram.Private(maintainerID))
		r.start()
		r.repo.AddHook(hookConfig())
		r.repo.SetRole("teammate", fakehub.Member)
		r.askInPrivate(r.person, "/start")
		r.repo.OpenIssue("teammate", "Slow checkout", "@maintainer")
		r.advance(time.Hour)
		wantEqual(r, "the card is silent", r.privateNotice(r.person, "Slow checkout").Silent, false)
		r.wantText(r.askInPrivate(r.person, "/inbox").Text, "Slow checkout")
	})
}

func TestAPrivateNoticeThatWasShownAsTheDiskFilledIsNotSentAgain(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer, teammate)
		disk := r.addDisk()
		r.fillDuring(disk, "sendMessage", "Go to its card")
		r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer @teammate")
		r.wantNoWritesWhileFull(disk)
		disk.free()
		r.advance(10 * time.Minute)
		r.restartAfter(time.Minute)
		r.advance(10 * time.Minute)
		r.wantSounds(0, 1, 1)
	}, onFile)
}

// Telegram cannot say whether it has a message. So a crash just after the send, or just
// before the commit that records it, repeats the notice. No other crash may.
func TestACrashAtAnyPointLosesNoPrivateNotice(t *testing.T) {
	t.Parallel()
	repeats := 0
	mention := scenario{settings: []string{"PAGER_PEOPLE=1001:maintainer,1002:reviewer"}, run: func(r *crashRig) func(*rig) {
		r.startBot(reviewer)
		r.step(func() { r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer") })
		return func(r *rig) {
			r.advance(time.Hour)
			repeated := oneIf(r.soundsIn(reviewer.ID) > 1)
			r.wantSounds(0, 1+repeated, 0)
			repeats += repeated
		}
	}}
	boundary := int64(1)
	for !t.Failed() && mention.crashAt(t, boundary) {
		boundary++
	}
	if repeats > 2 || boundary == 1 {
		t.Errorf("%d of %d crashes repeated the notice, want at most 2", repeats, boundary-1)
	}
}

func TestAPrivateNoticeQuotesAMentionInADescriptionUntilItIsEdited(t *testing.T) {
	t.Parallel()
	byWebhookAndByPolling(t, func(r *rig, arrive func()) {
		r.startBot(reviewer)
		issue := r.repo.OpenIssue("maintainer", "Access", "@reviewer the password is hunter2")
		arrive()
		notice := r.privateNotice(reviewer, "hunter2")
		issue.Edit("maintainer", "Access", "@reviewer see the vault")
		arrive()
		r.wantText(r.refresh(notice).Text, "see the vault")
		r.wantErased("hunter2")
	})
}

func TestAPrivateNoticeCallsItsReadersCommitTheirOwn(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(teammate)
		r.repo.StartRun(fakehub.RunSpec{By: "teammate"}).Finish("failure")
		r.privateNotice(teammate, "Your commit turned it red")
	})
}

func TestAReplyToAPrivateNoticeIsPointedToTheCard(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer)
		issue := r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer is it the cache?")
		r.advance(time.Minute)
		card := r.card("Slow checkout")
		r.telegram.Reply(reviewer, r.privateNotice(reviewer, "Slow checkout"), "It is.")
		answer := r.privateNotice(reviewer, "To comment, reply to")
		r.wantText(fmt.Sprintf("%+v", answer), fmt.Sprintf("/%d/%d", card.Topic, card.ID))
		wantEqual(r, "comments", len(issue.State().Comments), 0)
	}, pollingOff)
}

func TestAStormOfOnePersonsTurnsSoundsOnlyOnTheirPhone(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer, teammate)
		storm := func(author, body string) {
			r.network.Down(telegramHost)
			for i := range 12 {
				r.repo.OpenIssue(author, fmt.Sprint("Flood ", i), body)
				synctest.Wait()
			}
			r.network.Up(telegramHost)
			r.advance(15 * time.Minute)
		}
		storm("maintainer", "@reviewer")
		wantEqual(r, "folded", r.foldedCount(), 12)
		r.privateNotice(reviewer, "Items without a card wait for you")
		r.wantSounds(0, 1, 0)

		storm("maintainer", "@teammate")
		r.wantSounds(0, 1, 1)
		storm("visitor", "")
		r.wantSounds(1, 1, 1)

		for _, button := range []string{"Done", "Ignore"} {
			before := r.soundsIn(reviewer.ID)
			r.pressAs(reviewer, r.card("Summary"), button)
			storm("maintainer", "@reviewer")
			wantEqual(r, "the reviewer's sounds for a storm after "+button, r.soundsIn(reviewer.ID), before+1)
		}
		wantEqual(r, "sounds in the group", r.soundsIn(mainChat), 1)
		wantEqual(r, "the teammate's sounds", r.soundsIn(teammate.ID), 1)
	}, rateLimitsOn, pollingOff)
}

func TestNobodyHearsBothTheirNoticeAndTheCardThatSoundsForSomeoneOutsideTheChat(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(reviewer, teammate)
		r.telegram.Leave(mainChat, teammate)
		r.repo.OpenIssue("maintainer", "Slow checkout", "@reviewer @teammate")
		r.privateNotice(reviewer, "Slow checkout")
		r.advance(time.Hour)
		r.wantSounds(1, 0, 0)
	}, pollingOff)
}
