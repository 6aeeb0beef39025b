package card

import (
	"cmp"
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
	Rows     []InboxRow
	Withheld int // how many more it has that the chat may not see
	HasNext  bool
	Person   item.Person // whose turns it lists, along with anyone's; zero if it lists all

	// These count what the chat may see, on all pages.
	Open, PutOff item.Count
	NextBack     item.Item // the first to come back of those that are put off
}

// An InboxRow is an open item, with the time at which it began to wait.
type InboxRow struct {
	Item  item.Item
	Since time.Time
}

// Inbox draws a page of open items.
func Inbox(p InboxListing, policy item.Policy, now time.Time) Card {
	forPerson := prefixed(" for ", name(p.Person.GitHub))
	if len(p.Rows)+p.Withheld == 0 && p.Number == 0 {
		if p.PutOff.N > 0 {
			return Card{Text: "📭 Nothing is open" + forPerson + " now.\n" + p.putOffLine(policy, now)}
		}
		return Card{Text: "📭 Nothing is waiting" + forPerson + "."}
	}
	var openButtons []telegram.Button
	lines := []telegram.HTML{"📬 <b>Inbox</b>" + prefixed(" of ", name(p.Person.GitHub)) + " · " + number(p.Open) + " open"}
	for i, row := range p.Rows {
		n := strconv.Itoa(p.Number*InboxSize + i + 1)
		it := row.Item
		summary := Summarize(it)
		where := telegram.Link(summary.URL, oneLine(summary.Where(), 80))
		lines = append(lines,
			telegram.Join(" ", telegram.Escape(n+"."), iconOf(it, now), telegram.Bold(oneLine(summary.Title, 70))),
			telegram.Join(" · ", where, p.reason(it, policy, now), shortAge(now.Sub(row.Since))))
		data := Data{Item: it.ID, Button: InboxOpen}
		openButtons = append(openButtons, telegram.Button{Label: "📂 Open " + n, Data: data.String()})
	}
	lines = append(lines, p.putOffLine(policy, now))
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

// reason says why an item waits: for the listing's person if it does, or else for whoever's turn is newest.
func (p InboxListing) reason(it item.Item, policy item.Policy, now time.Time) telegram.HTML {
	turn := it.NewestTurn(now)
	for _, own := range it.Turns(now) {
		if own.Person != item.Anyone && strings.EqualFold(own.Person, p.Person.GitHub) {
			return oneLine(ownTurnLine(it, own).Visible(), 70)
		}
	}
	if it.Thread == nil || turn.Reason == item.TurnOther {
		subtitle := view{item: it, policy: policy, now: now}.content().subtitle.Visible()
		return oneLine(cmp.Or(subtitle, Reason(it.Need(now).Reason)), 70)
	}
	return oneLine(TurnLine(it, turn).Visible(), 70)
}

func (p InboxListing) putOffLine(policy item.Policy, now time.Time) telegram.HTML {
	if p.PutOff.N == 0 {
		return ""
	}
	line := "⏰ " + number(p.PutOff) + " put off with Later"
	if p.NextBack.ID == "" {
		return line
	}
	title := oneLine(Summarize(p.NextBack).Title, 70)
	return line + telegram.Format("\nNext: %s, on %s", title, formatTime(p.NextBack.Snoozed(now).Until, policy))
}

// shortAge returns a length of time in its largest unit, as in "5m", "3h" or "2d".
func shortAge(d time.Duration) telegram.HTML {
	amount, unit, _ := strings.Cut(string(formatDuration(d)), " ")
	return telegram.Escape(amount + unit[:1])
}

// iconOf returns the icon of an open item.
func iconOf(it item.Item, now time.Time) telegram.HTML {
	return view{item: it, policy: item.Policy{Zone: time.UTC}, now: now}.content().icon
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
