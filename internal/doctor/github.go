package doctor

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/github"
)

const day = 24 * time.Hour

func (c *checker) checkGitHub(ctx context.Context) {
	sharedWorks := false
	for _, name := range slices.Sorted(maps.Keys(c.in.Tokens)) {
		client := c.in.Tokens[name]
		works := c.checkCredential(ctx, name, client)
		if works && client == c.in.GitHub {
			sharedWorks = true
		}
	}
	if !sharedWorks {
		return
	}
	c.checkScopes()
	c.findRepos(ctx)
	if len(c.repos) > 0 {
		c.checkPermissions(ctx)
	}
	c.checkOrganizations(ctx)
	c.checkReviewThreads(ctx)
	if len(c.repos) > 0 {
		c.checkWebhooks(ctx)
	}
	c.checkControlRepo(ctx)
}

// grantFix says how to give a permission to the kind of credential that pager has.
func (c *checker) grantFix(permission string) string {
	switch {
	case c.in.GitHub.IsApp():
		return "give the App the " + permission + " permission, and accept that in each installation"
	case c.fineGrained():
		return "give it the " + permission + " permission, and its user a role that allows it"
	default:
		return "give the token the repo scope, and its user a role that allows it"
	}
}

// fineGrained reports whether the credential is a token without scopes.
func (c *checker) fineGrained() bool {
	return !c.in.GitHub.IsApp() && c.in.GitHub.Health().Scopes == ""
}

func (c *checker) githubFailed(doing string, err error) {
	fix := "check the network and github.api_url, or try again in a minute"
	if until, limited := github.RetryAt(err); limited {
		fix = "try again after " + until.Format(time.TimeOnly+" MST")
	}
	c.findings.add(Problem, fmt.Sprintf("cannot %s (%v)", doing, err), fix)
}

// checkCredential reports whether GitHub accepts a credential.
func (c *checker) checkCredential(ctx context.Context, name string, client *github.Client) bool {
	if client.IsApp() {
		return c.checkApp(ctx)
	}
	const renew = "make a new one, put it in the settings and restart pager"
	login, err := client.Login(ctx)
	if github.HasStatus(err, http.StatusUnauthorized) {
		c.findings.add(Problem, fmt.Sprintf("%s is refused (%v)", name, err), renew)
		return false
	}
	if err != nil {
		c.githubFailed("check "+name, err)
		return false
	}
	expires := client.Health().Expires
	switch {
	case expires.IsZero():
		c.findings.ok("%s is %s's", name, login)
	case time.Until(expires) > 21*day:
		c.findings.ok("%s is %s's, until %s", name, login, expires.Format(time.DateOnly))
	case time.Until(expires) > 7*day:
		c.findings.add(Note, name+" expires on "+expires.Format(time.DateOnly), renew)
	default:
		c.findings.add(Problem, name+" expires on "+expires.Format(time.DateOnly), renew)
	}
	c.checkTokenOwner(name, login)
	c.checkFollowing(ctx, name, client, login)
	return true
}

// checkScopes checks that a classic token may write. For other credentials, GitHub
// does not tell that without an attempt to write.
func (c *checker) checkScopes() {
	scopes := strings.Fields(strings.ReplaceAll(c.in.GitHub.Health().Scopes, ",", " "))
	if len(scopes) == 0 || c.in.Settings.ReadOnly {
		return
	}
	if !slices.Contains(scopes, "repo") && !slices.Contains(scopes, "public_repo") {
		c.findings.add(Problem, "github.token lacks the repo scope, so buttons cannot change GitHub",
			"add the scope to the token, or set read_only = true")
	}
}
