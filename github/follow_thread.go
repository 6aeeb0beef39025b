package github

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// A FollowedThread is an issue or a pull request in a repository that pager does not poll.
type FollowedThread struct {
	Owner  item.Owner
	Repo   item.Repo // with its id
	Number int
	Teams  OwnTeams // the owner's
	// Stored is the owner's item, or the zero item if there is none yet.
	Stored item.Item
	// Horizon is the time before which nothing that was done in the thread counts, or zero.
	Horizon time.Time
	// ETag is from the last read. If it is still current, the read ends after one free call.
	ETag string
}

// ReadFollowed reads one thread as a poll would, and returns the signals for its owner's
// item with the thread's ETag. If the thread is gone or hidden, they end the stored item,
// and without a stored item the error is one that is [Denied].
func (c *Client) ReadFollowed(ctx context.Context, f FollowedThread) (signals []item.Signal, etag string, err error) {
	signals, etag, err = c.pacedFor(polling).readFollowed(ctx, f)
	switch {
	case errors.Is(err, errUnchanged):
		return nil, f.ETag, nil
	case isGoneOrMoved(err) && f.Stored.Thread != nil:
		how := item.Deleted
		if isMoved(err) {
			how = item.Moved
		}
		return []item.Signal{f.Stored.GoneSignal(f.Stored.Repo, how, time.Now())}, "", nil
	default:
		return signals, etag, err
	}
}

func (c *Client) readFollowed(ctx context.Context, f FollowedThread) ([]item.Signal, string, error) {
	began := time.Now()
	var t thread
	res, err := c.do(ctx, inRepo(f.Repo, "/issues/%d", f.Number).ifChanged(f.ETag), &t)
	if err != nil {
		return nil, "", err
	}
	p := &poller{client: c, store: oneThreadStore{item: f.Stored}, repo: f.Repo}
	p.cursor = Cursor{FirstPoll: f.Horizon, Since: f.Horizon}
	events, err := listTail[issueEvent](ctx, c, inRepo(f.Repo, "/issues/%d/events", f.Number))
	if ignoreForbidden(err) != nil {
		return nil, "", err
	}
	slices.Reverse(events)
	signals, err := p.readThread(ctx, t, events, began)
	if err != nil {
		return nil, "", err
	}

	// Failing checks and conflicts are the author's turn. They are read at once, so that what
	// was waiting before pager began to follow is all in one summary.
	state := item.Item{}.Apply(signals[0].OwnedBy(f.Owner), nil)
	if f.Horizon.IsZero() && state.IsOwnersOpenPull() {
		details, err := c.Read(ctx, state)
		if ignoreDenied(err) != nil {
			return nil, "", err
		}
		signals = append(signals, details...)
	}

	// The repository is read last, since one that has just become private must not pass for public.
	repo, role, err := c.RepoWithRole(ctx, f.Repo)
	if err != nil {
		return nil, "", err
	}
	owner := f.Owner
	owner.CanWrite = role == RoleWrite
	org, _, _ := strings.Cut(repo.Name, "/")
	slugs, _ := f.Teams.In(org)
	var teams []string
	for _, slug := range slugs {
		teams = append(teams, org+"/"+slug)
	}
	for i := range signals {
		signals[i].OwnersTeams = teams
		signals[i].Repo = repo
		signals[i].Owner = owner
	}
	return signals, res.Header.Get("ETag"), nil
}

// A oneThreadStore is the [PollStore] for the read of one thread. It saves nothing.
type oneThreadStore struct{ item item.Item }

func (s oneThreadStore) Item(item.ID) (item.Item, error) { return s.item, nil }
func (oneThreadStore) Unsettled() ([]item.Item, error)   { return nil, nil }
func (oneThreadStore) NewsSince() time.Time              { return time.Time{} }
func (oneThreadStore) Team() item.Team                   { return nil }
func (oneThreadStore) Save(PollResult) error             { return nil }
