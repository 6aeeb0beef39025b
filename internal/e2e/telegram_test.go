package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/sandbox/fakegram"
)

const telegramDoor = "https://" + pagerHost + "/telegram"

func webhookMode() []string {
	return []string{"PAGER_TELEGRAM_UPDATES=webhook", "PAGER_PUBLIC_URL=https://" + pagerHost}
}

// deliverUpdates has Telegram post to the bot's webhook until the test ends.
func (r *rig) deliverUpdates() {
	var posting sync.WaitGroup
	posting.Go(func() { r.telegram.Deliver(r.t.Context(), r.network.Client()) })
	r.t.Cleanup(posting.Wait)
}

func (r *rig) postUpdate() int {
	res, err := r.network.Client().Post(telegramDoor, "application/json", strings.NewReader(`{"update_id":1}`))
	r.must(err)
	defer res.Body.Close()
	return res.StatusCode
}

func TestAPressArrivesByWebhook(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.deliverUpdates()
		r.repo.OpenIssue("visitor", "Broken link", "")
		r.press(r.card("Broken link"), "Done")
		equal(r, "the card offers Undo", strings.Contains(strings.Join(r.card("Broken link").Labels(), ""), "Undo"), true)
		equal(r, "polls", len(r.telegram.Calls("getUpdates")), 0)
		equal(r, "an update without the secret", r.postUpdate(), http.StatusUnauthorized)
		equal(r, "health", r.health().Telegram, health.Telegram{Service: health.Service{OK: true, State: health.StateOK}, Webhook: true})
	}, webhookMode()...)
}

func TestTheWebhookIsSetOnceTelegramIsBack(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, webhookMode()...)
		r.network.Down(telegramHost)
		r.up()
		r.pass(3 * time.Minute)
		r.says(r.health().Text(), "Telegram has not answered")
		r.network.Up(telegramHost)
		r.pass(time.Minute)
		equal(r, "the webhook", r.telegram.Webhook(), telegramDoor)
	})
}

func TestHealthTellsOfTheWebhookWithoutAsking(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.deliverUpdates()
		r.network.Down(pagerHost)
		r.telegram.Say(r.person, stageChat, 0, "/help")
		r.pass(time.Minute)
		r.network.Up(pagerHost)
		calls := len(r.telegram.Calls())
		report := r.health()
		equal(r, "calls made for the report", len(r.telegram.Calls())-calls, 0)
		equal(r, "health", report.Telegram, health.Telegram{Service: health.Service{State: health.StateFailing}, Webhook: true, Pending: 1})
		r.says(report.Text(), "webhook is failing")

		r.pass(2 * time.Minute)
		equal(r, "health afterwards", r.health().Telegram, health.Telegram{Service: health.Service{OK: true, State: health.StateOK}, Webhook: true})

		r.must(r.Pager.Telegram.DeleteWebhook(r.t.Context()))
		r.pass(time.Minute)
		r.says(r.health().Text(), "does not point at pager")
	}, webhookMode()...)
}

func TestAnAddressThatTelegramRefusesShowsInHealth(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.says(r.health().Text(), "An HTTPS URL must be provided")
	}, "PAGER_TELEGRAM_UPDATES=webhook", "PAGER_PUBLIC_URL=http://"+pagerHost)
}

func TestPollingRemovesOnlyPagersOwnWebhook(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.configure("PAGER_TELEGRAM_UPDATES=poll", "PAGER_PUBLIC_URL=")
		r.telegram.Say(r.person, stageChat, 0, "/help")
		r.away(time.Minute)
		equal(r, "the webhook", r.telegram.Webhook(), "")
		r.says(r.transcript(), "/inbox")
		equal(r, "the door", r.postUpdate(), http.StatusNotFound)

		const theirs = "https://other.test/" + fakegram.BotUsername
		r.must(r.Pager.Telegram.SetWebhook(r.t.Context(), theirs, "theirs"))
		r.pass(3 * time.Minute)
		equal(r, "another program's webhook", r.telegram.Webhook(), theirs)
		r.says(strings.Join(r.health().Problems, "\n"), "another program")
	}, webhookMode()...)
}
