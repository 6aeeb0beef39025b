package github

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// An issueEvent is something other than a comment that was done in an issue or a pull
// request. Most have the same name as the action of the matching webhook.
type issueEvent struct {
	Event     string               `json:"event"`
	Created   timestamp            `json:"created_at"`
	Issue     struct{ Number int } `json:"issue"`
	Actor     user                 `json:"actor"`
	Assigner  user                 `json:"assigner"`
	Assignee  user                 `json:"assignee"`
	Requester user                 `json:"review_requester"`
	Reviewer  user                 `json:"requested_reviewer"`
	Team      team                 `json:"requested_team"`
	Rename    *change              `json:"rename"`
}

// sameTarget reports whether two events concern the same assignee, reviewer or team.
func (e issueEvent) sameTarget(other issueEvent) bool {
	return e.Assignee == other.Assignee && e.Reviewer == other.Reviewer && e.Team == other.Team
}

// isUndoneBy reports whether e is a request that other withdraws, within the same second.
func (e issueEvent) isUndoneBy(other issueEvent) bool {
	unassigns := e.Event == "assigned" && other.Event == "unassigned"
	removesReviewer := e.Event == "review_requested" && other.Event == "review_request_removed"
	if !unassigns && !removesReviewer {
		return false
	}
	return e.Created.Equal(other.Created.Time) && e.sameTarget(other)
}

// listIssueEvents returns the repository's events since the last poll, newest first, by
// the number of their thread. A first poll takes the newest hundred, unless they cannot matter
// to any of the threads. That saves a third of its calls in a quiet repository.
func (p *poller) listIssueEvents(ctx context.Context, threads []thread) (map[int][]issueEvent, error) {
	if p.isFirstPoll() && !slices.ContainsFunc(threads, p.mayDependOnEvents) {
		return nil, nil
	}
	events := map[int][]issueEvent{}
	_, err := scan(ctx, p, inRepo(p.repo, "/issues/events?per_page=100"), "", func(page []issueEvent) (more bool) {
		for _, e := range page {
			more = !e.Created.Before(p.cursor.Since)
			if more {
				events[e.Issue.Number] = append(events[e.Issue.Number], e)
			}
		}
		return more && !p.isFirstPoll()
	})
	return events, ignoreDenied(err)
}

// mayDependOnEvents reports whether the past events of an open thread can change whose turn it is.
func (p *poller) mayDependOnEvents(t thread) bool {
	if t.AsPull != nil || len(t.Assignees) > 0 || t.StateReason == "reopened" {
		return true
	}
	// A webhook may have told of an assignment that has since been withdrawn.
	stored, err := p.store.Item(item.ThreadID(item.KindIssue, p.repo.ID, t.Number))
	return err != nil || stored.Thread != nil
}

// addIssueEvents adds the signals of the thread's events, which come newest first.
func (r *threadReader) addIssueEvents(events []issueEvent) {
	if r.poller.isFirstPoll() {
		events = append(events, r.requestsOlderThan(events)...)
	}
	for i, e := range events {
		switch e.Event {
		case "closed", "reopened", "ready_for_review", "assigned", "unassigned", "review_requested", "review_request_removed":
			signals := r.issueEventSignals(e)
			newer, older := events[:i], events[i+1:]
			if slices.ContainsFunc(older, e.isUndoneBy) && !slices.ContainsFunc(newer, e.isUndoneBy) {
				// The request was withdrawn and made again within one second. A withdrawal
				// normally sorts last in its second, but here the request must.
				signals[0].Event.Seq = item.SeqEnd + 1
			}
			r.addEvents(slices.DeleteFunc(signals, r.cameByWebhook))
		case "added_to_merge_queue":
			e.Event = "enqueued"
			r.addEvents(slices.DeleteFunc(r.issueEventSignals(e), r.cameByWebhook))
		case "removed_from_merge_queue":
			e.Event = "dequeued"
			r.addEvents(slices.DeleteFunc(r.issueEventSignals(e), r.cameByWebhook))
		case "renamed":
			// A new title can move a bot's pull request to another dependency update.
			webhook := r.newPayload("edited")
			webhook.Changes.Title = e.Rename
			for _, signal := range webhook.pullSignals() {
				if signal.Dependency != nil {
					r.state = append(r.state, signal)
				}
			}
		}
	}
}

// issueEventSignals returns the signals of the webhook that matches an event.
func (r *threadReader) issueEventSignals(e issueEvent) []item.Signal {
	webhook := r.newPayload(e.Event)
	webhook.Assignee = e.Assignee
	webhook.RequestedReviewer = e.Reviewer
	webhook.RequestedTeam = e.Team
	webhook.Sender = cmp.Or(e.Assigner, e.Requester, e.Actor) // GitHub can give the assignee as the actor
	t, _ := webhook.thread()
	t.Updated = e.Created
	return webhook.threadSignals()
}

// requestsOlderThan makes up an event for each present assignee and requested reviewer
// that the listed events do not cover. Each is dated at the thread's creation.
func (r *threadReader) requestsOlderThan(events []issueEvent) []issueEvent {
	t := r.thread
	var requests []issueEvent
	for _, assignee := range t.Assignees {
		requests = append(requests, issueEvent{Event: "assigned", Created: t.Created, Assignee: assignee})
	}
	for _, reviewer := range t.Reviewers {
		requests = append(requests, issueEvent{Event: "review_requested", Created: t.Created, Reviewer: reviewer})
	}
	for _, team := range t.Teams {
		requests = append(requests, issueEvent{Event: "review_requested", Created: t.Created, Team: team})
	}
	return slices.DeleteFunc(requests, func(request issueEvent) bool { return slices.ContainsFunc(events, request.sameTarget) })
}

// cameByWebhook reports whether the stored thread already has a signal's event. A webhook
// dates an event by its thread's updated_at, which can differ by a second from the
// event's own time. Without this test, such an event would page twice.
func (r *threadReader) cameByWebhook(signal item.Signal) bool {
	event := signal.Event
	return slices.ContainsFunc(r.stored.Timeline, func(stored item.Entry) bool {
		sameAct := stored.Verb == event.Verb && strings.EqualFold(stored.Target, event.Target) && stored.Withdrawn == event.Withdrawn
		return sameAct && stored.At.Sub(event.At).Abs() <= time.Second
	})
}
