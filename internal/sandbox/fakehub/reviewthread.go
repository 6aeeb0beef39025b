package fakehub

// SetResolved resolves the review thread that begins with a comment, or takes that back.
// As on GitHub, it leaves the pull request's updated_at as it is.
func (p *Pull) SetResolved(by string, first int64, resolved bool) {
	defer p.repo.hub.lock()()
	if p.resolved == nil {
		p.resolved = map[int64]bool{}
	}
	p.resolved[first] = resolved
	thread := object{"node_id": nodeID("PRRT", first), "comments": mapSlice(p.reviewThread(first), (*comment).reviewCommentJSON)}
	p.repo.emit("pull_request_review_thread", ifElse(resolved, "resolved", "unresolved"), by, object{
		"thread": thread, "pull_request": p.simpleJSON(),
	})
}

func (p *Pull) reviewThread(first int64) []*comment {
	return filter(p.lineComments, func(m *comment) bool { return m.id == first || m.ReplyTo == first })
}

func (p *Pull) reviewThreadsNode(args object) (any, error) {
	firsts := filter(p.lineComments, func(m *comment) bool { return m.ReplyTo == 0 })
	return connection(firsts, args, func(first *comment) object {
		comments := func(args object) (any, error) {
			return connection(p.reviewThread(first.id), args, func(m *comment) object {
				return m.node("PullRequestReviewComment", "PRRC")
			})
		}
		return object{
			"__typename": "PullRequestReviewThread", "id": nodeID("PRRT", first.id),
			"isResolved": p.resolved[first.id], "comments": resolver(comments),
		}
	})
}
