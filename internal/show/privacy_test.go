package show_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

const noticeIcon = "🔔"

func TestAPrivateItemGetsNoCardInAPublicChat(t *testing.T) {
	withRig(t, show.ByItem, func(r *rig) {
		r.setChatPublic(true)
		r.makeRepoPrivate()
		id := r.act(1, item.Opened)
		wantEqual(r, "writes", len(r.telegram.Writes()), 0)
		wantEqual(r, "recorded as withheld", r.record(id).Pending.Withheld, true)

		r.setChatPublic(false)
		r.must(r.reconciler.BehindStep().Do(r.Context(), string(id)))
		wantEqual(r, "cards once the chat is private", r.count("Issue 1"), 1)
	})
}

func TestBlankingRemovesEveryNoticeOfTheItem(t *testing.T) {
	// Each of these happens between the notices and the change of privacy.
	meanwhile := map[string]func(*rig, item.ID){
		"nothing": func(*rig, item.ID) {},
		"the card is replaced": func(r *rig, id item.ID) {
			r.requestCard(id)
			r.causeNotice()
		},
		"the card is deleted": func(r *rig, id item.ID) { r.telegram.DeleteMessage(mainChat, r.card(id).ID) },
		"the card is deleted and the issue closed": func(r *rig, id item.ID) {
			r.telegram.DeleteMessage(mainChat, r.card(id).ID)
			r.act(1, item.Closed)
		},
		"a rule moves the card": func(r *rig, _ item.ID) {
			r.save(item.Routing{Chat: otherChat}, r.issueSignal(1, item.Commented))
			pass(time.Minute)
		},
		"the notices grow too old to delete": func(*rig, item.ID) { pass(49 * time.Hour) },
	}
	for name, happen := range meanwhile {
		for _, changesLast := range []string{"repository", "chat"} {
			t.Run(name+", then the "+changesLast+" changes", func(t *testing.T) {
				withRig(t, show.Plain, func(r *rig) {
					if changesLast == "chat" {
						r.makeRepoPrivate()
					} else {
						r.setChatPublic(true)
					}
					id := r.act(1, item.Opened)
					for range 3 {
						r.causeNotice()
					}
					wantEqual(r, "notices", r.count(noticeIcon), 1)
					happen(r, id)

					if changesLast == "chat" {
						r.setChatPublic(true)
					} else {
						r.makeRepoPrivate()
					}
					r.wantHidden("shop", "visitor", "Issue 1")
				})
			})
		}
	}
}

func TestOnlyTheNewestNoticeStaysInTheChat(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		id := r.act(1, item.Opened)
		r.causeNotice()
		first := r.record(id).Card.Notice
		for range 2 {
			r.causeNotice()
		}
		wantEqual(r, "notices", r.count(noticeIcon), 1)
		wantEqual(r, "the first is deleted", r.telegram.Message(mainChat, first).Deleted, true)

		r.makeRepoPrivate()
		r.setChatPublic(true)
		r.wantHidden("shop", "visitor")
	})
}

func TestANoticeGoesWhenPartOfItsUpdateIsHidden(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		propose := func(repo item.Repo, routing item.Routing) {
			pull := item.UpdatePull{Stamp: stamp(), Repo: repo, Number: 1, Name: "Bump yaml", URL: repo.URL + "/pull/1"}
			update := &item.Dependency{Group: "yaml", Pulls: map[string]item.UpdatePull{pull.Key(): pull}}
			r.save(routing, item.Signal{Kind: item.KindDependency, Repo: repo, Facts: item.Facts{Dependency: update}})
			pass(records.SoundGap)
		}
		pages := item.Routing{Rule: 1, Level: item.LevelPage, Explicit: true}
		r.makeRepoPrivate()
		propose(r.repo, item.Routing{})
		propose(r.repo, pages) // the card came silently, so now it is owed a sound
		wantEqual(r, "notices", r.count(noticeIcon), 1)
		wantEqual(r, "the card and the notice name the repository", r.count("acme/shop"), 2)
		propose(item.Repo{Stamp: stamp(), ID: 2, Name: "acme/site", URL: "https://github.com/acme/site"}, pages)

		r.setChatPublic(true)
		r.wantHidden("shop")
		wantEqual(r, "cards of the public part", r.count("acme/site#1"), 1)
	})
}

func TestABlankCardComesBackWithoutASound(t *testing.T) {
	withRig(t, show.ByItem, func(r *rig) {
		r.makeRepoPrivate()
		id := r.act(1, item.Opened)
		r.setChatPublic(true)
		r.wantHidden("shop", "Issue 1")
		wantEqual(r, "buttons", len(r.card(id).Labels()), 0)

		r.setChatPublic(false)
		wantEqual(r, "cards", r.count("Issue 1"), 1)
		wantEqual(r, "messages ever sent", len(r.telegram.Messages(mainChat)), 1)
	})
}

func TestAReplyIsComposedForTheChatAsItIsNow(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		r.act(1, item.Opened) // the reconciler now remembers the chat as private
		r.telegram.ChangeChat(mainChat, func(chat *fakegram.Chat) { chat.Username = "acme_public" })
		r.must(r.reconciler.SendReply(r.Context(), show.Reply{
			To: records.Message{Chat: mainChat},
			Compose: func(audience show.Audience) (card.Card, error) {
				return card.Card{Text: telegram.Escape(fmt.Sprint("public: ", audience.Public()))}, nil
			},
		}))
		wantEqual(r, "replies for a public chat", r.count("public: true"), 1)
	})
}

func TestATopicThatWasLeftBehindLosesItsPrivateName(t *testing.T) {
	for _, layout := range []show.Layout{show.ByItem, show.ByRepo} {
		t.Run(string(layout), func(t *testing.T) {
			withRig(t, layout, func(r *rig) {
				r.setChatPublic(true)
				r.act(1, item.Opened)
				r.save(item.Routing{Chat: otherChat}, r.issueSignal(1, item.Commented))
				pass(time.Minute)
				r.makeRepoPrivate()
				topics := r.telegram.Topics(mainChat)
				wantEqual(r, "topics left behind", len(topics), 1)
				wantEqual(r, "its name", topics[0].Name, card.BlankTopic)
			})
		})
	}
}
