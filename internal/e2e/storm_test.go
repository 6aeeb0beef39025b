package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestAStormNeitherHidesAnUrgentCardNorHitsTheLimit(t *testing.T) {
	t.Parallel()
	for _, delay := range []time.Duration{0, 500 * time.Millisecond, 5 * time.Second, 20 * time.Second, 59 * time.Second} {
		t.Run(fmt.Sprint("urgent after ", delay), func(t *testing.T) {
			withPager(t, func(r *rig) {
				began := time.Now()
				for i := range 500 {
					r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i), "")
				}
				r.advance(delay)
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
				r.advance(5 * time.Second)
				wantEqual(r, "urgent cards within 5 s", len(r.cards("CI on main")), 1)
				r.advance(time.Until(began.Add(89 * time.Second)))
				wantEqual(r, "items in a card or the summary within 90 s", r.foldedCount()+len(r.cards("Flood")), 500)
				wantEqual(r, "writes refused with 429", r.telegram.Floods(), 0)
			}, rateLimitsOn)
		})
	}
}

func TestUrgentCardsHaveRoomKeptWhileTheChatIsBusy(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for i := range 60 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Steady ", i), "")
			r.advance(3 * time.Second)
			if i%20 == 15 {
				r.repo.StartRun(fakehub.RunSpec{Workflow: fmt.Sprint("Job", i)}).Finish("failure")
				r.advance(5 * time.Second)
				wantEqual(r, "urgent cards within 5 s", len(r.cards(fmt.Sprint("Job", i))), 1)
			}
		}
		r.advance(5 * time.Minute)
		wantEqual(r, "items in a card or the summary", r.foldedCount()+len(r.cards("Steady")), 60)
		wantEqual(r, "writes refused with 429", r.telegram.Floods(), 0)
	}, rateLimitsOn)
}

func TestFoldedItemsStayOpenAndTheSummaryReturnsDaily(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.network.Down(telegramHost)
		other := r.addHookedRepo("site")
		var issues []*fakehub.Issue
		for i := range 12 {
			issues = append(issues, r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i, "."), ""))
			synctest.Wait() // the first card fails, and the chat pauses until all have come
		}
		other.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Among the flood"})
		r.network.Up(telegramHost)
		r.advance(time.Minute)
		wantGolden(r, "storm", r.transcript())

		r.press(r.card("Summary"), "Open site pull requests")
		issues[0].Close("maintainer")
		r.advance(time.Minute)
		wantEqual(r, "a card that was asked for is silent", r.card("Among the flood").Silent, true)
		wantEqual(r, "folded", r.foldedCount(), 11)

		r.telegram.Say(r.person, mainChat, 0, "/inbox")
		r.advance(5 * time.Second)
		r.press(r.card("Inbox"), "Open 1")
		r.advance(time.Minute)
		wantEqual(r, "folded", r.foldedCount(), 10)

		r.restartAfter(day)
		r.advance(time.Minute)
		wantEqual(r, "sounds after a day", r.soundCount(), 2)
		for _, issue := range issues {
			issue.Close("maintainer")
		}
		r.advance(time.Minute)
		r.restartAfter(2 * day)
		r.wantNoCard("Summary")
		wantEqual(r, "sounds once all is settled", r.soundCount(), 2)
	}, rateLimitsOn)
}

// routineActivities returns things that happen many times on a busy day, and need nobody.
func routineActivities() []func(*rig) {
	return []func(*rig){
		func(r *rig) {
			issue := r.repo.OpenIssue("colleague", "Refactor", "", "chore")
			issue.Comment("maintainer", "Agreed")
			issue.Label("labeler[bot]", "triaged")
			issue.Close("colleague")
		},
		func(r *rig) {
			p := r.repo.OpenPull(fakehub.PullSpec{By: "colleague", Title: "Work", Draft: true})
			r.repo.StartRun(fakehub.RunSpec{Pull: p}).Finish("failure")
			p.Push("colleague")
			p.Comment("coverage[bot]", "@maintainer coverage fell")
			p.SetDraft("colleague", false)
			p.Review("maintainer", fakehub.Approved, "")
			p.Merge("colleague")
			r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
		},
		func(r *rig) {
			p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "WIP", Draft: true})
			p.Push("visitor")
			p.Label("labeler[bot]", "size/S")
		},
		func(r *rig) {
			run := r.repo.StartRun(fakehub.RunSpec{Branch: "feature"})
			run.Finish("failure")
			run.Rerun("colleague")
			run.Finish("success")
		},
		func(r *rig) { r.openDependencyUpdate(r.repo, "success").Merge("mergify[bot]") },
	}
}

func TestABusyDaySoundsOnlyForWhatNeedsSomeone(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.SetRole("colleague", fakehub.Member)
		needs := []func(){
			func() { r.repo.OpenIssue("visitor", "A bug", "", "bug").Comment("visitor", "And a log") },
			func() { r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A fix"}).Push("visitor") },
			func() { r.repo.OpenIssue("colleague", "A plan", "What do you think, @maintainer?") },
			func() {
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
				r.advance(time.Minute)
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
				r.advance(time.Minute)
				r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
			},
		}
		random, needed := rand.New(rand.NewPCG(1, 2)), 0
		for i := range 144 {
			routineActivities()[random.IntN(len(routineActivities()))](r)
			if i%12 == 0 {
				needs[needed%len(needs)]()
				needed++
			}
			r.advance(10 * time.Minute)
		}
		wantEqual(r, "sounds", r.soundCount(), needed)
		t.Logf("%d events in, %d cards out, %d sounds", len(r.hook.Deliveries()), len(r.telegram.Calls("sendMessage")),
			r.soundCount())
	}, rateLimitsOn)
}

func TestNewsOnAnItemFromTheFirstPollPages(t *testing.T) {
	t.Parallel()
	alert := func(r *rig, name, severity string) {
		r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: name, Summary: "Weak", Severity: severity})
	}
	for name, news := range map[string]func(*rig, *fakehub.Issue){
		"a comment":     func(_ *rig, i *fakehub.Issue) { i.Comment("visitor", "This now loses data") },
		"an assignment": func(_ *rig, i *fakehub.Issue) { i.Assign("teammate", "maintainer") },
		"an alert":      func(r *rig, _ *fakehub.Issue) { alert(r, "new", "high") },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, "PAGER_GITHUB_REPOS=acme/*")
				r.repo.SetRole("teammate", fakehub.Member)
				issue := r.repo.OpenIssue("visitor", "From before", "")
				alert(r, "old", "low")
				r.advance(day)
				r.start()
				r.repo.AddHook(hookConfig())
				r.advance(time.Hour)
				wantEqual(r, "items in the summary", r.foldedCount(), 2)
				before := r.soundCount()
				news(r, issue)
				r.advance(time.Hour)
				wantEqual(r, "sounds for the news", r.soundCount()-before, 1)
			})
		})
	}
}

func TestASummaryInAPublicChatNamesNothingPrivate(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		secret := r.github.AddRepo("maintainer/takeover", fakehub.Settings{Private: true})
		secret.OpenIssue("visitor", "Plans", "")
		secret.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "lib", Summary: "Weak"})
		r.advance(day)
		r.start()
		r.advance(20 * time.Minute)
		wantEqual(r, "the chat names the repository", strings.Contains(r.transcript(), "takeover"), false)
	})
}

func TestAStormOfSilentItemsMakesNoSound(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for i := range 15 {
			r.repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: fmt.Sprint("Bump lib", i, " from 1.0.0 to 1.1.0")})
		}
		r.advance(5 * time.Minute)
		r.restartAfter(day)
		wantEqual(r, "sounds", r.soundCount(), 0)
	}, rateLimitsOn)
}

func TestSilentItemsDoNotFoldOneThatPages(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for i := range 20 {
			r.repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: fmt.Sprint("Bump lib", i, " from 1.0.0 to 1.1.0")})
			if i == 8 {
				r.repo.OpenIssue("visitor", "A real bug", "")
			}
			r.waitIdle()
		}
		r.advance(5 * time.Minute)
		r.card("A real bug")
	}, rateLimitsOn)
}

func TestIgnoringASummaryDoesNotSilenceTheNextStorm(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		storm := func(name string) {
			for i := range 30 {
				r.repo.OpenIssue("visitor", fmt.Sprint(name, i), "")
			}
		}
		storm("Old ")
		r.advance(10 * time.Minute)
		summary := r.card("Summary")
		r.press(summary, "Ignore")
		r.advance(time.Hour)
		storm("New ")
		r.advance(time.Hour)
		wantEqual(r, "open summaries", r.openCardCount("Summary"), 1)
	}, rateLimitsOn)
}

func TestAnItemOpenedFromASummaryStillSoundsWhenItComesBack(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		var issues []*fakehub.Issue
		for i := range 30 {
			issues = append(issues, r.repo.OpenIssue("visitor", fmt.Sprint("Bug ", i, "."), ""))
		}
		r.advance(10 * time.Minute)
		summary := r.card("Summary")
		fix := r.telegram.Inject(fakegram.Fault{Effect: fakegram.Refuse(502, "Bad Gateway"), Method: "createForumTopic"})
		r.press(summary, strings.SplitN(summary.Labels()[0], " ", 2)[1])
		var wanted *fakehub.Issue
		for _, issue := range issues {
			if r.record(r.issueID(issue)).Card.Requested {
				wanted = issue
			}
		}
		wanted.Comment("maintainer", "Which version?")
		r.waitIdle()
		fix()
		r.advance(time.Hour)
		wanted.Comment("visitor", "The newest")
		r.advance(time.Minute)
		wantEqual(r, "the card is silent", r.card("The newest").Silent, false)
	}, rateLimitsOn)
}

func TestAStormInAMutedRepositoryMakesNoSound(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "The first", "")
		r.telegram.Say(r.person, mainChat, 0, "/mute acme/shop 1d")
		r.advance(time.Minute)
		wantEqual(r, "sounds", r.soundsDuring(func() {
			for i := range 90 {
				r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i), "")
				if i%30 == 29 {
					r.advance(15 * time.Minute)
				}
			}
		}), 0)
		wantEqual(r, "items in a card or the summary", r.foldedCount()+len(r.cards("Flood")), 90)
	}, rateLimitsOn)
}

func TestASummaryInAPublicChatSettlesWithItsPublicItems(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		secret := r.github.AddRepo("maintainer/takeover", fakehub.Settings{Private: true})
		secret.AddHook(hookConfig())
		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		r.advance(time.Hour)
		r.network.Down(telegramHost)
		var issues []*fakehub.Issue
		for i := range 15 {
			issues = append(issues, r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i), ""))
		}
		secret.OpenIssue("visitor", "Plans", "")
		r.network.Up(telegramHost)
		r.advance(5 * time.Minute)
		wantEqual(r, "folded", r.foldedCount(), 15)
		for _, issue := range issues {
			issue.Close("maintainer")
		}
		r.advance(time.Hour)
		wantEqual(r, "open summaries", r.openCardCount("Summary"), 0)
		wantEqual(r, "the chat names the repository", strings.Contains(r.transcript(), "takeover"), false)
	}, rateLimitsOn)
}

func TestAPersonIsMentionedThoughTheirRequestIsFolded(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.advance(time.Hour)
		for i := range 30 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i), "")
		}
		r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"}).RequestReview("teammate", "reviewer")
		r.advance(3 * time.Hour)
		var all string
		for _, m := range r.telegram.Shown(mainChat) {
			all += mentioned(m)
		}
		wantEqual(r, "they are mentioned", strings.Contains(all, "1002"), true)
	}, rateLimitsOn)
}
