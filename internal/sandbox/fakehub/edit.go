package fakehub

import "net/http"

// commentRoutes serve one comment or review by its id. The patterns have a {kind}
// because /issues/comments/{id} would conflict with /issues/{number}/comments.
func commentRoutes() []route {
	return []route{
		{http.MethodGet, "/issues/{kind}/{id}", Issues, readAccess, getIssueComment},
		{http.MethodGet, "/pulls/{kind}/{id}", PullRequests, readAccess, getLineComment},
		{http.MethodGet, "/pulls/{number}/reviews/{id}", PullRequests, readAccess, withResource(pullOf, (*Pull).getReview)},
	}
}

func commentOf(c *call, comments []*comment) *comment {
	return find(comments, func(m *comment) bool { return c.PathValue("kind") == "comments" && toString(m.id) == c.PathValue("id") })
}

func getIssueComment(c *call) reply {
	for _, i := range filter(c.repo.issues, (*Issue).visible) {
		if m := commentOf(c, i.comments); m != nil {
			return ok(m.issueCommentJSON())
		}
	}
	return notFound()
}

func getLineComment(c *call) reply {
	for _, p := range c.repo.pulls() {
		if m := commentOf(c, p.lineComments); m != nil {
			return ok(m.reviewCommentJSON())
		}
	}
	return notFound()
}

func (p *Pull) getReview(c *call) reply {
	v := find(p.reviews, func(v *review) bool { return toString(v.id) == c.PathValue("id") })
	if v == nil {
		return notFound()
	}
	return ok(p.reviewJSON(v))
}

// touchForEdit moves a thread's updated_at for a change to something in it.
func (r *Repo) touchForEdit(thread *record) {
	if !r.settings.QuietEdits {
		r.touch(thread)
	}
}

// editComment replaces a comment's body, and returns the webhook's "changes".
func (r *Repo) editComment(thread *record, m *comment, body string) object {
	changes := object{"changes": object{"body": object{"from": m.Body}}}
	m.Body = body
	r.touchForEdit(thread)
	r.touch(&m.record)
	return changes
}

// removeComment removes a comment from a thread's list, and returns it.
func (r *Repo) removeComment(thread *record, comments *[]*comment, id int64) *comment {
	m := mustFind(*comments, id)
	*comments = filter(*comments, func(other *comment) bool { return other != m })
	r.touchForEdit(thread)
	return m
}

// EditComment replaces a comment's body.
func (i *Issue) EditComment(by string, id int64, body string) {
	defer i.repo.hub.lock()()
	m := mustFind(i.comments, id)
	i.emitComment("edited", by, m, i.repo.editComment(&i.record, m, body))
}

// DeleteComment removes a comment.
func (i *Issue) DeleteComment(by string, id int64) {
	defer i.repo.hub.lock()()
	i.emitComment("deleted", by, i.repo.removeComment(&i.record, &i.comments, id), nil)
}

// EditReviewComment replaces the body of a comment on a line.
func (p *Pull) EditReviewComment(by string, id int64, body string) {
	defer p.repo.hub.lock()()
	m := mustFind(p.lineComments, id)
	changes := p.repo.editComment(&p.record, m, body)
	p.repo.emit("pull_request_review_comment", "edited", by, changes.with(object{
		"comment": m.reviewCommentJSON(), "pull_request": p.simpleJSON(),
	}))
}

// DeleteReviewComment removes a comment on a line.
func (p *Pull) DeleteReviewComment(by string, id int64) {
	defer p.repo.hub.lock()()
	m := p.repo.removeComment(&p.record, &p.lineComments, id)
	p.repo.emit("pull_request_review_comment", "deleted", by, object{
		"comment": m.reviewCommentJSON(), "pull_request": p.simpleJSON(),
	})
}

// EditReview replaces a review's body. A review has no updated_at, so only its body shows the edit.
func (p *Pull) EditReview(by string, id int64, body string) {
	defer p.repo.hub.lock()()
	v := mustFind(p.reviews, id)
	changes := object{"body": object{"from": v.Body}}
	v.Body = body
	p.repo.touchForEdit(&p.record)
	review := p.reviewJSON(v).with(object{"state": lower(string(v.State))})
	p.repo.emit("pull_request_review", "edited", by, object{"changes": changes, "review": review, "pull_request": p.simpleJSON()})
}

// Edit replaces the title and the body.
func (d *Discussion) Edit(by, title, body string) {
	defer d.repo.hub.lock()()
	changes := object{"title": object{"from": d.state.Title}, "body": object{"from": d.state.Body}}
	d.state.Title = title
	d.state.Body = body
	d.repo.touchForEdit(&d.record)
	d.repo.emit("discussion", "edited", by, object{"changes": changes, "discussion": d.json()})
}

// EditComment replaces a comment's body.
func (d *Discussion) EditComment(by string, id int64, body string) {
	defer d.repo.hub.lock()()
	m := mustFind(d.comments, id)
	changes := d.repo.editComment(&d.record, m, body)
	d.repo.emit("discussion_comment", "edited", by, changes.with(object{"discussion": d.json(), "comment": d.commentJSON(m)}))
}

// DeleteComment removes a comment. One that has replies stays, with an empty body.
func (d *Discussion) DeleteComment(by string, id int64) {
	defer d.repo.hub.lock()()
	m := mustFind(d.comments, id)
	deleted := d.commentJSON(m)
	if len(d.thread(id)) > 0 {
		d.repo.editComment(&d.record, m, "")
	} else {
		d.repo.removeComment(&d.record, &d.comments, id)
	}
	d.repo.emit("discussion_comment", "deleted", by, object{"discussion": d.json(), "comment": deleted})
}
