package telegram

import (
	"errors"
	"maps"
	"sync"
	"time"
)

// Diagnostics is what the client has learned from the calls it made.
type Diagnostics struct {
	// TokenRefused reports whether Telegram's last answer was ErrUnauthorized.
	TokenRefused bool

	// RefusedChats says why, for each chat that gave ErrChatRefused or in which
	// [Chat.Rights] found that the bot may not write. A write that succeeds removes
	// it, and so do the right to write in a group and [Chat.Info] of a private chat.
	RefusedChats map[int64]string

	// PollError is why the last round of Poll failed, or nil: Telegram's
	// error, such as ErrConflict, or the handler's. PollFailingSince is when
	// the unbroken run of failures began. Under Listen, they tell of its calls.
	PollError        error
	PollFailingSince time.Time
	// Polled is set once the first round has ended.
	Polled bool

	Webhook WebhookDiagnostics
}

// WebhookDiagnostics is what [Client.Listen] last learned of its webhook.
type WebhookDiagnostics struct {
	Missing bool   // Telegram has none, or another's
	Error   string // why Telegram refuses the URL, or cannot deliver to it
	Pending int    // updates that are waiting
	Asked   bool   // Telegram has been asked how its deliveries are going
}

// Diagnostics returns a snapshot. It makes no call.
func (c *Client) Diagnostics() Diagnostics {
	c.monitor.mu.Lock()
	defer c.monitor.mu.Unlock()
	s := c.monitor.status
	s.RefusedChats = maps.Clone(s.RefusedChats)
	return s
}

// monitor keeps a Status up to date.
type monitor struct {
	onCall func(method string, failure error, retryAt time.Time)

	mu     sync.Mutex
	status Diagnostics
}

func (m *monitor) noteCall(err error) {
	if errors.Is(err, ErrUnavailable) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.status.TokenRefused = errors.Is(err, ErrUnauthorized)
}

// report tells [Config.OnCall] of a call.
func (m *monitor) report(method string, err error) {
	if m.onCall == nil {
		return
	}
	switch limit, limited := errors.AsType[*LimitError](err); {
	case limited:
		m.onCall(method, err, limit.Until)
	case errors.Is(err, ErrUnavailable):
		m.onCall(method, err, time.Time{})
	default:
		m.onCall(method, nil, time.Time{})
	}
}

// noteChat records why a chat refuses the bot, or that it does not if why is empty.
func (m *monitor) noteChat(chat int64, why string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if why == "" {
		delete(m.status.RefusedChats, chat)
		return
	}
	if m.status.RefusedChats == nil {
		m.status.RefusedChats = map[int64]string{}
	}
	m.status.RefusedChats[chat] = why
}

func (m *monitor) noteWebhook(status WebhookDiagnostics) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.status.Webhook = status
}

// notePoll records a round of polling and reports whether it began a run of failures.
func (m *monitor) notePoll(err error) (began bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	began = err != nil && m.status.PollError == nil
	m.status.PollError = err
	m.status.Polled = true
	if began {
		m.status.PollFailingSince = time.Now()
	} else if err == nil {
		m.status.PollFailingSince = time.Time{}
	}
	return began
}
