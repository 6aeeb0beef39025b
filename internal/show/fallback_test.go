package show_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
)

func (r *rig) refuseMarkup() {
	r.refuse("sendMessage", "can't parse entities", func(p fakegram.Params) bool { return p["parse_mode"] != "" })
}

func (r *rig) refuseLinkButtons() {
	r.refuse("sendMessage", "BUTTON_URL_INVALID", func(p fakegram.Params) bool { return strings.Contains(p["reply_markup"], `"url"`) })
}

func TestACardGoesWithoutWhatTelegramRefuses(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		r.refuseMarkup()
		r.refuseLinkButtons()
		card := r.card(r.act(1, item.Opened))
		wantEqual(r, "markup", card.HTML, "")
		wantEqual(r, "the link is in the text", strings.Contains(card.Text, "https://github.com/acme/shop/issues/1"), true)
		wantEqual(r, "has its other buttons", len(card.Labels()) > 0, true)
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
