package item

import (
	"fmt"
	"slices"
	"time"
)

// A Deployment is one run's wait for a review in one environment.
//
// GitHub reports a wait for a timer as it does a wait for a reviewer, and only some
// messages tell which it is. So the newest event of each sort is kept, and beside it the
// newest that was [DeploymentEvent.Certain].
type Deployment struct {
	Environment string          `json:"environment"`
	Branch      string          `json:"branch"`
	Run         Run             `json:"run"`
	Wait        DeploymentEvent `json:"wait,omitzero"`     // the newest start of a wait
	Request     DeploymentEvent `json:"request,omitzero"`  // the newest that was certainly for a reviewer
	End         DeploymentEvent `json:"end,omitzero"`      // the newest end of a wait
	Decision    DeploymentEvent `json:"decision,omitzero"` // the newest that was a reviewer's decision
	Shipment    Shipment        `json:"shipment,omitzero"`

	// Reviewers are those who may decide: logins, and teams as org/slug. Only a signal has
	// them. The item keeps People, the lower-case logins of those of the team whom they mean.
	Reviewers []string `json:"-"`
	People    []string `json:"people,omitempty"`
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

// version puts a certain event after an uncertain one of the same second.
func (e DeploymentEvent) version() Version {
	version := e.when()
	if e.Certain {
		version[2] = 1
	}
	return version
}

// when orders events by attempt and time alone.
func (e DeploymentEvent) when() Version {
	return Version{int64(e.Attempt), Stamp{At: e.At}.version()[0]}
}

func (e DeploymentEvent) after(other DeploymentEvent) bool { return e.when().after(other.when()) }

// Waits reports whether the newest wait began after the newest end.
func (d Deployment) Waits() bool { return d.Wait.after(d.End) }

// contradicts reports a wait that seems to have ended without a decision. A run may have
// several jobs in one environment, so the end may be that of another job's wait.
func (d Deployment) contradicts(f Facts) bool {
	merged := d.merge(*f.Deployment)
	hasWaited := merged.Wait.Attempt > 0
	endedWithoutDecision := merged.End.Attempt > 0 && !merged.End.Certain
	return merged.Run.Result == Running && hasWaited && endedWithoutDecision
}

// timerGrace is how long a wait that may be only a timer stays quiet, so that
// GitHub can be asked. If there is no answer by then, it pages.
const timerGrace = 30 * time.Second

// key is hashed into the item's id, so its spelling must never change.
func (d Deployment) key(repo Repo) string {
	return fmt.Sprintf("%d/%d/%s", repo.ID, d.Run.ID, d.Environment)
}

func (d Deployment) merge(o Deployment) Deployment {
	return Deployment{
		Environment: max(d.Environment, o.Environment),
		Branch:      max(d.Branch, o.Branch),
		Run:         newerRun(d.Run, o.Run),
		Wait:        latest(d.Wait, o.Wait),
		Request:     latest(latestCertain(d.Request, d.Wait), latestCertain(o.Request, o.Wait)),
		End:         latest(d.End, o.End),
		Decision:    latest(latestCertain(d.Decision, d.End), latestCertain(o.Decision, o.End)),
		Shipment:    latest(d.Shipment, o.Shipment),
		People:      slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.People, o.People)))),
	}
}

// latestCertain returns the newer of two events, but ignores the second unless it is certain.
func latestCertain(known, e DeploymentEvent) DeploymentEvent {
	if e.Certain {
		return latest(known, e)
	}
	return known
}

// mayBeTimer reports whether the present wait is not known to be for a reviewer.
func (d Deployment) mayBeTimer() bool { return !d.Request.after(d.End) }

// Decided returns the decision on the newest wait, if it is known.
func (d Deployment) Decided() (DeploymentEvent, bool) {
	return d.Decision, d.Decision.Certain && !d.Wait.after(d.Decision)
}

func (d Deployment) url(Repo) string { return d.Run.URL }

func (d Deployment) lookupKey(repo Repo) string          { return RunLookupKey(repo.ID, d.Run.ID) }
func (d Deployment) wantsDetails(_ Kind, need Need) bool { return !need.Ended && d.mayBeTimer() }

func (d Deployment) gone(Repo, Verb, time.Time) Facts {
	d.End = DeploymentEvent{Attempt: d.Wait.Attempt, At: d.Wait.At}
	return Facts{Deployment: &d}
}

func (d Deployment) traits() Traits {
	return Traits{
		Author: d.Run.Actor.Login, Bot: d.Run.Actor.Bot,
		Branch: d.Branch, Workflow: d.Run.Name, Environment: d.Environment, Event: d.Run.Event,
	}
}

// need builds the keys of parts, whose spelling must never change: see [part].
func (d Deployment) need(_ Item, now time.Time) Need {
	due := d.Wait.At.Add(timerGrace)
	switch {
	case d.Run.Result != Running && d.Run.Attempt >= d.Wait.Attempt:
		return Need{Ended: true, Reason: Because(ReasonRunEnded)}
	case !d.Waits():
		return Need{Ended: true, Reason: Because(ReasonNoReviewAwaited)}
	case d.mayBeTimer() && due.After(now):
		return Need{Reason: Because(ReasonMayBeTimer), Next: Wake{At: due, Step: StepLater}}
	}
	return Need{
		Open:       true,
		Urgent:     true,
		Reason:     Because(ReasonAwaitsReview),
		Turns:      d.turns(),
		newest:     d.Wait.when(),
		newestNews: NewsMinor,
		allClear:   d.End.version(),
		parts:      []part{{key: fmt.Sprint("attempt ", d.Wait.Attempt), news: NewsAlarm}},
	}
}

// turns gives a turn to each required reviewer. If none is of the team, it is anyone's.
func (d Deployment) turns() []Turn {
	var turns []Turn
	for _, person := range d.People {
		key := fmt.Sprint(person, " deployment", d.Wait.Attempt, d.End.version())
		turns = append(turns, Turn{Person: person, Reason: TurnDeployment, Since: d.Wait.At, Key: key})
	}
	return turns
}

// buttons builds what goes into seals, whose spelling must never change: see [Offer].
func (d Deployment) buttons(Item) []Offer {
	pin := fmt.Sprint(d.Wait.Attempt, d.End.version())
	return []Offer{{Button: Deploy, pin: pin}, {Button: Reject, pin: pin}}
}
