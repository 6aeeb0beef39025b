package e2e

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// Helpers that read the chat, act in it as a user, and make Telegram fail.

// card returns the one card that contains all the texts, and fails if there is none or more.
func (r *rig) card(texts ...string) fakegram.Message {
	r.t.Helper()
	r.waitIdle()
	cards := r.cards(texts...)
	if len(cards) != 1 {
		r.t.Fatalf("%d cards hold %q, want 1", len(cards), texts)
	}
	return cards[0]
}

// cardsNow returns the cards that contain all the texts.
func (r *rig) cardsNow(texts ...string) []fakegram.Message {
	r.waitIdle()
	return r.cards(texts...)
}

// refresh returns a message as Telegram shows it now.
func (r *rig) refresh(m fakegram.Message) fakegram.Message {
	r.waitIdle()
	return r.telegram.Message(m.Chat, m.ID)
}

// topic returns the topic that a message is in.
func (r *rig) topic(m fakegram.Message) fakegram.Topic {
	r.waitIdle()
	topics := r.telegram.Topics(m.Chat)
	if i := slices.IndexFunc(topics, func(t fakegram.Topic) bool { return t.ID == m.Topic }); i >= 0 {
		return topics[i]
	}
	return fakegram.Topic{}
}

// soundCount counts the messages that pager has sent to the main chat with a sound.
func (r *rig) soundCount() (n int) {
	r.waitIdle()
	for _, m := range r.telegram.Messages(mainChat) {
		if m.From.Bot && !m.Silent {
			n++
		}
	}
	return n
}

// soundsDuring counts the messages with a sound that follow from do within an hour.
func (r *rig) soundsDuring(do func()) int {
	before := r.soundCount()
	do()
	r.advance(time.Hour)
	return r.soundCount() - before
}

// openCardCount counts the cards that contain a text and still have a Done button.
func (r *rig) openCardCount(text string) (n int) {
	r.waitIdle()
	for _, card := range r.cards(text) {
		if _, ok := card.Button(label(card, "Done")); ok {
			n++
		}
	}
	return n
}

// liveCardCount counts the cards with a text whose Later button works.
func (r *rig) liveCardCount(text string) (live int) {
	r.t.Helper()
	for _, card := range r.cards(text) {
		if label(card, "Later") != "Later" && !strings.Contains(r.press(card, "Later").Text, "out of date") {
			r.press(card, "Cancel")
			live++
		}
	}
	return live
}

// copiesOf counts the messages with a text that pager has ever sent, deleted ones too.
func (r *rig) copiesOf(text string) (n int) {
	for _, m := range r.telegram.Messages(mainChat) {
		if m.From.Bot && strings.Contains(m.Text, text) {
			n++
		}
	}
	return n
}

// notices returns the messages that sound for the maintainer about an action of theirs.
func (r *rig) notices() (all []fakegram.Message) {
	r.waitIdle()
	for _, m := range r.telegram.Shown(mainChat) {
		if len(m.Buttons) == 0 && !m.Silent && strings.Contains(m.HTML, fmt.Sprint("tg://user?id=", maintainerID)) {
			all = append(all, m)
		}
	}
	return all
}

// visibleText returns all of pager's that can be read in the main chat now: its
// messages with their links and buttons, and the names of the topics.
func (r *rig) visibleText() string {
	r.waitIdle()
	var b strings.Builder
	for _, m := range r.telegram.Shown(mainChat) {
		if m.From.Bot {
			fmt.Fprintln(&b, m.Text, m.HTML, m.Buttons)
		}
	}
	for _, topic := range r.telegram.Topics(mainChat) {
		fmt.Fprintln(&b, topic.Name)
	}
	return b.String()
}

// transcript returns the text and buttons of every message in the main chat.
func (r *rig) transcript() string {
	var b strings.Builder
	for _, m := range r.telegram.Shown(mainChat) {
		b.WriteString(formatMessage(m))
	}
	return b.String()
}

// formatMessage returns a message's text, followed by its rows of buttons.
func formatMessage(m fakegram.Message) string {
	text := m.Text + "\n"
	for _, row := range m.Buttons {
		for _, b := range row {
			text += "[" + b.Label + "]"
		}
		text += "\n"
	}
	return text + "\n"
}

// mentioned returns the Telegram ids of those whom a message notifies.
func mentioned(m fakegram.Message) string {
	var ids []int64
	for _, e := range m.Find("text_mention") {
		ids = append(ids, e.User)
	}
	return fmt.Sprint(ids)
}

// press presses a card's buttons in turn as the maintainer, and returns the last answer. A
// button is named by its text without the emoji. If the card lacks it, More is pressed first.
func (r *rig) press(card fakegram.Message, buttons ...string) fakegram.Answer {
	r.t.Helper()
	return r.pressAs(r.person, card, buttons...)
}

// pressAs is [rig.press] for another user.
func (r *rig) pressAs(who fakegram.User, card fakegram.Message, buttons ...string) (answer fakegram.Answer) {
	r.t.Helper()
	for _, buttonText := range buttons {
		if mayBeUnderMore(r.refresh(card), buttonText) {
			r.pressAfter(0, who, card, "More")
			r.waitIdle()
		}
		answer = r.pressAfter(0, who, card, buttonText)
	}
	return answer
}

// hasButton reports whether a card shows a button, named as for [rig.press].
func hasButton(card fakegram.Message, buttonText string) bool {
	_, found := card.Button(label(card, buttonText))
	return found
}

// mayBeUnderMore reports whether a card lacks a button, and has More.
func mayBeUnderMore(card fakegram.Message, buttonText string) bool {
	return !hasButton(card, buttonText) && hasButton(card, "More")
}

// pressAfter presses a button after a time, without letting a second pass first.
func (r *rig) pressAfter(after time.Duration, who fakegram.User, card fakegram.Message, buttonText string) fakegram.Answer {
	r.t.Helper()
	r.advance(after)
	id, err := r.telegram.Press(who, card, label(r.telegram.Message(card.Chat, card.ID), buttonText))
	r.must(err)
	return r.answer(id)
}

// pressStale presses a button as the snapshot has it, whatever the card shows now.
func (r *rig) pressStale(snapshot fakegram.Message, buttonText string) fakegram.Answer {
	r.t.Helper()
	button, ok := snapshot.Button(label(snapshot, buttonText))
	if !ok {
		r.t.Fatalf("no %s among %q", buttonText, snapshot.Labels())
	}
	return r.answer(r.telegram.PressData(r.person, snapshot, button.Data))
}

// answer returns a press's answer, which must come within a second.
func (r *rig) answer(press string) fakegram.Answer {
	r.t.Helper()
	answer, err := r.telegram.WaitAnswer(context.Background(), press)
	r.must(err)
	if answer.After > time.Second {
		r.t.Errorf("a press was answered after %v, want within a second", answer.After)
	}
	synctest.Wait()
	return answer
}

// sendCommand types a command outside any topic, and returns pager's reply.
func (r *rig) sendCommand(text string) fakegram.Message {
	r.t.Helper()
	r.waitIdle()
	said := r.telegram.Say(r.person, mainChat, 0, text)
	r.waitIdle()
	shown := r.telegram.Shown(mainChat)
	if len(shown) == 0 || shown[len(shown)-1].ReplyTo != said.ID {
		r.t.Fatalf("%s got no reply", text)
	}
	return shown[len(shown)-1]
}

// openAndSnooze opens an issue and presses Later on it.
func (r *rig) openAndSnooze(title string) (*fakehub.Issue, fakegram.Message) {
	r.t.Helper()
	issue := r.repo.OpenIssue("visitor", title, "")
	card := r.card(title)
	r.press(card, "Later")
	return issue, r.refresh(card)
}

// setPublic changes the main chat, and gives pager the time to notice.
func (r *rig) setPublic(public bool) {
	r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) {
		c.Username = ""
		if public {
			c.Username = "acme_public"
		}
	})
	r.advance(6 * time.Minute)
}

// refuseTelegram has Telegram refuse the calls of a method that contain a text, until fix is called.
func (r *rig) refuseTelegram(method, text, description string) (fix func()) {
	return r.telegram.Inject(fakegram.Fault{
		Method: method, When: containing(text), Effect: fakegram.Refuse(400, "Bad Request: "+description),
	})
}

// containing matches the calls to Telegram that have a text in any parameter.
func containing(text string) func(fakegram.Params) bool {
	return func(p fakegram.Params) bool { return strings.Contains(fmt.Sprint(p), text) }
}

// slow has Telegram take its time over a call.
func slow(d time.Duration) fakegram.Effect {
	return fakegram.After(func(context.Context) { time.Sleep(d) })
}

var waitingCount = regexp.MustCompile(`(\d+) items? (?:is|are) waiting`)

// foldedCount returns the count on the storm's summary.
func (r *rig) foldedCount() int {
	r.t.Helper()
	n, _ := strconv.Atoi(waitingCount.FindStringSubmatch(r.card("Summary").Text)[1])
	return n
}

// deliverUpdates has Telegram post to the bot's webhook until the test ends.
func (r *rig) deliverUpdates() {
	var posting sync.WaitGroup
	posting.Go(func() { r.telegram.Deliver(r.t.Context(), r.network.Client()) })
	r.t.Cleanup(posting.Wait)
}
