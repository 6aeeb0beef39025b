package github

import (
	"context"
	"time"

	"github.com/pager/pager/item"
)

// A RepoRole is the part that a token's user has in a repository. It does not depend on
// the permissions of the token itself.
type RepoRole int

// The roles.
const (
	RoleUnknown RepoRole = iota // GitHub did not say, or the credential is an App
	RoleNone                    // the repository is public, and they can do what anyone can
	RoleLimited                 // they can triage it, or read it though it is private
	RoleWrite
)

// RepoWithRole reads a repository, by its id if that is known, with the user's role in it.
func (c *Client) RepoWithRole(ctx context.Context, repo item.Repo) (item.Repo, RepoRole, error) {
	at := time.Now()
	r, err := get[repositoryWithRole](ctx, c, inRepo(repo, ""))
	if err != nil {
		return item.Repo{}, RoleUnknown, err
	}
	c.nodeIDs.remember(r.repository)
	if c.IsApp() {
		return r.readAt(at), RoleUnknown, nil
	}
	return r.readAt(at), r.role(), nil
}

type repositoryWithRole struct {
	repository
	Permissions *struct{ Admin, Maintain, Push, Triage bool } `json:"permissions"`
}

func (r repositoryWithRole) role() RepoRole {
	switch may := r.Permissions; {
	case may == nil:
		return RoleUnknown
	case may.Admin, may.Maintain, may.Push:
		return RoleWrite
	case may.Triage, r.Private:
		return RoleLimited
	default:
		return RoleNone
	}
}
