package github

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pager/pager/item"
)

// A Hint is what a call about many repositories says of one feed in one of them. It holds
// no signal, and may be wrong or late. It serves only to decide what is polled first.
type Hint struct {
	RepoID int64
	Feed   string // its name
	// Updated and State change when the feed has probably changed. Either may be unused.
	Updated time.Time
	State   string
	// Waiting is set if the feed's first poll is likely to find something.
	Waiting bool
}

// Differs reports whether the feed has probably changed since an earlier hint from the same source.
func (h Hint) Differs(earlier Hint) bool {
	return !h.Updated.Equal(earlier.Updated) || h.State != earlier.State
}

// IsAboutRepo reports whether the hint tells only of the repository's name or privacy, or that it is hidden.
func (h Hint) IsAboutRepo() bool { return h.Feed == repoFeed }

// IsUnread reports whether the hint tells of something that the polls so far have not read.
func (h Hint) IsUnread(state PollState) bool {
	if !state.HasPolled(h.Feed) {
		return h.Waiting
	}
	return h.Updated.After(state.Cursors[h.Feed].Since)
}

// A HintSource is one way to ask about many repositories at once.
type HintSource struct {
	Name string // of what it tells, as in "open threads"; it is shown in health
	// perOwner is set if one call covers all the repositories of an organisation, and no others.
	perOwner bool
	ask      func(context.Context, *Client, []item.Repo) ([]Hint, error)
}

// ActivitySource returns the source that tells of changed threads, pushes and the default branch's checks.
func ActivitySource() HintSource {
	return overviewSource("activity", activityQuery, overview.activityHints)
}

// SlowHintSources returns the sources of all other hints. Each is apart from the rest, because
// GraphQL answers nothing about a repository if the credential may not read one of the lists.
func SlowHintSources() []HintSource {
	return []HintSource{
		overviewSource("open threads", openThreadsQuery, overview.openThreadHints),
		organizationSource(secretScanningFeed, "secret-scanning/alerts?state=open&hide_secret=true"),
		organizationSource(advisoriesFeed, "security-advisories?state=triage"),
		overviewSource(dependabotFeed, newestAlertQuery, overview.dependabotHints),
		organizationSource(codeScanningFeed, "code-scanning/alerts?state=open"),
		overviewSource(discussionsFeed, newestDiscussionQuery, overview.discussionHints),
		overviewSource("deployments", newestDeploymentQuery, overview.deploymentHints),
	}
}

// MaxHintBatch is the most repositories to name in one query. GraphQL takes 100, but it
// gives up on a query after ten seconds, and two lists in each of 50 still cost only one point.
const MaxHintBatch = 50

// fewestForOwnerHints is how many repositories an owner must have for a call about all of them to pay.
const fewestForOwnerHints = 10

// HintBatches divides repositories among the calls to a source. size bounds those that one query names.
func (c *Client) HintBatches(source HintSource, repos []item.Repo, size int) [][]item.Repo {
	groups := map[string][]item.Repo{"": repos}
	if source.perOwner || c.IsApp() { // an App has a token for each owner
		clear(groups)
		for _, repo := range repos {
			groups[OwnerOf(repo)] = append(groups[OwnerOf(repo)], repo)
		}
	}
	var batches [][]item.Repo
	for _, owner := range slices.Sorted(maps.Keys(groups)) {
		group := groups[owner]
		if !source.perOwner {
			batches = slices.AppendSeq(batches, slices.Chunk(group, size))
		} else if len(group) >= fewestForOwnerHints {
			batches = append(batches, group)
		}
	}
	return batches
}

// OwnerOf returns the account that a repository belongs to.
func OwnerOf(repo item.Repo) string { return repository{Name: repo.Name}.owner() }

// Hints asks a source about one of its [Client.HintBatches]. It may return some hints and an error.
func (c *Client) Hints(ctx context.Context, source HintSource, batch []item.Repo) ([]Hint, error) {
	return source.ask(ctx, c.pacedFor(askingForHints), batch)
}

// nodeIDs holds the ids by which GraphQL knows repositories. They are learned from the
// searches for repositories, which run at each start. It is safe for concurrent use.
type nodeIDs struct {
	mu     sync.Mutex
	byRepo map[int64]string
}

func (n *nodeIDs) remember(r repository) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.byRepo[r.ID] = r.Node
}

// of returns a repository's node id, or "" if no search has found it.
func (n *nodeIDs) of(repo item.Repo) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.byRepo[repo.ID]
}
