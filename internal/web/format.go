package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"time"
)

// templateFuncs returns the functions that the templates may call.
func (s *server) templateFuncs() template.FuncMap {
	return template.FuncMap{
		"clock":       s.clock,
		"ago":         ago,
		"age":         age,
		"count":       count,
		"percent":     func(n float64) string { return fmt.Sprintf("%.2f%%", n) },
		"statusWords": statusWords,
		"flowWords":   flowWords,
		"duration":    formatDuration,
		"safeLink":    safeLink,
		"jsonExcerpt": jsonExcerpt,
	}
}

// clock formats a time in the configured time zone.
func (s *server) clock(t time.Time) string { return t.In(s.zone()).Format("2 Jan 15:04:05") }

func (s *server) zone() *time.Location { return cmp.Or(s.dashboard.Policy().Zone, time.Local) }

// ago says roughly how far from now a time is.
func ago(t time.Time) string {
	if d := time.Until(t); d > 0 {
		return "in " + roughly(d)
	}
	return age(t) + " ago"
}

// age says roughly how long ago a time was. GitHub's clock may be ahead, so it is never negative.
func age(t time.Time) string { return roughly(max(0, time.Since(t))) }

const day = 24 * time.Hour

func roughly(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	default:
		return fmt.Sprintf("%d days", d/day)
	}
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

func formatDuration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprint(d.Milliseconds(), " ms")
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// safeLink returns a URL from outside if it is http or https, and otherwise "".
func safeLink(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return address
}

// jsonExcerpt indents a run's saved value. Of a long one, which may be megabytes,
// it returns only the start. It returns "" for an empty value.
func jsonExcerpt(value json.RawMessage) string {
	const maxLength = 8000
	if len(value) > maxLength {
		return fmt.Sprintf("%.*s…", maxLength, value)
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, value, "", "  "); err != nil {
		return ""
	}
	text := indented.String()
	if text == "null" || text == "{}" || text == `""` {
		return ""
	}
	return text
}
