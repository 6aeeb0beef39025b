package config

import "testing"

func TestChangedKeysThatAReloadDoesNotTakeAreNamed(t *testing.T) {
	data := "PAGER_DATA=" + t.TempDir()
	const zone = "timezone = 'Europe/Berlin'\n"
	started := mustLoad(t, zone+minimalFile, data)
	if err := started.PrepareData(); err != nil {
		t.Fatal(err)
	}
	reloadable := zone + minimalFile + "[[people]]\ntelegram = 8\ngithub = 'octocat'\n[[rules]]\naction = 'drop'"
	equal(t, started.NeedRestart(mustLoad(t, reloadable, data)), nil)

	changed := mustLoad(t, "timezone = 'UTC'\n"+minimalFile+"repos = ['acme/shop']", data,
		"PAGER_TELEGRAM_CHAT=9", "PAGER_ADMIN_TOKEN=new", "PAGER_SCHEDULE_CRON=@hourly")
	equal(t, started.NeedRestart(changed), []string{"timezone", "admin.token", "telegram.chat", "github.repos", "schedule.cron"})
}
