package github

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/pager/pager/item"
)

// CanWrite reports whether a user has write access to a repository. GitHub tells that only to
// a credential that has write access itself.
//
// Any stranger can cause this call, so it has a slow pace of its own and may wait long.
func (c *Client) CanWrite(ctx context.Context, repo item.Repo, login string) (bool, error) {
	permission, err := c.pacedFor(checkingOutsiders).readPermission(ctx, repo, login)
	return permission == "admin" || permission == "write", err
}

// readPermission returns "admin", "write", "read" or "none".
func (c *Client) readPermission(ctx context.Context, repo item.Repo, login string) (string, error) {
	answer, err := get[struct{ Permission string }](ctx, c, inRepo(repo, "/collaborators/%s/permission", url.PathEscape(login)))
	return answer.Permission, err
}

// InOrganization reports whether a repository's owner is an organisation.
func (c *Client) InOrganization(ctx context.Context, repo item.Repo) (bool, error) {
	answer, err := get[struct{ Owner user }](ctx, c, inRepo(repo, ""))
	return answer.Owner.Type == "Organization", err
}

// OwnTeams are the teams of a token's user.
type OwnTeams struct {
	slugs   map[string][]string // by lower-case organisation
	allOrgs bool                // a fine-grained token shows only the organisation that owns it
}

// In returns the slugs of the user's teams in an organisation, and whether the token shows those.
func (t OwnTeams) In(org string) (slugs []string, known bool) {
	slugs = t.slugs[strings.ToLower(org)]
	return slugs, t.allOrgs || len(slugs) > 0
}

// OwnTeams reads the teams that the token's user is in, and the parents of those. If GitHub
// refuses to list them, they are known for no organisation.
func (c *Client) OwnTeams(ctx context.Context) (OwnTeams, error) {
	teams, err := list[struct {
		Slug         string
		Parent       team
		Organization user
	}](ctx, c.pacedFor(polling), atRoot("user/teams"))
	if Refusal(err) != nil {
		return OwnTeams{}, nil
	}
	if err != nil {
		return OwnTeams{}, err
	}
	own := OwnTeams{slugs: map[string][]string{}, allOrgs: c.Health().Scopes != ""}
	for _, t := range teams {
		org := strings.ToLower(t.Organization.Login)
		for _, slug := range []string{t.Slug, t.Parent.Slug} {
			if slug != "" && !slices.Contains(own.slugs[org], slug) {
				own.slugs[org] = append(own.slugs[org], slug)
			}
		}
	}
	return own, nil
}

// Teams returns the slugs of an organisation's teams.
func (c *Client) Teams(ctx context.Context, org string) (slugs []string, err error) {
	teams, err := list[team](ctx, c.pacedFor(polling), atRoot("orgs/%s/teams", url.PathEscape(org)))
	for _, t := range teams {
		slugs = append(slugs, t.Slug)
	}
	return slugs, err
}

// TeamMembers returns the lower-case logins in a team and in its child teams.
func (c *Client) TeamMembers(ctx context.Context, org, slug string) (logins []string, err error) {
	listing := atRoot("orgs/%s/teams/%s/members", url.PathEscape(org), url.PathEscape(slug))
	members, err := list[user](ctx, c.pacedFor(polling), listing)
	for _, member := range members {
		logins = append(logins, strings.ToLower(member.Login))
	}
	return logins, err
}
