package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// withEachSource runs a test by webhook and by polling. The test calls arrive to let news come in.
func withEachSource(t *testing.T, test func(r *rig, arrive func()), settings ...string) {
	t.Run("webhook", func(t *testing.T) {
		withPager(t, func(r *rig) { test(r, r.waitIdle) }, settings...)
	})
	t.Run("polling", func(t *testing.T) {
		withPollingOnly(t, func(r *rig) { test(r, func() { r.advance(3 * time.Minute) }) }, settings...)
	})
}

func TestABotsCommentNeitherPagesNorAnswers(t *testing.T) {
	t.Parallel()
	withEachSource(t, func(r *rig, arrive func()) {
		r.repo.SetRole("acme-ci-robot", fakehub.Member)
		r.repo.SetRole("deployer-eu", fakehub.Member)
		own := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "My change"})
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		arrive()
		for _, bot := range []string{"codecov-commenter", "CLAassistant", "coveralls", "Copilot", "acme-ci-robot", "deployer-eu"} {
			own.Comment(bot, "Coverage is 80%.")
			issue.Comment(bot, "Somebody will look at this soon.")
		}
		arrive()
		r.wantNoCard("My change")
		wantEqual(r, "waiting items", r.waitingItemCount(), 1)

		r.repo.OpenIssue("mr-robot", "A person's issue", "")
		arrive()
		r.card("A person's issue")
	}, "PAGER_GITHUB_BOTS=deployer-*")
}

// teamsOf returns what pager takes to be a person's teams.
func (r *rig) teamsOf(login string) string {
	r.waitIdle()
	person, _ := r.Pager.Policy().Team.Find(login)
	return fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(person.Teams))))
}

func (r *rig) setTokenScopes(scopes ...string) {
	r.github.AddToken(fakehub.Token{Value: githubToken, Login: "maintainer", Scopes: scopes})
}

func TestALearnedTeamsRequestOrMentionReachesItsMembers(t *testing.T) {
	t.Parallel()
	withEachSource(t, func(r *rig, arrive func()) {
		r.setTokenScopes("repo")
		r.repo.SetRole("colleague", fakehub.Member)
		r.github.AddTeamMember("acme/web", "maintainer")
		r.github.SetParentTeam("acme/web", "acme/engineering")
		r.github.AddTeamMember("acme/ops", "colleague")
		r.restartAfter(time.Minute)

		r.repo.OpenPull(fakehub.PullSpec{By: "colleague", Title: "For my team"}).RequestReview("colleague", "acme/web")
		r.repo.OpenPull(fakehub.PullSpec{By: "colleague", Title: "For another team"}).RequestReview("colleague", "acme/ops")
		r.repo.OpenIssue("colleague", "For the parent team", "@acme/engineering, have a look")
		r.repo.OpenIssue("colleague", "About a package", "@acme/ui has a new version")
		arrive()
		r.card("For my team")
		r.card("For the parent team")
		r.wantNoCard("For another team")
		r.wantNoCard("About a package")
	})
}

func TestTeamsAreLearnedDailyAndAddedToTheSettings(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.setTokenScopes("repo", "read:org")
		r.github.AddTeamMember("acme/web", "reviewer")
		r.github.AddTeamMember("acme/ops", "teammate")
		r.advance(23 * time.Hour)
		wantEqual(r, "teams within the day", r.teamsOf("reviewer"), "[acme/backend]")
		r.advance(90 * time.Minute)
		wantEqual(r, "reviewer's teams", r.teamsOf("reviewer"), "[acme/backend acme/web]")
		wantEqual(r, "teammate's teams", r.teamsOf("teammate"), "[acme/ops]")

		r.github.RemoveTeamMember("acme/ops", "teammate")
		fix := r.failWithBadGateway("/orgs/acme/teams")
		r.restartAfter(time.Minute)
		wantEqual(r, "teams during an outage", r.teamsOf("teammate"), "[acme/ops]")
		fix()
		r.advance(16 * time.Minute)
		wantEqual(r, "teams after it", r.teamsOf("teammate"), "[]")
	}, pollingOff)
}

func TestAMembershipWebhookHasTheTeamsReadAgain(t *testing.T) {
	t.Parallel()
	withApp(t, func(r *rig, app *fakehub.App) {
		app.Installations()[0].GrantMembers()
		app.AddHook(hookConfig())
		r.github.AddTeamMember("acme/web", "maintainer")
		wantEqual(r, "teams after joining", r.teamsOf("maintainer"), "[acme/web]")
		r.github.RemoveTeamMember("acme/web", "maintainer")
		wantEqual(r, "teams after leaving", r.teamsOf("maintainer"), "[]")

		calls := len(r.github.Calls("GET", "/orgs/acme/teams"))
		r.github.AddTeamMember("acme/web", "stranger")
		r.waitIdle()
		wantEqual(r, "calls after somebody else joined", len(r.github.Calls("GET", "/orgs/acme/teams")), calls)
	}, "PAGER_PEOPLE=1001:maintainer")
}
