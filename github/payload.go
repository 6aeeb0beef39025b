package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pager/pager/item"
)

// A Delivery is one webhook.
type Delivery struct {
	GUID    string
	Event   string // with its action, as in "issues.opened"
	Hook    Hook   // the hook that sent it, if its headers say
	Repo    item.Repo
	Signals []item.Signal // none for what pager has no use for
}

// DeletesRepo reports whether the webhook tells that its repository is no more.
func (d Delivery) DeletesRepo() bool { return d.Event == "repository.deleted" }

// payload holds the fields of every event that pager uses.
type payload struct {
	Action       string     `json:"action"`
	Repository   repository `json:"repository"`
	Reason       string     `json:"reason"` // for leaving a merge queue
	Organization user       `json:"organization"`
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

// An webhookEvent is a kind of webhook that pager uses.
type webhookEvent struct {
	name    string
	actions []string
	signals func(p *payload) []item.Signal
}

var webhookEvents = usedEvents()

func usedEvents() []webhookEvent {
	thread := []string{"opened", "closed", "reopened", "edited", "labeled", "unlabeled", "assigned", "unassigned"}
	pull := []string{"synchronize", "ready_for_review", "converted_to_draft", "review_requested", "review_request_removed", "dequeued"}
	comment := []string{"created", "edited", "deleted"}
	gone := []string{"deleted", "transferred"}
	return append(checkEvents(), []webhookEvent{
		{"issues", slices.Concat(thread, gone), (*payload).threadSignals},
		{"issue_comment", comment, (*payload).commentSignals},
		{"pull_request", slices.Concat(thread, pull), (*payload).pullSignals},
		{"pull_request_review", []string{"submitted", "edited", "dismissed"}, (*payload).reviewSignals},
		{"pull_request_review_comment", comment, (*payload).commentSignals},
		{"discussion", slices.Concat(thread, gone, []string{"created", "answered", "unanswered"}), (*payload).threadSignals},
		{"discussion_comment", comment, (*payload).commentSignals},
		{"workflow_run", []string{"requested", "in_progress", "completed"}, (*payload).runSignals},
		{"deployment_review", []string{"requested", "approved", "rejected"}, (*payload).deploymentReviewSignals},
		{"deployment_status", []string{"created"}, (*payload).deploymentStatusSignals},
		{"dependabot_alert", alertActions(), alertSignals(item.Dependabot)},
		{"code_scanning_alert", alertActions(), alertSignals(item.CodeScanning)},
		{"secret_scanning_alert", alertActions(), alertSignals(item.SecretScanning)},
		{"repository_advisory", []string{"reported", "published"}, (*payload).advisorySignals},
		// These tell only of [Delivery.Repo].
		{"repository", []string{"deleted", "privatized", "publicized", "renamed", "transferred"}, func(*payload) []item.Signal { return nil }},
	}...)
}

func findEvent(name, action string) (webhookEvent, bool) {
	for _, e := range webhookEvents {
		if e.name == name {
			return e, slices.Contains(e.actions, action)
		}
	}
	return webhookEvent{}, false
}

// Parse reads a webhook's JSON. An event that pager has no use for is no error.
func Parse(name string, body []byte) (Delivery, error) {
	var p payload
	if err := decode(body, &p); err != nil {
		return Delivery{}, fmt.Errorf("the body is not JSON: %w", err)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return Delivery{}, errors.New("the body is not a JSON object")
	}
	d := Delivery{
		Event: cut(strings.TrimSuffix(name+"."+p.Action, "."), 60),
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
	return d, nil
}

// decode passes over a field of an unexpected type, since other events use the
// same names for other things. The remaining fields are still filled.
func decode[T any](data []byte, into T) error {
	err := json.Unmarshal(data, into)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}
