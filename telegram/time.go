package telegram

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// A TimeFormat says which parts of a time are shown.
type TimeFormat struct {
	code   string // Telegram's
	layout string // for an app or a server that is too old to know that
}

// The formats of a time.
var (
	DateAndTime        = TimeFormat{code: "dt", layout: "2 Jan 15:04"}
	WeekdayDateAndTime = TimeFormat{code: "wdt", layout: "Mon 2 Jan 15:04"}
)

// Time returns a time that each reader sees in their own zone. Where Telegram cannot do that,
// it is shown in the zone of t.
func Time(t time.Time, format TimeFormat) HTML {
	return HTML(fmt.Sprintf(`<tg-time unix="%d" format="%s">%s</tg-time>`, t.Unix(), format.code, t.Format(format.layout)))
}

var timeTag = regexp.MustCompile(`</?tg-time[^<>]*>`)

// withTimesIfKnown calls write with a message. An old self-hosted server refuses the tag of
// [Time]. From then on, times go without it and the rest of the markup stays.
func (c *Client) withTimesIfKnown(m Message, write func(Message) error) error {
	if !c.refusesTimes.Load() {
		err := write(m)
		refusal, isRefusal := errors.AsType[*Error](err)
		if !isRefusal || !strings.Contains(refusal.Description, `Unsupported start tag "tg-time"`) {
			return err
		}
		c.refusesTimes.Store(true)
	}
	m.Text = HTML(timeTag.ReplaceAllString(string(m.Text), ""))
	return write(m)
}
