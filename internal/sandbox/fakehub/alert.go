package fakehub

import (
	"cmp"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"
)

const maxDismissalComment = 280

// AlertSpec describes a new security alert.
type AlertSpec struct {
	Kind     Permission // DependabotAlerts, CodeAlerts or SecretAlerts
	Name     string     // the package, the rule's id or the secret's type
	Summary  string     // of the advisory or rule, or the secret type's display name
	Severity string     // "low", "medium", "high" (the default) or "critical"; a secret has none
	Secret   string     // in REST replies unless hide_secret=true, and never in a webhook
}

// Alert is a Dependabot, code scanning or secret scanning alert. Each kind is
// numbered from 1.
type Alert struct {
	repo *Repo
	record
	spec   AlertSpec
	kind   alertKind
	number int
	state  AlertState
}

// AlertState is a snapshot of an alert.
type AlertState struct {
	State               string // "open", "dismissed" or "fixed"; a secret is "open" or "resolved"
	By, Reason, Comment string
}

// OpenAlert raises an alert and sends its "created".
func (r *Repo) OpenAlert(s AlertSpec) *Alert {
	defer r.hub.lock()()
	s.Severity = cmp.Or(s.Severity, "high")
	s.Summary = cmp.Or(s.Summary, s.Name)
	a := &Alert{
		repo: r, record: r.newRecord(), spec: s, kind: kindOf(s.Kind),
		number: len(r.alertsOf(s.Kind)) + 1, state: AlertState{State: "open"},
	}
	r.alerts = append(r.alerts, a)
	a.emit("created", "github")
	return a
}

// Number returns the alert's number.
func (a *Alert) Number() int { return a.number }

// State returns the alert as it is now.
func (a *Alert) State() AlertState {
	defer a.repo.hub.lock()()
	return a.state
}

// Dismiss dismisses the alert or, for a secret, resolves it. The reason is one
// of its kind's, as the REST API spells them.
func (a *Alert) Dismiss(by, reason string) {
	defer a.repo.hub.lock()()
	a.change(a.kind.dismissAction, by, AlertState{State: a.kind.dismissed, By: by, Reason: reason})
}

// Fix marks the alert fixed. A secret is resolved as revoked by the owner.
func (a *Alert) Fix() {
	defer a.repo.hub.lock()()
	if a.spec.Kind == SecretAlerts {
		a.change("resolved", a.repo.owner, AlertState{State: "resolved", By: a.repo.owner, Reason: "revoked"})
		return
	}
	a.change("fixed", "github", AlertState{State: "fixed"})
}

// Reopen opens the alert again: a fixed one has come back by itself, and any
// other is reopened by a person.
func (a *Alert) Reopen(by string) {
	defer a.repo.hub.lock()()
	a.change(ifElse(a.state.State == "fixed", a.kind.returnAction, a.kind.reopenAction), by, AlertState{State: "open"})
}

func (a *Alert) change(action, by string, s AlertState) {
	a.state = s
	a.repo.touch(&a.record)
	a.emit(action, by)
}

func (a *Alert) emit(action, by string) {
	a.repo.emit(a.kind.event, action, cmp.Or(by, "github"), object{"alert": a.json()})
}

// enteredAt is the time at which the alert entered a state, or null if it is in another.
func (a *Alert) enteredAt(state string) any {
	return orNull(ifElse(a.state.State == state, a.updated, time.Time{}))
}

func (a *Alert) json() object {
	r, k := a.repo, a.kind
	return k.details(a).with(object{
		"number": a.number, "state": a.state.State, "created_at": a.created, "updated_at": a.updated,
		"url": r.apiURL(k.path, "alerts", a.number), "html_url": r.htmlURL("security", k.path, a.number),
		k.dismissed + "_at": a.enteredAt(k.dismissed), k.dismissed + "_by": r.hub.user(a.state.By),
		k.reasonField: orNull(a.state.Reason), k.commentField: orNull(a.state.Comment),
	})
}

func (a *Alert) restJSON(c *call) object {
	body := a.json()
	hidden := !c.writes() && c.query("hide_secret") == "true"
	if a.spec.Kind == SecretAlerts && !hidden {
		body["secret"] = a.spec.Secret
	}
	return body
}

func (r *Repo) alertsOf(kind Permission) []*Alert {
	return filter(r.alerts, func(a *Alert) bool { return a.spec.Kind == kind })
}

// alertRoutes are the list, GET and PATCH of one kind of alert.
func alertRoutes(kind Permission) []route {
	k := kindOf(kind)
	path := "/" + k.path + "/alerts"
	enabled := func(handle handler) handler {
		return func(c *call) reply {
			if !c.repo.has(kind) {
				return k.whenOff
			}
			return handle(c)
		}
	}
	alertOf := func(c *call) *Alert {
		return find(c.repo.alertsOf(kind), func(a *Alert) bool { return toString(a.number) == c.PathValue("number") })
	}
	return []route{
		{http.MethodGet, path, kind, writeAccess, enabled(func(c *call) reply { return listAlerts(c, kind) })},
		{http.MethodGet, path + "/{number}", kind, writeAccess, enabled(withResource(alertOf, (*Alert).get))},
		{http.MethodPatch, path + "/{number}", kind, writeAccess, enabled(withResource(alertOf, withBody((*Alert).patch)))},
	}
}

// listAlerts lists one kind of alert. Dependabot's are paged by cursor only.
func listAlerts(c *call, kind Permission) reply {
	alerts := sorted(c, filter(c.repo.alertsOf(kind), func(a *Alert) bool {
		return c.query("state") == "" || oneOf(a.state.State, strings.Split(c.query("state"), ",")...)
	}), "desc")
	render := func(a *Alert) object { return a.restJSON(c) }
	switch {
	case kind == DependabotAlerts && c.URL.Query().Has("page"):
		return refuse(http.StatusBadRequest, "Pagination using the `page` parameter is not supported.")
	case kind == DependabotAlerts || c.URL.Query().Has("after"):
		return cursorPage(c, "after", alerts, render)
	}
	return ok(mapSlice(paginate(c, alerts), render))
}

func (a *Alert) get(c *call) reply { return ok(a.restJSON(c)) }

func (a *Alert) patch(c *call, fields map[string]string) reply {
	k, by := a.kind, c.token.Login
	next := AlertState{State: fields["state"], By: by, Reason: fields[k.reasonField], Comment: fields[k.commentField]}
	switch {
	case !oneOf(next.State, "open", k.dismissed):
		return invalid("state must be open or %s.", k.dismissed)
	case next.State != "open" && !oneOf(next.Reason, k.reasons...):
		return invalid("%s must be one of %q.", k.reasonField, k.reasons)
	case a.spec.Kind != SecretAlerts && utf8.RuneCountInString(next.Comment) > maxDismissalComment:
		return invalid("Only %d characters are allowed in %s.", maxDismissalComment, k.commentField)
	case next.State == a.state.State || a.state.State == "fixed":
		return refuse(k.unchanged, "Alert is already "+a.state.State+".")
	case next.State == "open":
		a.change(k.reopenAction, by, AlertState{State: "open"})
	default:
		a.change(k.dismissAction, by, next)
	}
	return a.get(c)
}
