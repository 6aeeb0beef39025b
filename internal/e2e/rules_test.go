package e2e

import (
	"fmt"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// recipe returns the TOML under a heading of the manual's page on rules.
func recipe(t *testing.T, heading string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	match := regexp.MustCompile("(?s)### " + heading + "\n.*?```toml\n(.*?)```").FindSubmatch(page)
	if match == nil {
		t.Fatalf("the manual has no recipe %q", heading)
	}
	return string(match[1])
}

func TestTheManualsRecipesWork(t *testing.T) {
	t.Parallel()
	red := func(r *rig, branch string) { r.repo.StartRun(fakehub.RunSpec{Branch: branch}).Finish("failure") }
	for heading, test := range map[string]func(*rig){
		"No bots": func(r *rig) {
			r.openDependencyUpdate(r.repo, "success")
			r.wantNoCard()
			r.repo.StartRun(fakehub.RunSpec{By: "mergify[bot]"}).Finish("failure")
			r.card("CI on main")
		},
		"Only failures on main and release branches": func(r *rig) {
			r.repo.OpenIssue("visitor", "A bug", "")
			red(r, "feature")
			r.wantNoCard()
			red(r, "main")
			red(r, "Release/2.x/hotfix")
			r.wantButtons(r.card("on main"), "Rerun", "Ack", "Later", "Ignore", "Done", "Open")
			r.wantButtons(r.card("on Release/2.x/hotfix"), "Rerun", "Ack", "Later", "Ignore", "Done", "Open")
		},
		"Only one label": func(r *rig) {
			issue := r.repo.OpenIssue("visitor", "Unsorted", "")
			r.repo.OpenIssue("maintainer", "My own", "", "bug")
			r.wantNoCard()
			issue.Label("maintainer", "Bug")
			card := r.card("Unsorted")
			issue.Unlabel("maintainer", "Bug")
			r.wantText(r.refresh(card).Text, "A rule drops it")
		},
		"One repository to another chat": func(r *rig) {
			const other = -1009876543210
			r.telegram.AddChat(fakegram.Forum(other))
			site := r.github.AddRepo("acme/website", fakehub.Settings{})
			site.AddHook(hookConfig())
			site.StartRun(fakehub.RunSpec{Branch: "feature"}).Finish("failure")
			site.Rename("maintainer", "acme/www")
			site.OpenIssue("visitor", "A typo", "")
			r.wantNoCard()
			wantEqual(r, "cards in the other chat", len(r.telegram.Shown(other)), 1)
			r.press(r.telegram.Shown(other)[0], "Done")
			r.wantText(r.refresh(r.telegram.Shown(other)[0]).Text, "Done")
		},
		"A bot's alarm": func(r *rig) {
			r.repo.OpenIssue("github-actions[bot]", "Weekly report", "")
			alarm := r.repo.OpenIssue("github-actions[bot]", "The site is down", "", "outage")
			card := r.card()
			r.wantButtons(card, "Reply", "Close", "Ack", "Later", "Done", "More", "Open")
			alarm.Close("github-actions[bot]")
			r.wantButtons(card, "Open")
		},
	} {
		t.Run(heading, func(t *testing.T) { withPager(t, test, recipe(t, heading)) })
	}
}

func TestARuleCanNameATopicAndSilence(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		topic := r.telegram.CreateTopic(r.person, mainChat, "Questions")
		r.configure(fmt.Sprintf("[[rules]]\nkind = 'discussion'\naction = 'silent'\ntopic = %d", topic))
		r.Pager.Reload(config.Load("", r.Environ))
		r.repo.OpenDiscussion("maintainer", "An announcement", "")
		r.repo.OpenDiscussion("visitor", "A question", "")
		wantEqual(r, "the topic", r.card().Topic, topic)
		wantEqual(r, "sounds", r.soundCount(), 0)
	})
}

func TestWrongRulesAreRefusedAndOnReloadTheOldOnesStay(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.configure("[[rules]]\nkind = 'isue'\naction = 'page'\n\n[[rules]]\nlable = 'bug'")
		r.Pager.Reload(config.Load("", r.Environ))
		r.wantText(r.logs.String(), "the old ones stay", "pager.toml:2", "issue, pull, discussion", "pager.toml:6", "label")
		r.wantText(r.healthNotes(), "the last reload was refused")
		r.repo.OpenIssue("visitor", "Still dropped", "")
		r.wantNoCard()

		r.stop()
		if err := r.Start(t.Context()); err == nil {
			t.Error("pager started with wrong rules")
		}
	}, "[[rules]]\nkind = 'issue'\naction = 'drop'")
}

func TestOnlyTheNamedRepositoriesAreWatchedWhateverTheyAreCalledNow(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.addHookedRepo("unnamed").OpenIssue("visitor", "Elsewhere", "")
		r.repo.Rename("maintainer", "maintainer/moved")
		r.repo.OpenIssue("visitor", "Moved", "")
		r.card("maintainer/moved#1")
		r.wantNoCard("Elsewhere")
	}, "PAGER_GITHUB_REPOS=https://github.com/Acme/Shop")
}

func TestInQuietHoursOnlyUrgentCardsSound(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) { // it is midnight
		issue := r.repo.OpenIssue("visitor", "At night", "")
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.advance(time.Hour)
		issue.Comment("visitor", "Hello?")
		wantEqual(r, "the urgent card is silent", r.card("CI on main").Silent, false)
		wantEqual(r, "sounds at night", r.soundCount(), 1)
		r.restartAfter(7 * time.Hour)
		r.repo.OpenIssue("visitor", "By day", "")
		wantEqual(r, "sounds", r.soundCount(), 2)
	}, "PAGER_QUIET_HOURS=22:00-07:00")
}

func TestAnUpdateSettlesThoughTheRulesHaveChanged(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.openDependencyUpdate(r.repo, "success")
		card := r.card("left-pad")
		r.configure(recipe(r.t, "No bots"))
		r.Pager.Reload(config.Load("", r.Environ))
		p.Merge("maintainer")
		r.advance(3 * time.Hour)
		r.wantButtons(card, "Open")
	})
}

func TestAnItemFollowsItsRuleToAnotherChat(t *testing.T) {
	t.Parallel()
	const other = -1009876543210
	withPager(t, func(r *rig) {
		r.telegram.AddChat(fakegram.Forum(other))
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.card()
		issue.Label("maintainer", "backend")
		r.advance(time.Hour)
		issue.Comment("visitor", "Any news?")
		r.waitIdle()
		wantEqual(r, "the other chat has a card", len(r.telegram.Shown(other)) > 0, true)
	}, fmt.Sprint("[[rules]]\nlabel = 'backend'\nchat = ", int64(other)))
}

func TestAnItemSettlesThoughItsRepositoryIsNoLongerWatched(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Left behind", "")
		card := r.card()
		r.configure("PAGER_GITHUB_REPOS=maintainer/*")
		r.restartAfter(time.Minute)
		issue.Close("maintainer")
		r.advance(2 * time.Hour)
		r.wantButtons(card, "Open")
	})
}

func TestWhatWaitsComesBackWhenItsRepositoryIsWatchedAgain(t *testing.T) {
	t.Parallel()
	for name, lapse := range map[string]func(*rig){
		"a typo in the settings": func(r *rig) {
			r.configure("PAGER_GITHUB_REPOS=acme/shpo")
			r.restartAfter(time.Minute)
			r.configure("PAGER_GITHUB_REPOS=acme/shop")
			r.restartAfter(time.Minute)
		},
		"a rename that the settings follow": func(r *rig) {
			r.stop()
			r.repo.Rename("maintainer", "acme/store")
			r.configure("PAGER_GITHUB_REPOS=acme/store")
			r.start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.advance(time.Minute)
				r.repo.OpenIssue("visitor", "A bug", "")
				r.repo.StartRun(fakehub.RunSpec{Workflow: "Build"}).Finish("failure")
				r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.SecretAlerts, Name: "key", Summary: "A key"})
				r.repo.ReportAdvisory(fakehub.AdvisorySpec{})
				r.advance(3 * time.Hour)
				wantEqual(r, "open items before", r.openCardCount(""), 4)
				lapse(r)
				r.advance(4 * time.Hour)
				for _, text := range []string{"A bug", "Build", "Security alerts", "Vulnerability"} {
					wantEqual(r, "open cards for "+text, r.openCardCount(text), 1)
				}
			}, "PAGER_GITHUB_REPOS=acme/shop")
		})
	}
}

func TestALabelSwappedWithinOneSecondIsSwapped(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("github-actions[bot]", "Disk is full", "", "needs-triage")
		r.advance(time.Minute)
		r.hook.SetMode(fakehub.Hold)
		issue.Label("triage[bot]", "alarm")
		issue.Unlabel("triage[bot]", "needs-triage")
		for _, w := range r.hook.TakeHeld() {
			r.hook.Send(w.With("issue.updated_at", time.Now().UTC().Format(time.RFC3339)))
		}
		r.advance(time.Minute)
		wantEqual(r, "open cards", r.openCardCount("Disk is full"), 1)
	}, pollingOff, "[[rules]]\nlabel = 'needs-triage'\naction = 'drop'\n[[rules]]\nlabel = 'alarm'\naction = 'urgent'")
}

func TestAnAlarmThatItsBotReopensPagesAgain(t *testing.T) {
	t.Parallel()
	const alarmBot = "github-actions[bot]"
	for name, handle := range map[string]func(*rig, *fakehub.Issue){
		"untouched": func(*rig, *fakehub.Issue) {},
		"answered":  func(_ *rig, i *fakehub.Issue) { i.Comment("maintainer", "Looking") },
		"done":      func(r *rig, _ *fakehub.Issue) { r.press(r.card(), "Done") },
		"ignored":   func(r *rig, _ *fakehub.Issue) { r.press(r.card(), "Ignore") },
	} {
		for _, hook := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", by webhook: ", hook), func(t *testing.T) {
				withPager(t, func(r *rig) {
					r.hook.SetActive(hook)
					alarm := r.repo.OpenIssue(alarmBot, "The site is down", "", "outage")
					r.advance(2 * time.Hour)
					handle(r, alarm)
					alarm.Close(alarmBot)
					r.advance(2 * time.Hour)
					wantEqual(r, "sounds", r.soundsDuring(func() {
						alarm.Reopen(alarmBot)
						r.advance(time.Hour)
					}), 1)
					wantEqual(r, "open cards", r.openCardCount("The site is down"), 1)
				}, recipe(t, "A bot's alarm"))
			})
		}
	}
}

func TestAnAckEndsWhenItsItemSettles(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.press(r.card(), "Ack")
		issue.Close("maintainer")
		r.restartAfter(7 * day)
		issue.Reopen("visitor")
		issue.Comment("visitor", "It is back")
		r.wantButtons(r.card("It is back"), "Reply", "Close", "Ack", "Later", "Done", "More", "Open")
	}, "[[rules]]\nkind = 'issue'\naction = 'urgent'")
}

func TestARuleOnBotsLeavesAlertsAlone(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.SecretAlerts, Name: "key"})
		r.repo.OpenIssue("visitor", "A bug", "")
		r.wantText(r.card().Text, "Security alerts")
	}, "[[rules]]\nbot = false\naction = 'drop'")
}

func TestARuleOnDraftsMatchesOnlyPullRequests(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.SecretAlerts, Name: "key", Summary: "A key"})
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		wantEqual(r, "sounds", r.soundCount(), 2)
		wantEqual(r, "the pull request is silent", r.card("A change").Silent, true)
	}, "[[rules]]\ndraft = false\naction = 'silent'")
}

func TestARuleThatNamesAnUpdatesBotPagesOnce(t *testing.T) {
	t.Parallel()
	for _, condition := range []string{"author = 'dependabot[bot]'", "bot = true", "kind = 'pull'\nbot = true"} {
		withPager(t, func(r *rig) {
			wantEqual(r, "sounds for "+condition, r.soundsDuring(func() { r.openDependencyUpdate(r.repo, "success") }), 1)
		}, "[[rules]]\naction = 'page'\n"+condition)
	}
}

func TestWhatARuleNamesStaysAnsweredAfterAMonth(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "", "bug")
		r.card()
		issue.Comment("maintainer", "Which version?")
		r.waitIdle()
		r.restartAfter(31 * day)
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundsDuring(func() { issue.Label("stale[bot]", "stale") }), 0)
	}, "[[rules]]\nlabel = 'bug'\naction = 'page'")
}

func TestARuleOnTheBaseHoldsForAPullRequestKnownOnlyByAComment(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		p.Comment("maintainer", "Please add a test")
		r.waitIdle()
		r.restartAfter(31 * day)
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundsDuring(func() { p.Comment("visitor", "How?") }), 1)
	}, pollingOff, "[[rules]]\nkind = 'pull'\nbranch = 'main'\n[[rules]]\nkind = 'pull'\naction = 'drop'")
}
