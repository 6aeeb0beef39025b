package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func tokenTitle(it item.Item) string { return "Replace " + it.Token.Name }

func tokenContent(v view) content {
	t := v.item.Token
	state := "It expires on " + formatTime(t.Expires, v.policy) + "."
	switch {
	case t.Refused:
		state = "GitHub refuses it, so nothing that needs it works."
	case t.LastDay(v.now):
		state = "⚠️ This is its last day. " + state
	}
	return content{icon: "🔑", lines: []telegram.HTML{state, "Make a new token, put it in the settings and restart pager."}}
}
