package fakehub

import (
	"net/http"
	"slices"
	"strings"
)

// This file has the calls that tell of many repositories at once. They have GitHub's blind
// spots: no workflow run is listed, and neither a check nor a run without a push moves any time.

const maxNodeIDs = 100

// repositoryNodes answers nodes(ids), for repositories only. One that the caller cannot see is
// null, with an error of its own.
func (c *call) repositoryNodes(args object) (any, error) {
	ids, _ := args["ids"].([]any)
	if len(ids) > maxNodeIDs {
		return nil, &graphError{Type: "ARGUMENT_LIMIT", Message: "You may not provide more than 100 node ids."}
	}
	return mapSlice(ids, func(id any) any {
		r := c.hub.repoByID(toString(idOfNode("R", toString(id))))
		if r == nil || c.access(r) == noAccess {
			return unresolved("node with the global id of", id)
		}
		return c.repoNode(r)
	}), nil
}

// overviewFields are the fields of a repository, besides its discussions, that show what has changed.
func (c *call) overviewFields(r *Repo) object {
	threads := func(pulls bool) func(object) []*Issue {
		return func(args object) []*Issue {
			return filter(r.issues, func(i *Issue) bool {
				return i.visible() && (i.pull != nil) == pulls && hasState(args, i.stateName())
			})
		}
	}
	alerts := func(args object) []*Alert {
		return filter(r.alertsOf(DependabotAlerts), func(a *Alert) bool {
			return r.has(DependabotAlerts) && hasState(args, a.state.State)
		})
	}
	defaultBranch := func(object) (any, error) {
		if !c.token.grants(Contents, false) {
			return nil, c.forbidden()
		}
		head := object{"__typename": "Commit", "oid": r.head(), "statusCheckRollup": rollupOf(r.checksAt(r.head()))}
		return object{"__typename": "Ref", "name": r.defaultBranch(), "target": head}, nil
	}
	return object{
		"pushedAt":            r.pushed,
		"defaultBranchRef":    resolver(defaultBranch),
		"issues":              nonNull(listField(c, Issues, "Issue", threads(false))),
		"pullRequests":        nonNull(listField(c, PullRequests, "PullRequest", threads(true))),
		"vulnerabilityAlerts": listField(c, DependabotAlerts, "RepositoryVulnerabilityAlert", alerts),
		"deployments":         nonNull(listField(c, Deployments, "Deployment", func(object) []*deploymentLog { return r.deployments })),
	}
}

func hasState(args object, state string) bool {
	return args["states"] == nil || strings.Contains(toString(args["states"]), strings.ToUpper(state))
}

// listField returns the resolver of a connection whose entries show only their times.
// Without orderBy the oldest is first.
func listField[T recorded](c *call, needs Permission, typeName string, entries func(args object) []T) resolver {
	return func(args object) (any, error) {
		if !c.token.grants(needs, false) {
			return nil, c.forbidden()
		}
		list := entries(args)
		if args["orderBy"] != nil {
			list = ordered(list, args)
		}
		return connection(list, args, func(entry T) object { return entry.base().node(typeName, "N") })
	}
}

// listInOrg serves a listing of all the repositories of an organisation. Like GitHub, it admits
// the App that is installed there and the organisation's owners, but no mere member.
func listInOrg[T recorded](needs Permission, entries func(*call, *Repo) []T, render func(T, *call) object) handler {
	return func(c *call) reply {
		repos := filter(c.hub.repos, func(r *Repo) bool { return r.inOrg() && lower(r.owner) == lower(c.PathValue("org")) })
		mayList := func(r *Repo) bool {
			return r.role(c.token.Login) == Owner || c.token.installation != nil && c.token.installation.covers(r)
		}
		switch {
		case len(repos) == 0:
			return notFound()
		case !c.token.grants(needs, false):
			return c.notGranted(needs)
		case !slices.ContainsFunc(repos, mayList):
			return refuse(http.StatusForbidden, "You must be an owner or a security manager of the organization.")
		}
		var all []T
		for _, r := range filter(repos, mayList) {
			all = append(all, entries(c, r)...)
		}
		return cursorPage(c, "after", sorted(c, all, "desc"), func(entry T) object { return render(entry, c) })
	}
}

// orgSecurityRoutes list an organisation's alerts and vulnerability reports.
func orgSecurityRoutes() map[string]handler {
	alerts := func(kind Permission) handler {
		return listInOrg(kind, func(c *call, r *Repo) []*Alert {
			return filter(r.alertsOf(kind), func(a *Alert) bool { return r.has(kind) && c.matchesFilter("state", a.state.State) })
		}, (*Alert).restJSON)
	}
	advisories := func(c *call, r *Repo) []*Advisory {
		return filter(r.advisories, func(a *Advisory) bool { return c.matchesFilter("state", a.state) })
	}
	render := func(a *Advisory, _ *call) object { return a.json() }
	return map[string]handler{
		"GET /orgs/{org}/code-scanning/alerts":   alerts(CodeAlerts),
		"GET /orgs/{org}/secret-scanning/alerts": alerts(SecretAlerts),
		"GET /orgs/{org}/security-advisories":    listInOrg(Advisories, advisories, render),
	}
}
