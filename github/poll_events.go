package github

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// An issueEvent is something other than a comment that was done in an issue or a
// pull request. Most are named as the webhooks' actions are.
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

// renews reports whether e makes a request that other, in the same second, takes back.
func (e issueEvent) renews(other issueEvent) bool {
	undoes := e.Event == "assigned" && other.Event == "unassigned" || e.Event == "review_requested" && other.Event == "review_request_removed"
	return undoes && e.Created.Equal(other.Created.Time) && e.Assignee == other.Assignee && e.Reviewer == other.Reviewer && e.Team == other.Team
}

// events returns the repository's events since the last look, by thread. A first
// look takes the newest hundred.
func (l *poller) events(ctx context.Context) (map[int][]issueEvent, error) {
	events := map[int][]issueEvent{}
	_, err := scan(ctx, l, inRepo(l.repo, "/issues/events?per_page=100"), "", func(page []issueEvent) (more bool) {
		for _, e := range page {
			if more = !e.Created.Before(l.from.Since); more {
				events[e.Issue.Number] = append(events[e.Issue.Number], e)
			}
		}
		return more && !l.first()
	})
	return events, ignoreDenied(err)
}

func (s *threadReader) addEvents(events []issueEvent) {
	if s.first() {
		events = append(events, s.olderRequests(events)...)
	}
	for i, e := range events {
		switch e.Event {
		case "closed", "reopened", "ready_for_review", "assigned", "unassigned", "review_requested", "review_request_removed":
			p := s.payload(e.Event)
			p.Assignee, p.RequestedReviewer, p.RequestedTeam = e.Assignee, e.Reviewer, e.Team
			p.Sender = cmp.Or(e.Assigner, e.Requester, e.Actor) // the actor of an assignment can be the assignee
			t, _ := p.thread()
			t.Updated = e.Created
			signals := p.threadSignals()
			if !slices.ContainsFunc(events[:i], e.renews) && slices.ContainsFunc(events[i+1:], e.renews) {
				signals[0].Event.Seq = item.SeqEnd + 1 // it is the last of its second
			}
			s.add(slices.DeleteFunc(signals, s.heard))
		case "renamed":
			p := s.payload("edited")
			p.Changes.Title = e.Rename
			s.state = append(s.state, slices.DeleteFunc(p.pullSignals(), func(s item.Signal) bool { return s.Dependency == nil })...)
		}
	}
}

// olderRequests stands in for the standing assignments and requests for a review
// that are older than the events. They count from the thread's start.
func (s *threadReader) olderRequests(events []issueEvent) (older []issueEvent) {
	t := s.thread
	for _, u := range t.Assignees {
		older = append(older, issueEvent{Event: "assigned", Created: t.Created, Assignee: u})
	}
	for _, u := range t.Reviewers {
		older = append(older, issueEvent{Event: "review_requested", Created: t.Created, Reviewer: u})
	}
	for _, group := range t.Teams {
		older = append(older, issueEvent{Event: "review_requested", Created: t.Created, Team: group})
	}
	return slices.DeleteFunc(older, func(o issueEvent) bool {
		return slices.ContainsFunc(events, func(e issueEvent) bool {
			return e.Assignee == o.Assignee && e.Reviewer == o.Reviewer && e.Team == o.Team
		})
	})
}

// heard reports whether a webhook has told of an event. The webhook dates it by
// its thread's last change, which can be a second off and would make it news.
func (s *threadReader) heard(signal item.Signal) bool {
	d := signal.Event
	same := func(w item.Activity) bool { return w.Verb == d.Verb && w.At.Sub(d.At).Abs() <= time.Second }
	for _, ask := range s.known.Requests {
		if same(ask.Activity) && strings.EqualFold(ask.Name, d.Target) && ask.Withdrawn == d.Withdrawn {
			return true
		}
	}
	return same(s.known.OutsiderChange) || same(s.known.BotReopening)
}
