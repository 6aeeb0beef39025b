package item

import (
	"slices"
	"strings"
)

// An Actor is an account on GitHub.
type Actor struct {
	Login      string `json:"login"`
	Bot        bool   `json:"bot,omitempty"`
	Maintainer bool   `json:"maintainer,omitempty"` // an owner, member or collaborator, or one of the team
}

func (a Actor) isHumanMaintainer() bool { return a.Maintainer && !a.Bot }

// A Person is someone whom pager works for.
type Person struct {
	Telegram int64
	GitHub   string   // their login; may be empty
	Teams    []string // their GitHub teams, as org/slug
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

// addressed returns the lower-case logins of the people whom a name means: a
// login, or a GitHub team as org/slug. While nobody has listed their teams, any
// team of the repository's owner means everyone, since a request that reaches
// too many people is better than one that reaches nobody.
func (t Team) addressed(name string, repo Repo) []string {
	org, _, isTeam := strings.Cut(name, "/")
	owner, _, _ := strings.Cut(repo.Name, "/")
	ownersTeam := isTeam && strings.EqualFold(org, owner)
	teamsAreListed := slices.ContainsFunc(t, func(p Person) bool { return len(p.Teams) > 0 })
	meansEveryone := ownersTeam && !teamsAreListed
	isName := func(s string) bool { return strings.EqualFold(s, name) }

	var logins []string
	for _, p := range t {
		if p.GitHub == "" {
			continue
		}
		if meansEveryone || isName(p.GitHub) || slices.ContainsFunc(p.Teams, isName) {
			logins = append(logins, strings.ToLower(p.GitHub))
		}
	}
	return logins
}
