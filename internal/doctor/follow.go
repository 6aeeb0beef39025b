package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// checkFollowing says how pager can follow each person who has a token of their own.
func (c *checker) checkFollowing(ctx context.Context, name string, client *github.Client, login string) {
	hasIt := func(person item.Person) bool {
		theirs, own := c.in.Credential(person.Telegram)
		return own && theirs == client
	}
	if !c.in.Settings.GitHub.Follows() || !slices.ContainsFunc(c.in.Settings.Team(), hasIt) {
		return
	}
	_, err := client.Notifications(ctx, github.InboxCursor{Since: time.Now().UTC()})
	if err == nil {
		c.findings.ok("pager can follow %s into other repositories, by their notifications", login)
		return
	}
	if !github.Denied(err) {
		c.githubFailed("read the notifications of "+name, err)
		return
	}
	const fix = "use a classic token with the repo or notifications scope, or keep GitHub's own notifications on"
	if _, _, err := client.Search(ctx, login, time.Now()); err != nil {
		c.findings.add(Problem, fmt.Sprintf("%s may neither read notifications nor search (%v), "+
			"so pager cannot follow %s into other repositories", name, err, login), fix)
		return
	}
	c.findings.ok("pager can follow %s into other repositories, but only by search, since %s may not read notifications: "+
		"that misses discussions, commit comments, invitations and what is addressed to a team, "+
		"which a classic token would not", login, name)
}

// isForeign reports whether an entry of github.repos names a repository in which the
// token's owner has no role.
func (c *checker) isForeign(ctx context.Context, entry string) bool {
	if entry == "" || strings.Contains(entry, "*") {
		return false
	}
	_, role, err := c.in.GitHub.RepoWithRole(ctx, item.Repo{Name: entry})
	return err == nil && role == github.RoleNone
}
