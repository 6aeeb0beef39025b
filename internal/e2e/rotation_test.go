package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// onCallNow returns the first line of the answer to /oncall.
func (r *rig) onCallNow() string {
	line, _, _ := strings.Cut(r.sendCommand("/oncall").Text, "\n")
	return strings.TrimPrefix(line, "📟 ")
}

// clockChanges are those of the year in which a synctest bubble begins.
var clockChanges = map[string]struct{ zone, saturday, sunday, monday string }{
	"Berlin in spring": {zone: "Europe/Berlin", saturday: "2000-03-25", sunday: "2000-03-26", monday: "2000-03-27"},
	"Berlin in autumn": {zone: "Europe/Berlin", saturday: "2000-10-28", sunday: "2000-10-29", monday: "2000-10-30"},
	"Sydney in autumn": {zone: "Australia/Sydney", saturday: "2000-03-25", sunday: "2000-03-26", monday: "2000-03-27"},
	"Sydney in spring": {zone: "Australia/Sydney", saturday: "2000-08-26", sunday: "2000-08-27", monday: "2000-08-28"},
}

func TestHandoffsAndDigestsKeepToTheWallClockWhenItChanges(t *testing.T) {
	t.Parallel()
	for name, c := range clockChanges {
		t.Run(name, func(t *testing.T) {
			at := clockIn(t, c.zone)
			withRotation(t, func(r *rig) {
				r.repo.OpenIssue("visitor", "A bug", "")
				r.waitIdle()
				r.skipTo(at(c.saturday + " 15:30"))
				since := time.Now().Add(time.Second)
				r.advance(time.Until(at(c.monday + " 10:00")))
				clocks := func(text string, people ...fakegram.User) (times []string) {
					for _, call := range r.telegram.Calls("sendMessage") {
						isTheirs := len(people) == 0 || call.Params.Int("chat_id") == people[0].ID
						if call.At.After(since) && isTheirs && strings.Contains(call.Params["text"], text) {
							times = append(times, call.At.In(at(c.monday+" 10:00").Location()).Format("Mon 15:04"))
						}
					}
					return times
				}
				wantEqual(r, "handoffs", strings.Join(clocks("on call until"), ", "), "Sun 09:00, Mon 09:00")
				wantEqual(r, "digests", strings.Join(clocks("Digest", teammate), ", "), "Sun 09:00, Mon 09:00")
			}, "PAGER_TIMEZONE="+c.zone, "PAGER_ONCALL_HANDOFF=9:00", digestOn)
		})
	}
}

func TestARestartAReloadOrANewPersonChangesNobodysShift(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.restartAfter(3 * day) // past Monday's handoff
		const shift = "teammate is on call until Mon 10 Jan 09:00"
		wantEqual(r, "after a restart", r.onCallNow(), shift)
		r.reload("PAGER_ONCALL_PEOPLE=maintainer,reviewer,teammate")
		wantEqual(r, "with another person", r.onCallNow(), shift)
		r.wantText(r.sendCommand("/oncall").Text, "Mon 10 Jan 09:00 · maintainer\nMon 17 Jan 09:00 · reviewer")

		for _, wrong := range []string{"PAGER_ONCALL_WAIT=30s", "PAGER_ONCALL_HANDOFF=someday", "PAGER_ONCALL_PEOPLE=stranger"} {
			r.reload(wrong)
			wantEqual(r, "after "+wrong, r.onCallNow(), shift)
			r.Environ = r.Environ[:len(r.Environ)-1]
		}
	}, "PAGER_ONCALL_PEOPLE=maintainer,teammate", "PAGER_ONCALL_HANDOFF=Monday 9:00")
}

func TestAShiftCanBeHandedOverForATimeAndTakenBack(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.wantText(r.sendCommand("/oncall @TeamMate 2h").Text, "teammate is on call until Sat 1 Jan 02:00", "02:00 · maintainer")
		r.lastWith(teammate.ID, "You are on call until Sat 1 Jan 02:00")
		r.breakMain("CI")
		r.advance(11 * time.Minute)
		r.wantPages("0 teammate, 10 maintainer")
		r.advance(2 * time.Hour)
		r.lastWith(maintainerID, "You are on call until Mon 3 Jan 09:00")

		r.sendCommand("/oncall reviewer 2d")
		r.wantText(r.sendCommand("/oncall reset").Text, "maintainer is on call until Mon 3 Jan 09:00")
		log, err := r.Pager.Dashboard().Audit(10)
		r.must(err)
		var changes []string
		for _, line := range log {
			changes = append(changes, line.By.Name+" "+line.Label+" "+line.Choice)
		}
		wantEqual(r, "the audit log", strings.Join(changes, ", "),
			"Maintainer /oncall reset, Maintainer /oncall Reviewer 2d, Maintainer /oncall teammate 2h")
	})
}

func TestAWrongNameOrTimeIsExplainedAndChangesNothing(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		before := r.sendCommand("/oncall").Text
		for command, answer := range map[string]string{
			"/oncall <b>bob 2d":     `"<b>bob" is not the GitHub login of any of the people`,
			"/oncall teammate":      "does not say for how long",
			"/oncall teammate soon": `"soon" is not a delay`,
			"/oncall teammate -2d":  `"-2d" is not a delay`,
			"/oncall reset":         "Nothing has been handed over",
			"/away":                 "Write /away 14d",
			"/away 14":              `"14" is not a delay`,
			"/away 900d all":        `"900d" is not a delay`,
			"/away teammate 2d":     `"teammate 2d" is not a delay`,
			"/away off":             "You are not away",
		} {
			r.wantText(r.sendCommand(command).Text, answer)
		}
		wantEqual(r, "the rotation", r.sendCommand("/oncall").Text, before)
		log, err := r.Pager.Dashboard().Audit(10)
		r.must(err)
		wantEqual(r, "lines in the audit log", len(log), 0)
	})
}

func TestTheIncomingPersonIsToldOfTheUrgentItemsThatTheyMaySee(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.telegram.AddChat(fakegram.Forum(backendChat))
		r.telegram.Join(backendChat, r.person)
		r.repo.OpenIssue("visitor", "A bug", "")
		r.breakMain("Hush")
		r.breakMain("CI")
		r.press(r.itemCard("CI on main"), "Ack")
		r.skipTo(clockIn(t, "UTC")("2000-01-03 08:59"))
		r.advance(2 * time.Minute)
		notice := r.lastWith(reviewer.ID, "You are on call until Mon 10 Jan 09:00")
		r.wantText(notice.Text, "CI on main · acknowledged by Maintainer")
		r.wantNoText(notice.Text, "A bug", "Hush")

		r.telegram.SetBlocked(teammate, true)
		r.restartAfter(8 * day)
		notice = r.lastWith(mainChat, "teammate is on call until Mon 17 Jan 09:00")
		wantEqual(r, "who is mentioned", mentioned(notice), "[1003]")
		r.wantNoText(notice.Text, "Hush")
		r.restartAfter(time.Hour)
		wantEqual(r, "notices", len(r.messagesWith(mainChat, "on call until")), 1)
	}, "[[rules]]\nworkflow = 'Hush'\nchat = "+fmt.Sprint(int64(backendChat)))
}

func TestTheDashboardShowsWhoIsOnCallAndEachEscalationsSteps(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.tellBot(reviewer, "/away 1d")
		r.breakMain("CI")
		r.advance(11 * time.Minute)
		page := r.askAPI("/oncall")
		r.wantText(page, "maintainer</b> is on call", "CI on main", "maintainer: paged in private", "Reviewer: away",
			"teammate: paged in private", "under way")
	}, dashboardOn)
}
