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

// watchSounds judges the sounds of the messages that it has not seen before.
func (m *month) watchSounds() {
	for _, message := range m.telegram.Messages(m.chat) {
		key := messageKey{message.Chat, message.ID}
		if _, seen := m.owners[key]; seen || !message.From.Bot {
			continue
		}
		about := m.affairOf(message)
		if about == nil {
			about = m.owners[messageKey{message.Chat, message.ReplyTo}]
		}
		m.owners[key] = about
		if about != nil && !message.Silent && !isGivingUp(message.Text) {
			about.sounded(m, message)
		}
	}
}

// sounded fails if an affair that is not urgent sounds again too soon.
func (a *affair) sounded(m *month, message fakegram.Message) {
	last := a.lastSound
	a.lastSound = message
	a.sounds++
	backFromLater := a.mayReturn && len(message.Buttons) > 0
	if backFromLater {
		a.mayReturn = false
	}
	if _, silent := a.model.(*updateModel); silent && a.laters == 0 {
		m.errorf("%s made a sound:\n%s", a.mark, message.Text)
	}
	gap := message.Date.Sub(last.Date)
	if !a.isThread() || last.Chat != message.Chat || gap >= records.SoundGap-slowSend {
		return
	}
	if !backFromLater && !m.answerWasLost(last) {
		m.errorf("%s sounded twice in %v:\n%s\n\n%s", a.mark, gap, last.Text, message.Text)
	}
}

// isThread reports whether the affair is one that sounds and is never urgent.
func (a *affair) isThread() bool {
	switch a.model.(type) {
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

// checkSounds wants no more sounds than there was news, and a sound for a thread
// that has come to wait, even if its card had to come without one.
func (a *affair) checkSounds(m *month, waits bool) {
	if a.sounds > len(a.called)+a.laters+m.lostSends {
		m.errorf("%s sounded %d times for %d calls, %d Laters and %d lost answers", a.mark, a.sounds, len(a.called), a.laters, m.lostSends)
	}
	owesSound := a.isThread() && waits && a.wasQuiet && !a.touched
	if owesSound && a.sounds == a.soundsBefore && !m.hadSummary() {
		m.errorf("%s has come to wait without a sound", a.mark)
	}
	a.wasQuiet, a.soundsBefore, a.touched = len(a.waiting(m)) == 0, a.sounds, false
}

// hadSummary reports whether a storm's summary may have sounded in place of a card.
func (m *month) hadSummary() bool {
	return slices.ContainsFunc(m.telegram.Calls("sendMessage"), func(call fakegram.Call) bool {
		return strings.Contains(call.Params["text"], "🌊")
	})
}
