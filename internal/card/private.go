package card

import (
	"fmt"
	"slices"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file has what pager says only in a person's private chat.

// Started answers /start in a private chat that is not the main chat.
const Started telegram.HTML = "👋 When it is your turn, pager now tells you here, and the card in the group makes no sound. " +
	"/inbox lists what is waiting for you, /follow adds other people's repositories, and /help has the rest."

// turnsInNotice is how many of a person's turns in one item a private notice shows.
const turnsInNotice = 3

// A Waiting is an item in which it is one person's turn.
type Waiting struct {
	Item    item.Item
	Turns   []item.Turn // that person's
	CardURL string      // empty if the card's chat has no links
}

// PrivateNotice tells a person of their turns in an item, the newest first. Once they have
// none, it only names the item, so that it holds nothing that could be withdrawn on GitHub.
func PrivateNotice(w Waiting) Card {
	summary := Summarize(w.Item)
	where := telegram.Link(summary.URL, oneLine(summary.Where(), 150))
	if len(w.Turns) == 0 {
		return Card{Text: "☑️ " + where + " · Not waiting for you now"}
	}
	turns := newestFirst(w.Turns)
	var lines []telegram.HTML
	var quoted []string
	for _, turn := range turns[:min(len(turns), turnsInNotice)] {
		lines = append(lines, ownTurnLine(w.Item, turn))
		if w.Item.Thread == nil {
			continue
		}
		if words := w.Item.Thread.WordsOf(turn); !slices.Contains(quoted, words) { // one comment can give two turns
			quoted = append(quoted, words)
			remark := causeOf(w.Item, turn)
			if w.Item.Thread.IsAboutDescription(turn) {
				remark.Text = words
			}
			lines = append(lines, remarkQuotes(remark, oneOfTwo))
		}
	}
	title := "👉 " + telegram.Bold(oneLine(summary.Title, noticeTitleLength))
	link := telegram.HTML("Its card is in the group.")
	if w.CardURL != "" {
		link = telegram.Link(w.CardURL, "Go to its card")
	}
	return Card{Text: telegram.Join("\n", title, telegram.Join("\n", lines...), where, link)}
}

// ReplyToTheCard answers a reply to a private notice. cardURL is empty if the card's chat has no links.
func ReplyToTheCard(cardURL string) telegram.HTML {
	return "That is only a notice, so nothing was done with your text. To comment, reply to " +
		telegram.Link(cardURL, "its card in the group") + "."
}

// PrivateList stands for several private notices. It has a line for each item, and says
// how many more there are. It quotes nobody.
func PrivateList(waiting []Waiting, more int) Card {
	lines := []telegram.HTML{"👉 <b>More is waiting for you</b>"}
	for _, w := range waiting {
		summary := Summarize(w.Item)
		url := w.CardURL
		if url == "" {
			url = summary.URL
		}
		where := telegram.Link(url, oneLine(summary.Where(), 60))
		reason := oneLine(ownTurnLine(w.Item, newestFirst(w.Turns)[0]).Visible(), 70)
		lines = append(lines, "• "+telegram.Join(" · ", where, oneLine(summary.Title, 60), reason))
	}
	lines = append(lines, andMore(0, more), "/inbox lists all that is waiting.")
	return Card{Text: telegram.Join("\n", lines...)}
}

// ownTurnLine is [TurnLine], said to the person whose turn it is.
func ownTurnLine(it item.Item, turn item.Turn) telegram.HTML {
	switch {
	case turn.Reason == item.TurnBroke:
		return "Your commit turned it red"
	case it.Storm != nil:
		return "Items without a card wait for you. /inbox lists them."
	default:
		return TurnLine(it, turn)
	}
}

func newestFirst(turns []item.Turn) []item.Turn {
	return slices.SortedStableFunc(slices.Values(turns), func(a, b item.Turn) int { return b.Since.Compare(a.Since) })
}

// supergroupOffset is what the Bot API adds to a supergroup's own id, before it negates that.
const supergroupOffset = 1_000_000_000_000

// MessageURL returns the link that takes a chat's members to a message. Only a supergroup
// has such links, so for any other chat it returns "".
func MessageURL(chat, topic, message int64) string {
	supergroup := -chat - supergroupOffset
	switch {
	case supergroup <= 0 || message == 0:
		return ""
	case topic == 0:
		return fmt.Sprintf("https://t.me/c/%d/%d", supergroup, message)
	default:
		return fmt.Sprintf("https://t.me/c/%d/%d/%d", supergroup, topic, message)
	}
}
