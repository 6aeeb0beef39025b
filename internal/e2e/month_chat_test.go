package e2e

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/item"
)

// actInChat replies to any card, deletes it or presses any button on it, live or not.
func (m *month) actInChat() {
	shown := m.shown("")
	if len(shown) == 0 {
		return
	}
	card := pick(m, shown[max(0, len(shown)-pick(m, 3, 100)):]...)
	if asking := m.shown("❓"); len(asking) > 0 && m.oneIn(2) {
		card = pick(m, asking...)
	}
	about := m.subjectOf(card)
	if about == nil {
		return
	}
	conversation, isConversation := about.model.(*conversationModel)
	switch {
	case isConversation && conversation.issue != nil && m.oneIn(20):
		m.deleteCard(card)
		about.touched = true
		conversation.issue.Label("maintainer", m.uniqueTextIn(about.repo, "label")) // pager cannot know of a deletion until the next change
		conversation.issue.Edit("maintainer", about.mark+" "+m.uniqueTextIn(about.repo, "edit"), conversation.issue.State().Body)
	case m.oneIn(8):
		m.reply(about, card)
	default:
		m.pressAny(about, card)
		if m.oneIn(4) { // a double tap lands on whatever button has taken the first one's place
			m.advance(pick(m, 100*time.Millisecond, item.DoubleTap-time.Millisecond))
			m.pressAny(about, m.telegram.Message(card.Chat, card.ID))
		}
	}
}

// reply types a comment under a subject's card.
func (m *month) reply(about *subject, card fakegram.Message) fakegram.Message {
	text := m.uniqueTextIn(nil, "reply")
	about.replies = append(about.replies, text)
	about.touched = true
	return m.telegram.Reply(m.person, card, text)
}

var unmodelledButtons = []string{"Approve", "Label", "Assign", "Spam", "Request changes", "Merge when green"}

// pressAny presses one of a card's buttons, unless the model cannot follow its effect.
func (m *month) pressAny(about *subject, card fakegram.Message) {
	if len(card.Buttons) == 0 {
		return
	}
	button := pick(m, slices.Concat(card.Buttons...)...)
	_, buttonText, _ := strings.Cut(button.Label, " ")
	// What Done and Ignore cover depends on what pager has heard so far, which only a conversation's card tells.
	_, isConversation := about.model.(*conversationModel)
	effectUnknown := !isConversation && (buttonText == "Done" || buttonText == "Ignore")
	if button.Data != "" && !slices.Contains(unmodelledButtons, buttonText) && !effectUnknown {
		m.pressOn(about, card, buttonText, button.Data, newestComment(card))
	}
}

// newestComment returns the number of the last comment that a card quotes, or nothing.
func newestComment(card fakegram.Message) []string {
	quoted := commentNumber.FindAllString(card.Text, -1)
	return quoted[max(0, len(quoted)-1):]
}

// pressIfOffered presses a button if the card has it now.
func (m *month) pressIfOffered(about *subject, card fakegram.Message, buttonText string) {
	card = m.withButton(about, m.telegram.Message(card.Chat, card.ID), buttonText)
	if button, offered := card.Button(label(card, buttonText)); offered {
		m.pressOn(about, card, buttonText, button.Data, nil)
	}
}

// withButton presses More if a button may be under it, and returns the card as it is then.
func (m *month) withButton(about *subject, card fakegram.Message, buttonText string) fakegram.Message {
	if !mayBeUnderMore(card, buttonText) {
		return card
	}
	m.pressIfOffered(about, card, "More")
	m.advance(5 * time.Second)
	return m.telegram.Message(card.Chat, card.ID)
}

// pressOn presses a button, and records the press in the subject. shown is what the card shows
// as waiting.
func (m *month) pressOn(about *subject, card fakegram.Message, buttonText, data string, shown []string) {
	m.checkNewWrites() // what was written so far is about the action before this press
	at := time.Now()
	answer := m.pressData(card, data)
	m.checkDoubleTap(about, buttonText, answer)
	about.pressed(buttonText, answer, shown)
	if about.snooze == buttonText && m.hasUnshownComment(about) {
		about.hadNews = true // its webhook may still arrive, before that of its deletion
	}
	about.noteAction(card, answer, at)
}

// checkDoubleTap fails if a press is refused as a double tap and is none, or if a double tap
// on Confirm or Undo is accepted.
func (m *month) checkDoubleTap(about *subject, buttonText string, answer fakegram.Answer) {
	soon := time.Since(about.lastPress) < item.DoubleTap
	refused := answer.Alert || strings.Contains(answer.Text, "no longer on the card") || strings.Contains(answer.Text, "under way")
	switch {
	case strings.Contains(answer.Text, "double tap"):
		if !soon {
			m.errorf("%s on %s was called a double tap, %v after the last press",
				buttonText, about.mark, time.Since(about.lastPress))
		}
	case !refused:
		undoesAtOnce := buttonText == "Undo" && time.Since(about.snoozedAt) < item.DoubleTap
		confirmsAtOnce := slices.Contains([]string{"Confirm", "Completed", "Not planned"}, buttonText) && soon
		if undoesAtOnce || confirmsAtOnce {
			m.errorf("%s on %s was taken %v after the last press", buttonText, about.mark, time.Since(about.lastPress))
		}
		about.lastPress = time.Now()
	}
}

// checkAnswers wants an answer to an unknown command, and to a reply that can be no comment.
func (m *month) checkAnswers() {
	typed := []fakegram.Message{m.telegram.Say(m.person, m.chat, 0, "/nonsense")}
	if red := m.subjects[1]; len(m.shown(red.mark)) > 0 {
		typed = append(typed, m.reply(red, pick(m, m.shown(red.mark)...)))
	}
	m.advance(2 * time.Minute)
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

// snoozeSome presses Done or Ignore on some cards. Call it only while the chat matches the
// model.
func (m *month) snoozeSome() {
	for _, about := range m.subjects {
		if cards := m.waitingCards(about.mark); len(cards) == 1 && m.oneIn(4) {
			buttonText := pick(m, "Done", "Done", "Ignore")
			card := m.withButton(about, cards[0], buttonText)
			if button, offered := card.Button(label(card, buttonText)); offered {
				m.pressOn(about, card, buttonText, button.Data, about.waiting(m))
			}
		}
	}
}

func (m *month) pressData(card fakegram.Message, data string) fakegram.Answer {
	answer, err := m.telegram.WaitAnswer(m.t.Context(), m.telegram.PressData(m.person, card, data))
	m.must(err)
	return answer
}

// shown returns the messages that contain a text and have a button that can be pressed.
func (m *month) shown(text string) []fakegram.Message {
	return slices.DeleteFunc(m.telegram.Shown(m.chat), func(card fakegram.Message) bool {
		return len(card.Buttons) == 0 || card.Buttons[0][0].Data == "" || !strings.Contains(card.Text, text)
	})
}

// isLive reports whether a card is its item's current one. It presses a button that does not
// exist, to which only a replaced card answers "out of date".
func (m *month) isLive(card fakegram.Message) bool {
	return !strings.Contains(m.pressData(card, card.Buttons[0][0].Data+"!").Text, "out of date")
}

// waitingCards returns the live cards that contain a text and wait for someone.
func (m *month) waitingCards(text string) []fakegram.Message {
	return slices.DeleteFunc(m.shown(text), func(card fakegram.Message) bool {
		return label(card, "Done") == "Done" || !m.isLive(card)
	})
}

// expandChat gives every waiting item a plain card: it cancels each prompt, reruns the notices
// that Telegram refused, and opens the items in storm summaries.
func (m *month) expandChat() {
	for _, card := range m.shown("") {
		if cancel, offered := card.Button(label(card, "Cancel")); offered {
			m.pressData(card, cancel.Data)
		}
	}
	for range 30 {
		m.advance(time.Minute)
		summaries := m.waitingCards("🌊")
		if len(summaries) == 0 {
			break
		}
		m.pressData(summaries[0], summaries[0].Buttons[0][0].Data)
	}
	m.advance(2 * time.Minute)
}

// prepareAction brings some card to where one more press starts an action, and returns that
// button's text. The subject is nil if that did not work.
func (m *month) prepareAction() (about *subject, card fakegram.Message, buttonText string) {
	cards := m.shown("")
	if len(cards) == 0 {
		return nil, card, ""
	}
	card = pick(m, cards[max(0, len(cards)-8):]...)
	about = m.subjectOf(card)
	if about == nil {
		return nil, card, ""
	}
	if about.isThread() && m.oneIn(2) {
		m.reply(about, card)
	} else {
		m.pressIfOffered(about, card, pick(m, "Close", "Close", "Merge", "Deploy"))
	}
	m.advance(2 * time.Second)
	card = m.telegram.Message(card.Chat, card.ID)
	for _, buttonText := range []string{"Confirm", "Completed", "Post", "Rerun"} {
		if _, ok := card.Button(label(card, buttonText)); ok {
			return about, card, buttonText
		}
	}
	return nil, card, ""
}
