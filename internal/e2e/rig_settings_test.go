package e2e

import (
	"os"
	"testing"

	"github.com/pager/pager/records/store/postgres/pgtest"
)

// Settings that a test can pass to either rig.

// rateLimitsOn is the setting that keeps pager's own rate limiter, and has the Telegram
// stand-in enforce its limits.
const rateLimitsOn = "PAGER_TELEGRAM_RATE="

// pollingOff is the setting for a test of a failure that polling would hide.
const pollingOff = "PAGER_GITHUB_POLL=off"

// pollingOn is the setting that has pager poll GitHub, as it does by default.
const pollingOn = "PAGER_GITHUB_POLL=auto"

// ownersToken is the setting that gives an App the maintainer's own token, for what must be
// done in their name.
const ownersToken = "PAGER_GITHUB_USER_TOKEN=" + githubToken

// dashboardOn is the setting that turns the dashboard on.
const dashboardOn = "PAGER_ADMIN_TOKEN=a-token-for-the-dashboard-0123456789"

const controlSecret = "a control secret that is long enough"

// controlSettings returns the settings for the repository that [fixture.addControlRepo] adds.
func controlSettings() []string {
	return []string{"PAGER_CONTROL_REPO=maintainer/control", "PAGER_CONTROL_SECRET=" + controlSecret}
}

// webhookMode returns the settings with which Telegram posts its updates to pager.
func webhookMode() []string {
	return []string{"PAGER_TELEGRAM_UPDATES=webhook", "PAGER_PUBLIC_URL=https://" + pagerHost}
}

// onFile is the setting for a test that is about pager.db, whatever the backend of the rest.
const onFile = "PAGER_DATABASE="

// onPostgres is the setting for a scratch database.
func onPostgres(t testing.TB) string { return onFile + pgtest.Database(t) }

// chosenBackend is the setting for the backend that PAGER_TEST_BACKEND names.
func chosenBackend(t testing.TB) string {
	if os.Getenv("PAGER_TEST_BACKEND") == "postgres" {
		return onPostgres(t)
	}
	return onFile
}

// laterInAnHour is the setting with which Later snoozes for an hour without asking how long.
const laterInAnHour = "PAGER_LATER=1h"

// The rig has no daily digest, which tests that count messages over days would see, unless
// one of the settings is digestOn.
const (
	digestOff = "PAGER_DIGEST=off"
	digestOn  = "PAGER_DIGEST="
)
