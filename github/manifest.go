package github

import (
	"context"
	"net/http"
	"net/url"
)

// AppPermissions returns what an App needs for every card and button, as a
// manifest's default_permissions spell it.
func (c *Client) AppPermissions() map[string]string {
	permissions := map[string]string{
		"actions": "write", "contents": "write", "discussions": "write", "issues": "write", "pull_requests": "write",
		"secret_scanning_alerts": "write", "security_events": "write", "vulnerability_alerts": "write",
		"checks": "read", "deployments": "read", "members": "read", "metadata": "read", "statuses": "read",
	}
	if !c.IsEnterpriseServer() {
		permissions["repository_advisories"] = "read"
	}
	return permissions
}

// AppSettings are how an App is registered. GitHub does not say whether it is private.
type AppSettings struct {
	Owner  struct{ Login string }
	Events []string // that its webhook is subscribed to
}

// AppSettings reads the settings of the client's App.
func (c *Client) AppSettings(ctx context.Context) (AppSettings, error) {
	return get[AppSettings](ctx, c, atRoot("app"))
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
	err = c.write(ctx, http.MethodPost, atRoot("app-manifests/%s/conversions", url.PathEscape(code)), nil, &app)
	return app, err
}
