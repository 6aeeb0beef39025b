package github

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

const pullStatusQuery = `query($id: ID!) { node(id: $id) { ... on PullRequest {
	headRefOid statusCheckRollup { state } reviewDecision isMergeQueueEnabled
	baseRef { refUpdateRule { requiredStatusCheckContexts } } } } }`

// A pullStatus is what only GraphQL tells of a pull request. A field that GitHub
// did not answer is zero, and so are all if the call failed.
type pullStatus struct {
	HeadRefOid          string
	StatusCheckRollup   struct{ State string }
	ReviewDecision      string
	IsMergeQueueEnabled bool
	BaseRef             struct {
		RefUpdateRule struct{ RequiredStatusCheckContexts []string } // of classic branch protection
	}

	err error // of the call, or of some of its fields
}

func (c *Client) pullStatus(ctx context.Context, repo item.Repo, pull Pull) pullStatus {
	data, err := graphQL[struct{ Node pullStatus }](ctx, c, repo, pullStatusQuery, map[string]string{"id": pull.Header.Node})
	data.Node.err = err
	return data.Node
}

var errHeadMoved = errors.New("the pull request changed while its checks were read")

// rollup returns the overall state of a commit's checks, or [item.NoRollup].
func (s pullStatus) rollup(commit string) (string, error) {
	wholeCallFailed := s.err != nil && s.HeadRefOid == ""
	switch {
	case wholeCallFailed || failedField(s.err, "statusCheckRollup"):
		return "", s.err
	case s.HeadRefOid != commit:
		return "", errHeadMoved
	default:
		return cmp.Or(s.StatusCheckRollup.State, item.NoRollup), nil
	}
}

// branchRules are those of a branch's rules that pager can name.
type branchRules struct {
	mergeQueue       bool
	approvals        int
	checks           []string
	forbiddenMethods []string // of merging
}

// branchRules joins the base branch's rulesets, which REST lists, with what the
// status says of its classic protection.
func (c *Client) branchRules(ctx context.Context, repo item.Repo, pull Pull, status pullStatus) (branchRules, error) {
	type rule struct {
		Type       string
		Parameters struct {
			Approvals int                        `json:"required_approving_review_count"`
			Checks    []struct{ Context string } `json:"required_status_checks"`
			Methods   []string                   `json:"allowed_merge_methods"`
		}
	}
	rules := branchRules{mergeQueue: status.IsMergeQueueEnabled, checks: status.BaseRef.RefUpdateRule.RequiredStatusCheckContexts}
	listed, err := list[rule](ctx, c, inRepo(repo, "/rules/branches/%s", url.PathEscape(pull.Refs.Base)))
	for _, r := range listed {
		rules.mergeQueue = rules.mergeQueue || r.Type == "merge_queue"
		rules.approvals = max(rules.approvals, r.Parameters.Approvals)
		if r.Type == "required_linear_history" {
			rules.forbiddenMethods = append(rules.forbiddenMethods, item.MergeCommit)
		}
		for _, method := range item.MergeMethods() {
			if len(r.Parameters.Methods) > 0 && !slices.Contains(r.Parameters.Methods, method) {
				rules.forbiddenMethods = append(rules.forbiddenMethods, method)
			}
		}
		for _, required := range r.Parameters.Checks {
			rules.checks = append(rules.checks, required.Context)
		}
	}
	slices.Sort(rules.checks)
	rules.checks = slices.Compact(rules.checks)
	return rules, err
}

// explain records in checks which rules block the pull request.
func (r branchRules) explain(checks *item.Checks, pull Pull, status pullStatus, current []check) {
	checks.NeedsChanges = status.ReviewDecision == "CHANGES_REQUESTED"
	checks.NeedsApproval = status.ReviewDecision == "REVIEW_REQUIRED"
	if status.ReviewDecision == "" {
		checks.NeedsApproval = possibleApprovals(checks.Reviews) < r.approvals
	}
	sawAll := !checks.Overall && !checks.Unreadable
	for _, name := range r.checks {
		named := slices.DeleteFunc(slices.Clone(current), func(k check) bool { return k.name != name })
		missing := len(named) == 0 && sawAll
		if missing || slices.ContainsFunc(named, check.blocks) {
			checks.NeedsChecks = append(checks.NeedsChecks, truncate.Runes(name, 100))
		}
	}
	// With a merge queue, "blocked" can mean only that it must go through the queue.
	explained := checks.NeedsChanges || checks.NeedsApproval || len(checks.NeedsChecks) > 0 || r.mergeQueue
	checks.OtherRule = pull.State == "blocked" && !explained
}

func (k check) blocks() bool { return k.outcome == checkPending || k.outcome == checkFailed }

// possibleApprovals counts the approvals that GitHub may count.
func possibleApprovals(reviews item.Reviews) (n int) {
	for _, login := range reviews.Approvers {
		if !slices.Contains(reviews.Uncounted, login) {
			n++
		}
	}
	return n
}

// hasMergeQueue reports whether a pull request's base branch is known to have one.
func (c *Client) hasMergeQueue(ctx context.Context, repo item.Repo, pull Pull) (bool, error) {
	status := c.pullStatus(ctx, repo, pull)
	if status.HeadRefOid != "" {
		return status.IsMergeQueueEnabled, nil
	}
	rules, err := c.branchRules(ctx, repo, pull, status)
	return rules.mergeQueue, ignoreDenied(err)
}
