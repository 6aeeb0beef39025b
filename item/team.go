package item

import (
	"slices"
	"strings"
)

// A Person is someone whom pager works for.
type Person struct {
	Telegram int64
	GitHub   string   // their login; may be empty
	Teams    []string // their GitHub teams, as org/slug: those in the settings, and those learned
	// KnownOrgs are the organisations for which GitHub has told all of their teams.
	KnownOrgs []string
}

// A Team is the people whom pager works for.
type Team []Person

// Find returns the person with a GitHub login, in any letter case.
func (t Team) Find(login string) (Person, bool) {
	i := slices.IndexFunc(t, func(p Person) bool { return p.GitHub != "" && strings.EqualFold(p.GitHub, login) })
	if i < 0 {
		return Person{}, false
	}
	return t[i], true
}

// FindByTelegramID returns the person with a Telegram id.
func (t Team) FindByTelegramID(id int64) (Person, bool) {
	i := slices.IndexFunc(t, func(p Person) bool { return p.Telegram == id })
	if i < 0 {
		return Person{}, false
	}
	return t[i], true
}

// Logins returns the GitHub logins of those who have one.
func (t Team) Logins() []string {
	var logins []string
	for _, p := range t {
		if p.GitHub != "" {
			logins = append(logins, p.GitHub)
		}
	}
	return logins
}

// Addressees returns the lower-case logins of the people whom a name means. The name is a
// login, or a GitHub team as org/slug. What only looks like a team, such as the npm
// package @acme/ui, has no members and so means nobody.
//
// unknown is set if the name is a team's, none of the people is known to be in it, and
// one of them may be.
func (t Team) Addressees(name string) (logins []string, unknown bool) {
	org, _, isTeam := strings.Cut(name, "/")
	for _, p := range t {
		if p.GitHub != "" && (strings.EqualFold(p.GitHub, name) || containsFold(p.Teams, name)) {
			logins = append(logins, strings.ToLower(p.GitHub))
		}
	}
	mayBeMember := func(p Person) bool { return p.GitHub != "" && !containsFold(p.KnownOrgs, org) }
	return logins, isTeam && len(logins) == 0 && slices.ContainsFunc(t, mayBeMember)
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(s string) bool { return strings.EqualFold(s, name) })
}
