package github

import (
	"slices"
	"strings"
)

// IsEnterpriseServer reports whether the client calls a GitHub Enterprise
// Server, which has no vulnerability reports, no call to approve a fork's run
// and no merge-async. It makes no call: only a server's API is under /api/v3.
func (c *Client) IsEnterpriseServer() bool {
	return strings.HasSuffix(c.credential.api.BaseURL.Path, "/api/v3/")
}

// HookEvents returns those of [Events] that the client's GitHub has.
func (c *Client) HookEvents(app bool) []string {
	events := Events(app)
	if c.IsEnterpriseServer() {
		events = slices.DeleteFunc(events, func(event string) bool { return event == "repository_advisory" })
	}
	return events
}
