package show_test

import (
	"strings"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
)

// topicNames lists the main chat's topics that are not deleted.
func (r *rig) topicNames() string {
	var names []string
	for _, topic := range r.telegram.Topics(mainChat) {
		if !topic.Deleted {
			names = append(names, topic.Name)
		}
	}
	return strings.Join(names, ", ")
}

func TestTheLayoutDecidesTheTopicsAndTheirNames(t *testing.T) {
	for layout, want := range map[show.Layout]string{
		show.ByItem: "✅ shop#1 Issue 1, shop#2 Issue 2",
		show.ByRepo: "acme/shop",
		show.Plain:  "",
	} {
		t.Run(string(layout), func(t *testing.T) {
			withRig(t, layout, func(r *rig) {
				r.act(1, item.Opened)
				r.act(2, item.Opened)
				r.act(1, item.Closed)
				wantEqual(r, "topics", r.topicNames(), want)
			})
		})
	}
}

func TestADeletedTopicIsMadeAgain(t *testing.T) {
	withRig(t, show.ByRepo, func(r *rig) {
		r.telegram.DeleteTopic(mainChat, r.card(r.act(1, item.Opened)).Topic)
		card := r.card(r.act(2, item.Opened))
		wantEqual(r, "topics", r.topicNames(), "acme/shop")
		wantEqual(r, "the card's topic", card.Topic, r.telegram.Topics(mainChat)[1].ID)
	})
}

func TestATopicWronglyCalledMissingIsNotMadeAgain(t *testing.T) {
	withRig(t, show.ByRepo, func(r *rig) {
		r.act(1, item.Opened)
		r.refuseSends("message thread not found", func(p fakegram.Params) bool { return p.Int("message_thread_id") != 0 })
		wantEqual(r, "the card's topic", r.card(r.act(2, item.Opened)).Topic, 0)
		wantEqual(r, "topics", r.topicNames(), "acme/shop")
	})
}

func TestACardGoesToTheMainViewIfTopicsAreRefused(t *testing.T) {
	withRig(t, show.ByItem, func(r *rig) {
		r.telegram.ChangeChat(mainChat, func(chat *fakegram.Chat) { chat.Role = fakegram.Moderator })
		wantEqual(r, "the first card's topic", r.card(r.act(1, item.Opened)).Topic, 0)
		wantEqual(r, "the second card's topic", r.card(r.act(2, item.Opened)).Topic, 0)
		wantEqual(r, "tries to make a topic", len(r.telegram.Calls("createForumTopic")), 1)
	})
}
