package github

import (
	"cmp"
	"time"

	"github.com/pager/pager/internal/markdown"
	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// A comment is a comment of any kind, or a review, in JSON.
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

	// Only a comment in a review has these. Its line moves with each push, and its original line never does.
	Path         string `json:"path"`
	Line         int    `json:"line"`
	OriginalLine int    `json:"original_line"`

	// Only a review has these.
	State     string    `json:"state"`
	Commit    string    `json:"commit_id"`
	Submitted timestamp `json:"submitted_at"`
}

// commentSignals translates an event about a comment of any kind.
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
	s.Event.Assignees = t.assignees()
	if p.Issue == nil {
		s.Event.Root = cmp.Or(c.InReplyTo, c.Parent, c.ID)
	}
	return []item.Signal{s}
}

// reviewSignals translates an event about a review.
func (p *payload) reviewSignals() []item.Signal {
	if p.Action != "edited" || p.Pull == nil {
		return p.submittedReviewSignals()
	}
	s := p.Pull.signal(item.KindPull, p.Repository.repo(), item.SeqChange)
	s.Event = p.editEvent(p.Review, p.Pull.Updated)
	return []item.Signal{s}
}

// editEvent returns the event of an edited comment. It mentions only the names that the edit added.
func (p *payload) editEvent(c comment, at timestamp) *item.ThreadEvent {
	event := c.event(item.Mentioned, at)
	event.Mentions = p.addedMentions(event.Mentions)
	event.Content.Seq = item.SeqChange
	event.Content.Changed = true
	return event
}

func (c comment) event(verb item.Verb, at timestamp) *item.ThreadEvent {
	body := markdown.ParseComment(c.Body)
	version := c.version(item.SeqFirst, body)
	event := &item.ThreadEvent{
		Activity: item.Activity{
			Stamp: item.Stamp{At: at.Time, Seq: c.ID},
			Verb:  verb, By: c.User.actor(c.Association), Text: version.Body, URL: c.URL, Node: c.Node, Review: c.Review,
			Path: truncate.Runes(c.Path, maxTitle), Line: cmp.Or(c.OriginalLine, c.Line),
		},
		Comment: c.ID, Content: version, Mentions: body.Mentions(),
	}
	if verb == item.Commented || verb == item.Reviewed {
		event.Thanks = isOnlyThanks(body)
		event.Command = isOnlyCommands(body)
	}
	if c.State != "" { // c is itself a review
		event.Review = c.ID
	}
	if verb == item.ReviewDismissed {
		event.Mentions = nil
		event.Seq++ // sort the dismissal after the review itself, and before any later one
	}
	if marker := markerPattern.FindStringSubmatch(c.Body); marker != nil {
		event.ActionKey = marker[1]
		event.OnBehalfOf = marker[2]
	}
	return event
}

// text returns what a comment says. A review has no updated_at, so all its versions have
// the same time and only seq orders them.
func (c comment) text(seq int64) item.Text { return c.version(seq, markdown.ParseComment(c.Body)) }

// version is [comment.text] for a body that has been parsed.
func (c comment) version(seq int64, body markdown.Document) item.Text {
	return item.Text{
		Stamp: item.Stamp{At: newest(c.Created, c.Updated, c.Submitted), Seq: seq},
		Body:  body.Excerpt(), Changed: c.Updated.After(c.Created.Time),
	}
}

// deletedText stands for a comment that was found deleted at the given time.
func deletedText(at time.Time, review int64) item.Text {
	return item.Text{Stamp: item.Stamp{At: at}, State: item.TextDeleted, Changed: true, Review: review}
}
