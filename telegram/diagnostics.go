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
	// [Chat.Rights] found that the bot may not write. A chat is removed when a write
	// succeeds, when Rights finds that it may write, or when [Chat.Info] succeeds for
	// a private chat.
	RefusedChats map[int64]string

	// PollError is why the last round of Poll failed, or nil: Telegram's
	// error, such as ErrConflict, or the handler's. PollFailingSince is when
	// the unbroken run of failures began. In webhook mode, they are about the calls
	// with which Listen sets and checks the webhook.
	PollError        error
	PollFailingSince time.Time
	// Polled is set once the first round has ended.
	Polled bool

	Webhook WebhookDiagnostics
}

// WebhookDiagnostics is what [Client.Listen] last learned of its webhook.
type WebhookDiagnostics struct {
	Missing bool   // Telegram has none, or another program's
	Error   string // why Telegram refuses the URL, or cannot deliver to it
	Pending int    // updates that are waiting
	Asked   bool   // Telegram has been asked how its deliveries are going
}

// Diagnostics returns a snapshot. It makes no call.
func (c *Client) Diagnostics() Diagnostics {
	c.monitor.mu.Lock()
	defer c.monitor.mu.Unlock()
	d := c.monitor.diagnostics
	d.RefusedChats = maps.Clone(d.RefusedChats)
	return d
}

// monitor keeps the Diagnostics up to date.
type monitor struct {
	onCall func(method string, failure error, retryAt time.Time)

	mu          sync.Mutex
	diagnostics Diagnostics
}

// noteCall records whether Telegram accepted the token. A call without an answer says nothing of that.
func (m *monitor) noteCall(err error) {
	if errors.Is(err, ErrUnavailable) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.diagnostics.TokenRefused = errors.Is(err, ErrUnauthorized)
}

// callOnCall tells [Config.OnCall] of a call.
func (m *monitor) callOnCall(method string, err error) {
	if m.onCall == nil {
		return
	}
	limit, limited := errors.AsType[*LimitError](err)
	switch {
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
		delete(m.diagnostics.RefusedChats, chat)
		return
	}
	if m.diagnostics.RefusedChats == nil {
		m.diagnostics.RefusedChats = map[int64]string{}
	}
	m.diagnostics.RefusedChats[chat] = why
}

func (m *monitor) noteWebhook(webhook WebhookDiagnostics) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.diagnostics.Webhook = webhook
}

// notePoll records a round of polling and reports whether it began a run of failures.
func (m *monitor) notePoll(err error) (began bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	began = err != nil && m.diagnostics.PollError == nil
	m.diagnostics.PollError = err
	m.diagnostics.Polled = true
	if began {
		m.diagnostics.PollFailingSince = time.Now()
	} else if err == nil {
		m.diagnostics.PollFailingSince = time.Time{}
	}
	return began
}
