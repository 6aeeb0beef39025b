package e2e

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/item"
)

// happenInTheChat replies to any card, deletes it or presses any button on it, live or not.
func (m *month) happenInTheChat() {
	shown := m.shown("")
	if len(shown) == 0 {
		return
	}
	card := pick(m, shown[max(0, len(shown)-pick(m, 3, 100)):]...)
	if asking := m.shown("❓"); len(asking) > 0 && m.oneIn(2) {
		card = pick(m, asking...)
	}
	about := m.affairOf(card)
	if about == nil {
		return
	}
	talk, isTalk := about.model.(*conversationModel)
	switch {
	case isTalk && talk.issue != nil && m.oneIn(20):
		m.deleteCard(card)
		about.touched = true
		talk.issue.Label("maintainer", m.nameIn(about.repo, "label")) // pager cannot know of a deletion until the next change
		talk.issue.Edit("maintainer", about.mark+" "+m.nameIn(about.repo, "edit"), talk.issue.State().Body)
	case m.oneIn(8):
		m.reply(about, card)
	default:
		m.pressAny(about, card)
		if m.oneIn(4) { // a double tap lands on whatever button has taken the first one's place
			m.pass(pick(m, 100*time.Millisecond, item.DoubleTap-time.Millisecond))
			m.pressAny(about, m.telegram.Message(card.Chat, card.ID))
		}
	}
}

// reply types a comment under an affair's card.
func (m *month) reply(about *affair, card fakegram.Message) fakegram.Message {
	text := m.nameIn(nil, "reply")
	about.replies, about.touched = append(about.replies, text), true
	return m.telegram.Reply(m.person, card, text)
}

// pressAny presses one of a card's buttons, unless the model cannot follow its effect.
func (m *month) pressAny(about *affair, card fakegram.Message) {
	if len(card.Buttons) == 0 {
		return
	}
	button := pick(m, slices.Concat(card.Buttons...)...)
	_, words, _ := strings.Cut(button.Label, " ")
	// What Done and Ignore cover depends on what pager has heard so far, which only a conversation's card tells.
	_, isTalk := about.model.(*conversationModel)
	coversTheUnknown := !isTalk && (words == "Done" || words == "Ignore")
	if button.Data != "" && words != "Approve" && !coversTheUnknown {
		m.pressOn(about, card, words, button.Data, wordNumber.FindAllString(card.Text, 1))
	}
}

// pressIfOffered presses a button if the card has it now.
func (m *month) pressIfOffered(about *affair, card fakegram.Message, words string) {
	card = m.telegram.Message(card.Chat, card.ID)
	if button, offered := card.Button(label(card, words)); offered {
		m.pressOn(about, card, words, button.Data, nil)
	}
}

// pressOn presses a button, and has the affair take note. shown is what waits on the card.
func (m *month) pressOn(about *affair, card fakegram.Message, words, data string, shown []string) {
	m.watch() // what was written so far is about the action before this press
	at := time.Now()
	answer := m.pressData(card, data)
	m.checkDoubleTap(about, words, answer)
	about.pressed(words, answer, shown)
	about.noteAction(card, answer, at)
}

// checkDoubleTap wants a press refused as a double tap only if it is one, and a
// Confirm or an Undo that is one never taken.
func (m *month) checkDoubleTap(about *affair, words string, answer fakegram.Answer) {
	soon := time.Since(about.lastPress) < item.DoubleTap
	switch {
	case strings.Contains(answer.Text, "double tap"):
		if !soon {
			m.errorf("%s on %s was called a double tap, %v after the last press", words, about.mark, time.Since(about.lastPress))
		}
	case answer.Alert || strings.Contains(answer.Text, "no longer on the card") || strings.Contains(answer.Text, "under way"):
	default:
		undoesAtOnce := words == "Undo" && time.Since(about.asideAt) < item.DoubleTap
		if undoesAtOnce || words == "Confirm" && soon {
			m.errorf("%s on %s was taken %v after the last press", words, about.mark, time.Since(about.lastPress))
		}
		about.lastPress = time.Now()
	}
}

// checkAnswers wants an answer to an unknown command, and to a reply that can be no comment.
func (m *month) checkAnswers() {
	typed := []fakegram.Message{m.telegram.Say(m.person, m.chat, 0, "/nonsense")}
	if red := m.affairs[1]; len(m.shown(red.mark)) > 0 {
		typed = append(typed, m.reply(red, pick(m, m.shown(red.mark)...)))
	}
	m.pass(2 * time.Minute)
	for _, message := range typed {
		if !slices.ContainsFunc(m.telegram.Shown(m.chat), func(answer fakegram.Message) bool { return answer.ReplyTo == message.ID }) {
			m.errorf("%q got no answer", message.Text)
		}
	}
}

// deleteCard deletes a card, or the topic that it has to itself.
func (m *month) deleteCard(card fakegram.Message) {
	if card.Topic != 0 && m.Pager.Config.Telegram.Layout == "item" && m.oneIn(2) {
		m.telegram.DeleteTopic(m.chat, card.Topic)
	} else {
		m.telegram.DeleteMessage(m.chat, card.ID)
	}
}

// putAside presses Done or Ignore on some cards, while the chat equals the truth.
func (m *month) putAside() {
	for _, about := range m.affairs {
		if cards := m.waitingCards(about.mark); len(cards) == 1 && m.oneIn(4) {
			words := pick(m, "Done", "Done", "Ignore")
			button, _ := cards[0].Button(label(cards[0], words))
			m.pressOn(about, cards[0], words, button.Data, about.waiting(m))
		}
	}
}

func (m *month) pressData(card fakegram.Message, data string) fakegram.Answer {
	answer, err := m.telegram.WaitAnswer(m.t.Context(), m.telegram.PressData(m.person, card, data))
	m.must(err)
	return answer
}

// shown returns the messages that hold a text and have a button that can be pressed.
func (m *month) shown(text string) []fakegram.Message {
	return slices.DeleteFunc(m.telegram.Shown(m.chat), func(card fakegram.Message) bool {
		return len(card.Buttons) == 0 || card.Buttons[0][0].Data == "" || !strings.Contains(card.Text, text)
	})
}

// isLive tells a live card from a dead one by a press that neither can accept.
func (m *month) isLive(card fakegram.Message) bool {
	return !strings.Contains(m.pressData(card, card.Buttons[0][0].Data+"!").Text, "out of date")
}

// waitingCards returns the live cards that hold a text and wait for someone.
func (m *month) waitingCards(text string) []fakegram.Message {
	return slices.DeleteFunc(m.shown(text), func(card fakegram.Message) bool { return label(card, "Done") == "Done" || !m.isLive(card) })
}

// clearTheView cancels every question, and opens all that waits in a summary.
func (m *month) clearTheView() {
	for _, card := range m.shown("") {
		if cancel, asks := card.Button(label(card, "Cancel")); asks {
			m.pressData(card, cancel.Data)
		}
	}
	for range 30 {
		m.pass(time.Minute)
		summaries := m.waitingCards("🌊")
		if len(summaries) == 0 {
			break
		}
		m.pressData(summaries[0], summaries[0].Buttons[0][0].Data)
	}
	m.pass(2 * time.Minute)
}

// prepareAction brings some card to where one more press starts an action, and
// returns that button's words. The affair is nil if that did not work.
func (m *month) prepareAction() (about *affair, card fakegram.Message, words string) {
	cards := m.shown("")
	if len(cards) == 0 {
		return nil, card, ""
	}
	card = pick(m, cards[max(0, len(cards)-8):]...)
	if about = m.affairOf(card); about == nil {
		return nil, card, ""
	}
	if about.isThread() && m.oneIn(2) {
		m.reply(about, card)
	} else {
		m.pressIfOffered(about, card, pick(m, "Close", "Close", "Merge", "Deploy"))
	}
	m.pass(2 * time.Second)
	card = m.telegram.Message(card.Chat, card.ID)
	for _, words := range []string{"Confirm", "Post", "Rerun"} {
		if _, ok := card.Button(label(card, words)); ok {
			return about, card, words
		}
	}
	return nil, card, ""
}
