package members

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pager/pager/github"
)

// A teamReader makes the calls of one round. A person's own token tells their teams in one
// call. For the others, the shared credential reads the members of every team.
type teamReader struct {
	shared *github.Client
	// people has each person's own client, or nil, by lower-case login.
	people map[string]*github.Client
	// ownTeams has the answers of those clients, which serve for all organisations.
	ownTeams map[string]github.OwnTeams
}

func newTeamReader(cfg TeamsConfig) teamReader {
	r := teamReader{shared: cfg.GitHub, people: map[string]*github.Client{}, ownTeams: map[string]github.OwnTeams{}}
	for _, person := range cfg.Policy().Team {
		client, own := cfg.Credential(person.Telegram)
		if !own {
			client = nil
		}
		if person.GitHub != "" {
			r.people[strings.ToLower(person.GitHub)] = client
		}
	}
	return r
}

// read returns what GitHub will tell of an organisation. A refusal is no error.
func (r teamReader) read(ctx context.Context, org string) (Memberships, error) {
	known := Memberships{}
	var others []string
	for login := range r.people {
		own, err := r.readOwn(ctx, login)
		if err != nil {
			return nil, err
		}
		if slugs, shown := own.In(org); shown {
			known[login] = slugs
		} else {
			others = append(others, login)
		}
	}
	if len(others) == 0 {
		return known, nil
	}
	found, err := r.readMembers(ctx, org, others)
	if err != nil && !github.Denied(err) {
		return nil, err
	}
	maps.Copy(known, found)
	return known, nil
}

func (r teamReader) readOwn(ctx context.Context, login string) (github.OwnTeams, error) {
	own, found := r.ownTeams[login]
	if found || r.people[login] == nil {
		return own, nil
	}
	own, err := r.people[login].OwnTeams(ctx)
	if err == nil {
		r.ownTeams[login] = own
	}
	return own, err
}

// readMembers looks for the logins in each of an organisation's teams.
func (r teamReader) readMembers(ctx context.Context, org string, logins []string) (Memberships, error) {
	slugs, err := r.shared.Teams(ctx, org)
	if err != nil {
		return nil, err
	}
	found := Memberships{}
	for _, login := range logins {
		found[login] = nil
	}
	for _, slug := range slugs {
		members, err := r.shared.TeamMembers(ctx, org, slug)
		if err != nil {
			return nil, err
		}
		for _, login := range logins {
			if slices.Contains(members, login) {
				found[login] = append(found[login], slug)
			}
		}
	}
	return found, nil
}
