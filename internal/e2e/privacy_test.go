package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestCardsAndTopicsAreBlankedWhileTheirRepositoryIsPrivate(t *testing.T) {
	t.Parallel()
	for _, layout := range []string{"item", "repo", "plain"} {
		t.Run(layout, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.setPublic(true)
				open := r.repo.OpenIssue("visitor", "Plans", "The takeover")
				card := r.card("Plans")
				closed := r.repo.OpenIssue("visitor", "Schemes", "")
				r.waitIdle()
				closed.Close("maintainer")
				r.advance(time.Hour)
				open.Comment("visitor", "A notice names this")
				wantEqual(r, "sounds", r.soundCount(), 3)

				r.repo.SetPrivate("maintainer", true)
				open.Comment("visitor", "The price")
				r.wantNoText(r.visibleText(), "shop", "Plans", "Schemes", "takeover", "price")
				r.wantText(r.refresh(card).Text, "🔒")
				r.wantButtons(card)
				r.wantText(r.pressStale(card, "Close").Text, "private")
				r.wantText(r.sendCommand("/inbox").Text, "What is private is not listed")
				r.wantText(r.sendCommand("/why acme/shop#1").Text, "cannot be shown")
				r.wantNoText(r.sendCommand("/status").Text, "shop")
				r.advance(3 * time.Hour)
				wantEqual(r, "problems", strings.Join(r.health().Problems, "\n"), "")

				r.repo.SetPrivate("maintainer", false)
				r.card("Plans", "The price")
				r.wantNoText(r.visibleText(), "🔒 Private")
			}, "PAGER_TELEGRAM_LAYOUT="+layout)
		})
	}
}

func TestPrivateCardsAreBlankedWhileTheirChatIsPublic(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.SetPrivate("maintainer", true)
		r.repo.OpenIssue("visitor", "Plans", "")
		r.addHookedRepo("site").OpenIssue("visitor", "A typo", "")
		card := r.card("Plans")
		r.setPublic(true)
		r.wantNoText(r.visibleText(), "shop", "Plans")
		r.card("A typo")
		r.setPublic(false)
		r.wantText(r.refresh(card).Text, "Plans")
		wantEqual(r, "the topic", r.topic(card).Name, "shop#1 Plans")
		wantEqual(r, "sounds", r.soundCount(), 2)
	})
}

func TestASecondCopyOfABlankedCardLosesItsButtonsWhenPressed(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.setPublic(true)
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: fakegram.LoseAnswer()})
		r.repo.OpenIssue("visitor", "Plans", "")
		r.advance(time.Minute)
		r.repo.SetPrivate("maintainer", true)

		unknownCopy := r.card("Plans")
		r.wantText(r.press(unknownCopy, "Close").Text, "out of date")
		r.wantButtons(unknownCopy)
	})
}

func TestAnItemWhoseCardWasDeletedWhileWithheldGetsOneWhenItsChatIsPrivateAgain(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.setPublic(true)
		r.repo.OpenIssue("visitor", "Plans", "")
		r.telegram.DeleteMessage(mainChat, r.card("Plans").ID)
		r.repo.SetPrivate("maintainer", true)
		r.wantNoText(r.visibleText(), "Plans")

		r.setPublic(false)
		r.advance(30 * time.Minute)
		r.card("Plans")
	})
}

func TestATopicWhoseCardWasNeverSentIsBlankedToo(t *testing.T) {
	t.Parallel()
	for _, settled := range []bool{false, true} {
		for _, chatChangesLast := range []bool{false, true} {
			withPager(t, func(r *rig) {
				r.setPublic(!chatChangesLast)
				r.refuseTelegram("sendMessage", "Plans", "something new")
				issue := r.repo.OpenIssue("visitor", "Plans", "")
				r.wantText(r.visibleText(), "Plans")
				if settled {
					issue.Close("maintainer")
				}

				r.repo.SetPrivate("maintainer", true)
				r.setPublic(true)
				r.advance(30 * time.Minute)
				r.wantNoText(r.visibleText(), "Plans")
			})
		}
	}
}

func TestACardComesBackAfterItsChatWasPublicForAMoment(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.SetPrivate("maintainer", true)
		issue := r.repo.OpenIssue("visitor", "Plans", "")
		r.advance(6 * time.Minute)
		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		r.repo.OpenIssue("visitor", "Schemes", "") // its card makes pager ask about the chat
		r.waitIdle()
		issue.Label("maintainer", "bug")
		r.wantNoCard("Plans")

		r.setPublic(false)
		r.card("Plans")
	})
}

func TestANewNeedBehindABlankCardIsUnhealthyUntilItSettles(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.setPublic(true)
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.waitIdle()
		r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
		r.waitIdle()
		r.repo.SetPrivate("maintainer", true)
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.advance(2 * time.Hour)
		r.wantNoText(r.visibleText(), "shop", "CI on main")
		wantEqual(r, "healthy while a red main cannot be shown", r.health().OK, false)
		r.wantText(r.health().Failure.Error, "the chat is public")
		r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
		r.advance(20 * time.Minute)
		wantEqual(r, "problems", strings.Join(r.health().Problems, "\n"), "")
	})
}

func TestAPublicChatGetsThePublicPartOfAnUpdate(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.setPublic(true)
		secret := r.addHookedRepo("secret")
		public, hidden := r.openDependencyUpdate(r.repo, "success"), r.openDependencyUpdate(secret, "success")
		r.press(r.card("left-pad", "maintainer/secret#1"), "Later", "1h")
		secret.SetPrivate("maintainer", true)
		r.advance(2 * time.Hour)
		card := r.card("left-pad", "acme/shop#1")
		r.wantNoText(r.visibleText(), "secret", "several")

		r.press(card, "Done", "Undo", "Merge")
		r.wantText(r.refresh(card).Text, "only the 1 pull request above")
		r.press(card, "Confirm")
		r.advance(2 * time.Hour)
		wantEqual(r, "the public one is merged", public.State().Merged, true)
		wantEqual(r, "the one that the card did not show is merged", hidden.State().Merged, false)
		r.wantText(r.refresh(card).Text, "1 merged")
		r.wantNoText(r.visibleText(), "secret")
		wantEqual(r, "problems", strings.Join(r.health().Problems, "\n"), "")
	})
}

func TestAnUpdatesOutcomeStopsNamingARepositoryThatTurnsPrivate(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.setPublic(true)
		secret := r.addHookedRepo("secret")
		r.openDependencyUpdate(r.repo, "failure")
		r.openDependencyUpdate(secret, "failure")
		card := r.card("left-pad")
		r.press(card, "Merge", "Confirm")
		r.wantText(r.refresh(card).Text, "maintainer/secret#1: its checks fail")
		secret.SetPrivate("maintainer", true)
		r.wantNoText(r.visibleText(), "secret")
		r.wantText(r.refresh(card).Text, "acme/shop#1: its checks fail")
	})
}

func TestASummaryFollowsItsRepositorysNameAndPrivacyWithoutASound(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.setPublic(true)
		for i := range 40 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Issue ", i), "")
		}
		r.advance(20 * time.Minute)
		summary, folded, sounds := r.card("🌊"), r.foldedCount(), r.soundCount()
		r.repo.Rename("maintainer", "acme/store")
		r.advance(20 * time.Minute)
		r.wantText(r.refresh(summary).Text, "acme/store")
		wantEqual(r, "folded items", r.foldedCount(), folded)
		r.repo.SetPrivate("maintainer", true)
		r.advance(20 * time.Minute)
		r.wantNoText(r.visibleText(), "store", "shop")
		wantEqual(r, "sounds", r.soundCount(), sounds)
	}, rateLimitsOn)
}

func TestANoteIsJudgedByThePrivacyOfItsItemWhenItIsSent(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		r.setPublic(true)
		issue := r.repo.OpenIssue("visitor", "Plans", "")
		question := r.telegram.Say(r.person, mainChat, r.card("Plans").Topic, "@pager_bot what is this?")
		fix := r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.BadGateway()})
		r.sendControl(`{"type":"note","item":%q,"text":"It is about the takeover"}`, r.issueID(issue))
		r.repo.SetPrivate("maintainer", true)
		fix()
		r.sendControl(`{"type":"note","message":%d,"text":"It is about the merger"}`, question.ID)
		r.advance(time.Hour)
		r.wantNoText(r.visibleText(), "takeover", "merger", "Plans")
	})
}

func TestAnOpenCardLinksToItsRepositorysPresentName(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "A bug", "").Comment("visitor", "More")
		r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.CodeAlerts, Name: "rule", Summary: "Weak"})
		r.waitIdle()
		r.repo.Rename("maintainer", "acme/store")
		r.wantNoText(r.visibleText(), "shop")
		r.wantText(r.visibleText(), "acme/store/issues/1", "acme/store/security")
	})
}

func TestARepositoryThatTurnsPrivateGetsNoNewCardInAPublicChat(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		r.advance(time.Hour)
		r.repo.OpenIssue("visitor", "Plans", "")
		r.repo.OpenIssue("visitor", "Schemes", "")
		r.advance(3 * time.Hour)
		r.press(r.card("Plans"), "Later", "1h")
		r.repo.Configure(func(s *fakehub.Settings) { s.Private = true })
		r.repo.OpenIssue("visitor", "More", "")
		r.wantNoCard("More")
		r.telegram.Say(r.person, mainChat, 0, "/inbox")
		r.wantNoCard("Inbox", "Schemes")
		r.advance(3 * time.Hour)
		wantEqual(r, "cards back from Later", r.openCardCount("Plans"), 0)
	})
}

func TestAPrivateRepositoryIsNotShownInAPublicChat(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		secret := r.github.AddRepo("maintainer/secret", fakehub.Settings{Private: true})
		secret.AddHook(hookConfig())
		issue := secret.OpenIssue("visitor", "Merger plans", "")
		r.repo.OpenIssue("visitor", "Public matter", "")
		r.card("Public matter")
		r.telegram.Say(r.person, mainChat, 0, "/inbox")
		r.telegram.Say(r.person, mainChat, 0, "/why "+issue.URL())
		r.advance(16 * time.Minute)
		for _, call := range r.telegram.Writes() {
			if text := fmt.Sprint(call.Params); strings.Contains(text, "secret") || strings.Contains(text, "Merger") {
				t.Errorf("%s told of the private repository: %s", call.Method, text)
			}
		}
		r.wantText(r.health().Failure.Error, "the chat is public")

		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Username = "" })
		r.advance(30 * time.Minute)
		r.card("Merger plans", "maintainer/secret#1 · issue")
	})
}
