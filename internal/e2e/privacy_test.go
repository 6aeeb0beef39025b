package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// setPublic changes the main chat, and gives pager the time to notice.
func (r *rig) setPublic(public bool) {
	r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) {
		c.Username = ""
		if public {
			c.Username = "acme_public"
		}
	})
	r.pass(6 * time.Minute)
}

// readable returns all of pager's that can be read in the main chat now: its
// messages with their links and buttons, and the names of the topics.
func (r *rig) readable() string {
	r.settle()
	var b strings.Builder
	for _, m := range r.telegram.Shown(stageChat) {
		if m.From.Bot {
			fmt.Fprintln(&b, m.Text, m.HTML, m.Buttons)
		}
	}
	for _, topic := range r.telegram.Topics(stageChat) {
		fmt.Fprintln(&b, topic.Name)
	}
	return b.String()
}

// hides fails if text holds any of the parts.
func (r *rig) hides(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			r.t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestCardsAndTopicsAreBlankedWhileTheirRepositoryIsPrivate(t *testing.T) {
	t.Parallel()
	for _, layout := range []string{"item", "repo", "plain"} {
		t.Run(layout, func(t *testing.T) {
			play(t, func(r *rig) {
				r.setPublic(true)
				open := r.repo.OpenIssue("visitor", "Plans", "The takeover")
				card := r.card("Plans")
				closed := r.repo.OpenIssue("visitor", "Schemes", "")
				r.settle()
				closed.Close("maintainer")
				r.pass(time.Hour)
				open.Comment("visitor", "A notice names this")
				equal(r, "sounds", r.sounds(), 3)

				r.repo.SetPrivate("maintainer", true)
				open.Comment("visitor", "The price")
				r.hides(r.readable(), "shop", "Plans", "Schemes", "takeover", "price")
				r.says(r.now(card).Text, "🔒")
				r.offers(card)
				r.says(r.pressStale(card, "Close").Text, "private")
				r.says(r.command("/inbox").Text, "What is private is not listed")
				r.says(r.command("/why acme/shop#1").Text, "cannot be shown")
				r.hides(r.command("/status").Text, "shop")
				r.pass(3 * time.Hour)
				equal(r, "problems", strings.Join(r.health().Problems, "\n"), "")

				r.repo.SetPrivate("maintainer", false)
				r.card("Plans", "The price")
				r.hides(r.readable(), "🔒 Private")
			}, "PAGER_TELEGRAM_LAYOUT="+layout)
		})
	}
}

func TestPrivateCardsAreBlankedWhileTheirChatIsPublic(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.SetPrivate("maintainer", true)
		r.repo.OpenIssue("visitor", "Plans", "")
		r.anotherRepo("site").OpenIssue("visitor", "A typo", "")
		card := r.card("Plans")
		r.setPublic(true)
		r.hides(r.readable(), "shop", "Plans")
		r.card("A typo")
		r.setPublic(false)
		r.says(r.now(card).Text, "Plans")
		equal(r, "the topic", r.topic(card).Name, "shop#1 Plans")
		equal(r, "sounds", r.sounds(), 2)
	})
}

func TestASecondCopyOfABlankedCardLosesItsButtonsWhenPressed(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.setPublic(true)
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: fakegram.LoseAnswer()})
		r.repo.OpenIssue("visitor", "Plans", "")
		r.pass(time.Minute)
		r.repo.SetPrivate("maintainer", true)

		unknownCopy := r.card("Plans")
		r.says(r.press(unknownCopy, "Close").Text, "out of date")
		r.offers(unknownCopy)
	})
}

func TestAnItemWhoseCardWasDeletedWhileWithheldGetsOneWhenItsChatIsPrivateAgain(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.setPublic(true)
		r.repo.OpenIssue("visitor", "Plans", "")
		r.telegram.DeleteMessage(stageChat, r.card("Plans").ID)
		r.repo.SetPrivate("maintainer", true)
		r.hides(r.readable(), "Plans")

		r.setPublic(false)
		r.pass(30 * time.Minute)
		r.card("Plans")
	})
}

func TestATopicWhoseCardWasNeverSentIsBlankedToo(t *testing.T) {
	t.Parallel()
	for _, settled := range []bool{false, true} {
		for _, chatChangesLast := range []bool{false, true} {
			play(t, func(r *rig) {
				r.setPublic(!chatChangesLast)
				r.refuse("sendMessage", "Plans", "something new")
				issue := r.repo.OpenIssue("visitor", "Plans", "")
				r.says(r.readable(), "Plans")
				if settled {
					issue.Close("maintainer")
				}

				r.repo.SetPrivate("maintainer", true)
				r.setPublic(true)
				r.pass(30 * time.Minute)
				r.hides(r.readable(), "Plans")
			})
		}
	}
}

func TestACardComesBackAfterItsChatWasPublicForAMoment(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.SetPrivate("maintainer", true)
		issue := r.repo.OpenIssue("visitor", "Plans", "")
		r.pass(6 * time.Minute)
		r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		r.repo.OpenIssue("visitor", "Schemes", "") // its card makes pager ask about the chat
		r.settle()
		issue.Label("maintainer", "bug")
		r.noCard("Plans")

		r.setPublic(false)
		r.card("Plans")
	})
}

func TestANewNeedBehindABlankCardIsUnhealthyUntilItSettles(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.setPublic(true)
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.settle()
		r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
		r.settle()
		r.repo.SetPrivate("maintainer", true)
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.pass(2 * time.Hour)
		r.hides(r.readable(), "shop", "CI on main")
		equal(r, "healthy while a red main cannot be shown", r.health().OK, false)
		r.says(r.health().Failure.Error, "the chat is public")
		r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
		r.pass(20 * time.Minute)
		equal(r, "problems", strings.Join(r.health().Problems, "\n"), "")
	})
}

func TestAPublicChatGetsThePublicPartOfAnUpdate(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.setPublic(true)
		secret := r.anotherRepo("secret")
		public, hidden := r.bump(r.repo, "success"), r.bump(secret, "success")
		r.press(r.card("left-pad", "maintainer/secret#1"), "Later", "1h")
		secret.SetPrivate("maintainer", true)
		r.pass(2 * time.Hour)
		card := r.card("left-pad", "acme/shop#1")
		r.hides(r.readable(), "secret", "several")

		r.press(card, "Done", "Undo", "Merge")
		r.says(r.now(card).Text, "only the 1 pull request above")
		r.press(card, "Confirm")
		r.pass(2 * time.Hour)
		equal(r, "the public one is merged", public.State().Merged, true)
		equal(r, "the one that the card did not show is merged", hidden.State().Merged, false)
		r.says(r.now(card).Text, "1 merged")
		r.hides(r.readable(), "secret")
		equal(r, "problems", strings.Join(r.health().Problems, "\n"), "")
	})
}

func TestAnUpdatesOutcomeStopsNamingARepositoryThatTurnsPrivate(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.setPublic(true)
		secret := r.anotherRepo("secret")
		r.bump(r.repo, "failure")
		r.bump(secret, "failure")
		card := r.card("left-pad")
		r.press(card, "Merge", "Confirm")
		r.says(r.now(card).Text, "maintainer/secret#1: its checks fail")
		secret.SetPrivate("maintainer", true)
		r.hides(r.readable(), "secret")
		r.says(r.now(card).Text, "acme/shop#1: its checks fail")
	})
}

func TestASummaryFollowsItsRepositorysNameAndPrivacyWithoutASound(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.setPublic(true)
		for i := range 40 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Issue ", i), "")
		}
		r.pass(20 * time.Minute)
		summary, folded, sounds := r.card("🌊"), r.folded(), r.sounds()
		r.repo.Rename("maintainer", "acme/store")
		r.pass(20 * time.Minute)
		r.says(r.now(summary).Text, "acme/store")
		equal(r, "folded items", r.folded(), folded)
		r.repo.SetPrivate("maintainer", true)
		r.pass(20 * time.Minute)
		r.hides(r.readable(), "store", "shop")
		equal(r, "sounds", r.sounds(), sounds)
	}, paced)
}

func TestANoteIsJudgedByThePrivacyOfItsItemWhenItIsSent(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		r.setPublic(true)
		issue := r.repo.OpenIssue("visitor", "Plans", "")
		question := r.telegram.Say(r.person, stageChat, r.card("Plans").Topic, "@pager_bot what is this?")
		mend := r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.BadGateway()})
		r.tell(`{"type":"note","item":%q,"text":"It is about the takeover"}`, r.issueID(issue))
		r.repo.SetPrivate("maintainer", true)
		mend()
		r.tell(`{"type":"note","message":%d,"text":"It is about the merger"}`, question.ID)
		r.pass(time.Hour)
		r.hides(r.readable(), "takeover", "merger", "Plans")
	})
}

func TestAnOpenCardLinksToItsRepositorysPresentName(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "A bug", "").Comment("visitor", "More")
		r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.CodeAlerts, Name: "rule", Summary: "Weak"})
		r.settle()
		r.repo.Rename("maintainer", "acme/store")
		r.hides(r.readable(), "shop")
		r.says(r.readable(), "acme/store/issues/1", "acme/store/security")
	})
}

func TestOnlyShowWritesToAChat(t *testing.T) {
	t.Parallel()
	write := regexp.MustCompile(`\.Chat\(.*telegram\.Priority\w+\)`)
	// Setup and doctor send fixed texts, and the wiring only reads the bot's rights.
	allowed := regexp.MustCompile(`^(internal/(show|setup|doctor)/|internal/app/telegram\.go$)`)
	root, found := os.DirFS("../.."), 0
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, path)
		if write.Match(source) {
			found++
			if !allowed.MatchString(path) {
				t.Errorf("%s takes a chat to write to, past the privacy gate", path)
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Fatalf("%d files take a chat: %v", found, err)
	}
}
