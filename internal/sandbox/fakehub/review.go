package fakehub

import (
	"cmp"
	"slices"
	"strings"
)

// ReviewState is a review's state, as the REST API spells it.
type ReviewState string

// The states of a review.
const (
	Approved         ReviewState = "APPROVED"
	ChangesRequested ReviewState = "CHANGES_REQUESTED"
	Commented        ReviewState = "COMMENTED"
	Dismissed        ReviewState = "DISMISSED"
	Pending          ReviewState = "PENDING" // posted with no event: a draft that only its author sees
)

// Review is a review of a pull request.
type Review struct {
	ID           int64
	Author, Body string
	State        ReviewState
	Commit       string
}

type review struct {
	Review
	record
}

// RequestReview asks a user for a review, or a team if who is "org/slug". A
// request ends, with no webhook of its own, when the user or a member reviews.
func (p *Pull) RequestReview(by, who string) {
	defer p.repo.hub.lock()()
	set, name, fields := p.reviewerSet(who)
	if addToSet(set, name) {
		p.changed("review_requested", by, fields)
	}
}

// RemoveReviewRequest withdraws a request made by [Pull.RequestReview].
func (p *Pull) RemoveReviewRequest(by, who string) {
	defer p.repo.hub.lock()()
	set, name, fields := p.reviewerSet(who)
	if removeFromSet(set, name) {
		p.changed("review_request_removed", by, fields)
	}
}

// reviewerSet returns the list that a user or a team goes in, its name there, and
// the webhook's field for it.
func (p *Pull) reviewerSet(who string) (set *[]string, name string, fields object) {
	if _, slug, isTeam := strings.Cut(who, "/"); isTeam {
		return &p.teams, slug, object{"requested_team": p.repo.team(slug)}
	}
	return &p.reviewers, who, object{"requested_reviewer": p.repo.hub.user(who)}
}

func (r *Repo) team(slug string) object {
	return identity("T", r.hub.idOf("team", r.owner+"/"+slug)).with(object{
		"name": slug, "slug": slug, "html_url": joinURL(WebURL, []any{"orgs", r.owner, "teams", slug}),
	})
}

// Review submits a review of the present head and returns its id.
func (p *Pull) Review(by string, state ReviewState, body string) int64 {
	defer p.repo.hub.lock()()
	return p.review(Review{Author: by, Body: body, State: state}).id
}

func (p *Pull) review(spec Review) *review {
	if spec.State != Pending {
		p.repo.touch(&p.record)
		removeFromSet(&p.reviewers, spec.Author)
		p.teams = filter(p.teams, func(slug string) bool { return !p.repo.hub.inTeam(p.repo.owner+"/"+slug, spec.Author) })
	}
	v := &review{Review: spec, record: p.repo.newRecord()}
	v.ID = v.id
	v.Commit = cmp.Or(v.Commit, p.head().sha)
	p.reviews = append(p.reviews, v)
	if v.State != Pending {
		p.emitReview("submitted", v.Author, v)
	}
	return v
}

// DismissReview makes a review count no longer.
func (p *Pull) DismissReview(by string, id int64) {
	defer p.repo.hub.lock()()
	v := mustFind(p.reviews, id)
	v.State = Dismissed
	p.repo.touch(&p.record)
	p.emitReview("dismissed", by, v)
}

// emitReview spells the state in lower case, unlike the REST API.
func (p *Pull) emitReview(action, by string, v *review) {
	body := p.reviewJSON(v).with(object{"state": lower(string(v.State)), "body": orNull(v.Body)})
	p.repo.emit("pull_request_review", action, by, object{"review": body, "pull_request": p.simpleJSON()})
}

func (p *Pull) reviewJSON(v *review) object {
	body := identity("PRR", v.id).with(p.repo.authoredJSON(v.Author, v.Body)).with(object{
		"body": v.Body, "state": v.State, "commit_id": v.Commit, "pull_request_url": p.apiURL(),
		"html_url": p.htmlURL() + "#pullrequestreview-" + toString(v.id),
	})
	if v.State != Pending {
		body["submitted_at"] = v.created
	}
	return body
}

// ReviewComment comments on a line and returns the comment's id. replyTo is the
// first comment of a thread, or 0 to start one. As on GitHub, an empty
// "commented" review is sent before it.
func (p *Pull) ReviewComment(by, body string, replyTo int64) int64 {
	defer p.repo.hub.lock()()
	return p.lineComment(by, body, replyTo).id
}

// A LineComment is a comment that starts a review thread.
type LineComment struct {
	Path string
	Line int
	Body string
}

// ReviewWithComments submits a review together with its comments on lines, and returns their ids.
func (p *Pull) ReviewWithComments(by string, state ReviewState, body string, comments ...LineComment) (ids []int64) {
	defer p.repo.hub.lock()()
	v := p.review(Review{Author: by, Body: body, State: state})
	for _, spec := range comments {
		ids = append(ids, p.commentInReview(v, spec, 0).id)
	}
	return ids
}

func (p *Pull) lineComment(by, body string, replyTo int64) *comment {
	spec := LineComment{Path: "main.go", Line: 1, Body: body}
	for _, root := range p.lineComments {
		if root.id == replyTo {
			spec.Path, spec.Line = root.path, root.line
		}
	}
	return p.commentInReview(p.review(Review{Author: by, State: Commented}), spec, replyTo)
}

func (p *Pull) commentInReview(v *review, spec LineComment, replyTo int64) *comment {
	m := p.repo.newComment(v.Author, spec.Body, replyTo)
	m.path = spec.Path
	m.line = spec.Line
	m.issue = p.Issue
	m.review = v
	p.lineComments = append(p.lineComments, m)
	p.repo.emit("pull_request_review_comment", "created", v.Author, object{
		"comment": m.reviewCommentJSON(), "pull_request": p.simpleJSON(),
	})
	return m
}

func (m *comment) reviewCommentJSON() object {
	p := m.issue.pull
	body := m.json("PRRC").with(p.repo.authoredJSON(m.Author, m.Body)).with(object{
		"url": p.repo.apiURL("pulls/comments", m.id), "html_url": p.htmlURL() + "#discussion_r" + toString(m.id),
		"pull_request_url": p.apiURL(), "pull_request_review_id": m.review.id, "commit_id": m.review.Commit,
		"path": m.path, "line": m.line, "side": "RIGHT", "diff_hunk": "@@ -0,0 +1 @@\n+package main",
	})
	if m.ReplyTo != 0 {
		body["in_reply_to_id"] = m.ReplyTo
	}
	return body
}

// reviewCounts counts the latest deciding review of each person who may write.
func (p *Pull) reviewCounts() map[ReviewState]int {
	counts, seen := map[ReviewState]int{}, []string{}
	for _, v := range slices.Backward(p.reviews) {
		decides := v.State != Commented && v.State != Pending && p.repo.access(v.Author) >= writeAccess
		if decides && addToSet(&seen, lower(v.Author)) {
			counts[v.State]++
		}
	}
	return counts
}

func (p *Pull) listReviews(c *call) reply {
	shown := filter(p.reviews, func(v *review) bool { return v.State != Pending || v.Author == c.token.Login })
	return ok(mapSlice(paginate(c, shown), p.reviewJSON))
}

type newReview struct {
	Event, Body string
	CommitID    string `json:"commit_id"`
}

// postReview accepts any of the pull request's commits as commit_id, so that field
// does not protect against a newer push.
func (p *Pull) postReview(c *call, in newReview) reply {
	states := map[string]ReviewState{"": Pending, "APPROVE": Approved, "REQUEST_CHANGES": ChangesRequested, "COMMENT": Commented}
	state := states[in.Event]
	own := lower(c.token.Login) == lower(p.state.Author)
	switch {
	case state == "":
		return invalid("%s is not a possible event.", in.Event)
	case own && state == Approved:
		return unprocessable([]string{"Review Can not approve your own pull request"})
	case own && state == ChangesRequested:
		return unprocessable([]string{"Review Can not request changes on your own pull request"})
	case in.Body == "" && (state == ChangesRequested || state == Commented):
		return unprocessable([]string{"Body is required for this event"})
	case in.CommitID != "" && !slices.ContainsFunc(p.commits, func(m commit) bool { return m.sha == in.CommitID }):
		return unprocessable([]string{"The commitOID is not part of the pull request"})
	}
	return ok(p.reviewJSON(p.review(Review{Author: c.token.Login, Body: in.Body, State: state, Commit: in.CommitID})))
}

func (p *Pull) listReviewComments(c *call) reply {
	return pageComments(c, p.lineComments, (*comment).reviewCommentJSON)
}

func listRepoReviewComments(c *call) reply {
	var all []*comment
	for _, p := range c.repo.pulls() {
		all = append(all, p.lineComments...)
	}
	return pageComments(c, all, (*comment).reviewCommentJSON)
}

func (p *Pull) postReply(c *call, in newComment) reply {
	first := find(p.lineComments, func(m *comment) bool { return toString(m.id) == c.PathValue("id") && m.ReplyTo == 0 })
	if first == nil {
		return notFound()
	}
	if why := in.validate(); why != "" {
		return validationFailed("PullRequestReviewComment", "body", why)
	}
	return created(p.lineComment(c.token.Login, in.Body, first.id).reviewCommentJSON())
}
