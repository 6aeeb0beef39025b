package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

// followDelay is long enough for a search to find a change.
const followDelay = 7 * time.Minute

// makeClassic turns a token into one that may read notifications.
func (r *rig) makeClassic(token, login string) {
	r.github.AddToken(fakehub.Token{Value: token, Login: login, Scopes: []string{"repo"}})
}

// followed runs a test of a sole user, and of a public repository of other people's. The test
// starts pager, by [rig.startFollowing].
func followed(t *testing.T, classic bool, test func(r *rig, upstream *fakehub.Repo), settings ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newPollingRig(t, settings...)
		if classic {
			r.makeClassic(githubToken, "maintainer")
		}
		upstream := r.github.AddRepo("upstream/lib", fakehub.Settings{Org: true})
		upstream.SetRole("lead", fakehub.Owner)
		test(r, upstream)
	})
}

// followedEachWay is [followed] with a token that may read notifications, and one that must search.
func followedEachWay(t *testing.T, test func(r *rig, upstream *fakehub.Repo), settings ...string) {
	t.Run("notifications", func(t *testing.T) { followed(t, true, test, settings...) })
	t.Run("search", func(t *testing.T) { followed(t, false, test, settings...) })
}

func (r *rig) startFollowing() {
	r.start()
	r.advance(2 * time.Minute)
}

// tellBot writes in a person's private chat, and returns the last message there.
func (r *rig) tellBot(who fakegram.User, text string) string {
	r.telegram.Say(who, who.ID, 0, text)
	r.waitIdle()
	shown := r.telegram.Shown(who.ID)
	return formatMessage(shown[len(shown)-1])
}

// cardInPrivate returns the one card in a person's private chat that has a text.
func (r *rig) cardInPrivate(who fakegram.User, text string) fakegram.Message {
	r.t.Helper()
	r.waitIdle()
	var found []fakegram.Message
	for _, m := range r.telegram.Shown(who.ID) {
		if m.From.Bot && m.ReplyTo == 0 && len(m.Buttons) > 0 && strings.Contains(m.Text, text) {
			found = append(found, m)
		}
	}
	if len(found) != 1 {
		r.t.Fatalf("%d cards hold %q, want 1:\n%s", len(found), text, r.everSentTo(who.ID))
	}
	return found[0]
}

// everSentTo returns every call to Telegram about a chat.
func (r *rig) everSentTo(chat int64) string {
	var b strings.Builder
	for _, call := range r.telegram.Calls() {
		if call.Params["chat_id"] == fmt.Sprint(chat) {
			fmt.Fprintln(&b, call.Params)
		}
	}
	return b.String()
}

func TestAQuestionOnMyIssueUpstreamPagesAndMyAnswerSettlesIt(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		issue := upstream.OpenIssue("maintainer", "It leaks", "")
		upstream.OpenIssue("visitor", "A stranger's", "").Comment("lead", "Thanks for this report, we will look.")
		r.advance(followDelay)
		r.wantNoCard("upstream/lib")

		issue.Comment("lead", "@maintainer which version?")
		r.advance(followDelay)
		r.card("It leaks", "upstream/lib#1", "which version?")
		wantEqual(r, "sounds", r.soundCount(), 1)
		r.wantText(r.sendCommand("/why upstream/lib#1").Text, "card")

		issue.Comment("maintainer", "The latest.") // of which GitHub notifies nobody
		r.advance(slowPoll)
		wantEqual(r, "open cards", r.openCardCount("It leaks"), 0)
		wantEqual(r, "sounds", r.soundCount(), 1)
		r.wantNoCard("A stranger's")
		r.wantHealth(exitOK)
	})
}

func TestACardFromElsewhereHasOnlyTheButtonsThatIMayUse(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, upstream *fakehub.Repo) {
		r.addControlRepo()
		writable := r.github.AddRepo("friend/tool", fakehub.Settings{})
		writable.SetRole("maintainer", fakehub.Collaborator)
		r.startFollowing()
		theirs := upstream.OpenIssue("visitor", "Theirs", "@maintainer any idea?")
		upstream.OpenIssue("maintainer", "Mine", "").Comment("lead", "@maintainer still so?")
		upstream.OpenPull(fakehub.PullSpec{By: "lead", Title: "To review"}).RequestReview("lead", "maintainer")
		writable.OpenPull(fakehub.PullSpec{By: "friend", Title: "To merge"}).RequestReview("friend", "maintainer")
		r.advance(followDelay)

		r.wantButtons(r.card("Theirs"), "Reply", "Later", "Ignore", "Done", "Open")
		r.wantButtons(r.card("Mine"), "Reply", "Close", "Later", "Ignore", "Done", "Open")
		r.wantButtons(r.card("To review"), "Diff", "Approve", "Reply", "Later", "Done", "More", "Open")
		r.wantButtons(r.card("To merge"), "Diff", "Approve", "Merge", "Later", "Done", "More", "Open")

		r.press(r.card("Theirs"), "Reply")
		r.telegram.Say(r.person, mainChat, r.card("Theirs").Topic, "Try the new one.")
		r.press(r.card("Theirs"), "Post")
		r.waitIdle()
		wantEqual(r, "comments", len(theirs.State().Comments), 1)
		wantEqual(r, "open cards", r.openCardCount("Theirs"), 0)
		r.advance(time.Hour)
		wantEqual(r, "polls of the repository", len(r.github.Calls("GET", "/repos/upstream/lib/issues")), 0)
	}, append(controlSettings(), "PAGER_GITHUB_REPOS=")...)
}

func TestMyOwnPullRequestUpstreamPagesForItsChecksAndItsComments(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		failing := upstream.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Failing", Fork: true})
		discussed := upstream.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Discussed", Fork: true})
		r.advance(2 * slowPoll)
		r.wantNoCard("upstream/lib")

		upstream.SetStatus(failing.State().Head, "ci/build", "failure")
		discussed.Comment("lead", "This breaks Windows.")
		r.advance(slowPoll)
		r.wantButtons(r.card("Failing", "ci/build"), "Diff", "Reply", "Close", "Later", "Ignore", "Done", "Open")
		r.card("Discussed", "This breaks Windows.")

		discussed.Push("maintainer")
		r.advance(slowPoll)
		wantEqual(r, "open cards after my push", r.openCardCount("Discussed"), 0)
	})
}

func TestElsewhereAnOutsiderIsNobodysTurnAndNewsGoesToTheDigest(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		issue := upstream.OpenIssue("visitor", "Only followed", "")
		issue.Comment("maintainer", "I see this too, on Linux.")
		r.advance(time.Minute)
		issue.Comment("passerby", "And I see it on Windows.")
		r.advance(slowPoll)
		r.wantNoCard("Only followed")
		lines, err := r.Pager.Records.DigestLines("maintainer", time.Time{})
		r.must(err)
		wantEqual(r, "lines for the digest", len(lines), 1)
	}, "[[rules]]\nauthor = \"visitor\"\naction = \"urgent\"")
}

func TestARequestToATeamElsewhereIsMyTurnOnlyIfIAmInIt(t *testing.T) {
	t.Parallel()
	followed(t, true, func(r *rig, upstream *fakehub.Repo) {
		r.github.AddTeamMember("upstream/docs", "maintainer")
		r.startFollowing()
		upstream.OpenPull(fakehub.PullSpec{By: "lead", Title: "For my team"}).RequestReview("lead", "upstream/docs")
		other := upstream.OpenPull(fakehub.PullSpec{By: "lead", Title: "For another team"})
		other.Comment("maintainer", "This would help me a lot.")
		other.RequestReview("lead", "upstream/core")
		r.advance(followDelay)
		r.card("For my team")
		r.wantNoCard("For another team")
	})
}

func TestAThreadElsewhereThatICanNoLongerSeeSettles(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		upstream.OpenIssue("visitor", "Vanishing", "@maintainer?")
		r.advance(followDelay)
		r.card("Vanishing")
		upstream.SetPrivate("lead", true)
		r.advance(slowPoll)
		wantEqual(r, "open cards", r.openCardCount("upstream/lib"), 0)
	})
}

func TestOnceAFollowedRepositoryTurnsPrivateItsTextLeavesTheMainChat(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, upstream *fakehub.Repo) {
		upstream.SetRole("maintainer", fakehub.Contributor)
		r.startFollowing()
		issue := upstream.OpenIssue("visitor", "Once public", "@maintainer?")
		r.advance(followDelay)
		r.card("Once public")
		upstream.SetPrivate("lead", true)
		issue.Comment("lead", "@maintainer this is hush-hush")
		r.advance(followDelay)
		r.wantNoText(r.everSentTo(mainChat), "hush")
		r.wantNoText(r.visibleText(), "Once public")
		r.startBot(r.person)
		r.advance(time.Minute)
		r.cardInPrivate(r.person, "hush-hush")
		r.wantNoText(r.everSentTo(mainChat), "hush")
		r.wantNoText(r.visibleText(), "Once public")
	})
}

func TestWhatWaitedElsewhereBeforeFollowingBeganIsOneSummary(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, upstream *fakehub.Repo) {
		for n := range 5 {
			upstream.OpenIssue("visitor", fmt.Sprint("Old ", n), "@maintainer?")
		}
		upstream.OpenIssue("visitor", "Answered", "@maintainer?").Comment("maintainer", "It is fixed now.")
		r.advance(day)
		r.startFollowing()
		wantEqual(r, "items in the summary", r.foldedCount(), 5)
		r.restartAfter(time.Minute)
		r.advance(time.Hour)
		r.wantNoCard("Old")
		wantEqual(r, "sounds", r.soundCount(), 1)
	})
}

func TestAThreadInAWatchedRepositoryGetsNoSecondCard(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, _ *fakehub.Repo) {
		r.startFollowing()
		r.repo.OpenIssue("visitor", "At home", "@maintainer?")
		r.advance(slowPoll)
		r.card("At home")
		wantEqual(r, "sounds", r.soundCount(), 1)
	})
}

func TestInANamedRepositoryWhereIHaveNoRoleOnlyWhatAsksForMePages(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		upstream.OpenIssue("visitor", "A stranger's", "")
		upstream.OpenIssue("visitor", "For me", "@maintainer?")
		r.advance(2 * time.Hour)
		r.wantNoCard("A stranger's")
		r.wantButtons(r.card("For me"), "Reply", "Later", "Ignore", "Done", "Open")
		r.wantText(r.sendCommand("/why upstream/lib#1").Text, "has no role in upstream/lib")
		r.wantHealth(exitOK)

		upstream.SetRole("maintainer", fakehub.Member)
		r.restartAfter(time.Minute)
		r.advance(time.Minute)
		upstream.OpenIssue("visitor", "Mine to answer now", "")
		r.advance(2 * time.Minute)
		r.card("Mine to answer now")
	}, "PAGER_GITHUB_REPOS=upstream/lib")
}

func TestATokenThatMayOnlyReadStillWatchesItsOwnersRepository(t *testing.T) {
	t.Parallel()
	followed(t, false, func(r *rig, _ *fakehub.Repo) {
		readOnly := []fakehub.Permission{fakehub.Issues, fakehub.PullRequests, fakehub.Contents}
		r.github.AddToken(fakehub.Token{Value: githubToken, Login: "maintainer", ReadOnly: readOnly})
		r.startFollowing()
		r.repo.OpenIssue("visitor", "A stranger's", "")
		r.advance(2 * time.Minute)
		r.card("A stranger's")
	}, "PAGER_GITHUB_REPOS=acme/shop", "PAGER_READ_ONLY=true")
}

func TestAnyOtherNotificationGetsAPlainCardWhoseDoneReachesGitHub(t *testing.T) {
	t.Parallel()
	followed(t, true, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		mention := fakehub.Notification{
			Login: "maintainer", Type: "Commit", Reason: "mention", Title: "Fix the build", Path: "commits/abc",
		}
		r.repo.Notify(mention)
		r.repo.Notify(fakehub.Notification{Login: "maintainer", Type: "CheckSuite", Reason: "ci_activity", Title: "Covered"})
		upstream.Notify(fakehub.Notification{Login: "maintainer", Type: "Release", Reason: "subscribed", Title: "Only watched"})
		upstream.Notify(fakehub.Notification{Login: "maintainer", Type: "Novelty", Reason: "novel", Title: "Unheard of"})
		upstream.Notify(fakehub.Notification{Login: "maintainer", Type: "RepositoryAdvisory", Reason: "mention", Title: "An exploit"})
		r.advance(2 * time.Minute)
		r.wantNoCard("Covered")
		r.wantNoCard("Only watched")
		r.card("Unheard of")
		r.wantErased("An exploit")
		card := r.card("Fix the build", "You were mentioned")
		r.wantText(card.HTML, "https://github.com/acme/shop/commit/abc")

		r.press(card, "Done")
		r.waitIdle()
		wantEqual(r, "done on GitHub", r.github.Notifications("maintainer")[0].Done, true)
		r.advance(time.Hour)
		wantEqual(r, "open cards", r.openCardCount("Fix the build"), 0)
		r.repo.Notify(mention)
		r.advance(2 * time.Minute)
		wantEqual(r, "open cards after another mention", r.openCardCount("Fix the build"), 1)
	})
}

func TestWithReadOnlyDoneLeavesTheNotificationOnGitHub(t *testing.T) {
	t.Parallel()
	followed(t, true, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		upstream.Notify(fakehub.Notification{Login: "maintainer", Type: "RepositoryInvitation", Reason: "invitation", Title: "Join us"})
		r.advance(2 * time.Minute)
		r.press(r.card("Join us"), "Done")
		r.advance(time.Hour)
		wantEqual(r, "done on GitHub", r.github.Notifications("maintainer")[0].Done, false)
		wantEqual(r, "open cards", r.openCardCount("Join us"), 0)
	}, "PAGER_READ_ONLY=true")
}

func TestFollowingIsNearlyFreeWhileNothingChanges(t *testing.T) {
	t.Parallel()
	for classic, searches := range map[bool]int{true: 12, false: 36} {
		followed(t, classic, func(r *rig, upstream *fakehub.Repo) {
			r.github.SetPollInterval(2 * time.Minute)
			upstream.Watch("maintainer")
			r.startFollowing()
			upstream.OpenIssue("visitor", "Waiting", "@maintainer?")
			upstream.OpenIssue("visitor", "Only watched", "")
			r.advance(30 * time.Minute)
			before := len(r.github.Calls("", ""))
			r.advance(time.Hour)
			calls := map[string]int{}
			for _, call := range r.github.Calls("", "")[before:] {
				calls[call.Path]++
				isFollowing := call.Path == "/notifications" || strings.Contains(call.Path, fmt.Sprint(upstream.ID()))
				calls["counted"] += oneIf(isFollowing && call.Status != http.StatusNotModified)
			}
			wantEqual(r, "searches", calls["/search/issues"], searches)
			wantEqual(r, "reads of notifications", calls["/notifications"], 30*oneIf(classic))
			wantEqual(r, "calls that count against the hourly limit", calls["counted"], 0)
			wantEqual(r, "reads of what is only watched", len(r.github.Calls("GET", "/repos/upstream/lib/issues/2")), 0)
		})
	}
}

func TestAThreadElsewhereThatCannotBeReadNowIsReadLater(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		mend := r.github.Inject(fakehub.Fault{Path: "/repos/upstream/lib/issues/1/comments", Reply: fakehub.BadGateway})
		upstream.OpenIssue("visitor", "Delayed", "").Comment("lead", "@maintainer?")
		upstream.OpenIssue("visitor", "On time", "@maintainer?")
		r.advance(time.Hour)
		r.card("On time")
		mend()
		r.advance(followDelay)
		r.card("Delayed")
	})
}

func TestNobodyIsFollowedIfTheSettingSaysNo(t *testing.T) {
	t.Parallel()
	followed(t, true, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		upstream.OpenIssue("visitor", "Unheard", "@maintainer?")
		r.advance(time.Hour)
		r.wantNoCard("Unheard")
		wantEqual(r, "calls", len(r.github.Calls("", "/notifications"))+len(r.github.Calls("", "/search/*")), 0)
	}, "PAGER_GITHUB_FOLLOW=false")
}

func TestASoleUsersPrivateThreadWaitsUntilTheyStartTheBot(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, _ *fakehub.Repo) {
		secret := r.github.AddRepo("client/hush", fakehub.Settings{Private: true})
		secret.SetRole("maintainer", fakehub.Contributor)
		r.startFollowing()
		secret.OpenIssue("client", "The merger", "@maintainer?")
		r.advance(time.Hour)
		secret.OpenIssue("client", "The layoffs", "@maintainer?")
		r.restartAfter(time.Minute)
		r.advance(time.Hour)
		wantEqual(r, "requests to start the bot", r.copiesOf("press Start"), 1)
		r.sendCommand("/inbox")
		r.wantHealth(exitOK)

		r.telegram.Start(r.person)
		r.advance(time.Minute)
		r.cardInPrivate(r.person, "The merger")
		r.cardInPrivate(r.person, "The layoffs")
		r.wantNoText(r.everSentTo(mainChat), "hush", "merger", "layoffs")
	})
}

// withFollowedTeam runs a test of the three [people], who have all started the bot. Of their
// tokens, only the reviewer's can see the repository.
func withFollowedTeam(t *testing.T, test func(r *rig, secret *fakehub.Repo), settings ...string) {
	t.Helper()
	followed(t, true, func(r *rig, _ *fakehub.Repo) {
		r.makeClassic("reviewer-token", "reviewer")
		secret := r.github.AddRepo("client/hush", fakehub.Settings{Private: true})
		secret.SetRole("reviewer", fakehub.Collaborator)
		r.startFollowing()
		r.startBot(r.person, reviewer, teammate)
		test(r, secret)
	}, append([]string{people, ownersToken, dashboardOn}, settings...)...)
}

func TestInATeamEachPersonIsFollowedOnceTheyAgreeInPrivate(t *testing.T) {
	t.Parallel()
	withFollowedTeam(t, func(r *rig, _ *fakehub.Repo) {
		open := r.github.AddRepo("friend/tool", fakehub.Settings{})
		r.wantText(r.sendCommand("/follow").Text, "private chat")
		r.wantText(r.tellBot(teammate, "/follow"), "a token of your own")
		r.advance(time.Hour)
		wantEqual(r, "calls before anyone agreed", len(r.github.Calls("", "/notifications")), 0)

		r.wantText(r.tellBot(reviewer, "/follow"), "now follows you")
		r.tellBot(r.person, "/follow")
		r.advance(2 * time.Minute)
		open.OpenIssue("friend", "For both", "@reviewer @maintainer @teammate?")
		r.advance(2 * time.Minute)
		r.pressAs(reviewer, r.cardInPrivate(reviewer, "For both"), "Done")
		r.wantButtons(r.cardInPrivate(r.person, "For both"), "Reply", "Later", "Ignore", "Done", "Open")
		r.wantNoText(r.everSentTo(mainChat)+r.everSentTo(teammate.ID), "For both")

		r.tellBot(reviewer, "/unfollow")
		r.tellBot(r.person, "/unfollow")
		r.advance(time.Hour)
		r.wantErased("For both")
	})
}

// adminText returns all that the dashboard, the command line, health and the log can show.
func (r *rig) adminText(about ...string) string {
	paths := []string{"/", "/items", "/items?show=later", "/oncall", "/runs", "/api/items", "/api/audit", "/api/runs?limit=1000"}
	runs, err := r.Pager.Engine.Runs(flow.Query{Limit: 1000})
	r.must(err)
	for _, run := range runs {
		paths = append(paths, "/api/runs/"+run.ID, "/runs/"+run.ID)
	}
	for _, id := range about {
		paths = append(paths, "/api/why?about="+id, "/why?about="+id)
	}
	report, err := json.Marshal(r.health())
	r.must(err)
	text := string(report) + r.logs.String()
	for _, path := range paths {
		text += r.askAPI(path)
	}
	return text
}

func (r *rig) askAPI(path string) string {
	r.t.Helper()
	req, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, "http://"+pagerHost+path, nil)
	r.must(err)
	_, token, _ := strings.Cut(dashboardOn, "=")
	req.Header.Set("Authorization", "Bearer "+token)
	res, err := r.network.Client().Do(req)
	r.must(err)
	defer res.Body.Close()
	wantEqual(r, "the status of "+path, res.StatusCode, http.StatusOK)
	body, err := io.ReadAll(res.Body)
	r.must(err)
	return strings.TrimSpace(string(body))
}

func TestWhatOnlyOnePersonsTokenSeesReachesNobodyElse(t *testing.T) {
	t.Parallel()
	everythingToTheGroup := fmt.Sprintf("[[rules]]\nrepo = \"*/*\"\naction = \"page\"\nchat = %d", mainChat)
	withFollowedTeam(t, func(r *rig, secret *fakehub.Repo) {
		secret.OpenIssue("client", "The backlog", "@reviewer the price is wrong")
		r.advance(time.Minute)
		r.tellBot(r.person, "/follow")
		r.tellBot(reviewer, "/follow")
		r.advance(2 * time.Minute)
		summary := r.cardInPrivate(reviewer, "Summary")
		issue := secret.OpenIssue("client", "The merger", "@reviewer @maintainer the price is wrong")
		pull := secret.OpenPull(fakehub.PullSpec{By: "client", Title: "The layoffs"})
		pull.RequestReview("client", "reviewer")
		secret.Notify(fakehub.Notification{Login: "reviewer", Type: "Commit", Reason: "mention", Title: "The lawsuit", Path: "commits/abc"})
		r.advance(2 * time.Minute)
		wantEqual(r, "the count for the dashboard", r.askAPI("/api/items/hidden"), "4")
		r.wantText(r.askAPI("/items"), "private chats: 4")

		// The owner uses the cards, with and without success.
		card := r.cardInPrivate(reviewer, "The merger")
		r.wantNoText(formatMessage(card), "Draft")
		r.wantText(r.tellBot(reviewer, "/inbox"), "The merger")
		r.wantText(r.tellBot(reviewer, "/why client/hush#2"), "card")
		r.pressAs(reviewer, card, "Reply")
		r.tellBot(reviewer, "The price is right")
		r.pressAs(reviewer, card, "Post")
		r.pressAs(reviewer, r.cardInPrivate(reviewer, "The lawsuit"), "Done")
		refusal := fakehub.Status(http.StatusForbidden, `{"message":"client/hush forbids that"}`)
		r.github.Inject(fakehub.Fault{Method: "POST", Path: "*/reviews", Reply: refusal})
		r.pressAs(reviewer, r.cardInPrivate(reviewer, "The layoffs"), "Approve", "Confirm")
		r.wantText(r.cardInPrivate(reviewer, "The layoffs").Text, "forbids that")
		wantEqual(r, "the comment's author", issue.State().Comments[0].Author, "reviewer")
		mend := r.github.Inject(fakehub.Fault{Path: "/repos/client/hush*", Reply: fakehub.Disconnect})
		pull.Comment("client", "@reviewer the price again")
		r.advance(slowPoll)
		mend()
		r.advance(slowPoll)

		// The others ask in every way that they have.
		owner := item.Owner{Telegram: reviewer.ID}
		ids := []string{string(owner.ThreadID(item.KindPull, secret.ID(), 3)), string(item.NewStorm(summary.Chat).ID)}
		for _, command := range []string{"/inbox", "/inbox mine", "/status", "/why " + ids[0], "/why " + ids[1]} {
			r.sendCommand(command)
			r.telegram.Say(reviewer, mainChat, 0, command)
			r.tellBot(r.person, command)
			r.tellBot(teammate, command)
		}
		reviewersCard := r.cardInPrivate(reviewer, "The layoffs")
		done, _ := reviewersCard.Button(label(reviewersCard, "Done"))
		r.answer(r.telegram.PressData(teammate, reviewersCard, done.Data))
		r.wantText(formatMessage(r.refresh(reviewersCard)), "Done]")

		elsewhere := r.everSentTo(mainChat) + r.everSentTo(maintainerID) + r.everSentTo(teammate.ID) + r.adminText(ids...)
		r.wantNoText(elsewhere, "hush", "The backlog", "merger", "layoffs", "lawsuit", "price")
		aboutNothing := strings.ReplaceAll(r.tellBot(teammate, "/why client/none#3"), "none", "hush")
		wantEqual(r, "the answer about the thread's address", r.tellBot(teammate, "/why client/hush#3"), aboutNothing)
		for _, call := range r.github.Calls("", "/repos/client/hush*") {
			wantEqual(r, "whose token made "+call.Method+" "+call.Path, call.Login, "reviewer")
		}
	}, append(controlSettings(), everythingToTheGroup, "PAGER_GITHUB_REPOS=")...)
}

func TestAPersonalCardSoundsOnceAndKeepsToItsOwnersQuietHours(t *testing.T) {
	t.Parallel()
	withFollowedTeam(t, func(r *rig, secret *fakehub.Repo) {
		r.configure(strings.Replace(people, `token = "reviewer-token"`, "token = \"reviewer-token\"\nquiet_hours = \"00:00-01:00\"", 1))
		r.restartAfter(time.Minute)
		r.tellBot(reviewer, "/follow")
		r.advance(2 * time.Minute)
		secret.OpenIssue("client", "At night", "@reviewer?")
		r.advance(time.Hour)
		secret.OpenIssue("client", "By day", "@reviewer?")
		r.advance(time.Hour)
		wantEqual(r, "the first card is silent", r.cardInPrivate(reviewer, "At night").Silent, true)
		sounds := 0
		for _, m := range r.telegram.Messages(reviewer.ID) {
			sounds += oneIf(m.From.Bot && !m.Silent && strings.Contains(m.Text, "hush#2"))
		}
		wantEqual(r, "sounds for the second", sounds, 1)
	})
}

func TestRemovingAPersonDeletesTheirItems(t *testing.T) {
	t.Parallel()
	withFollowedTeam(t, func(r *rig, secret *fakehub.Repo) {
		secret.OpenIssue("client", "The backlog", "@reviewer?")
		r.advance(time.Minute)
		r.tellBot(reviewer, "/follow")
		r.advance(2 * time.Minute)
		secret.OpenIssue("client", "The merger", "@reviewer?")
		r.advance(2 * time.Minute)
		r.cardInPrivate(reviewer, "The merger")

		r.keepOnlyTheMaintainer()
		r.advance(time.Hour)
		r.wantErased("hush")
		r.wantErased("The merger")
		r.wantNoText(r.everSentTo(mainChat), "hush")
	})
}

func TestAThreadInAWatchedRepositoryThatWasJustRenamedGetsNoSecondCard(t *testing.T) {
	t.Parallel()
	withApp(t, func(r *rig, app *fakehub.App) {
		r.hook = app.AddHook(hookConfig())
		r.repo.OpenIssue("maintainer", "Roadmap", "") // with a hook that works, polls are rare
		r.advance(slowPoll)
		r.hook.SetMode(fakehub.Hold)
		r.repo.Rename("maintainer", "acme/store")
		r.repo.OpenIssue("visitor", "At home", "@maintainer?")
		r.advance(followDelay)
		r.hook.Release()
		r.advance(slowPoll)
		wantEqual(r, "cards", r.copiesOf("At home"), 1)
	}, ownersToken)
}

func TestAPersonWhoCannotBeFollowedIsAProblemWithinAnHour(t *testing.T) {
	t.Parallel()
	followedEachWay(t, func(r *rig, _ *fakehub.Repo) {
		r.startFollowing()
		r.failWithBadGateway("/notifications")
		r.advance(time.Hour)
		r.wantNoText(r.wantHealth(exitOK), "following") // a search is enough

		fix := r.github.Inject(fakehub.Fault{Path: "/search/*", Reply: fakehub.Status(422, `{"message":"secret/plans"}`)})
		r.advance(20 * time.Minute)
		r.wantText(r.wantHealth(exitOK), "following the owner of github.token")
		r.restartAfter(time.Minute)
		r.advance(29 * time.Minute)
		report := r.wantHealth(exitFailure)
		r.wantText(report, "Problem: following the owner of github.token", "GitHub answered 422")
		r.wantNoText(report, "secret/plans")

		fix()
		r.advance(2 * time.Minute)
		r.wantText(r.wantHealth(exitOK), "Past problem")
	})
}

func TestAQuestionJustAfterFollowGetsItsOwnCard(t *testing.T) {
	t.Parallel()
	withFollowedTeam(t, func(r *rig, _ *fakehub.Repo) {
		r.tellBot(reviewer, "/follow")
		r.github.AddRepo("friend/tool", fakehub.Settings{}).OpenIssue("friend", "At once", "@reviewer?")
		r.advance(2 * time.Minute)
		r.cardInPrivate(reviewer, "At once")
		r.wantNoText(r.everSentTo(reviewer.ID), "Summary")
	})
}

func TestBesideAnAppASoleUserIsFollowedWithTheirOwnToken(t *testing.T) {
	t.Parallel()
	for token, wantCards := range map[string]int{"": 0, githubToken: 1} {
		withApp(t, func(r *rig, _ *fakehub.App) {
			r.advance(2 * time.Minute)
			r.github.AddRepo("upstream/lib", fakehub.Settings{}).OpenIssue("upstream", "It leaks", "@maintainer?")
			r.advance(followDelay)
			wantEqual(r, "cards", len(r.cards("It leaks")), wantCards)
		}, "PAGER_GITHUB_USER_TOKEN="+token)
	}
}

func TestTheManualSaysWhatBecomesOfEachReasonForWhichGitHubNotifies(t *testing.T) {
	t.Parallel()
	getsPlainCard := map[string]bool{
		"approval_requested": true, "assign": true, "author": true, "ci_activity": true, "invitation": true,
		"member_feature_requested": true, "mention": true, "review_requested": true, "security_advisory_credit": true,
		"security_alert": true, "team_mention": true,
		"comment": false, "manual": false, "state_change": false, "subscribed": false,
	}
	_, documents := readTestsAndDocuments(t)
	_, table, _ := strings.Cut(documents["docs/turns.md"], "| GitHub's reason |")
	table, _, _ = strings.Cut(table, "\n\n")
	followed(t, true, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		r.startBot(r.person) // what is about security comes in private
		sounds := func() int { return r.soundCount() + r.soundsIn(r.person.ID) }
		for reason, want := range getsPlainCard {
			r.wantText(table, "`"+reason+"`")
			before := sounds()
			upstream.Notify(fakehub.Notification{Login: "maintainer", Type: "Commit", Reason: reason, Path: "commits/" + reason})
			r.advance(2 * time.Minute)
			wantEqual(r, "sounds for "+reason, sounds()-before, oneIf(want))
		}
	})
}

func TestACardInAPrivateChatCatchesUpOnceTheBotIsUnblocked(t *testing.T) {
	t.Parallel()
	withFollowedTeam(t, func(r *rig, _ *fakehub.Repo) {
		r.tellBot(reviewer, "/follow")
		issue := r.github.AddRepo("friend/tool", fakehub.Settings{}).OpenIssue("friend", "Meanwhile", "@reviewer?")
		r.advance(2 * time.Minute)
		r.wantText(r.cardInPrivate(reviewer, "Meanwhile").Text, "👉")
		r.telegram.SetBlocked(reviewer, true)
		issue.Close("friend")
		r.advance(slowPoll)
		r.telegram.SetBlocked(reviewer, false)
		r.wantText(r.cardInPrivate(reviewer, "Meanwhile").Text, "✅")
	})
}
