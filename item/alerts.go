package item

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"
)

// Alerts are the security alerts of one repository, by [Alert.Key].
type Alerts map[string]Alert

// A Scanner is a source of alerts, spelled as in GitHub's URLs.
type Scanner string

// The scanners.
const (
	Dependabot     Scanner = "dependabot"
	CodeScanning   Scanner = "code-scanning"
	SecretScanning Scanner = "secret-scanning"
)

// An Alert is one security alert. It has no field for a leaked secret, which must stay on GitHub.
type Alert struct {
	Stamp
	Scanner  Scanner   `json:"scanner"`
	Number   int       `json:"number"`
	Open     bool      `json:"open,omitempty"`
	Raised   time.Time `json:"raised,omitzero"` // when it was last opened
	Severity string    `json:"severity"`        // one of Severities; a secret is critical
	Title    string    `json:"title"`
	URL      string    `json:"url"`
	By       string    `json:"by,omitempty"` // who dismissed it

	Path    string `json:"path,omitempty"`     // of the manifest, or of the code with its line
	FixedIn string `json:"fixed_in,omitempty"` // the first version of the package without the flaw
}

// The reasons for which alerts can be dismissed. They are Dismiss's choices, and so are in seals.
const (
	FalsePositive = "false_positive"
	WontFix       = "wont_fix"
	UsedInTests   = "used_in_tests"
	Revoked       = "revoked" // only for secrets
)

const (
	listedAlerts     = 8   // as many as a card shows, and so as many as Dismiss covers
	keptClosedAlerts = 200 // remembered so that a late "created" does not open them again
)

// AlertsID returns the id of a repository's security alerts.
func AlertsID(repo int64) ID { return newID(KindAlerts, Alerts{}.key(Repo{ID: repo})) }

// Key tells the alert from the repository's others. It is stored and is part of seals,
// so its spelling must never change.
func (a Alert) Key() string { return fmt.Sprintf("%s/%d", a.Scanner, a.Number) }

func (a Alert) severityIndex() int { return slices.Index(Severities(), a.Severity) }

func (a Alert) merge(o Alert) Alert {
	raised := laterTime(a.Raised, o.Raised)
	a.Raised, o.Raised = raised, raised
	return latest(a, o)
}

// key is hashed into the item's id, so its spelling must never change.
func (Alerts) key(repo Repo) string { return strconv.FormatInt(repo.ID, 10) }

func (as Alerts) merge(o Alerts) Alerts {
	all := Alerts(mergeMaps(as, o, Alert.merge))
	closed := all.Closed()
	for _, a := range closed[min(len(closed), keptClosedAlerts):] {
		delete(all, a.Key())
	}
	return all
}

// contradicts reports an alert that changes state with a time that is not newer. An older
// time counts as well as an equal one, because the webhook of a reopening may have none.
func (as Alerts) contradicts(f Facts) bool {
	for key, arrived := range *f.Alerts {
		stored, known := as[key]
		changesState := known && stored.Open != arrived.Open
		if changesState && arrived.Seq != SeqFirst && !arrived.At.After(stored.At) {
			return true
		}
	}
	return false
}

// Open returns the open alerts, the most severe and then the newest first.
func (as Alerts) Open() []Alert {
	return as.sorted(true, func(a, b Alert) int {
		return cmp.Or(b.severityIndex()-a.severityIndex(), b.Raised.Compare(a.Raised))
	})
}

// Closed returns the closed alerts, the newest first.
func (as Alerts) Closed() []Alert {
	return as.sorted(false, func(a, b Alert) int { return b.At.Compare(a.At) })
}

func (as Alerts) sorted(open bool, order func(a, b Alert) int) []Alert {
	list := slices.DeleteFunc(slices.Collect(maps.Values(as)), func(a Alert) bool { return a.Open != open })
	slices.SortFunc(list, func(a, b Alert) int {
		return cmp.Or(order(a, b), cmp.Compare(a.Scanner, b.Scanner), b.Number-a.Number)
	})
	return list
}

// Listed returns the open alerts that the card shows by name.
func (as Alerts) Listed() []Alert {
	open := as.Open()
	return open[:min(len(open), listedAlerts)]
}

func (Alerts) url(repo Repo) string { return repo.URL + "/security" }

func (Alerts) lookupKey(Repo) string        { return "" }
func (Alerts) wantsDetails(Kind, Need) bool { return false }

func (as Alerts) gone(_ Repo, _ Verb, now time.Time) Facts {
	ended := Alerts{}
	for _, a := range as.Open() {
		a.Open = false
		a.Seq = SeqRead(now)
		ended[a.Key()] = a
	}
	return Facts{Alerts: &ended}
}

func (as Alerts) traits() Traits {
	if open := as.Open(); len(open) > 0 {
		return Traits{Severity: open[0].Severity}
	}
	return Traits{}
}

// need builds the keys of parts, whose spelling must never change: see [part].
func (as Alerts) need(Item, time.Time) Need {
	var need Need
	for key, a := range as {
		if !a.Open {
			continue
		}
		need.openFor(Because(ReasonOpenAlerts))
		// An alert that is reopened, or becomes critical, gets another key and so is news.
		partKey := fmt.Sprint(key, " ", a.Raised.Unix())
		if a.Severity == "critical" {
			need.Urgent = true
			need.addPart(partKey+" critical", NewsAlarm)
		} else {
			need.addPart(partKey, NewsSeparate)
		}
	}
	if !need.Open {
		return Need{Ended: true, Reason: Because(ReasonNoAlerts)}
	}
	return need
}

// buttons builds what goes into seals, whose spelling must never change: see [Offer].
func (as Alerts) buttons(Item) []Offer {
	dismiss := Offer{Button: Dismiss, choices: []string{FalsePositive, UsedInTests, WontFix}}
	onlySecrets := true
	for _, a := range as.Listed() {
		dismiss.pin += a.Key() + " "
		onlySecrets = onlySecrets && a.Scanner == SecretScanning
	}
	if onlySecrets {
		dismiss.choices = slices.Insert(dismiss.choices, 0, Revoked)
	}
	return []Offer{dismiss}
}
