package telegram

import (
	"context"
	"crypto/subtle"
	"errors"
	"io"
	"net/http"
	"time"
)

const (
	secretHeader = "X-Telegram-Bot-Api-Secret-Token"
	maxUpdate    = 1 << 20
)

// Door returns the endpoint for webhook mode. It answers 200 only once handle
// has returned nil, or for an update that is passed over as in [Client.Poll].
// Telegram may post several updates at once, so handle runs concurrently.
//
// A request without the secret given to [Client.SetWebhook] gets 401 unread,
// and so does every request if secret is empty. One over 1 MiB gets 413.
func (c *Client) Door(secret string, handle Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if secret == "" || subtle.ConstantTimeCompare([]byte(r.Header.Get(secretHeader)), []byte(secret)) != 1 {
			http.Error(w, "wrong secret token", http.StatusUnauthorized)
			return
		}
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "updates are posted", http.StatusMethodNotAllowed)
			return
		}
		raw, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxUpdate))
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			http.Error(w, "update too large", http.StatusRequestEntityTooLarge)
		} else if err != nil {
			http.Error(w, "update cut short", http.StatusBadRequest)
		} else if _, err := c.deliver(r.Context(), raw, handle); err != nil {
			c.log.Warn("Cannot take an update from Telegram; it will come again", "error", err)
			http.Error(w, "update not stored", http.StatusServiceUnavailable)
		}
	})
}

// SetWebhook makes Telegram post updates to url, those already waiting
// included. The URL must be HTTPS on port 443, 80, 88 or 8443, and the secret
// 1 to 256 of A-Z, a-z, 0-9, _ and -.
func (c *Client) SetWebhook(ctx context.Context, url, secret string) error {
	return c.call(ctx, "setWebhook", params{"url": url, "secret_token": secret, "allowed_updates": updateKinds}, nil)
}

// DeleteWebhook returns the bot to polling and keeps the updates that are
// waiting. It succeeds if no webhook is set.
func (c *Client) DeleteWebhook(ctx context.Context) error {
	return c.call(ctx, "deleteWebhook", nil, nil)
}

// WebhookInfo is Telegram's view of the bot's webhook.
type WebhookInfo struct {
	URL         string // empty if none is set
	Pending     int    // updates that are waiting, in either mode
	LastError   string // of the last post that failed, however long ago
	LastErrorAt time.Time
}

// WebhookInfo asks Telegram where it sends updates and how that is going.
func (c *Client) WebhookInfo(ctx context.Context) (WebhookInfo, error) {
	var w struct {
		URL       string `json:"url"`
		Pending   int    `json:"pending_update_count"`
		LastError string `json:"last_error_message"`
		Date      int64  `json:"last_error_date"`
	}
	if err := c.call(ctx, "getWebhookInfo", nil, &w); err != nil {
		return WebhookInfo{}, err
	}
	// Other software often puts the token in its webhook's URL.
	info := WebhookInfo{URL: c.redact(w.URL), Pending: w.Pending, LastError: c.redact(w.LastError)}
	if w.Date != 0 {
		info.LastErrorAt = time.Unix(w.Date, 0)
	}
	return info, nil
}
