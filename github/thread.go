package github

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// A thread is an issue, a pull request or a discussion on the wire.
type thread struct {
	Node        string    `json:"node_id"`
	Number      int       `json:"number"`
	Title       string    `json:"title"`
	Body        string    `json:"body"`
	URL         string    `json:"html_url"`
	User        user      `json:"user"`
	Association string    `json:"author_association"`
	State       string    `json:"state"`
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
}

// A label is on the wire an object, or else only its name.
type label string

func (l *label) UnmarshalJSON(data []byte) error {
	var object struct{ Name string }
	if json.Unmarshal(data, &object.Name) != nil {
		_ = json.Unmarshal(data, &object) // one that is neither has no name
	}
	*l = label(object.Name)
	return nil
}

type comment struct {
	ID          int64     `json:"id"`
	Node        string    `json:"node_id"`
	Body        string    `json:"body"`
	URL         string    `json:"html_url"`
	User        user      `json:"user"`
	Association string    `json:"author_association"`
	Created     timestamp `json:"created_at"`
	Updated     timestamp `json:"updated_at"`
	InReplyTo   int64     `json:"in_reply_to_id"`         // in a review
	Review      int64     `json:"pull_request_review_id"` // likewise
	Parent      int64     `json:"parent_id"`              // in a discussion

	// Only a review has these.
	State     string    `json:"state"`
	Commit    string    `json:"commit_id"`
	Submitted timestamp `json:"submitted_at"`
}

// signal returns what the thread's own fields say.
func (t *thread) signal(kind item.Kind, repo item.Repo, seq int64) item.Signal {
	stamp := item.Stamp{At: t.Updated.Time, Seq: seq}
	page := item.ThreadHeader{
		Stamp: stamp, Node: t.Node, Title: cut(t.Title, maxTitle), Text: excerpt(t.Body), URL: t.URL,
		Author: t.User.actor(t.Association), Draft: t.Draft, Created: t.Created.Time,
	}
	for _, label := range t.Labels {
		page.Labels = append(page.Labels, string(label))
	}
	if page.Ended = t.ended(); page.Ended != "" {
		page.EndedAt = newest(t.Closed, t.Answered)
		page.Seq = max(seq, item.SeqEnd)
	}
	return item.Signal{Kind: kind, Repo: repo, Facts: item.Facts{
		Thread: &item.Thread{Number: t.Number, Header: page, Pull: t.pull(stamp)},
	}}
}

func (t *thread) ended() item.Verb {
	switch {
	case t.Merged || !t.MergedAt.IsZero() || t.AsPull != nil && !t.AsPull.MergedAt.IsZero():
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

// threadSignals reads an event about the thread itself.
func (p *payload) threadSignals() []item.Signal {
	t, kind := p.thread()
	if t == nil {
		return nil
	}
	s := t.signal(kind, p.Repository.repo(), p.seq())
	page := &s.Thread.Header
	// Payloads give no association for the sender. Only maintainers can change
	// somebody else's thread, though.
	deed := item.ThreadEvent{Activity: item.Activity{Stamp: page.Stamp, By: page.Author, URL: t.URL}}
	if p.Sender.Login != "" && !strings.EqualFold(p.Sender.Login, page.Author.Login) {
		deed.By = p.Sender.actor("COLLABORATOR")
	}

	switch p.Action {
	case "opened", "created":
		deed.Activity = item.Activity{Stamp: item.Stamp{At: page.Created}, Verb: item.Opened, By: page.Author, URL: t.URL}
		deed.Mentions = mentions(t.Body)
	case "edited":
		deed.Verb, deed.Mentions = item.Mentioned, p.addedMentions(t.Body)
	case "reopened":
		deed.Verb = item.Reopened
	case "ready_for_review":
		if deed.Verb = item.MarkedReady; deed.By.Bot {
			deed.By = page.Author // it is the author's work that waits
		}
	case "synchronize":
		deed.Verb = item.Pushed
		if owner, _, _ := strings.Cut(p.Repository.Name, "/"); t.fork() && deed.By != page.Author && !strings.EqualFold(deed.By.Login, owner) {
			deed.By.Maintainer = false // anyone who works on the fork can push to it
		}
	case "dequeued":
		if slices.Contains([]string{"MERGE", "MERGED", "ALREADY_MERGED"}, strings.ToUpper(p.Reason)) {
			return []item.Signal{s} // it left the queue by being merged
		}
		deed.Verb = item.Dequeued
	case "closed", "answered":
		if deed.Verb = cmp.Or(page.Ended, item.Closed); p.Sender.Login == "" {
			deed.By = p.Sender.actor("")
		}
	case "deleted":
		deed.Verb, page.Ended, page.Seq = item.Deleted, item.Deleted, item.SeqGone
		page.Title, page.Text = "", ""
	case "transferred":
		deed.Verb, page.Ended, page.Seq = item.Moved, item.Moved, item.SeqGone
	case "assigned", "unassigned":
		deed.Verb, deed.Target, deed.Withdrawn = item.Assigned, p.Assignee.Login, p.Action == "unassigned"
	case "review_requested", "review_request_removed":
		deed.Verb, deed.Target, deed.Withdrawn = item.AskedForReview, p.reviewer(), p.Action != "review_requested"
	default:
		return []item.Signal{s}
	}
	if deed.Withdrawn {
		deed.Seq = item.SeqEnd
	}
	s.Event = &deed
	return []item.Signal{s}
}

// seq places the event among those of its second.
func (p *payload) seq() int64 {
	if p.Action == "opened" || p.Action == "created" {
		return item.SeqFirst
	}
	return item.SeqChange
}

func (p *payload) reviewer() string {
	if slug := p.RequestedTeam.Slug; slug != "" {
		org, _, _ := strings.Cut(p.Repository.Name, "/")
		return org + "/" + slug
	}
	return p.RequestedReviewer.Login
}

// addedMentions returns the names that an edit put into a body.
func (p *payload) addedMentions(body string) []string {
	if p.Changes.Body == nil {
		return nil
	}
	before := mentions(p.Changes.Body.From)
	return slices.DeleteFunc(mentions(body), func(name string) bool { return slices.Contains(before, name) })
}

// commentSignals reads an event about a comment of any kind.
func (p *payload) commentSignals() []item.Signal {
	t, kind := p.thread()
	if t == nil {
		return nil
	}
	c := p.Comment
	s := t.signal(kind, p.Repository.repo(), item.SeqChange)
	switch p.Action {
	case "edited":
		s.Event = p.editEvent(c, c.Updated)
	case "deleted":
		s.Thread.Texts = map[int64]item.Text{c.ID: deletedText(newest(c.Updated, t.Updated), c.Review)}
		return []item.Signal{s}
	default:
		s.Event = c.event(item.Commented, c.Created)
	}
	if p.Issue == nil {
		s.Event.Root = cmp.Or(c.InReplyTo, c.Parent, c.ID)
	}
	return []item.Signal{s}
}

// reviewSignals reads an event about a review.
func (p *payload) reviewSignals() []item.Signal {
	if p.Action != "edited" || p.Pull == nil {
		return p.submittedReviewSignals()
	}
	s := p.Pull.signal(item.KindPull, p.Repository.repo(), item.SeqChange)
	s.Event = p.editEvent(p.Review, p.Pull.Updated)
	return []item.Signal{s}
}

// editEvent returns the edit of a comment, which calls only for those whose names it adds.
func (p *payload) editEvent(c comment, at timestamp) *item.ThreadEvent {
	deed := c.event(item.Mentioned, at)
	deed.Mentions = p.addedMentions(c.Body)
	deed.Content.Seq, deed.Content.Changed = item.SeqChange, true
	return deed
}

func (c comment) event(verb item.Verb, at timestamp) *item.ThreadEvent {
	version := c.text(item.SeqFirst)
	deed := &item.ThreadEvent{
		Activity: item.Activity{
			Stamp: item.Stamp{At: at.Time, Seq: c.ID},
			Verb:  verb, By: c.User.actor(c.Association), Text: version.Body, URL: c.URL, Node: c.Node, Review: c.Review,
		},
		Comment: c.ID, Content: version, Mentions: mentions(c.Body),
	}
	if c.State != "" {
		deed.Review = c.ID
	}
	if verb == item.ReviewDismissed {
		deed.Mentions = nil
		deed.Seq++ // it outranks that review, and no later one
	}
	if mark := markerPattern.FindStringSubmatch(c.Body); mark != nil {
		deed.ActionKey, deed.OnBehalfOf = mark[1], mark[2]
	}
	return deed
}

// text returns what a comment says. A review has no updated_at, so all its
// versions are of one second.
func (c comment) text(seq int64) item.Text {
	return item.Text{
		Stamp: item.Stamp{At: newest(c.Created, c.Updated, c.Submitted), Seq: seq},
		Body:  excerpt(c.Body), Changed: c.Updated.After(c.Created.Time),
	}
}

// deletedText stands for a comment that was found deleted at the given time.
func deletedText(at time.Time, review int64) item.Text {
	return item.Text{Stamp: item.Stamp{At: at}, State: item.TextDeleted, Changed: true, Review: review}
}
