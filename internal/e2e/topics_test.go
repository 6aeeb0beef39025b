package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/records"
)

func TestADeletedCardOrTopicIsMadeAgain(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Persistent", "")
		first := r.card("Persistent")
		r.telegram.DeleteMessage(mainChat, first.ID)
		issue.Label("maintainer", "bug")
		second := r.card("Persistent", "bug")
		wantEqual(r, "the topic after the card was deleted", second.Topic, first.Topic)
		wantEqual(r, "a stand-in for a deleted card is silent", second.Silent, true)

		r.telegram.DeleteTopic(mainChat, first.Topic)
		r.advance(records.SoundGap)
		issue.Comment("visitor", "Still here")
		if third := r.card("Still here"); third.Topic == first.Topic || third.Topic == 0 || third.Silent {
			t.Errorf("the card is in topic %d, silent %t; want a new topic and a sound", third.Topic, third.Silent)
		}
	})
}

func TestRefusedTopicsAreTriedAgainLater(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		fix := r.refuseTelegram("createForumTopic", "", "not enough rights to create a topic")
		r.repo.OpenIssue("visitor", "First", "")
		r.repo.OpenIssue("visitor", "Second", "")
		wantEqual(r, "the topic", r.card("First").Topic+r.card("Second").Topic, 0)
		wantEqual(r, "tries to make a topic", len(r.telegram.Calls("createForumTopic")), 1)
		fix()
		r.advance(15 * time.Minute)
		r.repo.OpenIssue("visitor", "Third", "")
		wantEqual(r, "the topic", r.topic(r.card("Third")).Name, "shop#3 Third")
	})
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	for layout, topics := range map[string]string{"item": "[shop#1 One shop#2 Two]", "repo": "[acme/shop]", "plain": "[]"} {
		t.Run(layout, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.repo.OpenIssue("visitor", "One", "")
				r.card("One")
				r.repo.OpenIssue("visitor", "Two", "")
				wantEqual(r, "the card is in a topic", r.card("Two").Topic != 0, layout != "plain")
				names := []string{}
				for _, topic := range r.telegram.Topics(mainChat) {
					names = append(names, topic.Name)
				}
				wantEqual(r, "topics", fmt.Sprint(names), topics)
			}, "PAGER_TELEGRAM_LAYOUT="+layout)
		})
	}
}

func TestAGroupThatBecomesASupergroupIsFollowed(t *testing.T) {
	t.Parallel()
	const group, supergroup = -4001, -1001000000777
	for _, told := range []bool{true, false} {
		t.Run(fmt.Sprint("told ", told), func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.telegram.AddChat(fakegram.Group(group))
				issue := r.repo.OpenIssue("visitor", "Before", "")
				r.advance(time.Minute)
				wantEqual(r, "cards in the group, which has no topics", len(r.telegram.Shown(group)), 1)
				if !told {
					r.telegram.Inject(fakegram.Fault{Method: "getUpdates", Effect: fakegram.BadGateway()})
					r.advance(time.Minute)
				}
				r.telegram.Migrate(r.person, group, supergroup)
				r.waitIdle()
				issue.Comment("visitor", "After")
				r.waitIdle()
				r.telegram.ClearFaults()
				r.stop()
				r.start()
				cards := r.telegram.Shown(supergroup)
				if len(cards) != 1 {
					t.Fatalf("%d cards in the supergroup, want 1", len(cards))
				}
				r.press(cards[0], "Done")
				r.wantText(r.refresh(cards[0]).Text, "Done")
				wantEqual(r, "healthy", r.health().OK, true)
			}, fmt.Sprint("PAGER_TELEGRAM_CHAT=", group))
		})
	}
}

func TestCardsLeaveAGroupThatBecomesASupergroup(t *testing.T) {
	t.Parallel()
	const group, supergroup = -4001, -1001000000777
	withPager(t, func(r *rig) {
		r.telegram.AddChat(fakegram.Group(group))
		r.repo.OpenIssue("visitor", "Before", "")
		r.advance(time.Minute)
		r.telegram.Migrate(r.person, group, supergroup)
		r.advance(2 * time.Hour)
		wantEqual(r, "cards in the supergroup", len(r.telegram.Shown(supergroup)), 1)
	}, fmt.Sprint("PAGER_TELEGRAM_CHAT=", group))
}
