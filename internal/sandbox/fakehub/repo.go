package fakehub

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Role is a user's relation to a repository. It gives their author_association
// and what their token may do. Without one the association is NONE, and a
// private repository is 404.
type Role string

// The roles. The account that a repository is named after is its Owner.
const (
	Owner        Role = "OWNER"        // may also manage hooks; shown as MEMBER in an organisation
	Member       Role = "MEMBER"       // may write
	Collaborator Role = "COLLABORATOR" // may write
	Contributor  Role = "CONTRIBUTOR"  // may read

	// PrivateMember may write, but hides the membership and so is shown as CONTRIBUTOR.
	PrivateMember Role = "PRIVATE_MEMBER"
)

type access int

const (
	noAccess access = iota
	readAccess
	writeAccess
	adminAccess
)

// Settings describes a repository. The zero value is a user's public repository
// on "main" that allows every merge method and has no rules.
type Settings struct {
	Org               bool // the owner is an organisation; read by [Hub.AddRepo] only
	Private           bool
	Fork              bool
	Archived          bool // every write is 403
	DefaultBranch     string
	MergeMethods      []string // of "merge", "squash" and "rebase"
	BranchMethods     []string // those that a ruleset allows of them; none means no such rule
	LinearHistory     bool     // a rule forbids merge commits
	MergeQueue        bool     // refuses the plain merge call
	RequiredApprovals int      // by people who may write
	RequiredChecks    []string // names of checks, jobs or statuses that must pass

	// QuietEdits leaves a thread's updated_at as it is when a comment or a review
	// in it is edited or deleted. Reports disagree on what GitHub does.
	QuietEdits bool

	// Off lists the features that are turned off, each refused in its own way:
	// Issues, Discussions, DependabotAlerts, CodeAlerts or SecretAlerts.
	Off []Permission
	// Properties is custom_properties: each value a string or a []string.
	Properties map[string]any
}

// Repo is a repository.
type Repo struct {
	hub *Hub
	record
	owner, name string
	formerNames []string
	settings    Settings
	roles       map[string]Role
	clock       time.Time // the latest time given out
	pushed      time.Time // to any branch or tag
	lastNumber  int
	branches    map[string]*tree
	tags        map[string]string // to the SHA that each points to
	deployments []*deploymentLog
	labels      []string // besides those that are on an issue
	issues      []*Issue
	events      []*event
	checks      []*check
	runs        []*Run
	alerts      []*Alert
	advisories  []*Advisory
	discussions []*Discussion
	dispatches  []Dispatch
	watchers    []string
}

// AddRepo creates the repository "owner/name".
func (h *Hub) AddRepo(fullName string, s Settings) *Repo {
	defer h.lock()()
	r := h.newRepo(fullName, s)
	if s.Org {
		h.orgs[lower(r.owner)] = true
	}
	h.repos = append(h.repos, r)
	return r
}

func (h *Hub) newRepo(fullName string, s Settings) *Repo {
	r := &Repo{hub: h, settings: s, roles: map[string]Role{}, branches: map[string]*tree{}, tags: map[string]string{}}
	r.record = record{id: h.idOf("repo", fullName), created: now(), updated: now()}
	r.pushed = r.created
	r.owner, r.name, _ = strings.Cut(fullName, "/")
	return r
}

// fork returns an account's fork of r. It appears in bodies but is not served.
func (r *Repo) fork(owner string) *Repo {
	return r.hub.newRepo(owner+"/"+r.name+ifElse(lower(owner) == lower(r.owner), "-1", ""), Settings{Fork: true})
}

// ID returns the repository's id, which survives a rename.
func (r *Repo) ID() int64 { return r.id }

// FullName returns the present "owner/name".
func (r *Repo) FullName() string {
	defer r.hub.lock()()
	return r.fullName()
}

// SetRole gives a user a role; "" takes it away.
func (r *Repo) SetRole(login string, role Role) {
	defer r.hub.lock()()
	r.roles[lower(login)] = role
}

// Configure changes the settings without a webhook. edit must not call the hub.
func (r *Repo) Configure(edit func(*Settings)) {
	defer r.hub.lock()()
	edit(&r.settings)
}

// Rename gives the repository a new "owner/name" and sends repository
// "renamed", or "transferred" if the owner differs. The old name then redirects
// to /repositories/{id}: 301 for GET, 307 for writes.
func (r *Repo) Rename(by, fullName string) {
	defer r.hub.lock()()
	owner, name, _ := strings.Cut(fullName, "/")
	action := "renamed"
	changes := object{"repository": object{"name": object{"from": r.name}}}
	if lower(owner) != lower(r.owner) {
		from := object{"user": r.hub.user(r.owner)}
		if r.inOrg() {
			from = object{"organization": r.hub.organization(r.owner)}
		}
		action = "transferred"
		changes = object{"owner": object{"from": from}}
	}
	r.formerNames = append(r.formerNames, lower(r.fullName()))
	delete(r.hub.ids, "repo "+lower(r.fullName())) // a new repository may take the name
	r.owner = owner
	r.name = name
	r.touch(&r.record)
	r.emit("repository", action, by, object{"changes": changes})
}

// SetPrivate sends repository "privatized" or "publicized".
func (r *Repo) SetPrivate(by string, private bool) {
	defer r.hub.lock()()
	r.settings.Private = private
	r.touch(&r.record)
	r.emit("repository", ifElse(private, "privatized", "publicized"), by, object{})
}

// Delete sends repository "deleted"; afterwards every route of it is 404.
func (r *Repo) Delete(by string) {
	defer r.hub.lock()()
	r.emit("repository", "deleted", by, object{})
	delete(r.hub.ids, "repo "+lower(r.fullName()))
	r.hub.repos = filter(r.hub.repos, func(other *Repo) bool { return other != r })
}

func (r *Repo) fullName() string        { return r.owner + "/" + r.name }
func (r *Repo) inOrg() bool             { return r.hub.orgs[lower(r.owner)] }
func (r *Repo) defaultBranch() string   { return cmp.Or(r.settings.DefaultBranch, "main") }
func (r *Repo) has(f Permission) bool   { return !slices.Contains(r.settings.Off, f) }
func (r *Repo) apiURL(p ...any) string  { return joinURL(APIURL+"/repos/"+r.fullName(), p) }
func (r *Repo) htmlURL(p ...any) string { return joinURL(WebURL+"/"+r.fullName(), p) }

func (r *Repo) allows(mergeMethod string) bool {
	return len(r.settings.MergeMethods) == 0 || slices.Contains(r.settings.MergeMethods, mergeMethod)
}

func (r *Repo) role(login string) Role {
	return ifElse(lower(login) == lower(r.owner), Owner, r.roles[lower(login)])
}

func (r *Repo) association(login string) Role {
	if r.role(login) == Owner && r.inOrg() {
		return Member
	}
	if r.role(login) == PrivateMember {
		return Contributor
	}
	return cmp.Or(r.role(login), "NONE")
}

func (r *Repo) access(login string) access {
	switch r.role(login) {
	case Owner:
		return adminAccess
	case Member, PrivateMember, Collaborator:
		return writeAccess
	case "":
		return ifElse(r.settings.Private, noAccess, readAccess)
	}
	return readAccess
}

// touch moves a thing's updated_at forward and returns it.
func (r *Repo) touch(thing *record) time.Time {
	step := ifElse(r.hub.quirks.TimesTie, 0, time.Second)
	r.clock = slices.MaxFunc([]time.Time{now(), r.clock, thing.updated.Add(step)}, time.Time.Compare)
	thing.updated = r.clock
	return r.clock
}

func (r *Repo) newRecord() record {
	thing := record{id: r.hub.newID()}
	thing.created = r.touch(&thing)
	return thing
}

// newNumber counts issues, pull requests and discussions together.
func (r *Repo) newNumber() int {
	r.lastNumber++
	return r.lastNumber
}

// authoredJSON renders who wrote something, and what.
func (r *Repo) authoredJSON(login, body string) object {
	return object{"user": r.hub.user(login), "author_association": r.association(login), "body": orNull(body)}
}

// briefJSON is the repository as a workflow run embeds it.
func (r *Repo) briefJSON() object {
	return identity("R", r.id).with(object{
		"name": r.name, "full_name": r.fullName(), "owner": r.hub.user(r.owner), "description": nil,
		"private": r.settings.Private, "fork": r.settings.Fork, "url": r.apiURL(), "html_url": r.htmlURL(),
	})
}

func (r *Repo) json() object {
	return r.briefJSON().with(r.record.json("R")).with(object{
		"visibility": ifElse(r.settings.Private, "private", "public"), "default_branch": r.defaultBranch(),
		"archived": r.settings.Archived, "disabled": false,
		"has_issues": r.has(Issues), "has_discussions": r.has(Discussions),
	})
}

func (r *Repo) jsonWithProperties() object {
	return r.json().with(object{"custom_properties": object{}.with(r.settings.Properties)})
}

func (r *Repo) permissions(login string) object {
	a := r.access(login)
	return object{"permissions": object{"admin": a >= adminAccess, "push": a >= writeAccess, "pull": a >= readAccess}}
}

// getRepo shows the merge methods only to those who may write, as GitHub does.
func getRepo(c *call) reply {
	r := c.repo
	body := r.jsonWithProperties().with(r.permissions(c.token.Login))
	if c.access(r) >= writeAccess {
		body.with(object{
			"allow_merge_commit": r.allows("merge"), "allow_squash_merge": r.allows("squash"),
			"allow_rebase_merge": r.allows("rebase"),
		})
	}
	return ok(body)
}

func listUserRepos(c *call) reply {
	login := c.token.Login
	wanted := cmp.Or(c.query("affiliation"), ifElse(c.query("type") == "owner", "owner", ""))
	return c.listRepos(func(r *Repo) bool {
		affiliation := "collaborator"
		if r.inOrg() {
			affiliation = "organization_member"
		} else if lower(r.owner) == lower(login) {
			affiliation = "owner"
		}
		isWanted := wanted == "" || strings.Contains(wanted, affiliation)
		return isWanted && r.access(login) >= writeAccess
	})
}

func listOrgRepos(c *call) reply {
	org := lower(c.PathValue("org"))
	if !c.hub.orgs[org] {
		return notFound()
	}
	return c.listRepos(func(r *Repo) bool { return lower(r.owner) == org && c.access(r) >= readAccess })
}

func (c *call) listRepos(keep func(*Repo) bool) reply {
	repos := filter(c.hub.repos, keep)
	slices.SortFunc(repos, func(a, b *Repo) int { return cmp.Compare(lower(a.fullName()), lower(b.fullName())) })
	return ok(mapSlice(paginate(c, repos), func(r *Repo) object { return r.json().with(r.permissions(c.token.Login)) }))
}
