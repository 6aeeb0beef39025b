package github

import (
	"context"
	"net/http"

	"github.com/pager/pager/item"
)

// A Gap is something that pager reads and a credential may not.
type Gap struct {
	What       string // as in "Dependabot alerts"
	Permission string // the one that a fine-grained token or an App lacks, as in "vulnerability_alerts"
	Answer     string // GitHub's
}

// A probe is the smallest read that needs a permission.
type probe struct {
	what, permission string
	path             string // empty for discussions, which have no REST API
	hidden           bool   // without the right it is "not found"
}

func probes() []probe {
	return []probe{
		{"issues", "issues", "/issues?per_page=1", false},
		{"pull requests", "pull_requests", "/pulls?per_page=1", false},
		{"discussions", "discussions", "", false},
		{"workflow runs", "actions", "/actions/runs?per_page=1", false},
		{"checks", "checks", "/commits/HEAD/check-runs?per_page=1", false},
		{"commit statuses", "statuses", "/commits/HEAD/status?per_page=1", false},
		{"Dependabot alerts", "vulnerability_alerts", "/dependabot/alerts?per_page=1", false},
		{"code scanning alerts", "security_events", "/code-scanning/alerts?per_page=1", false},
		{"secret scanning alerts", "secret_scanning_alerts", "/secret-scanning/alerts?per_page=1&hide_secret=true", true},
		{"vulnerability reports", "repository_advisories", "/security-advisories?per_page=1", false},
		{"webhook deliveries", "repository_hooks", "/hooks?per_page=1", true},
	}
}

// Probe tries one read of each kind that pager makes in a repository, and returns
// those that the credential may not. A feature that is turned off is no gap.
func (c *Client) Probe(ctx context.Context, repo item.Repo) (gaps []Gap, err error) {
	for _, p := range probes() {
		if c.app != nil && p.permission == "repository_hooks" {
			continue // an App has a hook of its own
		}
		if c.IsEnterpriseServer() && p.permission == "repository_advisories" {
			continue
		}
		switch err := c.try(ctx, repo, p); {
		case err == nil || IsOff(err):
		case HasStatus(err, http.StatusForbidden) || p.hidden && HasStatus(err, http.StatusNotFound):
			gaps = append(gaps, Gap{p.what, p.permission, err.Error()})
		case !Denied(err):
			return gaps, err
		}
	}
	return gaps, nil
}

func (c *Client) try(ctx context.Context, repo item.Repo, p probe) (err error) {
	if p.path != "" {
		_, err = c.call(ctx, http.MethodGet, inRepo(repo, "%s", p.path), nil, nil)
		return err
	}
	_, err = c.listDiscussions(ctx, repo, nil)
	return err
}

// CanDispatch reports whether the credential has Contents: write in a repository,
// which dispatches and saved answers need. Nothing lists a fine-grained token's
// permissions, so it asks for a dispatch without a type. GitHub refuses that in
// any case, but as invalid only to those who may send one.
func (c *Client) CanDispatch(ctx context.Context, repo item.Repo) (bool, error) {
	err := c.write(ctx, http.MethodPost, inRepo(repo, "/dispatches"), map[string]string{"event_type": ""}, nil)
	switch {
	case HasStatus(err, http.StatusUnprocessableEntity):
		return true, nil
	case HasStatus(err, http.StatusForbidden, http.StatusNotFound):
		return false, nil
	default:
		return err == nil, err
	}
}
