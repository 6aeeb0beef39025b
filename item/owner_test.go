package item_test

import (
	"testing"

	"github.com/pager/pager/item"
)

var annAsOwner = item.Owner{Telegram: 1, Login: "ann"}

func issueOf(owner item.Owner, private bool) item.Item {
	repo := item.Repo{ID: 9, Name: "upstream/lib", Private: private}
	signal := item.Signal{Kind: item.KindIssue, Repo: repo, Owner: owner, Facts: item.Facts{Thread: &item.Thread{Number: 1}}}
	return item.Item{}.Apply(signal, nil)
}

func TestEachOwnerHasAnItemOfTheirOwn(t *testing.T) {
	shared, anns, bobs := issueOf(item.Owner{}, false), issueOf(annAsOwner, false), issueOf(item.Owner{Telegram: 2}, false)
	if anns.ID == shared.ID || anns.ID == bobs.ID || anns.ID != annAsOwner.ThreadID(item.KindIssue, 9, 1) {
		t.Errorf("the ids are %s for everyone, %s for Ann and %s for Bob", shared.ID, anns.ID, bobs.ID)
	}
	if !anns.MayPress(1) || anns.MayPress(2) {
		t.Error("Ann alone should be able to press on her item")
	}
}

func TestOnlyASoleUsersPublicItemLeavesTheirPrivateChat(t *testing.T) {
	const mainChat, rulesChat = -100, -200
	sole, team := item.Team{{Telegram: 1}}, item.Team{{Telegram: 1}, {Telegram: 2}}
	for name, c := range map[string]struct {
		team    item.Team
		private bool
		want    int64
	}{
		"a sole user's, public":  {team: sole, want: rulesChat},
		"a sole user's, private": {team: sole, private: true, want: 1},
		"in a team, public":      {team: team, want: 1},
		"in a team, private":     {team: team, private: true, want: 1},
		"of someone who left":    {team: team[1:], want: 1},
	} {
		policy := item.Policy{Team: c.team, Chat: mainChat, Rules: []item.Rule{{Chat: rulesChat}}}
		it := issueOf(annAsOwner, c.private)
		it.Routing = policy.Route(it, nil)
		if it.Routing.Chat != c.want || it.IsPersonal() != (c.want == 1) {
			t.Errorf("%s: it goes to %d, want %d; personal is %t", name, it.Routing.Chat, c.want, it.IsPersonal())
		}
	}
}
