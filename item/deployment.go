package item

import (
	"fmt"
	"time"
)

// A Deployment is one run's wait for a review in one environment.
type Deployment struct {
	Environment string          `json:"environment"`
	Branch      string          `json:"branch"`
	Run         Run             `json:"run"`
	Wait        DeploymentEvent `json:"wait,omitzero"`
	Request     DeploymentEvent `json:"request,omitzero"` // the newest wait that was certain
	End         DeploymentEvent `json:"end,omitzero"`
	Decision    DeploymentEvent `json:"decision,omitzero"` // the newest end that was somebody's
}

// A DeploymentEvent is the start or the end of a deployment's wait.
type DeploymentEvent struct {
	Attempt int       `json:"attempt"`
	At      time.Time `json:"at"`
	// Certain is set on a wait that is known to be for a person, not for a timer,
	// and on an end that was somebody's decision.
	Certain bool   `json:"certain,omitempty"`
	State   string `json:"state,omitempty"` // how it ended: "approved", "rejected"
	By      string `json:"by,omitempty"`
}

func (r DeploymentEvent) version() Version {
	rank := Version{int64(r.Attempt), Stamp{At: r.At}.version()[0]}
	if r.Certain {
		rank[2] = 1
	}
	return rank
}

func (r DeploymentEvent) second() Version {
	return DeploymentEvent{Attempt: r.Attempt, At: r.At}.version()
}

// Waits reports whether the newest wait began after the newest end.
func (d Deployment) Waits() bool { return d.Wait.second().after(d.End.second()) }

// contradicts doubts every wait that meets an end which was nobody's decision:
// a run may have several jobs in one environment, and their statuses look alike.
func (d Deployment) contradicts(f Facts) bool {
	both := d.merge(*f.Deployment)
	return both.Run.Result == Running && both.Wait.Attempt > 0 && both.End.Attempt > 0 && !both.End.Certain
}

// timerDoubt is how long a wait that may be a mere timer stays quiet, so that
// GitHub can be asked. If there is no answer by then, it pages.
const timerDoubt = 30 * time.Second

func (d Deployment) key(repo Repo) string {
	return fmt.Sprintf("%d/%d/%s", repo.ID, d.Run.ID, d.Environment)
}

func (d Deployment) merge(o Deployment) Deployment {
	return Deployment{
		Environment: max(d.Environment, o.Environment),
		Branch:      max(d.Branch, o.Branch),
		Run:         newerRun(d.Run, o.Run),
		Wait:        latest(d.Wait, o.Wait),
		Request:     latest(certain(d.Request, d.Wait), certain(o.Request, o.Wait)),
		End:         latest(d.End, o.End),
		Decision:    latest(certain(d.Decision, d.End), certain(o.Decision, o.End)),
	}
}

// certain returns the newer of two reviews, unless the second is in doubt.
func certain(known, r DeploymentEvent) DeploymentEvent {
	if r.Certain {
		return latest(known, r)
	}
	return known
}

// inDoubt reports whether the present wait may be a mere timer.
func (d Deployment) inDoubt() bool { return !d.Request.second().after(d.End.second()) }

// Decided returns the decision on the newest wait, if it is known.
func (d Deployment) Decided() (DeploymentEvent, bool) {
	return d.Decision, d.Decision.Certain && !d.Wait.second().after(d.Decision.second())
}

func (d Deployment) url(Repo) string { return d.Run.URL }

func (d Deployment) lookupKey(repo Repo) string          { return RunLookupKey(repo.ID, d.Run.ID) }
func (d Deployment) wantsDetails(_ Kind, need Need) bool { return !need.Ended && d.inDoubt() }

func (d Deployment) gone(Repo, Verb, time.Time) Facts {
	d.End = DeploymentEvent{Attempt: d.Wait.Attempt, At: d.Wait.At}
	return Facts{Deployment: &d}
}

func (d Deployment) traits() Traits {
	return Traits{
		Author: d.Run.Actor.Login, Bot: d.Run.Actor.Bot,
		Branch: d.Branch, Workflow: d.Run.Name, Environment: d.Environment,
	}
}

func (d Deployment) need(_ Item, now time.Time) Need {
	switch due := d.Wait.At.Add(timerDoubt); {
	case d.Run.Result != Running && d.Run.Attempt >= d.Wait.Attempt:
		return Need{Ended: true, Reason: Because(ReasonRunEnded)}
	case !d.Waits():
		return Need{Ended: true, Reason: Because(ReasonNoReviewAwaited)}
	case d.inDoubt() && due.After(now):
		return Need{Reason: Because(ReasonMayBeTimer), Next: Wake{due, StepLater}}
	}
	return Need{
		Open: true, Urgent: true, Reason: Because(ReasonAwaitsReview),
		newest: d.Wait.second(), newestNews: NewsMinor, allClear: d.End.version(),
		parts: []part{{key: fmt.Sprint("attempt ", d.Wait.Attempt), news: NewsAlarm}},
	}
}

func (d Deployment) buttons(Item) []Offer {
	pin := fmt.Sprint(d.Wait.Attempt, d.End.version())
	return []Offer{{Button: Deploy, pin: pin}, {Button: Reject, pin: pin}}
}
