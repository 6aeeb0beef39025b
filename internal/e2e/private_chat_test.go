package e2e

import (
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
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
		r.wantText(r.askInPrivate(teammate, "/start").Text, "can now write to you here")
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
