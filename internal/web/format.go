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
		"duration":    formatDuration,
		"safeLink":    safeLink,
		"jsonExcerpt": jsonExcerpt,
	}
}

// clock formats a time in the configured time zone.
func (s *server) clock(t time.Time) string {
	return t.In(cmp.Or(s.dashboard.Policy().Zone, time.Local)).Format("2 Jan 15:04:05")
}

// ago says roughly how far from now a time is.
func ago(t time.Time) string {
	const day = 24 * time.Hour
	d := time.Since(t)
	format := "%d %s ago"
	if d < 0 {
		d = -d
		format = "in %d %s"
	}
	switch {
	case d < time.Minute:
		return fmt.Sprintf(format, d/time.Second, "s")
	case d < 2*time.Hour:
		return fmt.Sprintf(format, d/time.Minute, "min")
	case d < 2*day:
		return fmt.Sprintf(format, d/time.Hour, "h")
	default:
		return fmt.Sprintf(format, d/day, "days")
	}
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
