package show_test

import (
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

var maintainer = fakegram.User{ID: 1, Name: "Maintainer"}

// start has the maintainer start the bot, and notes that as package act does.
func (r *rig) start() {
	r.Helper()
	r.telegram.Start(maintainer)
	r.must(r.records.Update(func(tx *store.Tx) error { return r.records.SetReachable(tx, maintainer.ID, true) }))
	pass(time.Minute)
}

func TestAnItemForAPrivateChatWaitsWhileTheBotCannotWriteThere(t *testing.T) {
	withRig(t, show.ByItem, func(r *rig) {
		personal := item.Routing{Chat: maintainer.ID}
		r.save(personal, r.issueSignal(1, item.Opened))
		pass(time.Hour)
		wantEqual(r, "calls before the start", len(r.telegram.Calls("sendMessage")), 0)
		r.start()
		wantEqual(r, "cards after the start", len(r.telegram.Shown(maintainer.ID)), 1)

		r.telegram.Kick(maintainer.ID)
		r.save(personal, r.issueSignal(2, item.Opened))
		pass(time.Hour)
		backlog, err := r.records.Backlog()
		r.must(err)
		wantEqual(r, "the backlog while the bot is blocked", backlog, 0)
		r.telegram.Readmit(maintainer.ID)
		r.start()
		wantEqual(r, "cards after the next start", len(r.telegram.Shown(maintainer.ID)), 2)
		wantEqual(r, "cards in the main chat", r.count("Issue"), 0)
	})
}

func TestAnItemForThePrivateChatOfSomeoneWhoHasLeftTheTeamGoesNowhere(t *testing.T) {
	withRig(t, show.ByItem, func(r *rig) {
		const formerPerson = 2
		r.telegram.AddChat(fakegram.Private(formerPerson))
		r.save(item.Routing{Chat: formerPerson}, r.issueSignal(1, item.Opened))
		pass(time.Hour)
		wantEqual(r, "sends", len(r.telegram.Calls("sendMessage")), 0)
	})
}
