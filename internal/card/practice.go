package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func practiceTitle(item.Item) string { return "Practice card" }

func practiceContent(v view) content {
	practice := v.item.Practice
	advice := telegram.HTML("Later brings it back at a time you choose. Done puts it away, and Undo takes that back.")
	if practice.Urgent {
		advice = "Ack stops the pages. Leave it, and the next person is paged. Done puts it away."
	}
	return content{
		icon:     "🧪",
		subtitle: prefixed("asked for by ", name(practice.By)),
		body:     "Nothing is wrong. These buttons work, and change nothing on GitHub.",
		lines:    []telegram.HTML{advice},
	}
}
