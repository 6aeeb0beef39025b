package doctor

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// checkOrganizations checks that pager can learn who is who in each organisation. It probes
// one repository of each of the first few owners.
func (c *checker) checkOrganizations(ctx context.Context) {
	sameOwner := func(a, b item.Repo) bool { return ownerOf(a) == ownerOf(b) }
	repos := slices.CompactFunc(c.allRepos(), sameOwner)
	for _, repo := range repos[:min(len(repos), maxProbedRepos)] {
		if err := c.checkOrganization(ctx, repo); err != nil {
			c.githubFailed("check who is who in "+ownerOf(repo), err)
		}
	}
}

func ownerOf(repo item.Repo) string {
	owner, _, _ := strings.Cut(repo.Name, "/")
	return owner
}

func (c *checker) checkOrganization(ctx context.Context, repo item.Repo) error {
	inOrg, err := c.in.GitHub.InOrganization(ctx, repo)
	if github.Denied(err) {
		c.findings.add(Note, "the credential cannot see "+repo.Name+", which sends webhooks, so pager cannot learn who is who there",
			c.accessFix(repo.Name))
		return nil
	}
	if err != nil || !inOrg {
		return err
	}
	c.watchesOrg = true
	if err := c.checkPrivateMembers(ctx, repo); err != nil {
		return err
	}
	return c.checkTeams(ctx, ownerOf(repo))
}

func (c *checker) checkPrivateMembers(ctx context.Context, repo item.Repo) error {
	_, err := c.in.GitHub.CanWrite(ctx, repo, "ghost") // GitHub's own account for deleted users
	if github.HasStatus(err, http.StatusForbidden) {
		fix := "give the token's user write access to it"
		if c.in.GitHub.IsApp() {
			fix = c.grantFix("metadata")
		}
		c.findings.add(Note,
			"the credential may not ask who has write access to "+repo.Name+", so private members page as outsiders do", fix)
	}
	if github.Denied(err) {
		return nil
	}
	return err
}

// checkTeams names the people whose teams pager can neither learn nor find in the settings,
// and the teams that have been asked for in vain.
func (c *checker) checkTeams(ctx context.Context, org string) error {
	unlearned, err := c.peopleWithoutOwnTeams(ctx, org)
	if err != nil || len(unlearned) == 0 {
		return err
	}
	var unknown []string
	for _, person := range unlearned {
		listsTeams := len(person.Teams) > 0 && item.Matches([]string{org + "/*"}, person.Teams...)
		if !listsTeams {
			unknown = append(unknown, cmp.Or(person.GitHub, "the token's user"))
		}
	}
	asked := c.askedTeams(org)
	if len(unknown)+len(asked) == 0 {
		return nil
	}
	slugs, err := c.in.GitHub.Teams(ctx, org)
	if len(slugs) > 0 {
		_, err = c.in.GitHub.TeamMembers(ctx, org, slugs[0])
	}
	if !github.Denied(err) {
		return err
	}
	fix := c.membersFix(org) + "; or list them in people.teams"
	if len(unknown) > 0 {
		c.findings.add(Note,
			fmt.Sprintf("the credential may not read the teams of %s in %s, so a team's mention does not reach them, "+
				"and its review request is anyone's turn", listSome(unknown), org), fix)
	}
	if len(asked) > 0 {
		c.findings.add(Note,
			"pager cannot learn who is in these teams, which were mentioned or asked for a review: "+listSome(asked), fix)
	}
	return nil
}

// peopleWithoutOwnTeams returns the people whose teams in an organisation their own token does not tell.
func (c *checker) peopleWithoutOwnTeams(ctx context.Context, org string) (people item.Team, err error) {
	for _, person := range c.in.Settings.Team() {
		client, own := c.in.Credential(person.Telegram)
		if !own {
			if person.GitHub != "" {
				people = append(people, person)
			}
			continue
		}
		teams, err := client.OwnTeams(ctx)
		if err != nil {
			return nil, err
		}
		if _, known := teams.In(org); !known {
			people = append(people, person)
		}
	}
	return people, nil
}

// askedTeams returns an organisation's teams that pager has met and did not know, and that
// the settings still list for nobody.
func (c *checker) askedTeams(org string) (teams []string) {
	for _, repo := range c.in.Stored {
		if !strings.EqualFold(ownerOf(repo.Repo), org) {
			continue
		}
		for _, team := range repo.UnknownTeams {
			if members, _ := c.in.Settings.Team().Addressees(team); len(members) == 0 {
				teams = append(teams, team)
			}
		}
	}
	slices.Sort(teams)
	return slices.Compact(teams)
}

// membersFix says how to let the kind of credential that pager has read an organisation's teams.
func (c *checker) membersFix(org string) string {
	switch {
	case c.in.GitHub.IsApp():
		return "give the App the organisation permission Members: read, and accept that in " + org
	case c.fineGrained():
		return "use a token whose resource owner is " + org + ", with the organisation permission Members: read"
	default:
		return "give the token the read:org scope, and see that its user is a member of " + org
	}
}
