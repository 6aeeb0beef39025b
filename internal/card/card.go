// Package card holds all that pager says in a chat: cards, notices, topic names, and the
// answers to presses and commands. It turns facts into words, and does no I/O.
//
// Start at [Draw], which makes an item's card. What differs between kinds of item is in
// the table in kind.go, with a file for each kind. What differs between buttons is in the
// table in button.go. Records hold codes, and reason.go, codes.go and history.go have the
// words for them, which the CLI and the dashboard use too.
//
// Text from GitHub or from a person must pass through a function that escapes it, such as
// those in format.go. A function that returns a string returns plain text.
//
// The package promises no stable API.
package card

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// A Card is the text and buttons of an item's message.
type Card struct {
	Text    telegram.HTML
	Buttons [][]telegram.Button
	url     string // where its link button leads
}

// A view is an item, with what else it takes to draw it.
type view struct {
	item   item.Item
	policy item.Policy
	now    time.Time
}

// titleLength is how many characters of a title a card shows.
const titleLength = 200

// Draw returns an item's card. Its buttons carry nonce, which tells a press on this card
// from a press on an older one.
func Draw(it item.Item, nonce string, policy item.Policy, now time.Time) Card {
	v := view{item: it, policy: policy, now: now}
	c := v.content()

	// Only an open item says what it is waiting for.
	var description telegram.HTML
	switch it.Status(now) {
	case item.StatusOpen:
		var turns []telegram.HTML
		description, turns = v.turnLines()
		c.lines = slices.Concat(turns, c.lines, v.snoozeLines())
	case item.StatusSettled:
		c.icon = name(markOf(it, now))
		c.lines = []telegram.HTML{v.settledLine(c.resolution)}
	default:
		c.icon = name(markOf(it, now))
		c.lines = v.snoozeLines()
	}
	prompt := it.ActivePrompt(policy.Options, now)
	if prompt != nil && prompt.Button == item.Post {
		c.lines = v.answeredLines(prompt) // the comment may need most of the message
		description = ""
	}

	summary := Summarize(it)
	title := c.icon + " " + telegram.Bold(oneLine(summary.Title, titleLength))
	where := telegram.Link(summary.URL, oneLine(summary.Where(), 150))
	header := telegram.Join("\n", title, telegram.Join(" · ", where, c.subtitle), description)
	footer := telegram.Join("\n", v.awayLines(), v.escalationLines(), v.ackLine(), v.actionLines(), v.promptLines(prompt))
	return Card{
		Text:    telegram.Join("\n\n", header, c.body, telegram.Join("\n", c.lines...), footer),
		Buttons: v.buttons(nonce, summary.URL),
		url:     summary.URL,
	}
}

// Blank returns what a private item's card shows while its chat is public.
func Blank() Card {
	return Card{Text: "🔒 This is private, and this chat is public. <code>pager items</code> and the dashboard list what is open."}
}

// Retired is what is left of an old card or notice that Telegram will not delete.
const Retired telegram.HTML = "🗂 This message is out of date."

// BlankTopic is the name of a blank card's topic.
const BlankTopic = "🔒 Private"

// WithoutLinkButtons returns the card with its link in the text, for when Telegram
// refuses a button's URL.
func (c Card) WithoutLinkButtons() Card {
	isLink := func(b telegram.Button) bool { return b.URL != "" }
	without := Card{Text: telegram.Join("\n", c.Text, oneLine(c.url, 200))}
	for _, row := range c.Buttons {
		without.Buttons = append(without.Buttons, slices.DeleteFunc(slices.Clone(row), isLink))
	}
	return without
}

// Digest returns a hash that is the same for cards that look the same.
func (c Card) Digest() string {
	sum := sha256.Sum256(fmt.Append(nil, c.Text, c.Buttons))
	return base64.RawStdEncoding.EncodeToString(sum[:12])
}

// TopicName returns the name of an item's own topic.
func TopicName(it item.Item, now time.Time) string {
	summary := Summarize(it)
	_, repo, _ := strings.Cut(summary.Repo, "/")
	if it.Kind == item.KindDependency {
		repo = "Update" // which repositories it spans keeps changing
	}
	topic := markOf(it, now) + " " + repo + summary.Ref + " " + summary.Title
	return telegram.Cut(strings.Join(strings.Fields(topic), " "), 100)
}
