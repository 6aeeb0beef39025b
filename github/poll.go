package github

import (
	"context"
	"maps"
	"time"

	"github.com/pager/pager/item"
)

// A Feed is one kind of thing that is polled in each repository, such as its workflow
// runs. A feed builds the payloads that webhooks would have carried, so polling and
// webhooks give the same signals.
type Feed struct {
	// Name is shown in health. It is also the key of the feed's stored [Cursor].
	Name string
	// MinPeriod is the least time between two polls, however short github.poll is.
	MinPeriod time.Duration
	// NoWebhooks is set if no webhook tells of what it finds. It is then polled just as
	// often in a repository whose webhooks are arriving.
	NoWebhooks bool
	// FirstInOrder is set if its first poll must not overtake those of the feeds before it.
	FirstInOrder bool
	// Part is the part of the repository that a successful poll shows to be readable, if any.
	Part item.RepoPart

	poll func(*poller, context.Context) error
}

// IsRepo reports whether the feed reads the repository itself. The other feeds
// cannot be polled until that one has succeeded.
func (f Feed) IsRepo() bool { return f.Name == repoFeed }

// IsRuns reports whether the feed reads the newest workflow runs.
func (f Feed) IsRuns() bool { return f.Name == runsFeed }

// The names of the feeds that other files refer to.
const (
	repoFeed           = "details"
	threadsFeed        = "issues and pull requests"
	runsFeed           = "workflow runs"
	statusesFeed       = "statuses of the default branch"
	checkRunsFeed      = "checks of the default branch"
	deploymentsFeed    = "results of deployments"
	blockersFeed       = "what blocks pull requests"
	discussionsFeed    = "discussions"
	dependabotFeed     = "Dependabot alerts"
	codeScanningFeed   = "code scanning alerts"
	secretScanningFeed = "secret scanning alerts"
	advisoriesFeed     = "vulnerability reports"
)

// Feeds returns the feeds in the order in which to poll them. The first is the repository itself.
func Feeds() []Feed {
	const medium, slow = 5 * time.Minute, 15 * time.Minute
	return []Feed{
		{Name: repoFeed, MinPeriod: slow, poll: (*poller).pollRepo},
		{Name: threadsFeed, Part: item.PartIssues, poll: (*poller).pollThreads},
		{Name: runsFeed, Part: item.PartRuns, poll: (*poller).pollRuns},
		{Name: statusesFeed, MinPeriod: medium, poll: (*poller).pollDefaultStatuses},
		{Name: checkRunsFeed, MinPeriod: medium, poll: (*poller).pollDefaultCheckRuns},
		{Name: deploymentsFeed, MinPeriod: medium, poll: (*poller).pollDeployments},
		// The first poll of this one finds what was already waiting, so it must come before the next.
		{Name: blockersFeed, MinPeriod: slow, NoWebhooks: true, poll: (*poller).pollBlockers},
		{Name: "checks of pull requests", FirstInOrder: true, poll: (*poller).pollChecks},
		{Name: "older waiting runs", MinPeriod: slow, poll: (*poller).pollWaitingRuns},
		{Name: "older failed runs", MinPeriod: slow, poll: (*poller).pollFailedRuns},
		{Name: discussionsFeed, MinPeriod: slow, poll: (*poller).pollDiscussions},
		{Name: dependabotFeed, MinPeriod: slow, poll: alertsPoll(item.Dependabot)},
		{Name: codeScanningFeed, MinPeriod: slow, poll: alertsPoll(item.CodeScanning)},
		{Name: secretScanningFeed, MinPeriod: slow, poll: alertsPoll(item.SecretScanning)},
		{Name: advisoriesFeed, MinPeriod: slow, poll: (*poller).pollAdvisories},
		{Name: "open items", MinPeriod: time.Hour, poll: (*poller).pollOpenItems},
	}
}

// A PollState is how far a repository has been polled. The caller stores it between
// polls. The zero value is the state before the first poll.
type PollState struct {
	DefaultBranch  string            `json:"default_branch,omitempty"`
	HasDiscussions bool              `json:"discussions,omitempty"`
	Cursors        map[string]Cursor `json:"cursors,omitempty"` // by the feed's name
}

// HasPolled reports whether the first poll of a feed is complete. It is never true of a
// feed that keeps no cursor.
func (s PollState) HasPolled(feed string) bool { return !s.Cursors[feed].FirstPoll.IsZero() }

// AwaitsRun reports whether the last poll saw a workflow run that had not ended.
func (s PollState) AwaitsRun(now time.Time) bool {
	return now.Sub(s.Cursors[runsFeed].OldestRunning) < maxFollowedRunAge
}

// A Cursor is how far one feed has been polled.
type Cursor struct {
	ETag string `json:"etag,omitempty"` // of the first page of the feed's listing
	// FirstPoll is the time of the first poll. It is zero until that poll is complete.
	FirstPoll time.Time `json:"start,omitzero"`
	// Since is where the next poll begins: all that changed earlier has been read.
	Since time.Time `json:"since,omitzero"`
	// DoneThrough lets an interrupted poll of threads resume. The threads that were
	// last updated before it have been stored.
	DoneThrough time.Time `json:"through,omitzero"`
	// DoneWithoutEvents is the same, for threads that were stored while the repository's
	// issue events could not be read. They are read again once the events can be.
	DoneWithoutEvents time.Time `json:"partly,omitzero"`
	// OldestRunning is when the oldest unfinished workflow run began.
	OldestRunning time.Time `json:"running,omitzero"`
	// Retries holds the threads that could not be read. The key is "#" and a number,
	// or a discussion's node id.
	Retries map[string]pendingRetry `json:"owed,omitempty"`
}

// pollOverlap is how far a poll goes back into the time that the last one covered.
// GitHub can list a change a little after the time that it gives for it.
const pollOverlap = 30 * time.Second

// after returns the cursor that follows a poll which was complete at the given time.
func (c Cursor) after(at time.Time, etag string) Cursor {
	next := Cursor{ETag: etag, FirstPoll: c.FirstPoll, Since: at.Add(-pollOverlap)}
	if next.FirstPoll.IsZero() {
		next.FirstPoll = next.Since
	}
	return next
}

// A PollResult is what a poll has found, with the state that follows from it.
type PollResult struct {
	State   PollState
	Repo    item.Repo
	Backlog []item.Signal // what a first poll found already waiting
	New     []item.Signal
}

// A PollStore holds what pager knows of the repository that is polled. GitHub's
// listings give only the present state, so a poll compares them with the store to
// tell what has happened.
type PollStore interface {
	// Item returns an item, or the zero item if there is none.
	Item(item.ID) (item.Item, error)
	// Unsettled returns the items that wait for something to happen on GitHub.
	Unsettled() ([]item.Item, error)
	// NewsSince returns the time from which a first poll treats a change as new,
	// and not as backlog.
	NewsSince() time.Time
	// Team returns the people whom pager works for.
	Team() item.Team
	// Save stores the signals and the state in one write.
	Save(PollResult) error
}

// Poll reads what is new in one feed, and saves it in the store. It may save several
// times. What it saved before an error stays saved, and the next poll resumes from there.
func (c *Client) Poll(ctx context.Context, feed Feed, priority Priority, repo item.Repo, state PollState, store PollStore) error {
	cursor := state.Cursors[feed.Name]
	p := &poller{
		client: c.pacedFor(priority.pace()), store: store, feed: feed.Name,
		repo: repo, state: state, cursor: cursor, retries: writableCopy(cursor.Retries),
	}
	return ignoreUnchanged(feed.poll(p, ctx))
}

// A poller holds the state of one call of [Client.Poll].
type poller struct {
	client *Client
	store  PollStore
	feed   string

	repo    item.Repo
	state   PollState               // as it was last saved
	cursor  Cursor                  // where this poll began
	retries map[string]pendingRetry // saved with each cursor

	backlog, news []item.Signal // collected since the last save
	repoConfirmed bool          // see [poller.confirmRepoOnce]
}

func (p *poller) isFirstPoll() bool { return p.cursor.FirstPoll.IsZero() }

// collect keeps signals for the next save. updated is when their subject last changed.
func (p *poller) collect(updated time.Time, signals ...item.Signal) {
	if p.isFirstPoll() && updated.Before(p.store.NewsSince()) {
		p.backlog = append(p.backlog, signals...)
	} else {
		p.news = append(p.news, signals...)
	}
}

// save stores the collected signals and moves the feed's cursor, in one write.
func (p *poller) save(next Cursor) error {
	next.Retries = writableCopy(p.retries)
	return p.saveCursor(p.feed, next)
}

// saveCursor is [poller.save] for the cursor of any feed.
func (p *poller) saveCursor(feed string, next Cursor) error {
	p.state.Cursors = writableCopy(p.state.Cursors) // the caller of Poll still holds the old map
	p.state.Cursors[feed] = next
	result := PollResult{State: p.state, Repo: p.repo, Backlog: p.backlog, New: p.news}
	p.backlog = nil
	p.news = nil
	return p.store.Save(result)
}

// saveSignals stores signals without moving a cursor.
func (p *poller) saveSignals(signals ...item.Signal) error {
	return p.store.Save(PollResult{State: p.state, Repo: p.repo, New: signals})
}

// writableCopy is like [maps.Clone], but never returns nil.
func writableCopy[K comparable, V any](m map[K]V) map[K]V { return maps.Collect(maps.All(m)) }

// newPayload begins the payload of the webhook that would have told of an action.
func (p *poller) newPayload(action string) *payload {
	return &payload{Action: action, Repository: repository{
		ID: p.repo.ID, Name: p.repo.Name, URL: p.repo.URL, Private: p.repo.Private,
		Updated: timestamp{p.repo.At}, DefaultBranch: p.state.DefaultBranch,
	}}
}
