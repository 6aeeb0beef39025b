package github_test

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestTheWebhookHandlerAcknowledgesOnlyWhatIsSignedReadableAndStored(t *testing.T) {
	const secret, opened = "secret", `{"action":"opened","repository":{"id":1},"issue":{"number":1,"title":"a & b + 100%"}}`
	padded := func(size int) string { return opened + strings.Repeat(" ", size-len(opened)) }
	unannounced := func(r *http.Request) { r.ContentLength = -1 }
	without := func(header string) func(*http.Request) { return func(r *http.Request) { r.Header.Del(header) } }
	for name, c := range map[string]struct {
		body     string
		hook     fakehub.HookConfig
		edit     func(*http.Request)
		noSecret bool
		storeErr error
		status   int
		says     string
	}{
		"JSON":                      {body: opened, status: 202},
		"a form":                    {body: opened, hook: fakehub.HookConfig{Secret: secret, Form: true}, status: 202},
		"exactly 25 MB":             {body: padded(github.MaxPayload), status: 202},
		"over 25 MB":                {body: padded(github.MaxPayload + 1), status: 413, says: "25 MB"},
		"over 25 MB, unannounced":   {body: padded(github.MaxPayload + 1), edit: unannounced, status: 413},
		"a wrong secret":            {body: opened, hook: fakehub.HookConfig{Secret: "guess"}, status: 401, says: "signature is wrong"},
		"only a SHA-1 signature":    {body: opened, edit: without("X-Hub-Signature-256"), status: 401, says: "no signature"},
		"no secret in the settings": {body: opened, noSecret: true, status: 401, says: "github.webhook_secret"},
		"no event":                  {body: opened, edit: without("X-GitHub-Event"), status: 400, says: "X-GitHub-Event"},
		"not JSON":                  {body: "<html>", status: 400, says: "not JSON"},
		"half of the JSON":          {body: opened[:30], status: 400, says: "not JSON"},
		"null":                      {body: "null", status: 400, says: "not a JSON object"},
		"deep nesting":              {body: `{"a":` + strings.Repeat("[", 1<<20), status: 400, says: "depth"},
		"a store that fails":        {body: opened, storeErr: errors.New("disk full"), status: 503},
		"SHA-1 under SHA-256's name": {body: opened, status: 401, edit: func(r *http.Request) {
			r.Header.Set("X-Hub-Signature-256", r.Header.Get("X-Hub-Signature"))
		}},
		"an altered body": {body: opened, status: 401, edit: func(r *http.Request) {
			r.Body = io.NopCloser(bytes.NewReader([]byte(strings.Replace(opened, "1", "2", 1))))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var stored []github.Delivery
			handlerSecret := secret
			if c.noSecret {
				handlerSecret = ""
			}
			handler := github.NewWebhookHandler(handlerSecret, func(d github.Delivery) error {
				if c.storeErr == nil {
					stored = append(stored, d)
				}
				return c.storeErr
			}, slog.New(slog.DiscardHandler))

			c.hook.URL = "http://pager.test/github"
			if c.hook.Secret == "" {
				c.hook.Secret = secret
			}
			req, err := c.hook.Request(t.Context(), fakehub.Webhook{Event: "issues", Payload: []byte(c.body)})
			if err != nil {
				t.Fatal(err)
			}
			if c.edit != nil {
				c.edit(req)
			}
			res := httptest.NewRecorder()
			handler.ServeHTTP(res, req)
			if res.Code != c.status || !strings.Contains(res.Body.String(), c.says) {
				t.Errorf("answered %d %q, want %d and %q", res.Code, res.Body, c.status, c.says)
			}
			if acknowledged := res.Code < 300; acknowledged != (len(stored) == 1) {
				t.Fatalf("acknowledged: %t, stored: %d", acknowledged, len(stored))
			}
			if len(stored) == 1 && stored[0].Signals[0].Thread.Header.Title != "a & b + 100%" {
				t.Errorf("stored %+v", stored[0].Signals[0].Thread)
			}
		})
	}
}
