package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// startBot has people join the main chat, and start the bot in private.
func (r *rig) startBot(people ...fakegram.User) {
	r.telegram.Join(mainChat, people...)
	for _, person := range people {
		r.telegram.Start(person)
	}
	r.waitIdle()
}

// askInPrivate types a command in a person's private chat, and returns pager's reply.
func (r *rig) askInPrivate(person fakegram.User, text string) fakegram.Message {
	r.t.Helper()
	return r.askIn(person.ID, person, text)
}

// askIn has a person type a command in a chat, and returns pager's reply.
func (r *rig) askIn(chat int64, person fakegram.User, text string) fakegram.Message {
	r.t.Helper()
	r.waitIdle()
	said := r.telegram.Say(person, chat, 0, text)
	r.advance(2 * time.Second)
	for _, m := range r.telegram.Shown(chat) {
		if m.ReplyTo == said.ID {
			return m
		}
	}
	r.t.Fatalf("%s got no reply", text)
	return fakegram.Message{}
}

func TestOnlyTheTeamIsAnsweredInPrivate(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		stranger := fakegram.User{ID: 666, Name: "Stranger"}
		r.startBot(teammate, stranger)
		wantEqual(r, "answers to the stranger", len(r.telegram.Shown(stranger.ID)), 0)
		r.wantText(r.askInPrivate(teammate, "/start").Text, "pager now tells you here")
	})
}

func TestStatusInPrivateIsBriefForSomeoneOutsideTheMainChat(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(teammate)
		full := r.askInPrivate(teammate, "/status").Text
		r.telegram.Leave(mainChat, teammate)
		brief := r.askInPrivate(teammate, "/status").Text
		wantEqual(r, "the answer to someone who has left", brief, "pager is healthy\nTelegram: OK\nGitHub: OK")
		wantEqual(r, "a member is told more", len(full) > len(brief), true)
	})
}

const backendChat = -1001000000002

// backendRule sends the items with the label "backend" to a chat of their own.
var backendRule = fmt.Sprintf("[[rules]]\nlabel = [\"backend\"]\nchat = %d", backendChat)

// mentionInBackend opens an issue that goes to backendChat, and mentions the teammate in it.
func (r *rig) mentionInBackend(title string) *fakehub.Issue {
	issue := r.repo.OpenIssue("maintainer", title, "")
	issue.Label("maintainer", "backend")
	r.waitIdle()
	issue.Comment("maintainer", "@teammate please look")
	r.waitIdle()
	return issue
}

func TestAPersonsInboxHasTheirTurnsAndAnyonesButNobodyElses(t *testing.T) {
	t.Parallel()
	byWebhookAndByPolling(t, func(r *rig, arrive func()) {
		r.startBot(teammate)
		r.repo.OpenIssue("visitor", "For anyone", "")
		r.repo.OpenIssue("maintainer", "For the teammate", "@teammate")
		r.repo.OpenIssue("maintainer", "For both", "@teammate @reviewer")
		r.repo.OpenIssue("maintainer", "For the reviewer", "@reviewer")
		arrive()
		for _, inbox := range []fakegram.Message{r.askInPrivate(teammate, "/inbox"), r.askIn(mainChat, teammate, "/inbox mine")} {
			r.wantText(inbox.Text, "Inbox of teammate", "For anyone", "For the teammate", "For both")
			r.wantNoText(inbox.Text, "For the reviewer")
		}
		r.wantText(r.askIn(mainChat, teammate, "/inbox").Text, "For the reviewer")
	})
}

func TestTheNextPageOfAPersonsInboxIsStillTheirs(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		for n := range 9 {
			r.repo.OpenIssue("maintainer", fmt.Sprint("Theirs ", n), "@reviewer")
			r.repo.OpenIssue("maintainer", fmt.Sprint("Mine ", n), "@teammate")
			r.waitIdle()
		}
		inbox := r.askIn(mainChat, teammate, "/inbox mine")
		r.pressAs(reviewer, inbox, "Next")
		r.wantText(r.refresh(inbox).Text, "Mine 8")
		r.wantNoText(r.refresh(inbox).Text, "Mine 7", "Theirs")
	})
}

func TestOpenInAPrivateInboxBringsTheCardInItsOwnChat(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(teammate)
		r.repo.OpenIssue("visitor", "For anyone", "")
		old := r.card("For anyone")
		r.wantText(r.pressAs(teammate, r.askInPrivate(teammate, "/inbox"), "Open 1").Text, "in its own chat")
		wantEqual(r, "the card is a new one", r.card("For anyone").ID > old.ID, true)
	})
}

func TestNobodyIsToldInPrivateOfAnItemInAChatThatTheyAreNotIn(t *testing.T) {
	t.Parallel()
	for name, exclude := range map[string]func(*rig){
		"they never joined": func(*rig) {},
		"they have left":    func(r *rig) { r.telegram.Leave(backendChat, teammate) },
		"Telegram does not say": func(r *rig) {
			r.telegram.Join(backendChat, teammate)
			r.refuseTelegram("getChatMember", fmt.Sprint(backendChat), "CHAT_ADMIN_REQUIRED")
		},
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, func(r *rig) {
				r.telegram.AddChat(fakegram.Forum(backendChat))
				r.startBot(teammate)
				exclude(r)
				var issue *fakehub.Issue
				for range 5 { // enough for a list too
					r.repo.OpenIssue("maintainer", "In the main chat", "@teammate")
					issue = r.mentionInBackend("Secret plan")
				}
				r.wantText(r.askInPrivate(teammate, "/inbox").Text, "In the main chat")
				r.wantText(r.askInPrivate(teammate, "/why "+issue.URL()).Text, "cannot be shown")
				r.wantNoText(fmt.Sprint(r.telegram.Shown(teammate.ID)), "Secret plan", "please look", fmt.Sprint("#", issue.Number()))
				r.wantNoText(r.askIn(mainChat, teammate, "/inbox mine").Text, "Secret plan")
				wantEqual(r, "sounds in the item's chat", r.soundsIn(backendChat), 5)
			}, backendRule)
		})
	}
}

func TestAMemberOfAnItemsChatIsToldInPrivateUntilTheyLeaveIt(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.telegram.AddChat(fakegram.Forum(backendChat))
		r.telegram.Join(backendChat, teammate)
		r.startBot(teammate)
		issue := r.mentionInBackend("Secret plan")
		notice := r.privateNotice(teammate, "Secret plan")
		r.wantText(r.askInPrivate(teammate, "/inbox").Text, "Secret plan")
		r.wantText(r.askInPrivate(teammate, "/why "+issue.URL()).Text, "a card was sent silently")

		r.telegram.Leave(backendChat, teammate)
		issue.Comment("maintainer", "@teammate the launch is on Friday")
		r.advance(time.Hour)
		r.wantText(r.refresh(notice).Text, "out of date")
		r.wantNoText(fmt.Sprint(r.telegram.Shown(teammate.ID)), "Friday")
	}, backendRule)
}

func TestWhyInPrivateTellsNothingOfARepositoryToSomeoneOutsideTheMainChat(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.startBot(teammate)
		r.repo.OpenIssue("visitor", "A bug", "")
		r.wantText(r.askInPrivate(teammate, "/why acme/shop").Text, "acme/shop")
		r.telegram.Leave(mainChat, teammate)
		r.wantText(r.askInPrivate(teammate, "/why acme/shop").Text, "cannot be shown")
	})
}
