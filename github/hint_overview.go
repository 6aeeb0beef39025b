package github

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

const (
	inEachRepo    = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on Repository { `
	endOfEachRepo = ` } } }`
	lastUpdated   = `(first: 1, orderBy: {field: UPDATED_AT, direction: DESC}) { nodes { at: updatedAt } }`

	activityQuery = inEachRepo + `nameWithOwner isPrivate pushedAt issues` + lastUpdated + ` pullRequests` + lastUpdated + `
		defaultBranchRef { target { ... on Commit { oid statusCheckRollup { state } } } }` + endOfEachRepo
	openThreadsQuery = inEachRepo + `issues(first: 1, states: OPEN) { nodes { at: createdAt } }
		pullRequests(first: 1, states: OPEN) { nodes { at: createdAt } }` + endOfEachRepo
	newestDiscussionQuery = inEachRepo + `discussions` + lastUpdated + endOfEachRepo
	newestAlertQuery      = inEachRepo + `vulnerabilityAlerts(last: 1, states: OPEN) { nodes { at: createdAt } }` + endOfEachRepo
	newestDeploymentQuery = inEachRepo + `deployments(first: 1, orderBy: {field: CREATED_AT, direction: DESC}) {
		nodes { at: updatedAt } }` + endOfEachRepo
)

// An overview is what one of those queries says of a repository. Each fills in some of the fields.
type overview struct {
	NameWithOwner    string
	IsPrivate        bool
	PushedAt         timestamp
	DefaultBranchRef struct {
		Target struct {
			Oid               string
			StatusCheckRollup struct{ State string }
		}
	}
	Issues, PullRequests, Discussions, VulnerabilityAlerts, Deployments oneEntry
}

// oneEntry is a list of which at most one entry was asked for.
type oneEntry struct{ Nodes []struct{ At timestamp } }

func (l oneEntry) exists() bool { return len(l.Nodes) > 0 }

func (l oneEntry) at() time.Time {
	if !l.exists() {
		return time.Time{}
	}
	return l.Nodes[0].At.Time
}

// overviewSource returns a source that sends a query, and gets the hints from each repository's overview.
func overviewSource(name string, query operation, hintsOf func(overview) []Hint) HintSource {
	return HintSource{Name: name, ask: func(ctx context.Context, c *Client, repos []item.Repo) ([]Hint, error) {
		repos = slices.DeleteFunc(slices.Clone(repos), func(repo item.Repo) bool { return c.nodeIDs.of(repo) == "" })
		overviews, err := c.overviews(ctx, query, repos)
		var hints []Hint
		for i, o := range overviews {
			own := []Hint{{Feed: repoFeed, State: "not shown"}}
			if o != nil {
				own = hintsOf(*o)
			}
			for _, hint := range own {
				hint.RepoID = repos[i].ID
				hints = append(hints, hint)
			}
		}
		return hints, err
	}}
}

// overviews returns an overview for each repository, which is nil if GitHub did not show
// it. It may return overviews and an error. What is hidden is no error, unless all are.
func (c *Client) overviews(ctx context.Context, query operation, repos []item.Repo) ([]*overview, error) {
	if len(repos) == 0 {
		return nil, nil
	}
	var ids []string
	for _, repo := range repos {
		ids = append(ids, c.nodeIDs.of(repo))
	}
	data, err := graphQL[struct{ Nodes []*overview }](ctx, c, repos[0], query, map[string][]string{"ids": ids})
	showedAny := slices.ContainsFunc(data.Nodes, func(o *overview) bool { return o != nil })
	if !showedAny || len(data.Nodes) != len(repos) {
		return nil, err
	}
	if IsHidden(err) {
		return data.Nodes, nil
	}
	return data.Nodes, err
}

// activityHints cannot tell of a workflow run, since GraphQL lists none. A push stands in for one.
func (o overview) activityHints() []Hint {
	head := o.DefaultBranchRef.Target
	rollup := head.StatusCheckRollup.State
	var failedHead string
	if rollup == "FAILURE" || rollup == "ERROR" {
		failedHead = head.Oid
	}
	mayHaveRuns := time.Since(o.PushedAt.Time) < maxRerunAge || failedHead != ""
	return []Hint{
		{Feed: repoFeed, State: fmt.Sprint(o.NameWithOwner, o.IsPrivate)},
		{Feed: threadsFeed, Updated: later(o.Issues.at(), o.PullRequests.at())},
		{Feed: runsFeed, Updated: o.PushedAt.Time, State: rollup, Waiting: mayHaveRuns},
		{Feed: statusesFeed, State: failedHead, Waiting: failedHead != ""},
		{Feed: checkRunsFeed, State: failedHead, Waiting: failedHead != ""},
	}
}

func (o overview) openThreadHints() []Hint {
	return []Hint{
		{Feed: threadsFeed, Waiting: o.Issues.exists() || o.PullRequests.exists()},
		{Feed: blockersFeed, Waiting: o.PullRequests.exists()},
	}
}

func (o overview) discussionHints() []Hint {
	return []Hint{{Feed: discussionsFeed, Updated: o.Discussions.at(), Waiting: o.Discussions.exists()}}
}

func (o overview) dependabotHints() []Hint {
	return []Hint{{Feed: dependabotFeed, Updated: o.VulnerabilityAlerts.at(), Waiting: o.VulnerabilityAlerts.exists()}}
}

func (o overview) deploymentHints() []Hint {
	at := o.Deployments.at()
	return []Hint{{Feed: deploymentsFeed, Updated: at, Waiting: time.Since(at) < maxRerunAge}}
}
