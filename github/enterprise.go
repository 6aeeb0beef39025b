package github

import "strings"

// IsEnterpriseServer reports whether the client calls a GitHub Enterprise
// Server, which has no vulnerability reports, no call to approve a fork's run
// and no merge-async. It makes no call: only a server's API is under /api/v3.
func (c *Client) IsEnterpriseServer() bool {
	return strings.HasSuffix(c.api.BaseURL.Path, "/api/v3/")
}
