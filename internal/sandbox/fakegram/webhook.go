package fakegram

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"
)

type webhook struct {
	url, secret string
	setAt       time.Time
	lastError   string
	lastErrorAt time.Time
}

var secretToken = regexp.MustCompile(`^[A-Za-z0-9_-]{0,256}$`)

func (s *Server) setWebhook(p Params) *reply {
	u, err := url.Parse(p["url"])
	switch {
	case p["url"] == "":
		return s.deleteWebhook(p)
	case time.Since(s.webhook.setAt) < time.Second:
		return flood(time.Second)
	case err != nil || u.Scheme != "https" || u.Host == "":
		return badRequest("bad webhook: An HTTPS URL must be provided for webhook")
	case !slices.Contains([]string{"", "443", "80", "88", "8443"}, u.Port()):
		return badRequest("bad webhook: Webhook can be set up only on ports 80, 88, 443 or 8443")
	case !secretToken.MatchString(p["secret_token"]):
		return badRequest("secret token contains unallowed characters")
	}
	s.queue.allow(p)
	return s.replaceWebhook(p, webhook{url: p["url"], secret: p["secret_token"], setAt: time.Now()})
}

func (s *Server) deleteWebhook(p Params) *reply {
	return s.replaceWebhook(p, webhook{setAt: s.webhook.setAt})
}

func (s *Server) replaceWebhook(p Params, w webhook) *reply {
	s.webhook = w
	if p.Bool("drop_pending_updates") {
		s.queue.updates = nil
	}
	return success(true)
}

func (s *Server) getWebhookInfo(Params) *reply {
	w := s.webhook
	info := object{"url": w.url, "has_custom_certificate": false, "pending_update_count": len(s.queue.pending())}
	if w.lastError != "" {
		info["last_error_message"] = w.lastError
		info["last_error_date"] = w.lastErrorAt.Unix()
	}
	return success(info)
}

// Webhook returns the URL that the bot has set, or "".
func (s *Server) Webhook() string {
	defer s.lock()()
	return s.webhook.url
}

// Deliver posts updates through client, one at a time, whenever a webhook is
// set, until ctx ends. Run it in one goroutine; without it, updates only wait.
//
// An update that gets no 2xx is tried again at once and then after 2, 4, 8 and
// up to 64 seconds, or when its Retry-After says. It holds up later messages of
// its chat, or later presses of its person, and nothing else.
func (s *Server) Deliver(ctx context.Context, client *http.Client) {
	for ctx.Err() == nil {
		changed := s.Changed()
		u, to, wait := s.nextDelivery()
		if u != nil {
			retryAfter, err := to.post(ctx, client, u)
			s.recordDelivery(u, retryAfter, err)
			continue
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(wait):
		}
	}
}

// nextDelivery returns an update that is due, or how long none will be.
func (s *Server) nextDelivery() (*update, webhook, time.Duration) {
	defer s.lock()()
	wait := 24 * time.Hour
	if s.webhook.url == "" {
		return nil, s.webhook, wait
	}
	held := map[orderKey]bool{}
	for _, u := range s.queue.pending() {
		if held[u.order] {
			continue
		}
		if !u.retryAt.After(time.Now()) {
			return u, s.webhook, 0
		}
		held[u.order] = true
		wait = min(wait, time.Until(u.retryAt))
	}
	return nil, s.webhook, wait
}

func (s *Server) recordDelivery(u *update, retryAfter time.Duration, err error) {
	defer s.change()()
	if err == nil {
		s.queue.updates = slices.DeleteFunc(s.queue.updates, func(other *update) bool { return other == u })
		return
	}
	s.webhook.lastError = err.Error()
	s.webhook.lastErrorAt = time.Now()
	if retryAfter > 0 {
		u.retryAt = time.Now().Add(retryAfter)
	} else if u.failures > 0 {
		u.retryAt = time.Now().Add(time.Second << min(u.failures, 6))
	}
	u.failures++
}

func (w webhook) post(ctx context.Context, client *http.Client, u *update) (retryAfter time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	body, err := json.Marshal(u.body)
	if err != nil {
		return 0, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	req.Header.Set("Content-Type", "application/json")
	if w.secret != "" {
		req.Header.Set("X-Telegram-Bot-Api-Secret-Token", w.secret)
	}
	resp, err := client.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After")) // 0 if there is none
		retryAfter = time.Duration(min(seconds, 3600)) * time.Second
		return retryAfter, fmt.Errorf("Wrong response from the webhook: %s", resp.Status) //nolint:staticcheck // Telegram's wording
	}
	return 0, nil
}
