package fakehub

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

// Installation is an App in one account. Its tokens last an hour, have a rate
// limit of their own, and act as the App's bot. They cannot manage hooks, and
// outside their repositories they can only read what is public.
type Installation struct {
	app *App
	record
	account   string
	only      []*Repo // none is all of the account's
	suspended bool

	readsMembers bool
}

// Install installs the App on some of an account's repositories, or on all of them.
func (a *App) Install(account string, only ...*Repo) *Installation {
	defer a.hub.lock()()
	in := &Installation{app: a, record: record{id: a.hub.newID(), created: now(), updated: now()}, account: account, only: only}
	a.installations = append(a.installations, in)
	return in
}

// Installations returns the App's installations, oldest first.
func (a *App) Installations() []*Installation {
	defer a.hub.lock()()
	return slices.Clone(a.installations)
}

// ID returns the installation's id.
func (in *Installation) ID() int64 { return in.id }

// Suspend ends the installation's tokens, and refuses it new ones.
func (in *Installation) Suspend() {
	defer in.app.hub.lock()()
	in.suspended = true
}

// Remove uninstalls the App, which ends the installation's tokens.
func (in *Installation) Remove() {
	defer in.app.hub.lock()()
	in.suspended = true
	in.app.installations = filter(in.app.installations, func(other *Installation) bool { return other != in })
}

func (in *Installation) covers(r *Repo) bool {
	return lower(r.owner) == lower(in.account) && (len(in.only) == 0 || slices.Contains(in.only, r))
}

func (a *App) installedOn(r *Repo) *Installation {
	return find(a.installations, func(in *Installation) bool { return r != nil && in.covers(r) })
}

// access is what the call's token may do in a repository.
func (c *call) access(r *Repo) access {
	if in := c.token.installation; in != nil && in.covers(r) {
		return writeAccess
	}
	return r.access(c.token.Login)
}

func (in *Installation) json() object {
	return object{
		"id": in.id, "app_id": in.app.id, "app_slug": in.app.slug, "account": in.app.hub.user(in.account),
		"repository_selection": ifElse(len(in.only) == 0, "all", "selected"),
	}
}

func (in *Installation) get(*call) reply { return ok(in.json()) }

func listInstallations(c *call) reply {
	return ok(mapSlice(paginate(c, c.app.installations), (*Installation).json))
}

func installationOf(c *call) *Installation {
	if id := c.PathValue("repo_id"); id != "" {
		return c.app.installedOn(c.hub.repoByID(id))
	}
	if c.PathValue("repo") != "" {
		r, _ := c.hub.repoByName(c.PathValue("owner") + "/" + c.PathValue("repo"))
		return c.app.installedOn(r)
	}
	return find(c.app.installations, func(in *Installation) bool {
		return toString(in.id) == c.PathValue("id") || lower(in.account) == lower(c.PathValue("org"))
	})
}

func (in *Installation) postToken(c *call) reply {
	if in.suspended {
		return refuse(http.StatusForbidden, "This installation has been suspended")
	}
	t := Token{
		Value: fmt.Sprintf("ghs_%d_%s", in.app.id, randomHex(400)), Login: in.app.Login(), Expires: now().Add(time.Hour),
		Lacks: []Permission{RepoHooks, OrgHooks}, installation: in,
	}
	c.hub.tokens[t.Value] = t
	return created(object{"token": t.Value, "expires_at": t.Expires})
}

func listInstalledRepos(c *call) reply {
	if c.token.installation == nil {
		return refuse(http.StatusForbidden,
			"You must authenticate with an installation access token in order to list repositories for an installation.")
	}
	repos := filter(c.hub.repos, c.token.installation.covers)
	return ok(object{"total_count": len(repos), "repositories": mapSlice(paginate(c, repos), (*Repo).json)})
}

// usersOnly refuses an installation's token, for a route that is about a user.
func usersOnly(handle handler) handler {
	return func(c *call) reply {
		if c.token.installation != nil {
			return refuse(http.StatusForbidden, c.notAccessible())
		}
		return handle(c)
	}
}
