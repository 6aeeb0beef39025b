package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

var waitingCount = regexp.MustCompile(`(\d+) items? (?:is|are) waiting`)

// folded returns the count on the storm's summary.
func (r *rig) folded() int {
	r.t.Helper()
	n, _ := strconv.Atoi(waitingCount.FindStringSubmatch(r.card("Summary").Text)[1])
	return n
}

func TestAStormNeitherHidesAnUrgentCardNorHitsTheLimit(t *testing.T) {
	t.Parallel()
	for _, delay := range []time.Duration{0, 500 * time.Millisecond, 5 * time.Second, 20 * time.Second, 59 * time.Second} {
		t.Run(fmt.Sprint("urgent after ", delay), func(t *testing.T) {
			play(t, func(r *rig) {
				began := time.Now()
				for i := range 500 {
					r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i), "")
				}
				r.pass(delay)
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
				r.pass(5 * time.Second)
				equal(r, "urgent cards within 5 s", len(r.cards("CI on main")), 1)
				r.pass(time.Until(began.Add(89 * time.Second)))
				equal(r, "items in a card or the summary within 90 s", r.folded()+len(r.cards("Flood")), 500)
				equal(r, "writes refused with 429", r.telegram.Floods(), 0)
			}, paced)
		})
	}
}

func TestUrgentCardsHaveRoomKeptWhileTheChatIsBusy(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		for i := range 60 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Steady ", i), "")
			if r.pass(3 * time.Second); i%20 == 15 {
				r.repo.StartRun(fakehub.RunSpec{Workflow: fmt.Sprint("Job", i)}).Finish("failure")
				r.pass(5 * time.Second)
				equal(r, "urgent cards within 5 s", len(r.cards(fmt.Sprint("Job", i))), 1)
			}
		}
		r.pass(5 * time.Minute)
		equal(r, "items in a card or the summary", r.folded()+len(r.cards("Steady")), 60)
		equal(r, "writes refused with 429", r.telegram.Floods(), 0)
	}, paced)
}

func TestFoldedItemsStayOpenAndTheSummaryReturnsDaily(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.network.Down(telegramHost)
		other := r.anotherRepo("site")
		var issues []*fakehub.Issue
		for i := range 12 {
			issues = append(issues, r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i, "."), ""))
		}
		other.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Among the flood"})
		r.network.Up(telegramHost)
		r.pass(time.Minute)
		golden(r, "storm", r.transcript())

		r.press(r.card("Summary"), "Open site pull requests")
		issues[0].Close("maintainer")
		r.pass(time.Minute)
		equal(r, "a card that was asked for is silent", r.card("Among the flood").Silent, true)
		equal(r, "folded", r.folded(), 11)

		r.telegram.Say(r.person, stageChat, 0, "/inbox")
		r.pass(5 * time.Second)
		r.press(r.card("Inbox"), "Open 1")
		r.pass(time.Minute)
		equal(r, "folded", r.folded(), 10)

		r.away(day)
		r.pass(time.Minute)
		equal(r, "sounds after a day", r.sounds(), 2)
		for _, issue := range issues {
			issue.Close("maintainer")
		}
		r.pass(time.Minute)
		r.away(2 * day)
		r.noCard("Summary")
		equal(r, "sounds once all is settled", r.sounds(), 2)
	}, paced)
}

// A busy day has each of these chores, which need nobody, many times over.
func chores() []func(*rig) {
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
		func(r *rig) { r.bump(r.repo, "success").Merge("mergify[bot]") },
	}
}

func TestABusyDaySoundsOnlyForWhatNeedsSomeone(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.SetRole("colleague", fakehub.Member)
		needs := []func(){
			func() { r.repo.OpenIssue("visitor", "A bug", "", "bug").Comment("visitor", "And a log") },
			func() { r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A fix"}).Push("visitor") },
			func() { r.repo.OpenIssue("colleague", "A plan", "What do you think, @maintainer?") },
			func() {
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
				r.pass(time.Minute)
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
				r.pass(time.Minute)
				r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
			},
		}
		random, needed := rand.New(rand.NewPCG(1, 2)), 0
		for i := range 144 {
			chores()[random.IntN(len(chores()))](r)
			if i%12 == 0 {
				needs[needed%len(needs)]()
				needed++
			}
			r.pass(10 * time.Minute)
		}
		equal(r, "sounds", r.sounds(), needed)
		t.Logf("%d events in, %d cards out, %d sounds", len(r.hook.Deliveries()), len(r.telegram.Calls("sendMessage")), r.sounds())
	}, paced)
}

func TestNewsOnAnItemFromTheFirstLookPages(t *testing.T) {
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
				r.pass(day)
				r.up()
				r.repo.AddHook(stageHook())
				r.pass(time.Hour)
				equal(r, "items in the summary", r.folded(), 2)
				before := r.sounds()
				news(r, issue)
				r.pass(time.Hour)
				equal(r, "sounds for the news", r.sounds()-before, 1)
			})
		})
	}
}

func TestASummaryInAPublicChatNamesNothingPrivate(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		secret := r.github.AddRepo("maintainer/takeover", fakehub.Settings{Private: true})
		secret.OpenIssue("visitor", "Plans", "")
		secret.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "lib", Summary: "Weak"})
		r.pass(day)
		r.up()
		r.pass(20 * time.Minute)
		equal(r, "the chat names the repository", strings.Contains(r.transcript(), "takeover"), false)
	})
}

func TestAStormOfSilentItemsMakesNoSound(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		for i := range 15 {
			r.repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: fmt.Sprint("Bump lib", i, " from 1.0.0 to 1.1.0")})
		}
		r.pass(5 * time.Minute)
		r.away(day)
		equal(r, "sounds", r.sounds(), 0)
	}, paced)
}

func TestSilentItemsDoNotFoldOneThatPages(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		for i := range 20 {
			r.repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: fmt.Sprint("Bump lib", i, " from 1.0.0 to 1.1.0")})
			if i == 8 {
				r.repo.OpenIssue("visitor", "A real bug", "")
			}
			r.settle()
		}
		r.pass(5 * time.Minute)
		r.card("A real bug")
	}, paced)
}

func TestIgnoringASummaryDoesNotSilenceTheNextStorm(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		storm := func(name string) {
			for i := range 30 {
				r.repo.OpenIssue("visitor", fmt.Sprint(name, i), "")
			}
		}
		storm("Old ")
		r.pass(10 * time.Minute)
		summary := r.card("Summary")
		r.press(summary, "Ignore")
		r.pass(time.Hour)
		storm("New ")
		r.pass(time.Hour)
		equal(r, "open summaries", r.openItems("Summary"), 1)
	}, paced)
}

func TestAnItemOpenedFromASummaryStillSoundsWhenItComesBack(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		var issues []*fakehub.Issue
		for i := range 30 {
			issues = append(issues, r.repo.OpenIssue("visitor", fmt.Sprint("Bug ", i, "."), ""))
		}
		r.pass(10 * time.Minute)
		summary := r.card("Summary")
		mend := r.telegram.Inject(fakegram.Fault{Effect: fakegram.Refuse(502, "Bad Gateway"), Method: "createForumTopic"})
		r.press(summary, strings.SplitN(summary.Labels()[0], " ", 2)[1])
		var wanted *fakehub.Issue
		for _, issue := range issues {
			if r.record(r.issueID(issue)).Card.Requested {
				wanted = issue
			}
		}
		wanted.Comment("maintainer", "Which version?")
		r.settle()
		mend()
		r.pass(time.Hour)
		wanted.Comment("visitor", "The newest")
		r.pass(time.Minute)
		equal(r, "the card is silent", r.card("The newest").Silent, false)
	}, paced)
}

func TestAStormInAMutedRepositoryMakesNoSound(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "The first", "")
		r.telegram.Say(r.person, stageChat, 0, "/mute acme/shop 1d")
		r.pass(time.Minute)
		equal(r, "sounds", r.soundsDuring(func() {
			for i := range 90 {
				r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i), "")
				if i%30 == 29 {
					r.pass(15 * time.Minute)
				}
			}
		}), 0)
		equal(r, "items in a card or the summary", r.folded()+len(r.cards("Flood")), 90)
	}, paced)
}

func TestASummaryInAPublicChatSettlesWithItsPublicItems(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		secret := r.github.AddRepo("maintainer/takeover", fakehub.Settings{Private: true})
		secret.AddHook(stageHook())
		r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		r.pass(time.Hour)
		r.network.Down(telegramHost)
		var issues []*fakehub.Issue
		for i := range 15 {
			issues = append(issues, r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i), ""))
		}
		secret.OpenIssue("visitor", "Plans", "")
		r.network.Up(telegramHost)
		r.pass(5 * time.Minute)
		equal(r, "folded", r.folded(), 15)
		for _, issue := range issues {
			issue.Close("maintainer")
		}
		r.pass(time.Hour)
		equal(r, "open summaries", r.openItems("Summary"), 0)
		equal(r, "the chat names the repository", strings.Contains(r.transcript(), "takeover"), false)
	}, paced)
}

func TestAPersonIsMentionedThoughTheirRequestIsFolded(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		r.pass(time.Hour)
		for i := range 30 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i), "")
		}
		r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"}).RequestReview("teammate", "reviewer")
		r.pass(3 * time.Hour)
		var all string
		for _, m := range r.telegram.Shown(stageChat) {
			all += mentioned(m)
		}
		equal(r, "they are mentioned", strings.Contains(all, "1002"), true)
	}, paced)
}
