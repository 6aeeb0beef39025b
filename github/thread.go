package github

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/markdown"
	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// A thread is an issue, a pull request or a discussion in JSON.
type thread struct {
	Node        string    `json:"node_id"`
	Number      int       `json:"number"`
	Title       string    `json:"title"`
	Body        string    `json:"body"`
	URL         string    `json:"html_url"`
	User        user      `json:"user"`
	Association string    `json:"author_association"`
	State       string    `json:"state"`
	StateReason string    `json:"state_reason"`
	Draft       bool      `json:"draft"`
	Labels      []label   `json:"labels"`
	Created     timestamp `json:"created_at"`
	Updated     timestamp `json:"updated_at"`
	Closed      timestamp `json:"closed_at"`
	Answered    timestamp `json:"answer_chosen_at"`

	Assignees []user `json:"assignees"`
	Comments  *int   `json:"comments"` // how many

	// AsPull is set on an issue that is really a pull request.
	AsPull *struct {
		MergedAt timestamp `json:"merged_at"`
	} `json:"pull_request"`
	pullFields

	parsedBody markdown.Document // see [thread.body]
}

// body returns the thread's text, which it parses only once.
func (t *thread) body() markdown.Document {
	if t.parsedBody == nil {
		t.parsedBody = markdown.ParseComment(t.Body)
	}
	return t.parsedBody
}

// A label is a label's name. In JSON it is an object with a name, or only the name.
type label string

func (l *label) UnmarshalJSON(data []byte) error {
	var object struct{ Name string }
	if json.Unmarshal(data, &object.Name) != nil {
		_ = json.Unmarshal(data, &object) // anything else gives an empty name
	}
	*l = label(object.Name)
	return nil
}

// signal returns the signal of the thread's own fields. seq orders it among the signals of its second.
func (t *thread) signal(kind item.Kind, repo item.Repo, seq int64) item.Signal {
	stamp := item.Stamp{At: t.Updated.Time, Seq: seq}
	header := item.ThreadHeader{
		Stamp: stamp, Node: t.Node, Title: truncate.Runes(t.Title, maxTitle), Text: t.body().Excerpt(), URL: t.URL,
		Author: t.User.actor(t.Association), Draft: t.Draft, Created: t.Created.Time,
	}
	header.Author.Updater = t.isByRenovate()
	for _, label := range t.Labels {
		header.Labels = append(header.Labels, string(label))
	}
	header.Ended = t.ended()
	if header.Ended != "" {
		header.EndedAt = newest(t.Closed, t.Answered)
		header.Seq = max(seq, item.SeqEnd)
	}
	return item.Signal{Kind: kind, Repo: repo, Facts: item.Facts{
		Thread: &item.Thread{Number: t.Number, Header: header, Pull: t.pull(stamp)},
	}}
}

// readSignal returns the signal of a thread that was read from the API at the given time.
func (t *thread) readSignal(kind item.Kind, repo item.Repo, at time.Time) item.Signal {
	signal := t.signal(kind, repo, item.SeqRead(at))
	signal.FromAPI = true
	return signal
}

func (t *thread) hasComments() bool { return t.Comments != nil && *t.Comments > 0 }

func (t *thread) assignees() (logins []string) {
	for _, assignee := range t.Assignees {
		logins = append(logins, assignee.Login)
	}
	return logins
}

// ended returns how the thread ended, or "" if it is open.
func (t *thread) ended() item.Verb {
	listedAsMerged := t.AsPull != nil && !t.AsPull.MergedAt.IsZero()
	switch {
	case t.Merged || !t.MergedAt.IsZero() || listedAsMerged:
		return item.Merged
	case !t.Answered.IsZero():
		return item.Answered
	case t.State == "closed":
		return item.Closed
	default:
		return ""
	}
}

// thread returns the thread that the payload is about, or nil.
func (p *payload) thread() (*thread, item.Kind) {
	switch {
	case p.Pull != nil:
		return p.Pull, item.KindPull
	case p.Issue != nil && p.Issue.AsPull != nil:
		return p.Issue, item.KindPull
	case p.Issue != nil:
		return p.Issue, item.KindIssue
	default:
		return p.Discussion, item.KindDiscussion
	}
}

// threadSignals translates an event about the thread itself.
func (p *payload) threadSignals() []item.Signal {
	t, kind := p.thread()
	if t == nil {
		return nil
	}
	signal := t.signal(kind, p.Repository.repo(), p.seq())
	header := &signal.Thread.Header
	signal.Event = p.threadEvent(t, *header)
	switch p.Action {
	case "opened":
		signal.LacksComments = kind == item.KindIssue && t.hasComments()
	case "deleted":
		header.Ended = item.Deleted
		header.Seq = item.SeqGone
		header.Title = ""
		header.Text = ""
	case "transferred":
		header.Ended = item.Moved
		header.Seq = item.SeqGone
	}
	return []item.Signal{signal}
}

// threadEvent returns what was done and by whom. It returns nil for an action that only
// changes the thread's fields, such as a new label.
func (p *payload) threadEvent(t *thread, header item.ThreadHeader) *item.ThreadEvent {
	event := &item.ThreadEvent{Activity: item.Activity{Stamp: header.Stamp, By: header.Author, URL: t.URL}}
	if p.Sender.Login != "" && !strings.EqualFold(p.Sender.Login, header.Author.Login) {
		// Payloads give no association for the sender, but only a maintainer can change
		// somebody else's thread.
		event.By = p.Sender.actor("COLLABORATOR")
	}

	switch p.Action {
	case "opened", "created":
		event.Activity = item.Activity{Stamp: item.Stamp{At: header.Created}, Verb: item.Opened, By: header.Author, URL: t.URL}
		event.Mentions = t.body().Mentions()
	case "edited":
		event.Verb = item.Mentioned
		event.Mentions = p.addedMentions(t.body().Mentions())
	case "reopened":
		event.Verb = item.Reopened
	case "ready_for_review":
		event.Verb = item.MarkedReady
		if event.By.Bot {
			event.By = header.Author // it is the author who waits for a review
		}
	case "synchronize":
		event.Verb = item.Pushed
		isAuthorOrOwner := event.By == header.Author || strings.EqualFold(event.By.Login, p.Repository.owner())
		if t.fork() && !isAuthorOrOwner {
			event.By.Maintainer = false // anyone who works on the fork can push to it
		}
	case "enqueued":
		event.Verb = item.Enqueued
	case "dequeued":
		if slices.Contains([]string{"MERGE", "MERGED", "ALREADY_MERGED"}, strings.ToUpper(p.Reason)) {
			return nil // it left the queue by being merged
		}
		event.Verb = item.Dequeued
	case "closed", "answered":
		event.Verb = cmp.Or(header.Ended, item.Closed)
		event.Assignees = t.assignees()
		if p.Sender.Login == "" {
			event.By = p.Sender.actor("") // a deleted account, which must not pass for the author
		}
	case "deleted":
		event.Verb = item.Deleted
	case "transferred":
		event.Verb = item.Moved
	case "assigned", "unassigned":
		event.Verb = item.Assigned
		event.Target = p.Assignee.Login
		event.Withdrawn = p.Action == "unassigned"
	case "review_requested", "review_request_removed":
		event.Verb = item.AskedForReview
		event.Target = p.reviewer()
		event.Withdrawn = p.Action == "review_request_removed"
	default:
		return nil
	}
	if event.Withdrawn {
		event.Seq = item.SeqEnd
	}
	return event
}

// seq orders the event among those of the same second. GitHub's times have no finer unit.
func (p *payload) seq() int64 {
	if p.Action == "opened" || p.Action == "created" {
		return item.SeqFirst
	}
	return item.SeqChange
}

// reviewer returns the login, or the org/slug of the team, that a review was requested from.
func (p *payload) reviewer() string {
	if slug := p.RequestedTeam.Slug; slug != "" {
		return p.Repository.owner() + "/" + slug
	}
	return p.RequestedReviewer.Login
}

// addedMentions returns those of a body's mentions that an edit put there.
func (p *payload) addedMentions(mentions []string) []string {
	if p.Changes.Body == nil {
		return nil
	}
	before := markdown.ParseComment(p.Changes.Body.From).Mentions()
	return slices.DeleteFunc(mentions, func(name string) bool { return slices.Contains(before, name) })
}
