package github

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

const (
	// shippedCommits is how many commits a deployment's card lists.
	shippedCommits = 5
	// searchedDeployments bounds the calls that look for the last deployment that succeeded.
	searchedDeployments = 10
)

// shipment compares a deployment's commit with the one that was last deployed to its
// environment. With an error, it still returns a shipment, which knows nothing.
func (c *Client) shipment(ctx context.Context, repo item.Repo, d item.Deployment) (item.Shipment, error) {
	shipment := item.Shipment{Stamp: readStamp()}
	previous, err := c.deployedCommit(ctx, repo, d.Environment)
	if err != nil || previous == "" {
		return shipment, err
	}
	type comparison struct {
		Ahead   int `json:"ahead_by"`
		Behind  int `json:"behind_by"`
		Commits []struct {
			SHA    string
			Author user
			Commit struct {
				Message string
				Author  struct{ Name string }
			}
		}
	}
	// Without paging, GitHub lists 250 commits at most, and the last is the newest of all.
	between := inRepo(repo, "/compare/%s...%s", url.PathEscape(previous), url.PathEscape(d.Run.Commit))
	compared, err := get[comparison](ctx, c, between)
	if err != nil {
		return shipment, err
	}
	shipment.Previous = previous
	shipment.Added = compared.Ahead
	shipment.Removed = compared.Behind
	slices.Reverse(compared.Commits)
	for _, commit := range compared.Commits[:min(len(compared.Commits), shippedCommits)] {
		subject, _, _ := strings.Cut(commit.Commit.Message, "\n")
		author := cmp.Or(commit.Author.Login, commit.Commit.Author.Name)
		shipment.Commits = append(shipment.Commits, item.Commit{
			SHA: commit.SHA, Message: truncate.Runes(subject, 100), Author: truncate.Runes(author, 100),
		})
	}
	return shipment, nil
}

// deployedCommit returns the commit of the newest deployment to an environment that
// succeeded, or "" if it finds none.
func (c *Client) deployedCommit(ctx context.Context, repo item.Repo, environment string) (string, error) {
	type entry struct {
		ID  int64
		SHA string
	}
	type status struct{ State string }
	listing := inRepo(repo, "/deployments?environment=%s&per_page=%d", url.QueryEscape(environment), searchedDeployments)
	deployments, err := get[[]entry](ctx, c, listing)
	if err != nil {
		return "", err
	}
	for _, d := range deployments {
		statuses, err := get[[]status](ctx, c, inRepo(repo, "/deployments/%d/statuses", d.ID))
		if err != nil {
			return "", err
		}
		if slices.Contains(statuses, status{State: "success"}) {
			return d.SHA, nil
		}
	}
	return "", nil
}
