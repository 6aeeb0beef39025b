package telegram

import (
	"context"
	"slices"
	"time"
)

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

// Failure returns why posts are failing now, or "". Telegram keeps its last
// error after it recovers, and tries a waiting update at least every two minutes.
func (w WebhookInfo) Failure() string {
	if w.Pending == 0 || time.Since(w.LastErrorAt) > 5*time.Minute {
		return ""
	}
	return Cut(clean(w.LastError), 300)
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

// deleteOwnWebhook deletes the bot's webhook if its URL is one of own, and reports whether it did.
func (c *Client) deleteOwnWebhook(ctx context.Context, own []string) bool {
	if len(own) == 0 {
		return false
	}
	info, err := c.WebhookInfo(ctx)
	if err != nil || info.URL == "" || !slices.Contains(own, info.URL) {
		return false
	}
	return c.DeleteWebhook(ctx) == nil
}
