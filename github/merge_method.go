package github

import (
	"context"
	"slices"

	"github.com/pager/pager/item"
)

// MergeOptions reads how pull requests can be merged into a branch. node is the GraphQL id
// of one of them, or "". Without it, only a merge queue that a ruleset requires is found.
func (c *Client) MergeOptions(ctx context.Context, repo item.Repo, base, node string) (item.MergeOptions, error) {
	methods, err := c.repoMethods(ctx, repo)
	if err != nil {
		return item.MergeOptions{}, err
	}
	pull := Pull{Thread: &item.Thread{Header: item.ThreadHeader{Node: node}, Pull: item.Pull{Refs: item.PullRefs{Base: base}}}}
	var status pullStatus
	if node != "" {
		status = c.pullStatus(ctx, repo, pull)
	}
	rules, err := c.branchRules(ctx, repo, pull, status)
	if ignoreDenied(err) != nil {
		return item.MergeOptions{}, err
	}
	methods = slices.DeleteFunc(methods, func(method string) bool { return slices.Contains(rules.forbiddenMethods, method) })
	return item.MergeOptions{Methods: methods, Queue: rules.mergeQueue}, nil
}

// repoMethods returns the merge methods that a repository allows, in the order of GitHub's own
// button. It returns none if the credential is one to which GitHub does not show these settings.
func (c *Client) repoMethods(ctx context.Context, repo item.Repo) ([]string, error) {
	type settings struct {
		Merge  bool `json:"allow_merge_commit"`
		Squash bool `json:"allow_squash_merge"`
		Rebase bool `json:"allow_rebase_merge"`
	}
	s, err := get[settings](ctx, c, inRepo(repo, ""))
	allowed := map[string]bool{item.MergeCommit: s.Merge, item.Squash: s.Squash, item.Rebase: s.Rebase}
	return slices.DeleteFunc(item.MergeMethods(), func(method string) bool { return !allowed[method] }), err
}

// methodsToTry returns the chosen method, or without one all that may be allowed.
func (c *Client) methodsToTry(ctx context.Context, repo item.Repo, chosen string) ([]string, error) {
	if chosen != "" {
		return []string{chosen}, nil
	}
	methods, err := c.repoMethods(ctx, repo)
	if len(methods) == 0 {
		return item.MergeMethods(), err
	}
	return methods, err
}
