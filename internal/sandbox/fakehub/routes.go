package fakehub

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// route is an endpoint of a repository, with what it asks of the token and of
// its user.
type route struct {
	method, path string
	permission   Permission
	access       access
	handle       handler
}

// repoRoutes has a row for each endpoint: its method, its path under the repository,
// the token's permission, the user's access, and the handler.
func repoRoutes() []route {
	const get, post, put, patch = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch
	return []route{
		{get, "", Metadata, readAccess, getRepo},

		{get, "/issues", Issues, readAccess, listIssues},
		{get, "/issues/comments", Issues, readAccess, listRepoComments},
		{get, "/issues/events", Issues, readAccess, listEvents},
		{get, "/issues/{number}", Issues, readAccess, withIssue((*Issue).get)},
		{patch, "/issues/{number}", Issues, readAccess, withIssue(withBody((*Issue).patch))},
		{get, "/issues/{number}/events", Issues, readAccess, withIssue((*Issue).listOwnEvents)},
		{get, "/issues/{number}/comments", Issues, readAccess, withIssue((*Issue).listComments)},
		{post, "/issues/{number}/comments", Issues, readAccess, withIssue(withBody((*Issue).postComment))},
		{post, "/issues/{number}/labels", Issues, writeAccess, withIssue(withBody((*Issue).postLabels))},
		{http.MethodDelete, "/issues/{number}/labels/{name}", Issues, writeAccess, withIssue((*Issue).deleteLabel)},
		{post, "/issues/{number}/assignees", Issues, readAccess, withIssue(withBody((*Issue).postAssignees))},
		{put, "/issues/{number}/lock", Issues, writeAccess, withIssue(withBody((*Issue).putLock))},
		{get, "/labels", Issues, readAccess, listLabels},

		{get, "/pulls", PullRequests, readAccess, listPulls},
		{get, "/pulls/comments", PullRequests, readAccess, listRepoReviewComments},
		{get, "/pulls/{number}", PullRequests, readAccess, withResource(pullOf, (*Pull).get)},
		{patch, "/pulls/{number}", PullRequests, readAccess, withResource(pullOf, withBody((*Pull).patch))},
		{get, "/pulls/{number}/commits", PullRequests, readAccess, withResource(pullOf, (*Pull).listCommits)},
		{get, "/pulls/{number}/reviews", PullRequests, readAccess, withResource(pullOf, (*Pull).listReviews)},
		{post, "/pulls/{number}/reviews", PullRequests, readAccess, withResource(pullOf, withBody((*Pull).postReview))},
		{get, "/pulls/{number}/comments", PullRequests, readAccess, withResource(pullOf, (*Pull).listReviewComments)},
		{post, "/pulls/{number}/comments/{id}/replies", PullRequests, readAccess, withResource(pullOf, withBody((*Pull).postReply))},
		{put, "/pulls/{number}/merge", Contents, writeAccess, withResource(pullOf, withBody((*Pull).putMerge))},
		{put, "/pulls/{number}/merge-async", Contents, writeAccess, withResource(pullOf, withBody((*Pull).putMergeAsync))},
		{get, "/pulls/{number}/merge-async/{uuid}", Contents, readAccess, withResource(pullOf, (*Pull).pollMerge)},
		{get, "/pulls/{number}/files", PullRequests, readAccess, withResource(pullOf, (*Pull).listFiles)},
		{get, "/rules/branches/{branch...}", Metadata, readAccess, listBranchRules},
		{get, "/collaborators/{login}/permission", Metadata, readAccess, getPermission},
		{get, "/commits/{sha}/check-runs", Checks, readAccess, listCheckRuns},
		{get, "/commits/{sha}/pulls", PullRequests, readAccess, listPullsOfCommit},
		{get, "/commits/{sha}/status", Statuses, readAccess, getCombinedStatus},

		{get, "/actions/runs", Actions, readAccess, listRuns},
		{get, "/actions/workflows/{workflow}/runs", Actions, readAccess, listRuns},
		{get, "/actions/jobs/{id}/logs", Actions, readAccess, getJobLog},
		{get, "/compare/{basehead}", Contents, readAccess, compareCommits},
		{get, "/check-runs/{id}/annotations", Checks, readAccess, listAnnotations},
		{get, "/deployments", Deployments, readAccess, listDeployments},
		{get, "/deployments/{id}/statuses", Deployments, readAccess, listDeploymentStatuses},
		{get, "/actions/runs/{id}", Actions, readAccess, withResource(runOf, (*Run).get)},
		{get, "/actions/runs/{id}/jobs", Actions, readAccess, withResource(runOf, (*Run).listJobs)},
		{get, "/actions/runs/{id}/attempts/{attempt}/jobs", Actions, readAccess, withResource(runOf, (*Run).listJobs)},
		{post, "/actions/runs/{id}/rerun", Actions, writeAccess, withResource(runOf, (*Run).postRerun)},
		{post, "/actions/runs/{id}/rerun-failed-jobs", Actions, writeAccess, withResource(runOf, (*Run).postRerunFailed)},
		{post, "/actions/runs/{id}/approve", Actions, writeAccess, withResource(runOf, (*Run).postApprove)},
		{get, "/actions/runs/{id}/approvals", Actions, readAccess, withResource(runOf, (*Run).listApprovals)},
		{get, "/actions/runs/{id}/pending_deployments", Actions, readAccess, withResource(runOf, (*Run).listPending)},
		{post, "/actions/runs/{id}/pending_deployments", Deployments, readAccess, withResource(runOf, withBody((*Run).postPending))},

		{get, "/security-advisories", Advisories, readAccess, listAdvisories},
		{get, "/security-advisories/{id}", Advisories, readAccess, withResource(advisoryOf, (*Advisory).get)},
		{get, "/git/ref/heads/{branch...}", Contents, readAccess, getRef},
		{get, "/git/ref/tags/{tag...}", Contents, readAccess, getTagRef},
		{post, "/git/refs", Contents, writeAccess, postRef},
		{get, "/contents/{path...}", Contents, readAccess, getContents},
		{put, "/contents/{path...}", Contents, writeAccess, putContents},
		{post, "/dispatches", Contents, writeAccess, postDispatch},
	}
}

// hookRoutes are served under a repository and under /orgs/{org}.
func hookRoutes() []route {
	const get, post, patch = http.MethodGet, http.MethodPost, http.MethodPatch
	return []route{
		{get, "/hooks", RepoHooks, adminAccess, listHooks},
		{get, "/hooks/{hook}", RepoHooks, adminAccess, withResource(hookOf, (*Hook).get)},
		{post, "/hooks", RepoHooks, adminAccess, postHook},
		{patch, "/hooks/{hook}", RepoHooks, adminAccess, withResource(hookOf, withBody((*Hook).patch))},
		{post, "/hooks/{hook}/pings", RepoHooks, adminAccess, withResource(hookOf, (*Hook).postPing)},
		{get, "/hooks/{hook}/deliveries", RepoHooks, adminAccess, withResource(hookOf, (*Hook).listDeliveries)},
		{get, "/hooks/{hook}/deliveries/{id}", RepoHooks, adminAccess, withResource(deliveryOf, (*delivery).get)},
		{post, "/hooks/{hook}/deliveries/{id}/attempts", RepoHooks, adminAccess, withResource(deliveryOf, (*delivery).redeliver)},
	}
}

// appRoutes take an App's JWT, which is good for nothing else.
func appRoutes() map[string]handler {
	return map[string]handler{
		"GET /app":               func(c *call) reply { return ok(c.app.ownJSON()) },
		"GET /app/installations": listInstallations,
		"POST /app/installations/{id}/access_tokens": withResource(installationOf, (*Installation).postToken),
		"GET /repos/{owner}/{repo}/installation":     withResource(installationOf, (*Installation).get),
		"GET /repositories/{repo_id}/installation":   withResource(installationOf, (*Installation).get),
		"GET /orgs/{org}/installation":               withResource(installationOf, (*Installation).get),
		"GET /app/hook/config": withResource(hookOf,
			func(k *Hook, _ *call) reply { return ok(k.json()["config"]) }),
		"GET /app/hook/deliveries":                withResource(hookOf, (*Hook).listDeliveries),
		"GET /app/hook/deliveries/{id}":           withResource(deliveryOf, (*delivery).get),
		"POST /app/hook/deliveries/{id}/attempts": withResource(deliveryOf, (*delivery).redeliver),
	}
}

func (h *Hub) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("/", h.endpoint(func(*call) reply { return notFound() }))
	mux.HandleFunc("GET "+LogPath+"{repo_id}/{id}", h.serveLog)
	mux.Handle("GET /user", h.endpoint(usersOnly(getUser)))
	mux.Handle("GET /user/repos", h.endpoint(usersOnly(listUserRepos)))
	mux.Handle("GET /installation/repositories", h.endpoint(listInstalledRepos))
	mux.Handle("GET /user/teams", h.endpoint(usersOnly(listUserTeams)))
	mux.Handle("GET /orgs/{org}/teams", h.endpoint(withMembersRead(listOrgTeams)))
	mux.Handle("GET /orgs/{org}/teams/{slug}/members", h.endpoint(withMembersRead(listTeamMembers)))
	mux.Handle("GET /orgs/{org}/repos", h.endpoint(listOrgRepos))
	mux.Handle("GET /notifications", h.endpoint(classicOnly(listNotifications)))
	mux.Handle("DELETE /notifications/threads/{id}", h.endpoint(classicOnly(deleteNotification)))
	mux.Handle("GET /search/issues", h.endpoint(searchIssues))
	mux.Handle("POST /graphql", h.endpoint(postGraphQL))
	mux.Handle("POST /app-manifests/{code}/conversions", h.endpointWith(optionalToken, postConversion))
	for pattern, handle := range orgSecurityRoutes() {
		mux.Handle(pattern, h.endpoint(handle))
	}
	for pattern, handle := range appRoutes() {
		mux.Handle(pattern, h.endpointWith(requireJWT, handle))
	}
	alerts := slices.Concat(alertRoutes(DependabotAlerts), alertRoutes(CodeAlerts), alertRoutes(SecretAlerts))
	for _, rt := range slices.Concat(repoRoutes(), commentRoutes(), creationRoutes(), hookRoutes(), alerts) {
		mux.Handle(rt.method+" /repos/{owner}/{repo}"+rt.path, h.endpoint(rt.inRepo))
		mux.Handle(rt.method+" /repositories/{repo_id}"+rt.path, h.endpoint(rt.inRepo))
	}
	for _, rt := range hookRoutes() {
		mux.Handle(rt.method+" /orgs/{org}"+rt.path, h.endpoint(rt.inOrg))
	}
	return mux
}

func (h *Hub) repoByID(id string) *Repo {
	number, _ := strconv.ParseInt(id, 10, 64) // 0 is no repository's
	return find(h.repos, func(r *Repo) bool { return r.id == number })
}

// repoByName also finds a repository by a name it used to have.
func (h *Hub) repoByName(fullName string) (r *Repo, moved bool) {
	if r := find(h.repos, func(r *Repo) bool { return lower(r.fullName()) == lower(fullName) }); r != nil {
		return r, false
	}
	return find(h.repos, func(r *Repo) bool { return slices.Contains(r.formerNames, lower(fullName)) }), true
}

// inRepo finds the repository in the path, checks the caller's rights in it, and
// then calls the route's handler.
func (rt route) inRepo(c *call) reply {
	moved := false
	c.repo = c.hub.repoByID(c.PathValue("repo_id"))
	if c.repo == nil {
		c.repo, moved = c.hub.repoByName(c.PathValue("owner") + "/" + c.PathValue("repo"))
	}
	unsupported := rt.cloudOnly() && c.onEnterprise()
	if c.repo == nil || c.access(c.repo) == noAccess || unsupported {
		return notFound()
	}
	if moved {
		return c.redirect()
	}
	if rt.permission == Issues && pullOf(c) != nil {
		rt.permission = PullRequests
	}
	lacksAccess := c.access(c.repo) < rt.access
	notInstalled := c.token.installation != nil && !c.token.installation.covers(c.repo)
	switch {
	case !c.token.grants(rt.permission, c.writes()), c.writes() && notInstalled:
		return c.notGranted(rt.permission)
	case lacksAccess && rt.access == adminAccess:
		return notFound()
	case lacksAccess:
		return mustHaveRights()
	case c.writes() && c.repo.settings.Archived:
		return refuse(http.StatusForbidden, "Repository was archived so is read-only.")
	}
	return rt.handle(c)
}

// inOrg admits whoever is an Owner of one of the organisation's repositories.
func (rt route) inOrg(c *call) reply {
	owned := find(c.hub.repos, func(r *Repo) bool {
		return r.inOrg() && lower(r.owner) == lower(c.PathValue("org")) && r.role(c.token.Login) == Owner
	})
	switch {
	case owned == nil:
		return notFound()
	case !c.token.grants(OrgHooks, c.writes()):
		return c.notGranted(OrgHooks)
	}
	return rt.handle(c)
}

func (c *call) writes() bool { return c.Method != http.MethodGet }

func (c *call) notAccessible() string {
	return "Resource not accessible by " + ifElse(c.token.installation == nil, "personal access token", "integration")
}

func (c *call) notGranted(p Permission) reply {
	c.header.Set("X-Accepted-GitHub-Permissions", string(p)+ifElse(c.writes(), "=write", "=read"))
	return refuse(http.StatusForbidden, c.notAccessible())
}

func mustHaveRights() reply {
	return refuse(http.StatusForbidden, "Must have admin rights to Repository.")
}

func (c *call) redirect() reply {
	rest := strings.Split(c.URL.Path, "/")[4:] // after /repos/owner/name
	to := url.URL{Path: strings.Join(append([]string{"/repositories", toString(c.repo.id)}, rest...), "/"), RawQuery: c.URL.RawQuery}
	location := c.origin() + to.String()
	c.header.Set("Location", location)
	status := ifElse(c.writes(), http.StatusTemporaryRedirect, http.StatusMovedPermanently)
	return refuse(status, "Moved Permanently").with(object{"url": location})
}
