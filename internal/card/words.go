package card

import (
	"fmt"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// text returns outside text on one line, cut to limit characters.
func text(s string, limit int) telegram.HTML {
	return telegram.Escape(telegram.Cut(strings.Join(strings.Fields(s), " "), limit))
}

// name returns a login, a person's name or the like.
func name(s string) telegram.HTML { return text(s, 60) }

// count returns "1 file" or "2 files".
func count(n int, one, many string) telegram.HTML {
	if n == 1 {
		many = one
	}
	return telegram.Escape(fmt.Sprint(n, " ", many))
}

// more closes a list of which only some are shown.
func more(shown, all int) telegram.HTML {
	if all <= shown {
		return ""
	}
	return telegram.Escape(fmt.Sprintf("and %d more", all-shown))
}

// few lists the first three names in a line.
func few(names []string) telegram.HTML {
	var shown []telegram.HTML
	for _, n := range names[:min(len(names), 3)] {
		shown = append(shown, name(n))
	}
	return telegram.Join(" ", telegram.Join(", ", shown...), more(len(shown), len(names)))
}

// lead returns h after a prefix, or nothing if h is empty.
func lead(prefix, h telegram.HTML) telegram.HTML {
	if h == "" {
		return ""
	}
	return prefix + h
}

// sentence returns pager's own words with a capital letter.
func sentence(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' || strings.HasPrefix(s, "pager") {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// when returns a time in the people's zone. It never says "today", since a card
// is not redrawn at midnight.
func when(t time.Time, policy item.Policy) telegram.HTML {
	return telegram.Escape(t.In(policy.Zone).Format("Mon 2 Jan 15:04"))
}

// span returns a length of time in its largest unit.
func span(d time.Duration) telegram.HTML {
	switch {
	case d >= 48*time.Hour:
		return count(int(d.Hours()/24), "day", "days")
	case d >= 2*time.Hour:
		return count(int(d.Hours()), "hour", "hours")
	default:
		return count(max(1, int(d.Minutes())), "minute", "minutes")
	}
}

func commit(sha string) telegram.HTML { return telegram.Code(sha[:min(len(sha), 7)]) }
