package config

import (
	"strings"
	"testing"

	"github.com/pager/pager/item"
)

const twoPeople = `people = "1:ada,2:bob"
telegram = { token = "123456789:a-bot-token", chat = -100 }
github = { token = "a-github-token" }
`

func TestTimesOfHandoffsAndDigestsAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]item.ClockTime{
		"Mon 9:00":       {Hour: 9, Days: "1"},
		"monday 09:00":   {Hour: 9, Days: "1"},
		"Sundays, 5pm":   {Hour: 17, Days: "0"},
		"thurs 17:30":    {Hour: 17, Minute: 30, Days: "4"},
		"weekdays 09:00": {Hour: 9, Days: "1-5"},
		"0:00":           {Days: "*"},
	} {
		cfg := mustLoad(t, twoPeople+"digest = '"+text+"'\n[oncall]\nhandoff = '"+text+"'")
		equal(t, cfg.OnCall.Handoff, want)
		equal(t, cfg.Digest, want)
	}
	equal(t, mustLoad(t, twoPeople+"digest = 'Off'").Digest.IsZero(), true)
	equal(t, mustLoad(t, twoPeople+"oncall.people = ['@Bob', 'ada']").OnCall.People, []string{"Bob", "ada"})
}

func TestAWrongRotationIsExplained(t *testing.T) {
	for setting, want := range map[string]string{
		"oncall.people = ['ada', 'cy']":  `oncall.people: "cy" is not the github login of any of [[people]]`,
		"oncall.people = ['ada', 'Ada']": `"Ada" is there twice`,
		"oncall.handoff = 'mon'":         `oncall.handoff: "mon" is not a day and a time`,
		"oncall.handoff = 'mo 09:00'":    "is not a day and a time",
		"oncall.handoff = 'mon 25:00'":   "is not a day and a time",
		"oncall.handoff = 'off'":         "is not a day and a time",
		"oncall.wait = '59s'":            `oncall.wait: "59s" is less than a minute`,
		"oncall.wait = 10":               "is not a length of time with its unit",
		"oncall.rounds = 0":              "is not a whole number from 1 to 20",
		"digest = 'mornings'":            `digest: "mornings" is not a time`,
	} {
		if _, err := load(t, twoPeople+setting); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", setting, err, want)
		}
	}
}
