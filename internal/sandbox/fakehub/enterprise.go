package fakehub

import "strings"

// onEnterprise reports whether the call came through [Hub.Enterprise].
func (c *call) onEnterprise() bool { return c.Header.Get(prefixHeader) != "" }

// cloudOnly reports whether Enterprise Server 3.17 and 3.19 lack a route.
func (rt route) cloudOnly() bool {
	return strings.HasPrefix(rt.path, "/security-advisories") || strings.Contains(rt.path, "/merge-async") ||
		rt.path == "/actions/runs/{id}/approve"
}

// lacksEvent reports whether the GitHub that was called has no such webhook.
func (c *call) lacksEvent(event string) bool {
	return c.onEnterprise() && event == "repository_advisory"
}
