package card

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// The buttons of the inbox, which are on no item's card.
const (
	InboxOpen item.Button = "open" // its data names the item
	InboxPage item.Button = "page" // its seal is the page's number, and then [InboxListing.Person] if there is one
)

// InboxSize is how many items a page of the inbox lists.
const InboxSize = 8

// An InboxListing is one page of a chat's open items.
type InboxListing struct {
	Number   int // counted from zero
	Items    []item.Item
	Withheld int // how many more it has that the chat may not see
	HasNext  bool
	Person   item.Person // whose turns it lists, along with anyone's; zero if it lists all
}

// Inbox draws a page of open items.
func Inbox(p InboxListing, now time.Time) Card {
	if len(p.Items)+p.Withheld == 0 && p.Number == 0 {
		return Card{Text: "📭 Nothing is waiting" + prefixed(" for ", name(p.Person.GitHub)) + "."}
	}
	var openButtons []telegram.Button
	lines := []telegram.HTML{"📬 <b>Inbox</b>" + prefixed(" of ", name(p.Person.GitHub)) + " · a number brings that item's card"}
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
		pageButtons = append(pageButtons, p.pageButton("◀️ Back", p.Number-1))
	}
	if p.HasNext {
		pageButtons = append(pageButtons, p.pageButton("▶️ Next", p.Number+1))
	}
	rows := append(slices.Collect(slices.Chunk(openButtons, 4)), pageButtons)
	return Card{Text: telegram.Join("\n", lines...), Buttons: rows}
}

func (p InboxListing) pageButton(label string, page int) telegram.Button {
	seal := strconv.Itoa(page)
	if p.Person.Telegram != 0 {
		seal += " " + strconv.FormatInt(p.Person.Telegram, 10)
	}
	return telegram.Button{Label: label, Data: Data{Button: InboxPage, Seal: seal}.String()}
}

// ParseInboxPage reads the seal of an [InboxPage] button. What is not a number counts as zero.
func ParseInboxPage(seal string) (page int, person int64) {
	pageText, personText, _ := strings.Cut(seal, " ")
	number, _ := strconv.ParseUint(pageText, 10, 16)
	person, _ = strconv.ParseInt(personText, 10, 64)
	return int(number), person
}

// CardInGroup answers a press on Open in a private chat, for an item of another chat.
var CardInGroup = Answer{Text: "Its card is coming, in its own chat."}
