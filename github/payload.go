package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// A Delivery is one webhook.
type Delivery struct {
	GUID    string
	Event   string // with its action, as in "issues.opened"
	Hook    Hook   // the hook that sent it, if its headers say
	Repo    item.Repo
	Signals []item.Signal // empty for an event that pager does not use
	// Membership is set if someone has joined or left a team.
	Membership Membership
}

// A Membership names a user whose teams in an organisation have changed.
type Membership struct{ Org, Login string }

// DeletesRepo reports whether the webhook says that its repository was deleted.
func (d Delivery) DeletesRepo() bool { return d.Event == "repository.deleted" }

// payload holds the fields of every event that pager uses.
type payload struct {
	Action       string     `json:"action"`
	Repository   repository `json:"repository"`
	Reason       string     `json:"reason"` // why a pull request left a merge queue
	Organization user       `json:"organization"`
	Member       user       `json:"member"` // of a team
	Sender       user       `json:"sender"`
	Changes      struct {
		Title, Body *change
	} `json:"changes"`

	Issue             *thread `json:"issue"`
	Pull              *thread `json:"pull_request"`
	Discussion        *thread `json:"discussion"`
	Comment           comment `json:"comment"`
	Review            comment `json:"review"`
	Assignee          user    `json:"assignee"`
	RequestedReviewer user    `json:"requested_reviewer"`
	RequestedTeam     team    `json:"requested_team"`

	Run      run `json:"workflow_run"`
	Workflow struct {
		Name string `json:"name"`
	} `json:"workflow"`
	checkFields
	deploymentFields

	Alert    alert    `json:"alert"`
	Advisory advisory `json:"repository_advisory"`
}

type change struct{ From string }

// A webhookEvent is a kind of webhook that pager uses, with the function that translates it.
type webhookEvent struct {
	name    string
	actions []string
	signals func(p *payload) []item.Signal
}

var webhookEvents = usedEvents()

func usedEvents() []webhookEvent {
	thread := []string{"opened", "closed", "reopened", "edited", "labeled", "unlabeled", "assigned", "unassigned"}
	issue := slices.Concat(thread, []string{"deleted", "transferred"})
	discussion := slices.Concat(issue, []string{"created", "answered", "unanswered"})
	pull := slices.Concat(thread, []string{
		"synchronize", "ready_for_review", "converted_to_draft", "review_requested", "review_request_removed",
		"enqueued", "dequeued",
	})
	comment := []string{"created", "edited", "deleted"}
	deploymentReview := []string{"requested", "approved", "rejected"}
	repository := []string{"deleted", "privatized", "publicized", "renamed", "transferred"}
	return []webhookEvent{
		// These three cause the pull requests at a commit to be read again. The last two
		// also tell of outside checks on the default branch.
		{name: "check_suite", actions: []string{"completed"}, signals: (*payload).checkSuiteSignals},
		{name: "check_run", actions: []string{"created", "completed"}, signals: (*payload).checkRunSignals},
		{name: "status", actions: []string{""}, signals: (*payload).commitStatusSignals}, // it has no action

		{name: "issues", actions: issue, signals: (*payload).threadSignals},
		{name: "issue_comment", actions: comment, signals: (*payload).commentSignals},
		{name: "pull_request", actions: pull, signals: (*payload).pullSignals},
		{name: "pull_request_review", actions: []string{"submitted", "edited", "dismissed"}, signals: (*payload).reviewSignals},
		{name: "pull_request_review_comment", actions: comment, signals: (*payload).commentSignals},
		{name: "pull_request_review_thread", actions: []string{"resolved", "unresolved"}, signals: (*payload).reviewThreadSignals},
		{name: "discussion", actions: discussion, signals: (*payload).threadSignals},
		{name: "discussion_comment", actions: comment, signals: (*payload).commentSignals},
		{name: "workflow_run", actions: []string{"requested", "in_progress", "completed"}, signals: (*payload).runSignals},
		{name: "deployment_review", actions: deploymentReview, signals: (*payload).deploymentReviewSignals},
		{name: "deployment_status", actions: []string{"created"}, signals: (*payload).deploymentStatusSignals},
		{name: "dependabot_alert", actions: alertActions(), signals: alertSignals(item.Dependabot)},
		{name: "code_scanning_alert", actions: alertActions(), signals: alertSignals(item.CodeScanning)},
		{name: "secret_scanning_alert", actions: alertActions(), signals: alertSignals(item.SecretScanning)},
		{name: "repository_advisory", actions: []string{"reported", "published"}, signals: (*payload).advisorySignals},

		// What these tell is in [Delivery.Repo] and [Delivery.Membership].
		{name: "repository", actions: repository, signals: noSignals},
		{name: "membership", actions: []string{"added", "removed"}, signals: noSignals},
	}
}

func noSignals(*payload) []item.Signal { return nil }

// findEvent returns the event with a name, and reports whether pager uses it with this action.
func findEvent(name, action string) (webhookEvent, bool) {
	for _, e := range webhookEvents {
		if e.name == name {
			return e, slices.Contains(e.actions, action)
		}
	}
	return webhookEvent{}, false
}

// Parse translates a webhook's JSON. name is its X-GitHub-Event header. An event that pager
// does not use is no error, and gives no signals.
func Parse(name string, body []byte) (Delivery, error) {
	var p payload
	if err := decode(body, &p); err != nil {
		return Delivery{}, fmt.Errorf("the body is not JSON: %w", err)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return Delivery{}, errors.New("the body is not a JSON object")
	}
	d := Delivery{
		Event: truncate.Runes(strings.TrimSuffix(name+"."+p.Action, "."), 60),
		Hook:  Hook{Repo: p.Repository.ID, Org: p.Organization.Login},
		Repo:  p.Repository.repo(),
	}
	e, used := findEvent(name, p.Action)
	if !used {
		return d, nil
	}
	if err := p.validate(name); err != nil {
		return Delivery{}, err
	}
	d.Signals = e.signals(&p)
	if name == "membership" {
		d.Membership = Membership{Org: p.Organization.Login, Login: p.Member.Login}
	}
	return d, nil
}

// decode is [json.Unmarshal], except that it skips a field of an unexpected type and fills
// the rest. Different events use the same field name for different things.
func decode[T any](data []byte, into T) error {
	err := json.Unmarshal(data, into)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}
