package item

import (
	"fmt"
	"strings"
	"time"
)

// An Advisory is a privately reported vulnerability. It has no room for the
// report's title or text, which must stay on GitHub.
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

func (a Advisory) key(Repo) string { return strings.ToLower(a.GHSA) }

func (a Advisory) merge(o Advisory) Advisory {
	return Advisory{GHSA: a.GHSA, State: latest(a.State, o.State), Report: latest(a.Report, o.Report)}
}

func (a Advisory) url(Repo) string { return a.State.URL }

func (Advisory) lookupKey(Repo) string        { return "" }
func (Advisory) contradicts(Facts) bool       { return false }
func (Advisory) wantsDetails(Kind, Need) bool { return false }

func (a Advisory) gone(_ Repo, how Verb, now time.Time) Facts {
	a.State.Ended, a.State.Seq = how, SeqRead(now)
	return Facts{Advisory: &a}
}

func (a Advisory) traits() Traits {
	return Traits{Author: a.Report.By.Login, Bot: a.Report.By.Bot, Severity: a.State.Severity}
}

// Reminder returns the day of the newest reminder that is due at now, or zero.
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

func (a Advisory) need(it Item, now time.Time) Need {
	switch {
	case a.State.Ended != "":
		return Need{Ended: true, Reason: Reason{Code: ReasonEnded, Verb: a.State.Ended}}
	case a.Report.Verb == "":
		return Need{Reason: Because(ReasonNoReporter)}
	}
	need := Need{Open: true, Urgent: true, Reason: Because(ReasonVulnerability)}
	if n := a.Reminder(it.Triage.Ack != nil, now); n > 0 {
		need.parts = []part{{key: fmt.Sprint("day ", n), news: NewsAlarm}}
	}
	if first := a.Report.At.Add(firstReminder); first.After(now) && it.Triage.Ack == nil {
		need.Next = Wake{first, StepReports}
	} else if second := a.Report.At.Add(secondReminder); second.After(now) {
		need.Next = Wake{second, StepReports}
	}
	return need
}

func (Advisory) buttons(Item) []Offer { return nil }
