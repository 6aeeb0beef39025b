package github

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/pager/pager/item"
)

// A Feed is one kind of thing that is polled in each repository. It turns what it
// reads into the payloads that webhooks would have carried, so both give the
// same signals.
type Feed struct {
	Name  string        // as in "workflow runs"; also the key of its cursor
	Every time.Duration // it is read no more often, however short the period
	read  func(*poller, context.Context) error
}

// Feeds returns the feeds in the order in which to read them. The first is the
// repository itself, which the others depend on.
func Feeds() []Feed {
	const slow = 15 * time.Minute
	return []Feed{
		{detailsFeed, slow, (*poller).details},
		{"issues and pull requests", 0, owing((*poller).threads, (*poller).threadAgain)},
		{"workflow runs", 0, (*poller).runs},
		{"checks of pull requests", 0, (*poller).checks},
		{"what blocks pull requests", slow, (*poller).blockers},
		{"older waiting runs", slow, (*poller).waitingRuns},
		{"older failed runs", slow, (*poller).failedRuns},
		{"discussions", slow, owing((*poller).discussions, (*poller).discussionAgain)},
		{"Dependabot alerts", slow, alertFeed(item.Dependabot)},
		{"code scanning alerts", slow, alertFeed(item.CodeScanning)},
		{"secret scanning alerts", slow, alertFeed(item.SecretScanning)},
		{"vulnerability reports", slow, (*poller).advisories},
		{"open items", time.Hour, (*poller).repair},
	}
}

// A PollState is how far a repository has been polled. The zero value is before
// the first look.
type PollState struct {
	DefaultBranch string            `json:"default_branch,omitempty"`
	Discussions   bool              `json:"discussions,omitempty"` // it has them
	Cursors       map[string]Cursor `json:"cursors,omitempty"`
}

// A Cursor is how far one feed has been read.
type Cursor struct {
	ETag      string    `json:"etag,omitempty"`
	FirstPoll time.Time `json:"start,omitzero"` // of the first look; zero until that is complete
	Since     time.Time `json:"since,omitzero"` // what changed earlier has been read
	// DoneThrough is set during a look at threads: those that last changed earlier are done.
	DoneThrough time.Time `json:"through,omitzero"`
	// DoneWithoutEvents is the same for the threads that were read while the events could not be.
	DoneWithoutEvents time.Time `json:"partly,omitzero"`
	// OldestRunning is when the oldest run began that had not ended.
	OldestRunning time.Time `json:"running,omitzero"`
	// Retries are the threads that could not be read: "#" and a number, or a discussion's node id.
	Retries map[string]pendingRetry `json:"owed,omitempty"`
}

// A PollResult is what a look found, with the position that it leads to.
type PollResult struct {
	State   PollState
	Repo    item.Repo
	Backlog []item.Signal // what a first look found already waiting
	New     []item.Signal
}

// A PollStore is what pager knows of the repository that is polled. GitHub's lists
// say how things stand, and only by comparing can a look tell what happened.
type PollStore interface {
	// Item returns an item, which is zero if there is none.
	Item(item.ID) (item.Item, error)
	// Unsettled returns the items that wait for something to happen on GitHub.
	Unsettled() ([]item.Item, error)
	// NewsSince returns the time from which a change is news even to a first look.
	NewsSince() time.Time
	// Save takes in the signals and the position in one write.
	Save(PollResult) error
}

// Poll reads what is new in one feed. What it stored before an error stays
// stored, and the next look goes on from there.
func (c *Client) Poll(ctx context.Context, feed Feed, repo item.Repo, from PollState, m PollStore) error {
	paced := *c
	paced.polling = true
	l := &poller{Client: &paced, PollStore: m, feed: feed.Name, repo: repo, position: from, from: from.Cursors[feed.Name]}
	l.owed = clone(l.from.Retries)
	err := feed.read(l, ctx)
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}

// A poller is one reading of a feed.
type poller struct {
	*Client
	PollStore
	feed     string
	repo     item.Repo
	position PollState
	from     Cursor
	owed     map[string]pendingRetry
	haul     PollResult // what has been found since the last take

	confirmed bool // see [poller.confirm]
}

func (l *poller) first() bool { return l.from.FirstPoll.IsZero() }

// find keeps signals about something that last changed at the given time, for the next take.
func (l *poller) find(changed time.Time, signals ...item.Signal) {
	if l.first() && changed.Before(l.NewsSince()) {
		l.haul.Backlog = append(l.haul.Backlog, signals...)
	} else {
		l.haul.New = append(l.haul.New, signals...)
	}
}

// take stores what has been found, with the cursor that it leads to.
func (l *poller) take(next Cursor) error {
	next.Retries = clone(l.owed)
	return l.takeFor(l.feed, next)
}

func (l *poller) takeFor(feed string, next Cursor) error {
	l.position.Cursors = clone(l.position.Cursors)
	l.position.Cursors[feed] = next
	haul := PollResult{State: l.position, Repo: l.repo, Backlog: l.haul.Backlog, New: l.haul.New}
	l.haul = PollResult{}
	return l.Save(haul)
}

// clone returns a copy that can be written to even if m is nil.
func clone[V any](m map[string]V) map[string]V { return maps.Collect(maps.All(m)) }

// payload starts the webhook that would have told of an action.
func (l *poller) payload(action string) *payload {
	r := l.repo
	return &payload{Action: action, Repository: repository{
		ID: r.ID, Name: r.Name, URL: r.URL, Private: r.Private, Updated: timestamp{r.At}, DefaultBranch: l.position.DefaultBranch,
	}}
}

// overlap covers changes that are listed a little after their time.
const overlap = 30 * time.Second

// after returns the cursor that follows a complete look at the given time.
func (c Cursor) after(at time.Time, etag string) Cursor {
	next := Cursor{ETag: etag, FirstPoll: c.FirstPoll, Since: at.Add(-overlap)}
	if next.FirstPoll.IsZero() {
		next.FirstPoll = next.Since
	}
	return next
}

// scan reads a listing whose newest entries come first, for as long as more
// says. It returns errUnchanged if the first page still has the ETag.
func scan[P any](ctx context.Context, l *poller, listing endpoint, etag string, more func(P) bool) (next Cursor, err error) {
	r := listing.ifChanged(etag)
	for n := range maxPages {
		var page P
		res, err := l.do(ctx, r, &page)
		if err == nil {
			err = l.confirm(ctx)
		}
		if err != nil {
			return next, err
		}
		if n == 0 {
			next = l.from.after(answeredAt(res), res.Header.Get("ETag"))
		}
		if !more(page) || res.NextPage == 0 && res.After == "" {
			break
		}
		onward := url.Values{}
		if res.NextPage != 0 {
			onward.Set("page", strconv.Itoa(res.NextPage))
		}
		if res.After != "" {
			onward.Set("after", res.After)
		}
		r = listing.withQuery(onward.Encode()).request(http.MethodGet)
	}
	return next, nil
}

// changed returns the entries of a listing, sorted by the time of their last
// change, that have changed since the last look.
func changed[T any](ctx context.Context, l *poller, listing endpoint, at func(T) time.Time) (fresh []T, next Cursor, err error) {
	next, err = scan(ctx, l, listing, l.from.ETag, func(page []T) (more bool) {
		for _, entry := range page {
			if more = !at(entry).Before(l.from.Since); more {
				fresh = append(fresh, entry)
			}
		}
		return more
	})
	return fresh, next, err
}

// ignoreDenied passes over the refusal of a call that a look can do without.
func ignoreDenied(err error) error {
	if Denied(err) {
		return nil
	}
	return err
}
