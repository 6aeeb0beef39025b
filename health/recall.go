package health

import (
	"cmp"
	"time"
)

// A Memory is what a [Monitor] keeps through a restart. It encodes as JSON.
type Memory struct {
	History history   `json:"history,omitzero"`
	Facts   lastKnown `json:"facts,omitzero"`

	TelegramOutages map[string]Outage `json:"telegram_outages,omitempty"`
	GitHubOutages   map[string]Outage `json:"github_outages,omitempty"`
}

// lastKnown holds the facts that only a call can tell. After a restart each
// stands until such a call has been answered.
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

// fillIn puts what was last known in place of what has not been found out again.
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
