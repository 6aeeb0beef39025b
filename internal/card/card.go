// Package card turns items into what the chat shows. All of pager's wording in
// the chat is here, and nothing here does any I/O.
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
	url     string
}

// A view is an item at the moment of drawing.
type view struct {
	item.Item
	policy item.Policy
	now    time.Time
}

// titleLength is how many characters of a title a card shows.
const titleLength = 200

// Draw returns an item's card. Its buttons carry nonce.
func Draw(it item.Item, nonce string, policy item.Policy, now time.Time) Card {
	v := view{Item: it, policy: policy, now: now}
	f, summary, status := v.face(), Summarize(it), it.Status(now)
	prompt := it.ActivePrompt(policy.Options, now)

	switch status {
	case item.StatusOpen:
	case item.StatusSettled:
		f.icon, f.lines = "✅", []telegram.HTML{v.settled(f)}
	default:
		f.icon, f.lines = v.aside()
	}
	if prompt != nil && prompt.Button == item.Post {
		f.lines = v.briefly(prompt.Text) // the comment needs the room
	}
	where := telegram.Link(summary.URL, text(summary.Where(), 150))
	return Card{
		Text: telegram.Join("\n\n",
			telegram.Join("\n", f.icon+" "+telegram.Bold(text(summary.Title, titleLength)), telegram.Join(" · ", where, f.about)),
			f.lasting,
			telegram.Join("\n", f.lines...),
			telegram.Join("\n", v.acknowledged(), v.action(), v.question(prompt)),
		),
		Buttons: v.buttons(nonce, summary.URL),
		url:     summary.URL,
	}
}

// Blank returns the card that stands, in a public chat, for one that has become private.
func Blank() Card {
	return Card{Text: "🔒 This is private, and this chat is public. <code>pager items</code> and the dashboard list what is open."}
}

// Retired is what is left of an old card or notice that Telegram will not delete.
const Retired telegram.HTML = "🗂 This message is out of date."

// BlankTopic is the name of a blank card's topic.
const BlankTopic = "🔒 Private"

// WithoutLinkButtons returns the card for when Telegram refuses a button's URL.
func (c Card) WithoutLinkButtons() Card {
	bare := Card{Text: telegram.Join("\n", c.Text, text(c.url, 200))}
	for _, row := range c.Buttons {
		bare.Buttons = append(bare.Buttons, slices.DeleteFunc(slices.Clone(row), func(b telegram.Button) bool { return b.URL != "" }))
	}
	return bare
}

// Digest is the same for cards that look the same.
func (c Card) Digest() string {
	sum := sha256.Sum256(fmt.Append(nil, c.Text, c.Buttons))
	return base64.RawStdEncoding.EncodeToString(sum[:12])
}

// Notice returns the short message that sounds for news on a card.
func Notice(it item.Item, policy item.Policy, now time.Time) telegram.HTML {
	news := view{Item: it, policy: policy, now: now}.face().notice
	return telegram.Join(" · ", "🔔 "+text(Summarize(it).Where(), 150), news)
}

// TopicName returns the name of an item's own topic.
func TopicName(it item.Item, now time.Time) string {
	summary := Summarize(it)
	_, repo, _ := strings.Cut(summary.Repo, "/")
	if it.Kind == item.KindDependency {
		repo = "Update" // which repositories it spans keeps changing
	}
	name := repo + summary.Ref + " " + summary.Title
	if status := it.Status(now); status == item.StatusSettled || status == item.StatusDone {
		name = "✅ " + name
	}
	return telegram.Cut(strings.Join(strings.Fields(name), " "), 100)
}
