package telegram_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pager/pager/telegram"
)

const (
	webhookURL = "https://pager.test/telegram"
	secret     = "webhook-secret"
)

// listen takes updates by webhook.
func (r *rig) listen(handle telegram.Handler) {
	r.net.Handle("pager.test", r.client.WebhookHandler())
	r.background(func(ctx context.Context) { r.client.Listen(ctx, webhookURL, handle) })
	r.background(func(ctx context.Context) { r.server.Deliver(ctx, r.net.Client()) })
}

func TestWebhookHandlerIsClosedByDefault(t *testing.T) {
	const update = `{"update_id":1,"message":{"message_id":1,"text":"hi"}}`
	withRig(t, func(r *rig) {
		r.listen(r.keep)
		right := r.server.Calls("setWebhook")[0].Params["secret_token"]
		for _, tc := range []struct {
			name, given, method, body string
			status, handled           int
		}{
			{"right secret", right, "POST", update, 200, 1},
			{"wrong secret", right[1:], "POST", update, 401, 0},
			{"no secret", "", "POST", update, 401, 0},
			{"not a post", right, "GET", update, 405, 0},
			{"too large", right, "POST", update + strings.Repeat(" ", 1<<20), 413, 0},
			{"not JSON", right, "POST", "{", 200, 0},
		} {
			req, rec := httptest.NewRequest(tc.method, webhookURL, strings.NewReader(tc.body)), httptest.NewRecorder()
			req.Header = http.Header{"X-Telegram-Bot-Api-Secret-Token": {tc.given}}
			r.client.WebhookHandler().ServeHTTP(rec, req)
			if handled := len(r.kept()); rec.Code != tc.status || handled != tc.handled {
				r.Errorf("%s: status %d, %d handled", tc.name, rec.Code, handled)
			}
		}
	})
}

func TestUpdatesSurviveTheWayBackToPolling(t *testing.T) {
	withRig(t, func(r *rig) {
		r.listen(func(context.Context, telegram.Update) error { return errDiskFull })
		r.say("hello")
		r.kept()
		info, err := r.client.WebhookInfo(r.Context())
		r.must(err)
		hasFailed := strings.Contains(info.LastError, "503") && !info.LastErrorAt.IsZero()
		if info.URL != webhookURL || info.Pending != 1 || !hasFailed {
			r.Errorf("WebhookInfo = %+v", info)
		}
		r.background(func(ctx context.Context) { r.client.Poll(ctx, r.keep, webhookURL) })
		r.wantTexts("hello")
	})
}
