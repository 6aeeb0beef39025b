package card

import (
	"strings"
	"unicode/utf8"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// unfoldedLog is how many characters of a log fill about half of a phone's screen.
const unfoldedLog = 400

// logQuote quotes the lines of a log that name the cause of a failure, if it has any.
func logQuote(log item.LogExcerpt) telegram.HTML {
	text := strings.Join(log.Lines, "\n")
	if utf8.RuneCountInString(text) > unfoldedLog {
		return telegram.ExpandableQuote(telegram.Code(text))
	}
	return telegram.Quote(telegram.Code(text))
}

// failedCheckLines says why a pull request's checks fail, or that one of them is flaky.
func failedCheckLines(t *item.Thread) []telegram.HTML {
	if job := t.FlakyJob(); job != "" {
		return []telegram.HTML{"🎲 Flaky: " + name(job) + " failed, and passed on a rerun"}
	}
	log, _ := item.Facts{Thread: t}.FailureLog()
	log.Lines = narrowed(log.Lines)
	isOnlyFailure := len(t.Checks.Failed) == 1 && t.Checks.Failed[0] == log.Job
	if len(log.Lines) == 0 || isOnlyFailure {
		return []telegram.HTML{logQuote(log)}
	}
	return []telegram.HTML{"✗ " + name(log.Job), logQuote(log)}
}

// narrowed cuts long lines of a log if there are many, since a pull request's card also
// quotes people, and must fit one message.
func narrowed(lines []string) []string {
	const room = 1000
	if utf8.RuneCountInString(strings.Join(lines, "")) <= room {
		return lines
	}
	var cut []string
	for _, line := range lines {
		cut = append(cut, telegram.Cut(line, room/len(lines)))
	}
	return cut
}

// workflowWarning points out changes to workflow files, and says so if some may be missing.
func workflowWarning(changes item.WorkflowChanges) telegram.HTML {
	var paths []telegram.HTML
	for _, path := range changes.Paths {
		paths = append(paths, telegram.Code(shortPath(path)))
	}
	switch {
	case changes.Count > 0:
		list := telegram.Join(" ", telegram.Join(", ", paths...), andMore(len(paths), changes.Count))
		return "⚠️ It changes " + count(changes.Count, "workflow file", "workflow files") + ": " + list
	case changes.Partial:
		return "❔ It is not known whether it changes workflow files."
	default:
		return ""
	}
}

// shortPath puts a path on one line, and cuts its start if it is long.
func shortPath(path string) string {
	const most = 60
	runes := []rune(strings.Join(strings.Fields(path), " "))
	if len(runes) > most {
		return "…" + string(runes[len(runes)-most+1:])
	}
	return string(runes)
}
