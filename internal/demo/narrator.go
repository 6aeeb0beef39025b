package demo

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// A narrator plays the person on a stage, and tells what happens. Once something
// that it waits for does not happen, it keeps the error and falls silent, so
// that nothing is told which is not so.
type narrator struct {
	*Stage
	ctx context.Context
	out io.Writer
	err error
}

func (n *narrator) say(format string, args ...any) {
	if n.err == nil {
		fmt.Fprintf(n.out, format+"\n", args...)
	}
}

func (n *narrator) chapter(title string) { n.say("\n%s\n", title) }

func (n *narrator) until(happened func() bool) {
	for n.err == nil && !happened() {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-n.ctx.Done():
			n.err = fmt.Errorf("the demo stopped before its end: %w", context.Cause(n.ctx))
		}
	}
}

// await returns the newest card that holds all the texts, once there is one.
func (n *narrator) await(texts ...string) (card fakegram.Message) {
	n.until(func() bool {
		cards := n.Cards(texts...)
		if len(cards) > 0 {
			card = cards[len(cards)-1]
		}
		return len(cards) > 0
	})
	return card
}

func (n *narrator) press(card fakegram.Message, words string) {
	if n.err != nil {
		return
	}
	button := Label(n.Telegram.Message(card.Chat, card.ID), words)
	id, err := n.Telegram.Press(n.Person, card, button)
	if n.err = err; err == nil {
		var answer fakegram.Answer
		answer, n.err = n.Telegram.WaitAnswer(n.ctx, id)
		n.say("The maintainer presses [%s], and is told: %s", button, answer.Text)
	}
}

func (n *narrator) topicOf(card fakegram.Message) string {
	for _, topic := range n.Telegram.Topics(card.Chat) {
		if topic.ID == card.Topic {
			return topic.Name
		}
	}
	return "General"
}

func (n *narrator) show(card fakegram.Message) {
	n.say("  ┌─ topic: %s", n.topicOf(card))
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
