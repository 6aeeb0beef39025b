package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// A Lead is something that may concern a token's user, from their notifications or from
// a search. It tells only where to look: a notification's reason can be left from long ago.
type Lead struct {
	Repo    item.Repo // from a search, it has only a name
	Number  int       // of an issue or a pull request; zero for anything else
	Updated time.Time
	// Plain is the signal of a plain card, for when no thread can be read. It is nil unless
	// the lead is a notification that is addressed to the user.
	Plain *item.Signal
	// Polled is set if pager hears of such things by itself in a repository that it watches.
	Polled bool
}

// An InboxCursor is how far a user's notifications have been read.
type InboxCursor struct {
	Since        time.Time `json:"since,omitzero"`
	LastModified string    `json:"last_modified,omitempty"` // exactly as GitHub gave it
}

// An Inbox is what has changed in a user's notifications.
type Inbox struct {
	Leads []Lead
	Next  InboxCursor
	// Interval is how long GitHub wants to be left alone before the next call.
	Interval time.Duration
}

// leadsPerPage is the most notifications that GitHub puts on a page.
const leadsPerPage = 50

// Notifications reads what has changed in the user's inbox on GitHub. With the zero cursor
// it reads the newest page of unread notifications. If nothing has changed, the call does
// not count against the rate limit.
//
// Only a classic token may make the call. For any other the error is one that is [Denied].
func (c *Client) Notifications(ctx context.Context, cursor InboxCursor) (Inbox, error) {
	c = c.pacedFor(polling)
	inbox := Inbox{Next: cursor}
	listing := atRoot("notifications?per_page=%d", leadsPerPage)
	if !cursor.Since.IsZero() {
		// To have read a notification is not to have answered it.
		listing = listing.withQuery("all=true&since=" + cursor.Since.Format(time.RFC3339))
	}
	r := listing.request(http.MethodGet)
	r.modifiedSince = cursor.LastModified
	for n := range maxPages {
		var page []notification
		res, err := c.do(ctx, r, &page)
		if ignoreUnchanged(err) != nil {
			return Inbox{}, err
		}
		seconds, _ := strconv.Atoi(res.Header.Get("X-Poll-Interval")) // zero if it is missing
		inbox.Interval = time.Duration(seconds) * time.Second
		if errors.Is(err, errUnchanged) {
			break
		}
		if n == 0 {
			inbox.Next = InboxCursor{Since: answeredAt(res).Add(-pollOverlap), LastModified: res.Header.Get("Last-Modified")}
		}
		for _, entry := range page {
			if entry.Reason != "subscribed" { // the user only watches the repository
				inbox.Leads = append(inbox.Leads, entry.lead())
			}
		}
		if res.NextPage == 0 || cursor.Since.IsZero() {
			break
		}
		r = listing.withQuery(nextPageQuery(res)).request(http.MethodGet)
	}
	return inbox, nil
}

// MarkDone marks one of the user's notifications as done. To do so again is harmless.
func (c *Client) MarkDone(ctx context.Context, notificationID string) error {
	return c.write(ctx, http.MethodDelete, atRoot("notifications/threads/%s", url.PathEscape(notificationID)), nil, nil)
}

// A notification is an entry of a user's inbox in JSON.
type notification struct {
	ID         string     `json:"id"`
	Reason     string     `json:"reason"`
	Updated    timestamp  `json:"updated_at"`
	Repository repository `json:"repository"`
	Subject    struct {
		Title string `json:"title"`
		Type  string `json:"type"`
		URL   string `json:"url"` // in the API; null for some types
	} `json:"subject"`
}

// A subjectType is what pager knows of one type of subject. Other types get the zero value.
type subjectType struct {
	page   string // below the repository; a final slash is followed by the subject's id
	thread bool   // it can be read as an issue or a pull request
	polled bool   // see [Lead.Polled]
	secret bool   // it is about security, so its title stays on GitHub
}

var subjectTypes = map[string]subjectType{
	"Issue":                            {page: "/issues/", thread: true, polled: true},
	"PullRequest":                      {page: "/pull/", thread: true, polled: true},
	"Discussion":                       {page: "/discussions/", polled: true},
	"Commit":                           {page: "/commit/"},
	"Release":                          {page: "/releases"},
	"RepositoryInvitation":             {page: "/invitations"},
	"CheckSuite":                       {page: "/actions", polled: true},
	"WorkflowRun":                      {page: "/actions", polled: true},
	"RepositoryAdvisory":               {page: "/security/advisories", polled: true, secret: true},
	"RepositoryVulnerabilityAlert":     {page: "/security", polled: true, secret: true},
	"RepositoryDependabotAlertsThread": {page: "/security", polled: true, secret: true},
}

// newsReasons are those for which GitHub notifies someone whom nobody has asked for anything.
var newsReasons = []string{"comment", "manual", "state_change"}

func (n notification) lead() Lead {
	subject := subjectTypes[n.Subject.Type]
	var id string
	if n.Subject.URL != "" {
		id = path.Base(n.Subject.URL)
	}
	lead := Lead{Repo: n.Repository.readAt(time.Now()), Updated: n.Updated.Time, Polled: subject.polled}
	if subject.thread {
		lead.Number, _ = strconv.Atoi(id) // without a number it gets a plain card
	}
	if slices.Contains(newsReasons, n.Reason) {
		return lead
	}
	facts := item.Notification{
		Stamp: item.Stamp{At: n.Updated.Time}, ID: n.ID, Type: truncate.Runes(n.Subject.Type, 60), Why: truncate.Runes(n.Reason, 60),
		URL: lead.Repo.URL + subject.page, Secret: subject.secret || strings.HasPrefix(n.Reason, "security_"),
	}
	if strings.HasSuffix(subject.page, "/") {
		facts.URL += url.PathEscape(id)
	}
	if !facts.Secret {
		facts.Title = truncate.Runes(n.Subject.Title, maxTitle)
	}
	signal := facts.Signal(lead.Repo)
	lead.Plain = &signal
	return lead
}
