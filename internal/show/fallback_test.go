package show_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

func (r *rig) refuseMarkup() {
	r.refuseSends("can't parse entities", func(p fakegram.Params) bool { return p["parse_mode"] != "" })
}

func (r *rig) refuseLinkButtons() {
	r.refuseSends("BUTTON_URL_INVALID", func(p fakegram.Params) bool { return strings.Contains(p["reply_markup"], `"url"`) })
}

func TestACardGoesWithoutWhatTelegramRefuses(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		r.refuseMarkup()
		r.refuseLinkButtons()
		sent := r.card(r.act(1, item.Opened))
		wantEqual(r, "markup", sent.HTML, "")
		wantEqual(r, "the link is in the text", strings.Contains(sent.Text, "https://github.com/acme/shop/issues/1"), true)
		wantEqual(r, "has its other buttons", len(sent.Labels()) > 0, true)
	})
}

func TestARejectedCallIsNotRepeatedAfterAWaitForTheRateLimit(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		r.refuseMarkup()
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: fakegram.Flood(10 * time.Second)})
		r.act(1, item.Opened)
		wantEqual(r, "cards", r.count("Issue 1"), 1)
		wantEqual(r, "sends (refused, limited, plain)", len(r.telegram.Calls("sendMessage")), 3)
	})
}

func TestANoticeGoesAsPlainTextIfItsMarkupIsRefused(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		r.act(1, item.Opened)
		r.refuseMarkup()
		r.causeNotice()
		wantEqual(r, "notices", r.count(noticeIcon), 1)
	})
}

func TestAReplyHasTheFallbacksOfACard(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		topic := r.telegram.CreateTopic(fakegram.User{ID: 1}, mainChat, "Questions")
		say := func() fakegram.Message {
			r.must(r.reconciler.SendReply(r.Context(), show.Reply{
				To:      records.Message{Chat: mainChat, Topic: topic},
				Compose: func(show.Audience) (card.Card, error) { return card.Card{Text: "<b>An answer</b>"}, nil },
			}))
			shown := r.telegram.Shown(mainChat)
			return shown[len(shown)-1]
		}
		r.refuseMarkup()
		wantEqual(r, "the topic of a plain reply", say().Topic, topic)
		r.telegram.DeleteTopic(mainChat, topic)
		wantEqual(r, "the topic once that is deleted", say().Topic, 0)
	})
}
