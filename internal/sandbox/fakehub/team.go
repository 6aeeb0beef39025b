package fakehub

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// An orgTeam is one of an organisation's teams. It exists once it has been named.
type orgTeam struct {
	org, slug string
	parent    *orgTeam
	members   []string // not those of its child teams
}

// AddTeamMember puts a user in the team "org/slug", and sends membership "added".
func (h *Hub) AddTeamMember(team, login string) {
	defer h.lock()()
	t := h.teamNamed(team)
	t.members = append(t.members, lower(login))
	h.emitMembership("added", t, login)
}

// RemoveTeamMember undoes [Hub.AddTeamMember], and sends membership "removed".
func (h *Hub) RemoveTeamMember(team, login string) {
	defer h.lock()()
	t := h.teamNamed(team)
	t.members = filter(t.members, func(member string) bool { return member != lower(login) })
	h.emitMembership("removed", t, login)
}

// SetParentTeam nests one team in another, whose members then include its own.
func (h *Hub) SetParentTeam(child, parent string) {
	defer h.lock()()
	h.teamNamed(child).parent = h.teamNamed(parent)
}

func (h *Hub) teamNamed(name string) *orgTeam {
	if h.teams[lower(name)] == nil {
		org, slug, _ := strings.Cut(name, "/")
		h.teams[lower(name)] = &orgTeam{org: org, slug: slug}
	}
	return h.teams[lower(name)]
}

func (h *Hub) sortedTeams() []*orgTeam {
	return mapSlice(slices.Sorted(maps.Keys(h.teams)), h.teamNamed)
}

// teamMembers returns the lower-case logins in the team "org/slug" and in the teams below it.
func (h *Hub) teamMembers(name string) (logins []string) {
	wanted := h.teams[lower(name)]
	for _, t := range h.teams {
		for above := t; above != nil; above = above.parent {
			if above == wanted {
				logins = append(logins, t.members...)
			}
		}
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}

func (h *Hub) inTeam(name, login string) bool {
	return slices.Contains(h.teamMembers(name), lower(login))
}

func (h *Hub) teamJSON(t *orgTeam) object {
	if t == nil {
		return nil
	}
	return identity("T", h.idOf("team", t.org+"/"+t.slug)).with(object{
		"name": t.slug, "slug": t.slug, "html_url": joinURL(WebURL, []any{"orgs", t.org, "teams", t.slug}),
	})
}

func (h *Hub) listedTeamJSON(t *orgTeam) object {
	return h.teamJSON(t).with(object{"parent": h.teamJSON(t.parent)})
}

// emitMembership queues the event for the organisation's hooks and its Apps'. It has no repository.
func (h *Hub) emitMembership(action string, t *orgTeam, login string) {
	payload := encode(object{
		"action": action, "scope": "team", "member": h.user(login), "team": h.teamJSON(t),
		"organization": h.organization(t.org), "sender": h.user(t.org),
	})
	guid := newGUID()
	for _, k := range h.hooks {
		if k.wants(&Repo{owner: t.org}, "membership") {
			k.queue(Webhook{Event: "membership", GUID: guid, Payload: payload})
		}
	}
}

// listUserTeams lists the teams that the caller is directly in. A classic token shows those
// of all organisations, and a fine-grained one only those of its [Token].Org.
func listUserTeams(c *call) reply {
	classic := c.token.Scopes != nil
	hasScope := slices.ContainsFunc(c.token.Scopes, func(s string) bool { return oneOf(s, "user", "repo", "read:org") })
	switch {
	case classic && !hasScope:
		return notFound()
	case !classic && c.token.Org == "":
		return refuse(http.StatusForbidden, c.notAccessible())
	}
	teams := filter(c.hub.sortedTeams(), func(t *orgTeam) bool {
		visible := classic || lower(t.org) == lower(c.token.Org)
		return visible && slices.Contains(t.members, lower(c.token.Login))
	})
	return ok(mapSlice(paginate(c, teams), func(t *orgTeam) object {
		return c.hub.listedTeamJSON(t).with(object{"organization": c.hub.organization(t.org)})
	}))
}

// withMembersRead admits a token that may read the members of the organisation in the path.
func withMembersRead(handle handler) handler {
	return func(c *call) reply {
		org := lower(c.PathValue("org"))
		if !c.hub.orgs[org] {
			return notFound()
		}
		var granted bool
		switch t := c.token; {
		case t.installation != nil:
			granted = lower(t.installation.account) == org && t.installation.readsMembers
		case t.Scopes != nil:
			granted = slices.Contains(t.Scopes, "read:org")
		default:
			granted = lower(t.Org) == org && t.grants(Members, false)
		}
		if !granted {
			return c.notGranted(Members)
		}
		return handle(c)
	}
}

// GrantMembers has the account accept the App's Members permission. Like every
// organisation permission, it is not among those that an installation starts with here.
func (in *Installation) GrantMembers() {
	defer in.app.hub.lock()()
	in.readsMembers = true
}

func listOrgTeams(c *call) reply {
	teams := filter(c.hub.sortedTeams(), func(t *orgTeam) bool { return lower(t.org) == lower(c.PathValue("org")) })
	return ok(mapSlice(paginate(c, teams), c.hub.listedTeamJSON))
}

func listTeamMembers(c *call) reply {
	name := c.PathValue("org") + "/" + c.PathValue("slug")
	if c.hub.teams[lower(name)] == nil {
		return notFound()
	}
	return ok(mapSlice(paginate(c, c.hub.teamMembers(name)), c.hub.user))
}
