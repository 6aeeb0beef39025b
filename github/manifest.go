package github

import (
	"context"
	"net/http"
	"net/url"
)

// AppPermissions returns what an App needs for every card and button, as a
// manifest's default_permissions spell it.
func AppPermissions() map[string]string {
	return map[string]string{
		"actions": "write", "contents": "write", "discussions": "write", "issues": "write", "pull_requests": "write",
		"secret_scanning_alerts": "write", "security_events": "write", "vulnerability_alerts": "write",
		"checks": "read", "deployments": "read", "metadata": "read", "repository_advisories": "read", "statuses": "read",
	}
}

// A Registration is an App that was made from a manifest. GitHub tells its
// secrets only once.
type Registration struct {
	ID            int64  `json:"id"`
	Slug          string `json:"slug"`
	URL           string `json:"html_url"` // add "/installations/new" to install it
	Key           string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"` // empty if it has no hook
}

// ConvertManifest ends the manifest flow. It needs no credential, so the client
// may be one that [New] made with an empty token.
func (c *Client) ConvertManifest(ctx context.Context, code string) (app Registration, err error) {
	_, err = c.do(ctx, request{method: http.MethodPost, path: "app-manifests/" + url.PathEscape(code) + "/conversions"}, &app)
	return app, err
}
