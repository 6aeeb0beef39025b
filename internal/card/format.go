package card

import (
	"fmt"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// oneLine escapes outside text, after putting it on one line and cutting it to limit characters.
func oneLine(s string, limit int) telegram.HTML {
	return telegram.Escape(telegram.Cut(strings.Join(strings.Fields(s), " "), limit))
}

// name escapes something short, such as a login or a branch's name.
func name(s string) telegram.HTML { return oneLine(s, 60) }

// count returns "1 file" or "2 files".
func count(n int, one, many string) telegram.HTML {
	if n == 1 {
		return telegram.Escape("1 " + one)
	}
	return telegram.Escape(fmt.Sprint(n, " ", many))
}

// number returns "15", or "15+" if there may be more.
func number(c item.Count) telegram.HTML {
	if c.AtLeast {
		return telegram.Escape(fmt.Sprint(c.N, "+"))
	}
	return telegram.Escape(fmt.Sprint(c.N))
}

// andMore returns "and 3 more" for the end of a list, or nothing if all of it is shown.
func andMore(shown, all int) telegram.HTML {
	if all <= shown {
		return ""
	}
	return telegram.Escape(fmt.Sprintf("and %d more", all-shown))
}

// shortList lists the first three names in a line.
func shortList(names []string) telegram.HTML {
	var shown []telegram.HTML
	for _, n := range names[:min(len(names), 3)] {
		shown = append(shown, name(n))
	}
	return telegram.Join(" ", telegram.Join(", ", shown...), andMore(len(shown), len(names)))
}

// prefixed returns h after a prefix, or nothing if h is empty.
func prefixed(prefix, h telegram.HTML) telegram.HTML {
	if h == "" {
		return ""
	}
	return prefix + h
}

// capitalize starts pager's own words with a capital letter, unless they start with "pager".
func capitalize(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' || strings.HasPrefix(s, "pager") {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// formatTime returns a time that Telegram shows in each reader's own zone, or failing that
// in the team's. It never says "today", since a card is not redrawn at midnight.
func formatTime(t time.Time, policy item.Policy) telegram.HTML {
	return telegram.Time(t.In(policy.Zone), telegram.WeekdayDateAndTime)
}

// formatDuration returns a length of time in its largest unit.
func formatDuration(d time.Duration) telegram.HTML {
	switch {
	case d >= 48*time.Hour:
		return count(int(d.Hours()/24), "day", "days")
	case d >= 2*time.Hour:
		return count(int(d.Hours()), "hour", "hours")
	default:
		return count(max(1, int(d.Minutes())), "minute", "minutes")
	}
}

func shortSHA(sha string) telegram.HTML { return telegram.Code(sha[:min(len(sha), 7)]) }
