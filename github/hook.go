package github

import (
	"context"
	"net/http"
	"strings"

	"github.com/pager/pager/item"
)

// Events returns the names of the webhook events that pager uses. deployment_review and
// membership are included only for an App, since a repository's hook cannot have them.
func Events(app bool) (names []string) {
	for _, e := range webhookEvents {
		appOnly := e.name == "deployment_review" || e.name == "membership"
		if app || !appOnly {
			names = append(names, e.name)
		}
	}
	return names
}

// HookSettings are how a repository's hook is set up.
type HookSettings struct {
	ID     int64
	Active bool
	Events []string // "*" is all of them
	Config struct {
		URL         string
		ContentType string `json:"content_type"` // "json" or "form"
		Secret      string // asterisks if there is one
	}
	LastResponse struct {
		Code            int // zero if it has never delivered
		Status, Message string
	} `json:"last_response"`
}

// DeliversTo reports whether address is the hook's.
func (h HookSettings) DeliversTo(address string) bool {
	return strings.EqualFold(strings.TrimSuffix(h.Config.URL, "/"), address)
}

// Hooks returns a repository's hooks.
func (c *Client) Hooks(ctx context.Context, repo item.Repo) ([]HookSettings, error) {
	return list[HookSettings](ctx, c, inRepo(repo, "/hooks"))
}

// RepoHooks returns the repository's active hooks that deliver to address.
func (c *Client) RepoHooks(ctx context.Context, repo item.Repo, address string) (hooks []Hook, err error) {
	all, err := c.Hooks(ctx, repo)
	for _, h := range all {
		if h.Active && h.DeliversTo(address) {
			hooks = append(hooks, Hook{ID: h.ID, Repo: repo.ID})
		}
	}
	return hooks, err
}

// CreateHook subscribes address to the repository's [Events]. GitHub pings it at
// once, and refuses a second hook to the same address.
func (c *Client) CreateHook(ctx context.Context, repo item.Repo, address, secret string) (HookSettings, error) {
	return c.putHook(ctx, http.MethodPost, inRepo(repo, "/hooks"), address, secret)
}

// UpdateHook makes a hook what [Client.CreateHook] would have made.
func (c *Client) UpdateHook(ctx context.Context, repo item.Repo, id int64, address, secret string) (HookSettings, error) {
	return c.putHook(ctx, http.MethodPatch, inRepo(repo, "/hooks/%d", id), address, secret)
}

func (c *Client) putHook(ctx context.Context, method string, to endpoint, url, secret string) (made HookSettings, err error) {
	body := struct {
		Active bool              `json:"active"`
		Events []string          `json:"events"`
		Config map[string]string `json:"config"`
	}{
		Active: true,
		Events: c.HookEvents(false),
		Config: map[string]string{"url": url, "content_type": "json", "secret": secret},
	}
	err = c.write(ctx, method, to, body, &made)
	return made, err
}

// PingHook asks for a ping. How it went shows, a little later, in the hook's last response.
func (c *Client) PingHook(ctx context.Context, repo item.Repo, id int64) error {
	return c.write(ctx, http.MethodPost, inRepo(repo, "/hooks/%d/pings", id), nil, nil)
}
