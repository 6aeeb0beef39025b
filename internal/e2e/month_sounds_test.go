package e2e

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/records"
)

type messageKey struct{ chat, id int64 }

// slowSend is how long a slow Telegram can hold up a message that pager has decided on.
const slowSend = 15 * time.Second

// checkNewSounds checks the sounds of the messages that it has not seen before.
func (m *month) checkNewSounds() {
	for _, message := range m.telegram.Messages(m.chat) {
		key := messageKey{chat: message.Chat, id: message.ID}
		namesSeveral := isDigest(message.Text) || strings.HasPrefix(message.Text, "🌊") // and so sounds for no one subject
		if _, seen := m.owners[key]; seen || !message.From.Bot || namesSeveral {
			continue
		}
		about := m.subjectOf(message)
		if about == nil {
			about = m.owners[messageKey{chat: message.Chat, id: message.ReplyTo}]
		}
		m.owners[key] = about
		if about != nil && !message.Silent && !isGivingUp(message.Text) {
			about.sounded(m, message)
		}
	}
}

// sounded records a sound, and fails if a subject that is not urgent sounds again too soon.
func (s *subject) sounded(m *month, message fakegram.Message) {
	last := s.lastSound
	s.lastSound = message
	s.sounds++
	backFromLater := s.mayReturn && len(message.Buttons) > 0
	if backFromLater {
		s.mayReturn = false
	}
	if _, silent := s.model.(*updateModel); silent && len(s.laters) == 0 {
		m.errorf("%s made a sound:\n%s", s.mark, message.Text)
	}
	gap := message.Date.Sub(last.Date)
	if !s.isThread() || last.Chat != message.Chat || gap >= records.SoundGap-slowSend {
		return
	}
	if !backFromLater && !m.answerWasLost(last) {
		m.errorf("%s sounded twice in %v:\n%s\n\n%s", s.mark, gap, last.Text, message.Text)
	}
}

// isThread reports whether the subject is of a kind that sounds and is never urgent.
func (s *subject) isThread() bool {
	switch s.model.(type) {
	case *conversationModel, *requestModel:
		return true
	default:
		return false
	}
}

// answerWasLost reports whether pager cannot know that it has sent a message.
func (m *month) answerWasLost(message fakegram.Message) bool {
	return slices.ContainsFunc(m.telegram.Calls("sendMessage"), func(call fakegram.Call) bool {
		return call.Code == 0 && !call.At.After(message.Date) && message.Date.Sub(call.At) <= slowSend
	})
}

// checkSounds fails if a subject has sounded more often than something new waited, or if a
// thread has begun to wait without any sound.
func (s *subject) checkSounds(m *month, waits bool) {
	if s.sounds > len(s.everWaited)+len(s.laters)+m.lostSends {
		m.errorf("%s sounded %d times for %d calls, %d Laters and %d lost answers",
			s.mark, s.sounds, len(s.everWaited), len(s.laters), m.lostSends)
	}
	owesSound := s.isThread() && waits && s.wasQuiet && !s.touched
	if owesSound && s.sounds == s.soundsBefore && !m.hadSummary() {
		m.errorf("%s has come to wait without a sound", s.mark)
	}
	s.wasQuiet = len(s.waiting(m)) == 0
	s.soundsBefore = s.sounds
	s.touched = false
}

// hadSummary reports whether a storm's summary may have sounded in place of a card.
func (m *month) hadSummary() bool {
	return slices.ContainsFunc(m.telegram.Calls("sendMessage"), func(call fakegram.Call) bool {
		return strings.Contains(call.Params["text"], "🌊")
	})
}
