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
	doorURL = "https://pager.test/telegram"
	secret  = "door-secret"
)

// listen takes updates by webhook.
func (r *rig) listen(handle telegram.Handler) {
	r.net.Handle("pager.test", r.client.Door(secret, handle))
	r.must(r.client.SetWebhook(r.Context(), doorURL, secret))
	r.background(func(ctx context.Context) { r.server.Deliver(ctx, r.net.Client()) })
}

func TestDoorIsClosedByDefault(t *testing.T) {
	const update = `{"update_id":1,"message":{"message_id":1,"text":"hi"}}`
	for _, tc := range []struct {
		name, secret, given, method, body string
		status, handled                   int
	}{
		{"right secret", secret, secret, "POST", update, 200, 1},
		{"wrong secret", secret, "door", "POST", update, 401, 0},
		{"no secret given", secret, "", "POST", update, 401, 0},
		{"no secret set", "", "", "POST", update, 401, 0},
		{"not a post", secret, secret, "GET", update, 405, 0},
		{"too large", secret, secret, "POST", update + strings.Repeat(" ", 1<<20), 413, 0},
		{"not JSON", secret, secret, "POST", "{", 200, 0},
	} {
		inRig(t, func(r *rig) {
			req, rec := httptest.NewRequest(tc.method, doorURL, strings.NewReader(tc.body)), httptest.NewRecorder()
			req.Header = http.Header{"X-Telegram-Bot-Api-Secret-Token": {tc.given}}
			r.client.Door(tc.secret, r.keep).ServeHTTP(rec, req)
			if handled := len(r.kept()); rec.Code != tc.status || handled != tc.handled {
				r.Errorf("%s: status %d, %d handled", tc.name, rec.Code, handled)
			}
		})
	}
}

func TestUpdatesSurviveTheWayBackToPolling(t *testing.T) {
	inRig(t, func(r *rig) {
		r.listen(func(context.Context, telegram.Update) error { return errDiskFull })
		r.say("hello")
		r.kept()
		info, err := r.client.WebhookInfo(r.Context())
		if err != nil || info.URL != doorURL || info.Pending != 1 || !strings.Contains(info.LastError, "503") || info.LastErrorAt.IsZero() {
			r.Errorf("WebhookInfo = %+v, %v", info, err)
		}
		r.must(r.client.DeleteWebhook(r.Context()))
		r.poll(r.keep)
		r.wantTexts("hello")
	})
}
