package telegram

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/pager/pager/internal/backoff"
)

const (
	secretHeader = "X-Telegram-Bot-Api-Secret-Token"
	maxUpdate    = 1 << 20

	listenWait   = 3 * time.Second // for Listen to take an update
	webhookCheck = time.Minute
)

// A postedUpdate is an update on its way from the webhook handler to Listen.
type postedUpdate struct {
	raw     []byte
	handled chan error // buffered, so that Listen never waits for the sender
}

// Listen is [Client.Poll] for webhook mode: it hands the updates that reach
// [Client.WebhookHandler] to handle, one at a time, until ctx ends.
//
// It points the bot's webhook at url, trying until Telegram accepts it. Then it checks
// the webhook every minute, for [Client.Diagnostics]. If someone removes or replaces
// the webhook, Listen reports that and does not set it again.
func (c *Client) Listen(ctx context.Context, url string, handle Handler) {
	var webhookWatcher sync.WaitGroup
	defer webhookWatcher.Wait()
	webhookWatcher.Go(func() {
		if c.setWebhookWithRetries(ctx, url) {
			c.watchWebhook(ctx, url)
		}
	})
	for {
		select {
		case p := <-c.posted:
			_, err := c.deliver(ctx, p.raw, handle)
			p.handled <- err
		case <-ctx.Done():
			return
		}
	}
}

// setWebhookWithRetries tries until the webhook is set. It reports false if ctx ends first.
func (c *Client) setWebhookWithRetries(ctx context.Context, url string) bool {
	for failures := 1; ; failures++ {
		err := c.SetWebhook(ctx, url, c.webhookSecret())
		if ctx.Err() != nil {
			return false
		}
		var webhook WebhookDiagnostics
		if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == http.StatusBadRequest {
			webhook.Error = refusal.Error()
		}
		c.monitor.noteWebhook(webhook)
		if firstFailure := c.monitor.notePoll(err); firstFailure {
			c.log.Warn("Cannot set Telegram's webhook; will keep trying", "error", err)
		}
		if err == nil {
			return true
		}
		pause := atLeastRetryAfter(err, backoff.Delay(time.Second, webhookCheck, failures))
		if backoff.Sleep(ctx, pause) != nil {
			return false
		}
	}
}

// watchWebhook asks Telegram about the webhook every minute, until ctx ends.
func (c *Client) watchWebhook(ctx context.Context, url string) {
	for backoff.Sleep(ctx, webhookCheck) == nil {
		info, err := c.WebhookInfo(ctx)
		c.monitor.notePoll(err)
		if err != nil {
			continue
		}
		c.monitor.noteWebhook(WebhookDiagnostics{
			Missing: info.URL != url,
			Error:   info.Failure(),
			Pending: info.Pending,
			Asked:   true,
		})
	}
}

// webhookSecret is derived from the token, so it needs no storing and changes
// with it. Whoever has the token could set a webhook of their own anyway.
func (c *Client) webhookSecret() string {
	mac := hmac.New(sha256.New, []byte(c.bot.Token))
	mac.Write([]byte("pager webhook secret"))
	return hex.EncodeToString(mac.Sum(nil))
}

// WebhookHandler returns the endpoint for webhook mode. It answers 200 only once the
// handler given to [Client.Listen] has returned nil, or for an update that
// cannot be read.
//
// A request without the secret that Listen gave to Telegram gets 401 unread.
// One over 1 MiB gets 413.
func (c *Client) WebhookHandler() http.Handler {
	secret := []byte(c.webhookSecret())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get(secretHeader)), secret) != 1 {
			http.Error(w, "wrong secret token", http.StatusUnauthorized)
			return
		}
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "updates are posted", http.StatusMethodNotAllowed)
			return
		}
		raw, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxUpdate))
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			http.Error(w, "update too large", http.StatusRequestEntityTooLarge)
			return
		}
		if err != nil {
			http.Error(w, "update cut short", http.StatusBadRequest)
			return
		}
		if err := c.passToListen(raw); err != nil {
			c.log.Warn("Cannot take an update from Telegram; it will come again", "error", err)
			http.Error(w, "update not stored", http.StatusServiceUnavailable)
		}
	})
}

// passToListen passes an update to Listen, and returns the handler's result.
func (c *Client) passToListen(raw []byte) error {
	p := postedUpdate{raw: raw, handled: make(chan error, 1)}
	select {
	case c.posted <- p:
		return <-p.handled
	case <-time.After(listenWait):
		return errors.New("busy, or stopping")
	}
}
