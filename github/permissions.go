package github

import (
	"context"
	"net/http"

	"github.com/pager/pager/item"
)

// A MissingPermission is a permission that pager needs and a credential lacks.
type MissingPermission struct {
	What       string // what cannot be read without it, as in "Dependabot alerts"
	Permission string // its name for a fine-grained token or an App, as in "vulnerability_alerts"
	Refusal    string // GitHub's refusal
}

// A probe is the smallest read that needs a permission.
type probe struct {
	what, permission string
	path             string // empty for discussions, which have no REST API
	answers404       bool   // without the permission GitHub answers 404, not 403
}

func probes() []probe {
	return []probe{
		{what: "issues", permission: "issues", path: partPaths[item.PartIssues]},
		{what: "pull requests", permission: "pull_requests", path: partPaths[item.PartPulls]},
		{what: "discussions", permission: "discussions"},
		{what: "workflow runs", permission: "actions", path: partPaths[item.PartRuns]},
		{what: "checks", permission: "checks", path: "/commits/HEAD/check-runs?per_page=1"},
		{what: "commit statuses", permission: "statuses", path: "/commits/HEAD/status?per_page=1"},
		{what: "failed deployments", permission: "deployments", path: "/deployments?per_page=1"},
		{what: "tags", permission: "contents", path: "/git/ref/tags/none"},
		{what: "Dependabot alerts", permission: "vulnerability_alerts", path: "/dependabot/alerts?per_page=1"},
		{what: "code scanning alerts", permission: "security_events", path: "/code-scanning/alerts?per_page=1"},
		{
			what: "secret scanning alerts", permission: "secret_scanning_alerts",
			path: "/secret-scanning/alerts?per_page=1&hide_secret=true", answers404: true,
		},
		{what: "vulnerability reports", permission: "repository_advisories", path: "/security-advisories?per_page=1"},
		{what: "webhook deliveries", permission: "repository_hooks", path: "/hooks?per_page=1", answers404: true},
	}
}

// MissingPermissions tries one read of each kind that pager makes in a repository, and
// returns the permissions that the credential lacks. A feature that is turned off does not count.
func (c *Client) MissingPermissions(ctx context.Context, repo item.Repo) ([]MissingPermission, error) {
	var missing []MissingPermission
	for _, p := range probes() {
		if c.IsApp() && p.permission == "repository_hooks" {
			continue // an App has a hook of its own
		}
		if c.IsEnterpriseServer() && p.permission == "repository_advisories" {
			continue
		}
		err := c.tryProbe(ctx, repo, p)
		if err == nil || IsOff(err) {
			continue
		}
		if !Denied(err) {
			return missing, err
		}
		hidden := p.answers404 && HasStatus(err, http.StatusNotFound)
		if hidden || HasStatus(err, http.StatusForbidden) {
			missing = append(missing, MissingPermission{What: p.what, Permission: p.permission, Refusal: err.Error()})
		}
	}
	return missing, nil
}

func (c *Client) tryProbe(ctx context.Context, repo item.Repo, p probe) error {
	if p.path == "" {
		_, err := c.listDiscussions(ctx, repo, nil)
		return err
	}
	_, err := c.do(ctx, inRepo(repo, "%s", p.path).request(http.MethodGet), nil)
	return err
}

// CanDispatch reports whether the credential has Contents: write in a repository, which
// dispatches and saved answers need. No call lists a fine-grained token's permissions, so
// it sends a dispatch without a type, which starts nothing. GitHub answers 422 to a
// credential that may dispatch, and 403 or 404 to one that may not.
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
