package e2e

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// fillDisk has the disk full for a while, during which activity goes on. It fills either at
// once or at the worst moment: just as a call takes effect.
func (m *month) fillDisk() {
	about, card, buttonText := m.prepareAction()
	start := time.Now()
	disarm := pick(m, m.fillNow, m.fillAtSend, m.fillAtWrite)()
	if about != nil {
		// A press that cannot be stored is tried again, and its one answer does not tell how that ends.
		m.checkNewWrites()
		button, _ := card.Button(label(card, buttonText))
		m.pressData(card, button.Data)
		about.action = nil
		about.touched = true
		about.started++
	}
	for range 3 {
		m.actOnGitHub()
		m.advance(pick(m, time.Second, 40*time.Second, 3*time.Minute))
		m.checkNewWrites()
	}
	disarm()
	if m.disk.full.Load() {
		m.checkNothingRepeated(start)
	}
	m.disk.free()
	m.advance(2 * time.Minute) // for the press
}

func (m *month) fillNow() (disarm func()) {
	m.disk.fill()
	return func() {}
}

func (m *month) fillAtSend() (disarm func()) {
	fill := fakegram.After(func(context.Context) { m.disk.fill() })
	return m.telegram.Inject(fakegram.Fault{
		Method: pick(m, "sendMessage", "sendMessage", "createForumTopic"), Times: 1, Effect: fill,
	})
}

func (m *month) fillAtWrite() (disarm func()) {
	reply := func(w http.ResponseWriter, r *http.Request) {
		m.disk.fill()
		m.github.ServeHTTP(w, r)
	}
	return m.github.Inject(fakehub.Fault{Method: pick(m, "POST", "PATCH"), Path: "/repositories/*", Times: 1, Reply: reply})
}

// checkNothingRepeated fails if Telegram has taken the same message or topic twice since a time.
func (m *month) checkNothingRepeated(since time.Time) {
	taken := map[string]bool{}
	for _, call := range m.telegram.Calls("sendMessage", "createForumTopic") {
		if call.At.Before(since) || call.Code != http.StatusOK {
			continue
		}
		what := fmt.Sprint(call.Params["text"], call.Params["name"], call.Params["reply_to_message_id"],
			call.Params["reply_parameters"])
		if taken[what] {
			m.errorf("this went out twice on a full disk:\n%s", what)
		}
		taken[what] = true
	}
}
