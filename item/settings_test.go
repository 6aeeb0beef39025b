package item_test

import (
	"testing"
	"time"

	"github.com/pager/pager/item"
)

func TestOnlyAStarIsSpecialInAGlob(t *testing.T) {
	for _, c := range []struct {
		pattern, value string
		want           bool
	}{
		{"dependabot[bot]", "Dependabot[bot]", true},
		{"dependabot[bot]", "dependabotb", false},
		{"*[bot]", "renovate[bot]", true},
		{"release/*", "release/2.x/hotfix", true},
		{"release/*", "release", false},
		{"a*b*c", "abc", true},
		{"a*b*c", "acb", false},
		{"ab*ba", "aba", false},
		{"v?", "v1", false},
	} {
		if got := item.Glob(c.pattern, c.value); got != c.want {
			t.Errorf("Glob(%q, %q) = %t", c.pattern, c.value, got)
		}
	}
}

func TestDelays(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Skip("this machine has no time zones:", err)
	}
	eve := time.Date(2027, time.March, 27, 22, 0, 0, 0, berlin) // the clocks go forward that night
	for text, want := range map[string]string{
		" Tomorrow ": "2027-03-28 09:00:00", "1h 30m": "2027-03-27 23:30:00", "3D": "2027-03-30 23:00:00",
		"": "", "0s": "", "-1h": "", "1.5d": "", "99999999d": "", "9000h": "", "soon": "",
	} {
		var got string
		if delay, err := item.ParseDelay(text); err == nil {
			got = delay.From(eve).Format(time.DateTime)
		}
		if got != want {
			t.Errorf("%q ends at %q, want %q", text, got, want)
		}
	}
}
