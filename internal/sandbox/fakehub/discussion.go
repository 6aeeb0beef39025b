package fakehub

import "time"

// Discussion is a discussion in a category that takes answers. It has no REST
// routes. GraphQL serves addDiscussionComment, node(id), viewer and
// repository(owner, name) with its discussion(number) and discussions; the
// fields are in schema.go, and asking for any other is an error.
type Discussion struct {
	repo *Repo
	record
	number     int
	state      DiscussionState // without Comments
	closedAt   time.Time
	answeredAt time.Time
	answeredBy string
	comments   []*comment
}

// DiscussionState is a snapshot of a discussion.
type DiscussionState struct {
	Author, Title, Body string
	Comments            []Comment // replies too, oldest first
	Answer              int64     // the chosen comment, or 0
	Closed              bool
}

// OpenDiscussion starts a discussion and sends discussion "created".
func (r *Repo) OpenDiscussion(by, title, body string) *Discussion {
	defer r.hub.lock()()
	d := &Discussion{
		repo: r, record: r.newRecord(), number: r.newNumber(), state: DiscussionState{Author: by, Title: title, Body: body},
	}
	r.discussions = append(r.discussions, d)
	r.emit("discussion", "created", by, object{"discussion": d.json()})
	return d
}

// Number returns the discussion's number.
func (d *Discussion) Number() int { return d.number }

// NodeID returns the discussion's id in GraphQL.
func (d *Discussion) NodeID() string { return nodeID("D", d.id) }

// URL returns the discussion's page.
func (d *Discussion) URL() string {
	defer d.repo.hub.lock()()
	return d.htmlURL()
}

// State returns the discussion as it is now.
func (d *Discussion) State() DiscussionState {
	defer d.repo.hub.lock()()
	s := d.state
	s.Comments = snapshots(d.comments)
	return s
}

// Comment sends discussion_comment "created" and returns the comment's id.
// replyTo is a top-level comment, or 0 to make one.
func (d *Discussion) Comment(by, body string, replyTo int64) int64 {
	defer d.repo.hub.lock()()
	return d.comment(by, body, replyTo).id
}

func (d *Discussion) comment(by, body string, replyTo int64) *comment {
	d.repo.touch(&d.record)
	m := d.repo.newComment(by, body, replyTo)
	d.comments = append(d.comments, m)
	d.repo.emit("discussion_comment", "created", by, object{"discussion": d.json(), "comment": d.commentJSON(m)})
	return m
}

// Answer chooses a comment as the answer and sends "answered". From then on
// answer_chosen_by is an object in every payload.
func (d *Discussion) Answer(by string, commentID int64) {
	defer d.repo.hub.lock()()
	answer := mustFind(d.comments, commentID)
	d.state.Answer = commentID
	d.answeredBy = by
	d.answeredAt = d.repo.touch(&d.record)
	d.repo.emit("discussion", "answered", by, object{"discussion": d.json(), "answer": d.commentJSON(answer)})
}

// Close sends "closed".
func (d *Discussion) Close(by string) { d.setClosed(by, true) }

// Reopen sends "reopened".
func (d *Discussion) Reopen(by string) { d.setClosed(by, false) }

// setClosed takes the lock.
func (d *Discussion) setClosed(by string, closed bool) {
	defer d.repo.hub.lock()()
	d.state.Closed = closed
	changedAt := d.repo.touch(&d.record)
	d.closedAt = ifElse(closed, changedAt, time.Time{})
	d.repo.emit("discussion", ifElse(closed, "closed", "reopened"), by, object{"discussion": d.json()})
}

func (d *Discussion) htmlURL() string { return d.repo.htmlURL("discussions", d.number) }

func (d *Discussion) commentURL(id int64) string {
	return d.htmlURL() + "#discussioncomment-" + toString(id)
}

// thread returns the replies to a comment; for 0, the top-level comments.
func (d *Discussion) thread(id int64) []*comment {
	return filter(d.comments, func(m *comment) bool { return m.ReplyTo == id })
}

func (d *Discussion) json() object {
	r, s := d.repo, d.state
	return d.record.json("D").with(r.authoredJSON(s.Author, s.Body)).with(object{
		"number": d.number, "title": s.Title, "html_url": d.htmlURL(), "comments": len(d.comments),
		"state": ifElse(s.Closed, "closed", "open"), "locked": false,
		"category":         object{"name": "Q&A", "slug": "q-a", "is_answerable": true},
		"answer_chosen_at": orNull(d.answeredAt), "answer_chosen_by": r.hub.user(d.answeredBy),
		"answer_html_url": ifElse[any](s.Answer == 0, nil, d.commentURL(s.Answer)),
	})
}

func (d *Discussion) commentJSON(m *comment) object {
	return m.json("DC").with(d.repo.authoredJSON(m.Author, m.Body)).with(object{
		"html_url": d.commentURL(m.id), "discussion_id": d.id,
		"parent_id": orNull(m.ReplyTo), "child_comment_count": len(d.thread(m.id)),
	})
}
