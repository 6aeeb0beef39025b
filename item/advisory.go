package item

import (
	"fmt"
	"strings"
	"time"
)

// An Advisory is a privately reported vulnerability. It has no field for the
// report's title or text, because those must stay on GitHub.
type Advisory struct {
	GHSA   string        `json:"ghsa"`
	State  AdvisoryState `json:"state"`
	Report Activity      `json:"report,omitzero"` // who reported it, and when
}

// AdvisoryState is an advisory as it was at one time.
type AdvisoryState struct {
	Stamp
	Severity string `json:"severity,omitempty"`
	URL      string `json:"url"`
	Ended    Verb   `json:"ended,omitempty"` // Published, Closed or Withdrawn
}

// Reporters expect an answer within a week, and often disclose after two.
const (
	firstReminder  = 6 * day
	secondReminder = 13 * day
)

// AdvisoryID returns the id of a vulnerability report.
func AdvisoryID(ghsa string) ID { return newID(KindAdvisory, Advisory{GHSA: ghsa}.key(Repo{})) }

// key is hashed into the item's id, so its spelling must never change.
func (a Advisory) key(Repo) string { return strings.ToLower(a.GHSA) }

func (a Advisory) merge(o Advisory) Advisory {
	return Advisory{GHSA: a.GHSA, State: latest(a.State, o.State), Report: latest(a.Report, o.Report)}
}

func (a Advisory) url(Repo) string { return a.State.URL }

func (Advisory) lookupKey(Repo) string        { return "" }
func (Advisory) contradicts(Facts) bool       { return false }
func (Advisory) wantsDetails(Kind, Need) bool { return false }

func (a Advisory) gone(_ Repo, how Verb, now time.Time) Facts {
	a.State.Ended = how
	a.State.Seq = SeqRead(now)
	return Facts{Advisory: &a}
}

func (a Advisory) traits() Traits {
	return Traits{Author: a.Report.By.Login, Bot: a.Report.By.Bot, Severity: a.State.Severity}
}

// Reminder returns the newest reminder that is due at now, as the report's age in days
// (6 or 13), or zero. Ack skips the first reminder, but not the second.
func (a Advisory) Reminder(acknowledged bool, now time.Time) int {
	switch age := now.Sub(a.Report.At); {
	case age >= secondReminder:
		return int(secondReminder / day)
	case age >= firstReminder && !acknowledged:
		return int(firstReminder / day)
	default:
		return 0
	}
}

// need builds the keys of parts, whose spelling must never change: see [part].
func (a Advisory) need(it Item, now time.Time) Need {
	switch {
	case a.State.Ended != "":
		return Need{Ended: true, Reason: Reason{Code: ReasonEnded, Verb: a.State.Ended}}
	case a.Report.Verb == "":
		return Need{Reason: Because(ReasonNoReporter)}
	}
	need := Need{Open: true, Urgent: true, Reason: Because(ReasonVulnerability)}
	acknowledged := it.Triage.Ack != nil
	if reminder := a.Reminder(acknowledged, now); reminder > 0 {
		need.addPart(fmt.Sprint("day ", reminder), NewsAlarm)
	}
	first, second := a.Report.At.Add(firstReminder), a.Report.At.Add(secondReminder)
	switch {
	case first.After(now) && !acknowledged:
		need.Next = Wake{At: first, Step: StepReports}
	case second.After(now):
		need.Next = Wake{At: second, Step: StepReports}
	}
	return need
}

func (Advisory) buttons(Item) []Offer { return nil }
