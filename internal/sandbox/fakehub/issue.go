package fakehub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Issue is an issue, or the part of a [Pull] that is one. Its methods send
// "issues" webhooks, or "pull_request" ones for a pull request.
type Issue struct {
	repo *Repo
	record
	pull     *Pull // nil for a plain issue
	number   int
	state    IssueState // without Comments
	closedAt time.Time
	comments []*comment
	movedTo  *Issue // after a transfer
}

// IssueState is a snapshot of an issue.
type IssueState struct {
	Author, Title, Body string
	Labels, Assignees   []string
	Comments            []Comment
	Closed, Deleted     bool
	ClosedBy            string
	Reason              string // state_reason
	Locked              bool
	LockReason          string
}

// OpenIssue opens an issue. Each label also sends "labeled".
func (r *Repo) OpenIssue(by, title, body string, labels ...string) *Issue {
	defer r.hub.lock()()
	i := r.newIssue(IssueState{Author: by, Title: title, Body: body, Labels: labels})
	i.emitOpened()
	return i
}

func (r *Repo) newIssue(s IssueState) *Issue {
	s.Labels = slices.Clone(s.Labels)
	i := &Issue{repo: r, record: r.newRecord(), number: r.newNumber(), state: s}
	r.issues = append(r.issues, i)
	return i
}

func (i *Issue) emitOpened() {
	i.emit("opened", i.state.Author, nil)
	for _, name := range i.state.Labels {
		i.emit("labeled", i.state.Author, object{"label": i.repo.label(name)})
	}
}

// Number returns the issue's number.
func (i *Issue) Number() int { return i.number }

// URL returns the issue's page.
func (i *Issue) URL() string {
	defer i.repo.hub.lock()()
	return i.htmlURL()
}

// State returns the issue as it is now.
func (i *Issue) State() IssueState {
	defer i.repo.hub.lock()()
	return i.snapshot()
}

func (i *Issue) snapshot() IssueState {
	s := i.state
	s.Labels = slices.Clone(s.Labels)
	s.Assignees = slices.Clone(s.Assignees)
	s.Comments = snapshots(i.comments)
	return s
}

// Close closes the issue as completed, if it is open.
func (i *Issue) Close(by string) {
	defer i.repo.hub.lock()()
	i.close(by, "completed")
}

func (i *Issue) close(by, reason string) {
	if i.state.Closed {
		return
	}
	i.state.Closed = true
	i.state.ClosedBy = by
	i.state.Reason = ifElse(i.pull == nil, reason, "")
	i.closedAt = i.repo.touch(&i.record)
	i.emit("closed", by, nil)
}

// Reopen opens the issue again, if it is closed and not merged.
func (i *Issue) Reopen(by string) {
	defer i.repo.hub.lock()()
	i.reopen(by)
}

func (i *Issue) reopen(by string) {
	if !i.state.Closed || i.merged() {
		return
	}
	i.state.Closed = false
	i.state.ClosedBy = ""
	i.state.Reason = ifElse(i.pull == nil, "reopened", "")
	i.closedAt = time.Time{}
	i.changed("reopened", by, nil)
}

// Edit replaces the title and the body.
func (i *Issue) Edit(by, title, body string) {
	defer i.repo.hub.lock()()
	i.edit(by, title, body)
}

func (i *Issue) edit(by, title, body string) {
	changes := object{}
	if title != i.state.Title {
		changes["title"] = object{"from": i.state.Title}
	}
	if body != i.state.Body {
		changes["body"] = object{"from": i.state.Body}
	}
	if len(changes) > 0 {
		i.state.Title = title
		i.state.Body = body
		i.changed("edited", by, object{"changes": changes})
	}
}

// Label adds a label.
func (i *Issue) Label(by, name string) {
	defer i.repo.hub.lock()()
	i.addLabel(by, name)
}

func (i *Issue) addLabel(by, name string) {
	if addToSet(&i.state.Labels, name) {
		i.changed("labeled", by, object{"label": i.repo.label(name)})
	}
}

// Unlabel removes a label.
func (i *Issue) Unlabel(by, name string) {
	defer i.repo.hub.lock()()
	i.removeLabel(by, name)
}

func (i *Issue) removeLabel(by, name string) (had bool) {
	if !removeFromSet(&i.state.Labels, name) {
		return false
	}
	addToSet(&i.repo.labels, name) // the repository keeps it
	i.changed("unlabeled", by, object{"label": i.repo.label(name)})
	return true
}

// Assign adds an assignee.
func (i *Issue) Assign(by, login string) {
	defer i.repo.hub.lock()()
	i.assign(by, login)
}

func (i *Issue) assign(by, login string) {
	if addToSet(&i.state.Assignees, login) {
		i.changed("assigned", by, object{"assignee": i.repo.hub.user(login)})
	}
}

// Unassign removes an assignee.
func (i *Issue) Unassign(by, login string) {
	defer i.repo.hub.lock()()
	if removeFromSet(&i.state.Assignees, login) {
		i.changed("unassigned", by, object{"assignee": i.repo.hub.user(login)})
	}
}

// Delete deletes a plain issue: it leaves the lists and its routes are 410.
func (i *Issue) Delete(by string) {
	defer i.repo.hub.lock()()
	i.state.Deleted = true
	i.changed("deleted", by, nil)
}

// Transfer moves a plain issue to another repository, where it gets a new number,
// and returns it there. Its comments go with it, and send no webhooks. Its old routes
// then redirect: 301 for GET, 307 for writes.
func (i *Issue) Transfer(by string, to *Repo) *Issue {
	defer i.repo.hub.lock()()
	i.movedTo = to.newIssue(i.state)
	for _, old := range i.comments {
		moved := to.newComment(old.Author, old.Body, 0)
		moved.issue = i.movedTo
		i.movedTo.comments = append(i.movedTo.comments, moved)
	}
	i.changed("transferred", by, object{"changes": object{"new_issue": i.movedTo.json(), "new_repository": to.json()}})
	i.movedTo.emitOpened()
	return i.movedTo
}

// redirect sends a call about a transferred issue to its new place.
func (i *Issue) redirect(c *call) reply {
	_, rest, _ := strings.Cut(c.URL.Path, "/issues/"+toString(i.number))
	location := joinURL(c.origin(), []any{"repositories", i.movedTo.repo.id, "issues", i.movedTo.number}) + rest
	c.header.Set("Location", location)
	status := ifElse(c.writes(), http.StatusTemporaryRedirect, http.StatusMovedPermanently)
	return refuse(status, "Moved Permanently").with(object{"url": location})
}

// addToSet puts a name in a set and reports whether that changed it.
func addToSet(set *[]string, name string) bool {
	if slices.Contains(*set, name) {
		return false
	}
	*set = append(*set, name)
	return true
}

// removeFromSet takes a name out of a set and reports whether that changed it.
func removeFromSet(set *[]string, name string) bool {
	had := slices.Contains(*set, name)
	*set = filter(*set, func(other string) bool { return other != name })
	return had
}

// changed moves updated_at, and sends the webhook.
func (i *Issue) changed(action, by string, extra object) {
	i.repo.touch(&i.record)
	i.emit(action, by, extra)
}

func (i *Issue) emit(action, by string, extra object) {
	i.logEvent(action, by, extra)
	if i.pull != nil {
		i.repo.emit("pull_request", action, by, i.pull.payload(action).with(extra))
		return
	}
	i.repo.emit("issues", action, by, object{"issue": i.json()}.with(extra))
}

func (i *Issue) merged() bool      { return i.pull != nil && i.pull.mergeSHA != "" }
func (i *Issue) stateName() string { return ifElse(i.state.Closed, "closed", "open") }

func (i *Issue) htmlURL() string {
	return i.repo.htmlURL(ifElse(i.pull == nil, "issues", "pull"), i.number)
}

func (r *Repo) label(name string) object {
	return identity("LA", r.hub.idOf("label", name)).with(object{"name": name, "color": "ededed", "default": false})
}

// commonJSON holds the fields that an issue and a pull request share.
func (i *Issue) commonJSON() object {
	r, s := i.repo, i.state
	return r.authoredJSON(s.Author, s.Body).with(object{
		"number": i.number, "title": s.Title, "state": i.stateName(), "locked": s.Locked, "html_url": i.htmlURL(),
		"labels": mapSlice(s.Labels, r.label), "milestone": nil, "active_lock_reason": orNull(s.LockReason),
		"assignee": r.hub.user(cmp.Or(s.Assignees...)), "assignees": mapSlice(s.Assignees, r.hub.user),
		"created_at": i.created, "updated_at": i.updated, "closed_at": orNull(i.closedAt),
	})
}

func (i *Issue) json() object {
	body := i.commonJSON().with(identity("I", i.id)).with(object{
		"url": i.repo.apiURL("issues", i.number), "repository_url": i.repo.apiURL(),
		"comments": len(i.comments), "state_reason": orNull(i.state.Reason),
	})
	if p := i.pull; p != nil {
		body["draft"] = p.draft
		body["pull_request"] = object{"url": p.apiURL(), "html_url": i.htmlURL(), "merged_at": p.mergedAt()}
	}
	return body
}

func issueOf(c *call) *Issue {
	return find(c.repo.issues, func(i *Issue) bool { return toString(i.number) == c.PathValue("number") })
}

func withIssue(handle func(*Issue, *call) reply) handler {
	return withResource(issueOf, func(i *Issue, c *call) reply {
		if i.movedTo != nil {
			return i.redirect(c)
		}
		if !i.visible() {
			return refuse(http.StatusGone, ifElse(i.state.Deleted, "This issue was deleted", "Issues are disabled for this repo"))
		}
		return handle(i, c)
	})
}

func (i *Issue) visible() bool {
	if i.state.Deleted || i.movedTo != nil {
		return false
	}
	return i.pull != nil || i.repo.has(Issues)
}

// inState applies a list's state filter, which is "open" by default.
func (i *Issue) inState(c *call) bool {
	return i.visible() && oneOf(cmp.Or(c.query("state"), "open"), "all", i.stateName())
}

func listIssues(c *call) reply {
	issues := filter(c.repo.issues, func(i *Issue) bool { return i.inState(c) })
	return pageSince(c, sorted(c, issues, "desc"), (*Issue).restJSON)
}

// restJSON is the issue with the field that webhooks lack.
func (i *Issue) restJSON() object {
	return i.json().with(object{"closed_by": i.repo.hub.user(i.state.ClosedBy)})
}

func (i *Issue) get(*call) reply { return ok(i.restJSON()) }

type issueUpdate struct {
	Title, Body *string
	State       string
	Reason      string `json:"state_reason"`
}

func (i *Issue) patch(c *call, in issueUpdate) reply {
	by := c.token.Login
	switch {
	case c.access(i.repo) < writeAccess && lower(by) != lower(i.state.Author):
		return mustHaveRights()
	case !oneOf(in.State, "", "open", "closed"):
		return invalid("%s is not a possible state.", in.State)
	case !oneOf(in.Reason, "", "completed", "not_planned", "duplicate", "reopened"):
		return invalid("%s is not a possible state_reason.", in.Reason)
	case in.State == "open" && i.merged():
		return validationFailed("PullRequest", "state", "state cannot be changed. The pull request has been merged.")
	}
	i.edit(by, *cmp.Or(in.Title, &i.state.Title), *cmp.Or(in.Body, &i.state.Body))
	switch in.State {
	case "closed":
		i.close(by, cmp.Or(in.Reason, "completed"))
	case "open":
		i.reopen(by)
	}
	return i.get(c)
}
