package demo

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/internal/sandbox/fakegram"
)

// A narrator presses buttons on a stage, and prints what happens. After the first
// failure its methods do nothing, so the story needs no error checks and never prints
// something that did not happen.
type narrator struct {
	stage *Stage
	ctx   context.Context
	out   io.Writer
	err   error // the first failure
}

func (n *narrator) say(format string, args ...any) {
	if n.err == nil {
		fmt.Fprintf(n.out, format+"\n", args...)
	}
}

func (n *narrator) chapter(title string) { n.say("\n%s\n", title) }

// check keeps err if it is the first failure.
func (n *narrator) check(err error) {
	if n.err == nil {
		n.err = err
	}
}

func (n *narrator) waitUntil(happened func() bool) {
	for n.err == nil && !happened() {
		if backoff.Sleep(n.ctx, 10*time.Millisecond) != nil {
			n.err = fmt.Errorf("the demo stopped before its end: %w", context.Cause(n.ctx))
		}
	}
}

// waitForCard returns the newest card that holds all the texts, once there is one.
func (n *narrator) waitForCard(texts ...string) (card fakegram.Message) {
	n.waitUntil(func() bool {
		cards := n.stage.Cards(texts...)
		if len(cards) > 0 {
			card = cards[len(cards)-1]
		}
		return len(cards) > 0
	})
	return card
}

// waitForPrivateMessage returns pager's newest message to the maintainer, once that holds a text.
func (n *narrator) waitForPrivateMessage(text string) (newest fakegram.Message) {
	n.waitUntil(func() bool {
		if shown := n.stage.Telegram.Shown(UserID); len(shown) > 0 {
			newest = shown[len(shown)-1]
		}
		return strings.Contains(newest.Text, text)
	})
	return newest
}

func (n *narrator) press(card fakegram.Message, words string) {
	if n.err != nil {
		return
	}
	button := Label(n.stage.Telegram.Message(card.Chat, card.ID), words)
	id, err := n.stage.Telegram.Press(n.stage.Person, card, button)
	if err != nil {
		n.err = err
		return
	}
	answer, err := n.stage.Telegram.WaitAnswer(n.ctx, id)
	n.check(err)
	n.say("The maintainer presses [%s], and is told: %s", button, answer.Text)
}

func (n *narrator) topicOf(card fakegram.Message) string {
	for _, topic := range n.stage.Telegram.Topics(card.Chat) {
		if topic.ID == card.Topic {
			return topic.Name
		}
	}
	return "General"
}

func (n *narrator) printCard(card fakegram.Message) {
	if card.Chat == UserID {
		n.say("  ┌─ private chat")
	} else {
		n.say("  ┌─ topic: %s", n.topicOf(card))
	}
	for line := range strings.Lines(card.Text) {
		n.say("%s", strings.TrimRight("  │ "+line, " \n"))
	}
	for _, row := range card.Buttons {
		var labels []string
		for _, b := range row {
			labels = append(labels, "["+b.Label+"]")
		}
		n.say("  │ %s", strings.Join(labels, " "))
	}
	n.say("  └─")
}
