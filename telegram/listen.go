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
)

const (
	secretHeader = "X-Telegram-Bot-Api-Secret-Token"
	maxUpdate    = 1 << 20

	doorWait     = 3 * time.Second // for Listen to take an update
	webhookCheck = time.Minute
)

// A post is an update on its way from the door to Listen.
type post struct {
	raw     []byte
	handled chan error // buffered: the sender may have given up
}

// Listen is [Client.Poll] for webhook mode: it hands the updates that reach
// [Client.WebhookHandler] to handle, one at a time, until ctx ends.
//
// It points the bot's webhook at url, trying until Telegram takes it, and then
// looks every minute how it is doing, for [Client.Diagnostics]. A webhook that
// someone then removes or replaces is reported, not fought over.
func (c *Client) Listen(ctx context.Context, url string, handle Handler) {
	var keeper sync.WaitGroup
	defer keeper.Wait()
	keeper.Go(func() {
		if c.hang(ctx, url) {
			c.watch(ctx, url)
		}
	})
	for {
		select {
		case p := <-c.posts:
			_, err := c.deliver(ctx, p.raw, handle)
			p.handled <- err
		case <-ctx.Done():
			return
		}
	}
}

// hang sets the webhook, and reports false if ctx ended first.
func (c *Client) hang(ctx context.Context, url string) bool {
	for pause := time.Second; ctx.Err() == nil; pause = min(2*pause, webhookCheck) {
		err := c.SetWebhook(ctx, url, c.webhookSecret())
		if ctx.Err() != nil {
			break
		}
		var status WebhookDiagnostics
		if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == http.StatusBadRequest {
			status.Error = refusal.Error()
		}
		c.monitor.noteWebhook(status)
		if c.monitor.notePoll(err) {
			c.log.Warn("Cannot set Telegram's webhook; will keep trying", "error", err)
		}
		if err == nil {
			return true
		}
		_ = sleep(ctx, obeying(err, pause)) // the loop's condition sees its end
	}
	return false
}

func (c *Client) watch(ctx context.Context, url string) {
	for sleep(ctx, webhookCheck) == nil {
		info, err := c.WebhookInfo(ctx)
		if c.monitor.notePoll(err); err == nil {
			c.monitor.noteWebhook(WebhookDiagnostics{Missing: info.URL != url, Error: info.Failure(), Pending: info.Pending, Asked: true})
		}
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
// handler given to [Client.Listen] has returned nil, or for an update that is
// passed over as in [Client.Poll].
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
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			http.Error(w, "update too large", http.StatusRequestEntityTooLarge)
		} else if err != nil {
			http.Error(w, "update cut short", http.StatusBadRequest)
		} else if err := c.admit(raw); err != nil {
			c.log.Warn("Cannot take an update from Telegram; it will come again", "error", err)
			http.Error(w, "update not stored", http.StatusServiceUnavailable)
		}
	})
}

// admit passes an update to Listen, and returns what came of it.
func (c *Client) admit(raw []byte) error {
	p := post{raw, make(chan error, 1)}
	select {
	case c.posts <- p:
		return <-p.handled
	case <-time.After(doorWait):
		return errors.New("busy, or stopping")
	}
}
