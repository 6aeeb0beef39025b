package fakehub

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// Permission is one of a fine-grained token's permissions, and so also the name
// of a repository's feature.
type Permission string

// The permissions that the routes ask for.
const (
	Actions          Permission = "actions"
	Advisories       Permission = "repository_advisories"
	Checks           Permission = "checks"
	CodeAlerts       Permission = "security_events"
	Contents         Permission = "contents"
	DependabotAlerts Permission = "vulnerability_alerts"
	Deployments      Permission = "deployments"
	Discussions      Permission = "discussions"
	Issues           Permission = "issues"
	Members          Permission = "members"
	Metadata         Permission = "metadata"
	OrgHooks         Permission = "organization_hooks"
	PullRequests     Permission = "pull_requests"
	RepoHooks        Permission = "repository_hooks"
	SecretAlerts     Permission = "secret_scanning_alerts"
	Statuses         Permission = "statuses"
	Workflows        Permission = "workflows"
)

// Token is a personal access token. It can do what its user's [Role] allows.
// A call that needs a permission it lacks gets 403 "Resource not accessible by
// personal access token".
// A missing, unknown or expired token gets 401 "Bad credentials".
type Token struct {
	Value    string
	Login    string
	Expires  time.Time    // sent in the expiry header; zero is never
	Lacks    []Permission // not granted at all
	ReadOnly []Permission // granted for reading only
	Scopes   []string     // make it a classic token, and are sent in X-OAuth-Scopes
	Org      string       // the organisation that owns a fine-grained token, which may then read its teams

	installation *Installation // set for an installation's token
}

// AddToken makes a token valid, replacing any with the same value.
func (h *Hub) AddToken(t Token) {
	defer h.lock()()
	h.tokens[t.Value] = t
}

// RevokeToken makes a token unknown.
func (h *Hub) RevokeToken(value string) {
	defer h.lock()()
	delete(h.tokens, value)
}

func (t Token) valid() bool {
	suspended := t.installation != nil && t.installation.suspended
	expired := !t.Expires.IsZero() && !time.Now().Before(t.Expires)
	return t.Value != "" && !suspended && !expired
}

func (t Token) grants(p Permission, write bool) bool {
	if write && slices.Contains(t.ReadOnly, p) {
		return false
	}
	return !slices.Contains(t.Lacks, p)
}

// changesWorkflows reports whether the token may write to .github/workflows.
func (t Token) changesWorkflows() bool {
	if t.Scopes != nil {
		return slices.Contains(t.Scopes, "workflow")
	}
	return t.installation == nil && t.grants(Workflows, true)
}

// bearer returns the token in a request's Authorization header.
func bearer(r *http.Request) string {
	scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return ifElse(lower(scheme) == "bearer" || lower(scheme) == "token", value, "")
}

// lower is the form in which names are compared: GitHub ignores their case.
func lower(name string) string { return strings.ToLower(name) }

// isBot reports whether an account is an App's. Copilot's login has no suffix.
func isBot(login string) bool { return strings.HasSuffix(login, "[bot]") || login == "Copilot" }

// user renders an account, or null for "".
func (h *Hub) user(login string) object {
	if login == "" {
		return nil
	}
	kind := ifElse(h.orgs[lower(login)], "Organization", "User")
	page := login
	if isBot(login) {
		kind = "Bot"
		page = "apps/" + strings.TrimSuffix(login, "[bot]")
	}
	return identity("U", h.idOf("user", login)).with(object{
		"login": login, "type": kind, "site_admin": false,
		"url": APIURL + "/users/" + login, "html_url": WebURL + "/" + page,
	})
}

func (h *Hub) organization(login string) object {
	return identity("O", h.idOf("user", login)).with(object{"login": login, "url": APIURL + "/orgs/" + login})
}

func getUser(c *call) reply { return ok(c.hub.user(c.token.Login)) }
