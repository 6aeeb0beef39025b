package card

import (
	"slices"
	"strconv"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// The buttons of the inbox, which are on no item's card.
const (
	InboxOpen item.Button = "open" // its data names the item
	InboxPage item.Button = "page" // its seal is the page's number
)

// InboxSize is how many items a page of the inbox lists.
const InboxSize = 8

// An InboxListing is one page of a chat's open items.
type InboxListing struct {
	Number   int // counted from zero
	Items    []item.Item
	Withheld int // how many more it has that the chat may not see
	HasNext  bool
}

// Inbox draws a page of open items.
func Inbox(p InboxListing, now time.Time) Card {
	if len(p.Items)+p.Withheld == 0 && p.Number == 0 {
		return Card{Text: "📭 Nothing is waiting."}
	}
	var openButtons []telegram.Button
	lines := []telegram.HTML{"📬 <b>Inbox</b> · a number brings that item's card"}
	for i, it := range p.Items {
		n := strconv.Itoa(p.Number*InboxSize + i + 1)
		summary := Summarize(it)
		icon := view{item: it, policy: item.Policy{Zone: time.UTC}, now: now}.content().icon
		where := telegram.Link(summary.URL, oneLine(summary.Where(), 80))
		lines = append(lines, telegram.Join(" ", telegram.Escape(n+"."), icon, where, oneLine(summary.Title, 70)))
		data := Data{Item: it.ID, Button: InboxOpen}
		openButtons = append(openButtons, telegram.Button{Label: "📂 Open " + n, Data: data.String()})
	}
	if p.Withheld > 0 {
		lines = append(lines, "🔒 What is private is not listed, since this chat is public.")
	}
	var pageButtons []telegram.Button
	if p.Number > 0 {
		pageButtons = append(pageButtons, pageButton("◀️ Back", p.Number-1))
	}
	if p.HasNext {
		pageButtons = append(pageButtons, pageButton("▶️ Next", p.Number+1))
	}
	rows := append(slices.Collect(slices.Chunk(openButtons, 4)), pageButtons)
	return Card{Text: telegram.Join("\n", lines...), Buttons: rows}
}

func pageButton(label string, page int) telegram.Button {
	return telegram.Button{Label: label, Data: Data{Button: InboxPage, Seal: strconv.Itoa(page)}.String()}
}
