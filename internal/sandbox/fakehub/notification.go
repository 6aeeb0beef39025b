package fakehub

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Notification is an entry in one user's inbox on GitHub.
type Notification struct {
	Login, Type, Reason, Title string
	// Path is the subject's place under the repository in the API, such as "commits/abc".
	// Without one the subject's url is null, as it is for an invitation.
	Path string
	Done bool
}

type notification struct {
	Notification
	record
	repo *Repo
}

// Notify puts an entry in a user's inbox, or updates the one about the same subject. Issues
// and pull requests notify by themselves, so this is for any other type of subject.
func (r *Repo) Notify(n Notification) {
	defer r.hub.lock()()
	r.notify(n)
}

// Notifications returns a user's inbox, with the entries that are marked as done.
func (h *Hub) Notifications(login string) []Notification {
	defer h.lock()()
	return mapSlice(h.inbox(login), func(n *notification) Notification { return n.Notification })
}

// SetPollInterval changes X-Poll-Interval from its 60 seconds.
func (h *Hub) SetPollInterval(d time.Duration) {
	defer h.lock()()
	h.pollInterval = d
}

// Watch has a user notified of all that happens in the repository's issues and pull requests.
func (r *Repo) Watch(login string) {
	defer r.hub.lock()()
	addToSet(&r.watchers, login)
}

func (h *Hub) inbox(login string) []*notification {
	return filter(h.notifications, func(n *notification) bool { return lower(n.Login) == lower(login) })
}

func (r *Repo) notify(spec Notification) {
	n := find(r.hub.inbox(spec.Login), func(n *notification) bool {
		return n.repo == r && n.Type == spec.Type && n.Path == spec.Path
	})
	if n == nil {
		n = &notification{record: record{id: r.hub.newID()}, repo: r}
		r.hub.notifications = append(r.hub.notifications, n)
	}
	if n.Reason == "mention" { // it sticks, whatever happens later
		spec.Reason = n.Reason
	}
	n.Notification = spec
	n.updated = now()
}

// notifyOf notifies those who take part in the issue or pull request that a webhook is
// about. Nobody is notified of their own doing, of a label or of a withdrawn request.
func (r *Repo) notifyOf(action, sender string, payload object) {
	subject, isIssue := payload["issue"].(object)
	if !isIssue {
		subject, _ = payload["pull_request"].(object)
	}
	i := find(r.issues, func(i *Issue) bool { return i.number == subject["number"] })
	notifies := oneOf(action, "opened", "created", "submitted", "closed", "reopened", "assigned", "review_requested", "synchronize")
	if i == nil || !notifies {
		return
	}
	spec := Notification{Type: "Issue", Title: i.state.Title, Path: "issues/" + toString(i.number)}
	reasons := i.involved()
	if i.pull != nil {
		spec.Type = "PullRequest"
		spec.Path = "pulls/" + toString(i.number)
		for _, login := range i.pull.askedForReview() {
			reasons[login] = "review_requested"
		}
	}
	for _, login := range r.watchers {
		reasons[lower(login)] = cmp.Or(reasons[lower(login)], "subscribed")
	}
	for login, reason := range reasons {
		if login != lower(sender) && r.access(login) != noAccess {
			spec.Login = login
			spec.Reason = reason
			r.notify(spec)
		}
	}
}

// askedForReview returns the lower-case logins of the requested reviewers and of their teams' members.
func (p *Pull) askedForReview() []string {
	logins := mapSlice(p.reviewers, lower)
	for _, slug := range p.teams {
		logins = append(logins, p.repo.hub.teamMembers(p.repo.owner+"/"+slug)...)
	}
	return logins
}

var mentionedLogin = regexp.MustCompile(`(?:^|\s)@([\w-]+)`)

// involved returns the author, the assignees, and those who have commented or were
// mentioned, each with the reason for which they would be notified.
func (i *Issue) involved() map[string]string {
	texts := append([]Comment{{Author: i.state.Author, Body: i.state.Body}}, snapshots(i.comments)...)
	if i.pull != nil {
		for _, v := range i.pull.reviews {
			texts = append(texts, Comment{Author: v.Author, Body: v.Body})
		}
		texts = append(texts, snapshots(i.pull.lineComments)...)
	}
	reasons := map[string]string{}
	for _, text := range texts {
		reasons[lower(text.Author)] = "comment"
	}
	reasons[lower(i.state.Author)] = "author"
	for _, login := range i.state.Assignees {
		reasons[lower(login)] = "assign"
	}
	for _, text := range texts {
		if !strings.Contains(text.Body, "@") { // much quicker than the pattern
			continue
		}
		for _, match := range mentionedLogin.FindAllStringSubmatch(text.Body, -1) {
			reasons[lower(match[1])] = "mention"
		}
	}
	return reasons
}

// classicOnly refuses all but a classic token that has a scope for notifications.
func classicOnly(handle handler) handler {
	return func(c *call) reply {
		switch {
		case c.token.Scopes == nil:
			return refuse(http.StatusForbidden, c.notAccessible())
		case !slices.Contains(c.token.Scopes, "repo") && !slices.Contains(c.token.Scopes, "notifications"):
			return refuse(http.StatusForbidden, "Missing the 'notifications' scope")
		}
		return handle(c)
	}
}

// listNotifications is newest first, with 50 at most on a page. It leaves out what is done.
func listNotifications(c *call) reply {
	shown := filter(c.hub.inbox(c.token.Login), func(n *notification) bool { return !n.Done && c.access(n.repo) != noAccess })
	shown = sortedBy(shown, "updated", false)
	c.header.Set("X-Poll-Interval", toString(int64(cmp.Or(c.hub.pollInterval, time.Minute)/time.Second)))

	modified := time.Unix(0, 0).UTC()
	if len(shown) > 0 {
		modified = shown[0].updated
	}
	c.header.Set("Last-Modified", modified.Format(http.TimeFormat))
	if header := c.Header.Get("If-Modified-Since"); header != "" {
		known, err := http.ParseTime(header)
		if err != nil {
			return refuse(http.StatusUnprocessableEntity, "Unable to parse If-Modified-Since request header")
		}
		if !modified.After(known) {
			return reply{status: http.StatusNotModified}
		}
	}
	if query := c.URL.Query(); c.perPage() > 50 {
		query.Set("per_page", "50")
		c.URL.RawQuery = query.Encode()
	}
	return pageSince(c, shown, (*notification).restJSON)
}

func (n *notification) restJSON() object {
	url := ifElse[any](n.Path == "", nil, n.repo.apiURL(n.Path))
	return object{
		"id": toString(n.id), "reason": n.Reason, "unread": true, "updated_at": n.updated, "last_read_at": nil,
		"repository": n.repo.briefJSON(), "url": APIURL + "/notifications/threads/" + toString(n.id),
		"subject": object{"title": n.Title, "type": n.Type, "url": url, "latest_comment_url": url},
	}
}

// deleteNotification marks it as done.
func deleteNotification(c *call) reply {
	n := find(c.hub.inbox(c.token.Login), func(n *notification) bool { return toString(n.id) == c.PathValue("id") })
	if n == nil {
		return notFound()
	}
	n.Done = true
	return reply{status: http.StatusNoContent}
}
