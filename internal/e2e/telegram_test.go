package e2e

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/sandbox/fakegram"
)

const telegramWebhookURL = "https://" + pagerHost + "/telegram"

func (r *rig) postUpdate() int {
	res, err := r.network.Client().Post(telegramWebhookURL, "application/json", strings.NewReader(`{"update_id":1}`))
	r.must(err)
	defer res.Body.Close()
	return res.StatusCode
}

func TestAPressArrivesByWebhook(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.deliverUpdates()
		r.repo.OpenIssue("visitor", "Broken link", "")
		r.press(r.card("Broken link"), "Done")
		wantEqual(r, "the card offers Undo", strings.Contains(strings.Join(r.card("Broken link").Labels(), ""), "Undo"), true)
		wantEqual(r, "polls", len(r.telegram.Calls("getUpdates")), 0)
		wantEqual(r, "an update without the secret", r.postUpdate(), http.StatusUnauthorized)
		wantEqual(r, "health", r.health().Telegram, health.Telegram{
			Service: health.Service{OK: true, State: health.StateOK}, Webhook: true,
		})
	}, webhookMode()...)
}

func TestTheWebhookIsSetOnceTelegramIsBack(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, webhookMode()...)
		r.network.Down(telegramHost)
		r.start()
		r.advance(3 * time.Minute)
		r.wantText(r.health().Text(), "Telegram has not answered")
		r.network.Up(telegramHost)
		r.advance(time.Minute)
		wantEqual(r, "the webhook", r.telegram.Webhook(), telegramWebhookURL)
	})
}

func TestHealthTellsOfTheWebhookWithoutAsking(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.deliverUpdates()
		r.network.Down(pagerHost)
		r.telegram.Say(r.person, mainChat, 0, "/help")
		r.advance(time.Minute)
		r.network.Up(pagerHost)
		calls := len(r.telegram.Calls())
		report := r.health()
		wantEqual(r, "calls made for the report", len(r.telegram.Calls())-calls, 0)
		wantEqual(r, "health", report.Telegram, health.Telegram{
			Service: health.Service{State: health.StateFailing}, Webhook: true, Pending: 1,
		})
		r.wantText(report.Text(), "webhook is failing")

		r.advance(2 * time.Minute)
		wantEqual(r, "health afterwards", r.health().Telegram, health.Telegram{
			Service: health.Service{OK: true, State: health.StateOK}, Webhook: true,
		})

		r.must(r.Pager.Telegram.DeleteWebhook(r.t.Context()))
		r.advance(time.Minute)
		r.wantText(r.health().Text(), "does not point at pager")
	}, webhookMode()...)
}

func TestAnAddressThatTelegramRefusesShowsInHealth(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.wantText(r.health().Text(), "An HTTPS URL must be provided")
	}, "PAGER_TELEGRAM_UPDATES=webhook", "PAGER_PUBLIC_URL=http://"+pagerHost)
}

func TestPollingRemovesOnlyPagersOwnWebhook(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.configure("PAGER_TELEGRAM_UPDATES=poll", "PAGER_PUBLIC_URL=")
		r.telegram.Say(r.person, mainChat, 0, "/help")
		r.restartAfter(time.Minute)
		wantEqual(r, "the webhook", r.telegram.Webhook(), "")
		r.wantText(r.transcript(), "/inbox")
		wantEqual(r, "the status of /telegram", r.postUpdate(), http.StatusNotFound)

		const theirs = "https://other.test/" + fakegram.BotUsername
		r.must(r.Pager.Telegram.SetWebhook(r.t.Context(), theirs, "theirs"))
		r.advance(3 * time.Minute)
		wantEqual(r, "another program's webhook", r.telegram.Webhook(), theirs)
		r.wantText(strings.Join(r.health().Problems, "\n"), "another program")
	}, webhookMode()...)
}
