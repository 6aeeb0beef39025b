package fakehub

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const maxComment = 65536 // characters

// Comment is a comment on an issue, on a line of a pull request, or in a
// discussion.
type Comment struct {
	ID           int64
	Author, Body string
	ReplyTo      int64 // the first comment of its thread, or 0
}

type comment struct {
	Comment
	record
	issue  *Issue  // nil in a discussion
	review *review // of a comment on a line
	path   string  // likewise
	line   int
}

func (r *Repo) newComment(by, body string, replyTo int64) *comment {
	rec := r.newRecord()
	return &comment{Comment: Comment{ID: rec.id, Author: by, Body: body, ReplyTo: replyTo}, record: rec}
}

func snapshots(comments []*comment) []Comment {
	return mapSlice(comments, func(m *comment) Comment { return m.Comment })
}

// mustFind finds an item by an id that a test gave. A wrong id is a bug in the
// test, so it panics.
func mustFind[T recorded](items []T, id int64) T {
	i := slices.IndexFunc(items, func(item T) bool { return item.base().id == id })
	if i < 0 {
		panic("fakehub: nothing here has the id " + toString(id))
	}
	return items[i]
}

// Comment adds to the conversation, sends issue_comment and returns the
// comment's id.
func (i *Issue) Comment(by, body string) int64 {
	defer i.repo.hub.lock()()
	return i.comment(by, body).id
}

func (i *Issue) comment(by, body string) *comment {
	i.repo.touch(&i.record)
	m := i.repo.newComment(by, body, 0)
	m.issue = i
	i.comments = append(i.comments, m)
	i.emitComment("created", by, m, nil)
	return m
}

func (i *Issue) emitComment(action, by string, m *comment, extra object) {
	i.repo.emit("issue_comment", action, by, object{"issue": i.json(), "comment": m.issueCommentJSON()}.with(extra))
}

func (m *comment) issueCommentJSON() object {
	r := m.issue.repo
	return m.json("IC").with(r.authoredJSON(m.Author, m.Body)).with(object{
		"url": r.apiURL("issues/comments", m.id), "issue_url": r.apiURL("issues", m.issue.number),
		"html_url": m.issue.htmlURL() + "#issuecomment-" + toString(m.id),
	})
}

// listComments is always oldest first: this endpoint takes no sort.
func (i *Issue) listComments(c *call) reply {
	return pageSince(c, i.comments, (*comment).issueCommentJSON)
}

func listRepoComments(c *call) reply {
	var all []*comment
	for _, i := range filter(c.repo.issues, (*Issue).visible) {
		all = append(all, i.comments...)
	}
	return pageComments(c, all, (*comment).issueCommentJSON)
}

// pageComments answers with a page of comments. Without a sort parameter they are
// oldest first, and direction is ignored.
func pageComments(c *call, comments []*comment, render func(*comment) object) reply {
	field := c.query("sort")
	return pageSince(c, sortedBy(comments, field, field == "" || c.query("direction") == "asc"), render)
}

type newComment struct{ Body string }

// validate says why the body cannot be posted, or is "".
func (in newComment) validate() string {
	switch {
	case strings.TrimSpace(in.Body) == "":
		return "Body cannot be blank"
	case utf8.RuneCountInString(in.Body) > maxComment:
		return "Body is too long (maximum is 65536 characters)"
	}
	return ""
}

func (i *Issue) postComment(c *call, in newComment) reply {
	if why := in.validate(); why != "" {
		return validationFailed("IssueComment", "body", why)
	}
	return created(i.comment(c.token.Login, in.Body).issueCommentJSON())
}
