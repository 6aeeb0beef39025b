package e2e

import (
	"fmt"
	"net/http"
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

func TestTheSettingsNameFurtherBotsThatOpenDependencyUpdates(t *testing.T) {
	t.Parallel()
	withEachSource(t, func(r *rig, arrive func()) {
		update := r.repo.OpenPull(fakehub.PullSpec{By: "acme-renovate", Title: "Update dependency left-pad to v2"})
		update.RequestReview("acme-renovate", "maintainer")
		r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Update dependency right-pad to v2"})
		arrive()
		r.card("left-pad 2")
		wantEqual(r, "waiting items", r.waitingItemCount(), 1)
		wantEqual(r, "sounds", r.soundCount(), 0)

		r.configure("PAGER_GITHUB_UPDATE_BOTS=")
		r.restartAfter(time.Second)
		update.Close("maintainer")
		arrive()
		wantEqual(r, "waiting items once it has left the settings and is closed", r.waitingItemCount(), 0)
	}, "PAGER_GITHUB_UPDATE_BOTS=*-renovate")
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

const permissionPath = "*/permission"

func (r *rig) permissionCalls() int { return len(r.github.Calls("GET", permissionPath)) }

// delayPermissions has GitHub take its time over each question about a login.
func (r *rig) delayPermissions(d time.Duration) {
	r.github.Inject(fakehub.Fault{Path: permissionPath, Reply: func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(d)
		_, _ = w.Write([]byte(`{"permission":"write"}`))
	}})
}

func TestAPrivateMemberIsAMaintainer(t *testing.T) {
	t.Parallel()
	withEachSource(t, func(r *rig, arrive func()) {
		for _, login := range []string{"quiet-member", "helpful-member", "hidden-robot"} {
			r.repo.SetRole(login, fakehub.PrivateMember)
		}
		r.repo.OpenIssue("quiet-member", "A note to self", "")
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		arrive()
		r.card("A bug")
		r.wantNoCard("A note to self")

		r.advance(time.Hour)
		issue.Comment("hidden-robot", "Somebody will look at this soon.")
		arrive()
		wantEqual(r, "waiting after a stock reply", r.waitingItemCount(), 1)
		issue.Comment("helpful-member", "Fixed on main.")
		arrive()
		wantEqual(r, "waiting after an answer", r.waitingItemCount(), 0)
		wantEqual(r, "sounds", r.soundCount(), 1)
	})
}

func TestGitHubsAnswerAboutALoginIsRememberedForADay(t *testing.T) {
	t.Parallel()
	withEachSource(t, func(r *rig, arrive func()) {
		r.repo.SetRole("member", fakehub.PrivateMember)
		r.repo.OpenIssue("member", "First", "")
		arrive()
		r.repo.SetRole("member", "")
		r.restartAfter(23 * time.Hour)
		r.repo.OpenIssue("Member", "Within the day", "")
		arrive()
		r.wantNoCard("Within the day")
		wantEqual(r, "calls", r.permissionCalls(), 1)

		r.restartAfter(time.Hour)
		r.repo.OpenIssue("member", "After leaving", "")
		arrive()
		r.card("After leaving")
		wantEqual(r, "calls", r.permissionCalls(), 2)
	})
}

func TestWithTheAnswerKnownACardDoesNotWait(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "First", "")
		r.card("First")
		r.delayPermissions(time.Second)
		r.repo.OpenIssue("visitor", "Second", "")
		r.advance(time.Millisecond)
		wantEqual(r, "cards", len(r.cards("Second")), 1)
		wantEqual(r, "calls", r.permissionCalls(), 1)
	})
}

func TestACardWaitsTwoSecondsForASlowAnswerAndIsThenCorrected(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.delayPermissions(5 * time.Second)
		start := time.Now()
		r.repo.OpenIssue("member", "A note to self", "")
		wantEqual(r, "the time to acknowledge the webhook", time.Since(start), 0)
		r.advance(1900 * time.Millisecond)
		wantEqual(r, "cards before two seconds", len(r.cards("A note to self")), 0)
		r.advance(200 * time.Millisecond)
		wantEqual(r, "open cards after two seconds", r.openCardCount("A note to self"), 1)
		r.advance(5 * time.Second)
		wantEqual(r, "open cards after the answer", r.openCardCount("A note to self"), 0)
	})
}

func TestAQuestionAboutALoginOutlivesAnOutageAndARestart(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.SetRole("member", fakehub.PrivateMember)
		fix := r.failWithBadGateway(permissionPath)
		r.repo.OpenIssue("member", "A note to self", "")
		r.card("A note to self")
		r.advance(time.Minute)
		fix()
		r.restartAfter(time.Second)
		wantEqual(r, "waiting items", r.waitingItemCount(), 0)
	})
}

func TestAStormOfNewOutsidersCostsATenthOfTheRateLimitAtMost(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for i := range 600 {
			r.repo.OpenIssue(fmt.Sprint("stranger-", i), "Spam", "")
		}
		r.advance(time.Hour - time.Second)
		if calls := r.permissionCalls(); calls > 500 {
			r.t.Errorf("%d calls in an hour, want 500 at most", calls)
		}
		wantEqual(r, "waiting items", r.waitingItemCount(), 600)
	}, pollingOff)
}

func TestRefusedQuestionsAboutPeopleCostOnlyThatKnowledge(t *testing.T) {
	t.Parallel()
	withEachSource(t, func(r *rig, arrive func()) {
		for _, path := range []string{permissionPath, "*/teams"} {
			r.github.Inject(fakehub.Fault{Path: path, Reply: fakehub.Status(http.StatusForbidden, `{"message":"Forbidden"}`)})
		}
		r.restartAfter(time.Minute)
		r.repo.SetRole("colleague", fakehub.Member)
		r.repo.OpenIssue("visitor", "A bug", "")
		r.repo.OpenPull(fakehub.PullSpec{By: "colleague", Title: "For some team"}).RequestReview("colleague", "acme/web")
		r.repo.OpenIssue("colleague", "About a package", "@acme/ui has a new version")
		arrive()
		r.card("A bug")
		r.card("For some team")
		r.wantNoCard("About a package")
		r.advance(time.Hour)
		r.wantHealth(exitOK)
		wantEqual(r, "calls", r.permissionCalls(), 1)
	})
}
