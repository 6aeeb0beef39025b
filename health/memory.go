package health

import (
	"cmp"
	"encoding/json"
	"time"
)

// A Memory is what a [Monitor] keeps through a restart. It encodes as JSON, and holds
// codes, times and the services' own answers, but none of the report's sentences.
type Memory struct {
	History history   `json:"history,omitzero"`
	Facts   lastKnown `json:"facts,omitzero"`

	TelegramOutages map[string]Outage `json:"telegram_outages,omitempty"`
	GitHubOutages   map[string]Outage `json:"github_outages,omitempty"`
}

// fingerprint is equal for two memories if saving one in place of the other is not worth
// a write. It leaves out what every failed call changes, so an outage costs a write a minute.
func (m Memory) fingerprint() string {
	m.TelegramOutages = toTheMinute(m.TelegramOutages)
	m.GitHubOutages = toTheMinute(m.GitHubOutages)
	m.Facts.UpdatesError = ""
	encoded, _ := json.Marshal(m) // plain values always encode
	return string(encoded)
}

func toTheMinute(outages map[string]Outage) map[string]Outage {
	rounded := map[string]Outage{}
	for kind, o := range outages {
		rounded[kind] = Outage{Since: o.Since, Last: o.Last.Truncate(time.Minute)}
	}
	return rounded
}

// lastKnown holds the facts that only a call can tell. After a restart, each counts
// until such a call has been answered again, so a restart does not look like a cure.
type lastKnown struct {
	BotTokenRefusal     string    `json:"bot_token_refusal,omitempty"`
	ChatRefusal         string    `json:"chat_refusal,omitempty"`
	SecondPollerSince   time.Time `json:"second_poller_since,omitzero"`
	UpdatesFailingSince time.Time `json:"updates_failing_since,omitzero"`
	UpdatesError        string    `json:"updates_error,omitempty"`
	WebhookMissing      bool      `json:"webhook_missing,omitempty"`
	WebhookError        string    `json:"webhook_error,omitempty"`

	CredentialRefusal string                `json:"credential_refusal,omitempty"`
	Tokens            map[string]TokenFacts `json:"tokens,omitempty"`
}

func lastKnownOf(f Facts) lastKnown {
	known := lastKnown{
		BotTokenRefusal:     f.Telegram.TokenRefusal,
		ChatRefusal:         f.Telegram.ChatRefusal,
		SecondPollerSince:   f.Telegram.SecondPollerSince,
		UpdatesFailingSince: f.Telegram.UpdatesFailingSince,
		UpdatesError:        f.Telegram.UpdatesError,
		WebhookMissing:      f.Telegram.WebhookMissing,
		WebhookError:        f.Telegram.WebhookError,
		CredentialRefusal:   f.GitHub.Refusal,
		Tokens:              map[string]TokenFacts{},
	}
	for name, token := range f.Tokens {
		if token.Refused || !token.Expires.IsZero() {
			known.Tokens[name] = token
		}
	}
	return known
}

// fillIn supplies the facts that no call has checked since the start.
func (k lastKnown) fillIn(f *Facts) {
	k.fillInTelegram(&f.Telegram)
	for name, token := range f.Tokens {
		if !token.Unchecked {
			continue
		}
		token.Expires = k.Tokens[name].Expires
		token.Refused = token.Refused || k.Tokens[name].Refused
		f.Tokens[name] = token
		if token.Shared {
			f.GitHub.Refusal = cmp.Or(f.GitHub.Refusal, k.CredentialRefusal)
		}
	}
}

func (k lastKnown) fillInTelegram(f *TelegramFacts) {
	if f.Calls.Unanswered {
		f.TokenRefusal = k.BotTokenRefusal
	}
	if f.ChatsUnchecked {
		f.ChatRefusal = cmp.Or(f.ChatRefusal, k.ChatRefusal)
	}
	if f.WebhookUnchecked {
		f.WebhookError = cmp.Or(f.WebhookError, k.WebhookError)
	}
	// Trouble with updates that goes on after a restart keeps the time when it began.
	switch {
	case f.UpdatesUnchecked:
		f.SecondPollerSince = k.SecondPollerSince
		f.UpdatesFailingSince = k.UpdatesFailingSince
		f.UpdatesError = k.UpdatesError
		f.WebhookMissing = k.WebhookMissing
	case !f.SecondPollerSince.IsZero():
		f.SecondPollerSince = cmp.Or(k.SecondPollerSince, f.SecondPollerSince)
	case !f.UpdatesFailingSince.IsZero():
		f.UpdatesFailingSince = cmp.Or(k.UpdatesFailingSince, f.UpdatesFailingSince)
		f.WebhookMissing = f.WebhookMissing || k.WebhookMissing
	}
}
