package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestMerge(t *testing.T) {
	t.Parallel()
	repo := func(change func(*fakehub.Settings)) func(*rig, *fakehub.Pull) {
		return func(r *rig, _ *fakehub.Pull) { r.repo.Configure(change) }
	}
	state := func(state string) func(*rig, *fakehub.Pull) {
		return func(_ *rig, p *fakehub.Pull) { p.SetMergeableState(state) }
	}
	for name, c := range map[string]struct {
		prepare    func(*rig, *fakehub.Pull)
		asks, says string
		method     string // empty if it is not merged
		calls      int
	}{
		"is tried again when the base has just moved": {
			prepare: func(_ *rig, p *fakehub.Pull) { p.RaceNextMerge() }, says: "Merged by maintainer", method: "merge", calls: 2,
		},
		"uses a method that the repository allows": {
			prepare: repo(func(s *fakehub.Settings) { s.MergeMethods = []string{"squash"} }), method: "squash", calls: 1,
		},
		"follows a rename that no webhook told": {
			prepare: func(r *rig, _ *fakehub.Pull) {
				r.hook.SetMode(fakehub.Hold)
				r.repo.Rename("maintainer", "acme/store")
			}, method: "merge", calls: 1,
		},
		"warns of failing checks": {
			prepare: func(_ *rig, p *fakehub.Pull) { p.SetCheck("lint", "failure") }, asks: "Checks are failing", method: "merge", calls: 1,
		},
		"warns of a commit status that is pending": {
			prepare: func(_ *rig, p *fakehub.Pull) { p.SetStatus("ci", "pending") }, asks: "still pending", method: "merge", calls: 1,
		},
		"joins the merge queue":  {prepare: repo(func(s *fakehub.Settings) { s.MergeQueue = true }), says: "in the merge queue"},
		"bypasses no rule":       {prepare: repo(func(s *fakehub.Settings) { s.RequiredApprovals = 1 }), says: "blocked by a rule"},
		"refuses one behind":     {prepare: state("behind"), says: "up to date"},
		"refuses what is unsure": {prepare: state("unknown"), says: "has not worked out"},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
				card := r.card("A change")
				c.prepare(r, p)
				r.press(card, "Merge")
				r.says(r.now(card).Text, fmt.Sprintf("#1 at %.7s into main?", p.State().Head), c.asks)
				r.press(card, "Confirm")
				r.pass(2 * time.Minute)
				r.says(r.now(card).Text, c.says)
				equal(r, "the method", p.State().MergeMethod, c.method)
				equal(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), c.calls)
			})
		})
	}
}

// bump has Dependabot propose the same update in a repository.
func (r *rig) bump(repo *fakehub.Repo, check string) *fakehub.Pull {
	p := repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: "build(deps): bump left-pad from 1.0.0 to 1.3.0"})
	if check != "none" {
		p.SetCheck("test", check)
	}
	return p
}

func (r *rig) anotherRepo(name string) *fakehub.Repo {
	repo := r.github.AddRepo("maintainer/"+name, fakehub.Settings{})
	repo.AddHook(stageHook())
	return repo
}

func TestMergingAnUpdateTakesOnlyTheBotsOwnGreenWork(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		const title, bot = "Bump left-pad from 1.2.0 to 1.3.0 in /web", "dependabot[bot]"
		green := func(p *fakehub.Pull) *fakehub.Pull {
			p.SetCheck("test", "success")
			return p
		}
		open := func(name string, spec fakehub.PullSpec) *fakehub.Pull {
			spec.By, spec.Title = bot, title
			return green(r.anotherRepo(name).OpenPull(spec))
		}
		pulls := map[string]*fakehub.Pull{
			"green":      r.bump(r.repo, "success"),
			"also green": open("b", fakehub.PullSpec{}),
			"red":        r.bump(r.anotherRepo("c"), "failure"),
			"pending":    r.bump(r.anotherRepo("d"), ""),
			"unchecked":  r.bump(r.anotherRepo("e"), "none"),
			"a fork's":   open("f", fakehub.PullSpec{Fork: true}),
			"unverified": open("g", fakehub.PullSpec{Commits: []fakehub.Commit{{Author: bot}}}),
			"another's":  open("h", fakehub.PullSpec{Commits: []fakehub.Commit{{Author: bot, Verified: true}, {Author: "visitor", Verified: true}}}),
		}
		pulls["an impostor's"] = green(r.repo.OpenPull(fakehub.PullSpec{By: "dependabot-x[bot]", Title: title}))
		card := r.card("left-pad 1.3.0")
		r.press(card, "Merge", "Confirm")
		r.pass(time.Minute)
		for name, p := range pulls {
			equal(r, name+" is merged", p.State().Merged, name == "green" || name == "also green")
		}
		r.says(r.now(card).Text, "2 of 8 merged", "maintainer/c#1: its checks fail", "maintainer/e#1: it has no checks")
		equal(r, "sounds", r.sounds(), 0)
	})
}

func TestMergingAnUpdateShowsProgressAndCanBeStopped(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		first, second, third := r.bump(r.repo, "success"), r.bump(r.anotherRepo("b"), "success"), r.bump(r.anotherRepo("c"), "success")
		card := r.card("left-pad 1.3.0")
		mend := r.github.Inject(fakehub.Fault{Path: "/repos/maintainer/b/pulls/*", Reply: fakehub.Hang})
		r.press(card, "Merge", "Confirm")
		r.says(r.now(card).Text, "⏳", "1 of 3 merged")
		r.press(card, "Stop")
		mend()
		r.pass(20 * time.Minute)
		equal(r, "merged", fmt.Sprint(first.State().Merged, second.State().Merged, third.State().Merged), "true false false")
		r.says(r.now(card).Text, "stopped", "1 of 3 merged")
		r.offers(card, "Merge", "Later", "Ignore", "Done", "Open")
	})
}

func TestStopDuringTheMergeCallMergesNoMoreAndTheCardListsWhatIsOpen(t *testing.T) {
	t.Parallel()
	for _, merges := range []bool{true, false} {
		t.Run(fmt.Sprint("the call merges: ", merges), func(t *testing.T) {
			play(t, func(r *rig) {
				first, second := r.bump(r.repo, "success"), r.bump(r.anotherRepo("b"), "success")
				card := r.card("left-pad 1.3.0")
				r.github.Inject(fakehub.Fault{Method: "PUT", Path: "*/merge", Times: 1, After: merges, Reply: fakehub.Hang})
				r.press(card, "Merge", "Confirm")
				r.settle()
				equal(r, "calls to merge before Stop", len(r.github.Calls("PUT", "*/merge")), 1)
				r.press(card, "Stop")
				r.pass(20 * time.Minute)
				equal(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), 1)
				equal(r, "merged", fmt.Sprint(first.State().Merged, second.State().Merged), fmt.Sprint(merges, false))
				r.says(r.now(card).Text, "• maintainer/b#1", "it was stopped")
				equal(r, "the first is listed", strings.Contains(r.now(card).Text, "• acme/shop#1"), !merges)
				r.offers(card, "Merge", "Later", "Ignore", "Done", "Open")
			}, unpolled)
		})
	}
}

func TestAMergeThatWentThroughAsStopWasPressedIsCounted(t *testing.T) {
	t.Parallel()
	for _, mode := range []fakehub.Mode{fakehub.Deliver, fakehub.Hold} {
		play(t, func(r *rig) {
			r.bump(r.repo, "success")
			r.bump(r.anotherRepo("b"), "success")
			card := r.card("left-pad 1.3.0")
			r.hook.SetMode(mode)
			r.github.Inject(fakehub.Fault{Method: "PUT", Path: "*/merge", Times: 1, After: true, Reply: fakehub.Hang})
			r.press(card, "Merge", "Confirm", "Stop")
			r.says(r.now(card).Text, "it was stopped: 1 of 2 merged")
			equal(r, "the merged one is listed", strings.Contains(r.now(card).Text, "• acme/shop#1"), false)
		}, unpolled)
	}
}

func TestAnUpdateFollowsItsPullRequestToANewerVersion(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "renovate[bot]", Title: "chore(deps): update dependency vite to v8.1.0"})
		old := r.card("vite 8.1.0")
		p.Edit("renovate[bot]", "chore(deps): update dependency vite to v8.2.0", "")
		r.offers(old, "Open")
		r.offers(r.card("vite 8.2.0"), "Merge", "Later", "Ignore", "Done", "Open")
	})
}

// queuedPull returns a pull request that a press of Merge has put in the merge queue, and its card.
func (r *rig) queuedPull() (*fakehub.Pull, fakegram.Message) {
	r.t.Helper()
	r.repo.Configure(func(s *fakehub.Settings) { s.MergeQueue = true })
	p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
	card := r.card()
	r.press(card, "Merge", "Confirm")
	r.pass(time.Minute)
	return p, card
}

func TestMergeComesBackWhenTheQueueDropsThePullRequest(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p, card := r.queuedPull()
		r.says(r.now(card).Text, "merge queue")
		p.Dequeue()
		r.pass(2 * time.Hour)
		card = r.card()
		equal(r, "the card has it in the queue", strings.Contains(card.Text, "it is in the merge queue"), false)
		r.offers(card, "Approve", "Merge", "Reply", "Close", "Later", "Ignore", "Done", "Open")
	})
}

func TestAnApprovalLeavesMergeWhateverIsSaidAfterIt(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		card := r.card()
		p.Review("maintainer", fakehub.Approved, "")
		r.says(r.now(card).Text, "not merged yet")
		p.Comment("maintainer", "Thanks! I will merge once the checks pass.")
		r.offers(card, "Approve", "Merge", "Reply", "Close", "Later", "Ignore", "Done", "Open")
	})
}

func TestADismissedApprovalLeavesTheCard(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		card := r.card()
		review := p.Review("maintainer", fakehub.Approved, "")
		r.pass(time.Minute)
		p.DismissReview("maintainer", review)
		equal(r, "the card calls it approved", strings.Contains(r.now(card).Text, "Approved"), false)
	})
}

func TestTheQueueDropsAPullRequestForAnInvalidMergeCommit(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p, _ := r.queuedPull()
		r.hook.SetMode(fakehub.Hold)
		p.Dequeue()
		for _, w := range r.hook.TakeHeld() {
			r.hook.Send(w.With("reason", "INVALID_MERGE_COMMIT"))
		}
		equal(r, "the card has it in the queue", strings.Contains(r.card().Text, "it is in the merge queue"), false)
	})
}

func TestTheQueuesDropIsHeardWhateverWasPressedSinceMerge(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p, card := r.queuedPull()
		r.telegram.Reply(r.person, card, "Queued, thank you!")
		r.press(card, "Post")
		r.pass(time.Hour)
		equal(r, "sounds", r.soundsDuring(p.Dequeue), 1)
		equal(r, "open cards", r.openItems("dropped it"), 1)
	})
}

func TestOnesOwnApprovalMakesNoSoundOnAFirstCard(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		p := r.forgottenPull("This waits for the next major version.")
		equal(r, "sounds", r.soundsDuring(func() { p.Review("maintainer", fakehub.Approved, "") }), 0)
		r.card("Approved, and not merged yet")
	})
}

func TestAnUpdateIsMergedByItsPresentChecksWithEveryKindOfToken(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]func(*rig){
		"classic":      func(*rig) {},
		"fine-grained": func(r *rig) { r.tokenLacks(fakehub.Checks) },
		"fine-grained, without GraphQL": func(r *rig) {
			r.tokenLacks(fakehub.Checks)
			r.refuseGraphQL()
		},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				limit(r)
				r.github.SetQuirks(fakehub.Quirks{RollupCountsReplaced: true})
				green := r.bump(r.repo, "none")
				r.runOn(green, "CI").Finish("cancelled")
				r.runOn(green, "CI").Finish("success")
				red := r.bump(r.anotherRepo("b"), "failure")
				red.SetStatus("coverage", "success")
				r.press(r.card("left-pad 1.3.0"), "Merge", "Confirm")
				r.pass(time.Minute)
				equal(r, "the green one is merged", green.State().Merged, true)
				equal(r, "the red one is merged", red.State().Merged, false)
			}, unpolled)
		})
	}
}

func TestAConflictThatComesAfterThePressRefusesTheMerge(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p, card := r.visitorsPull()
		r.press(card, "Merge")
		r.settle()
		p.SetMergeableState("dirty")
		r.press(card, "Confirm")
		r.says(r.now(card).Text, "it has conflicts")
		equal(r, "calls to merge", len(r.github.Calls("PUT", "")), 0)
	}, unpolled)
}

func TestOnlyTheLowestOpenPullRequestOfAStackIsMerged(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		lower := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "The lower part"})
		upper := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "The upper part"})
		r.repo.Stack("visitor", lower, upper)
		merged := func() string { return fmt.Sprint(lower.State().Merged, upper.State().Merged) }
		merge := func(card fakegram.Message) {
			r.press(card, "Merge", "Confirm")
			r.pass(time.Minute)
		}
		lowerCard, upperCard := r.card("The lower part"), r.card("The upper part", "below it in its stack must be merged first")

		merge(upperCard)
		r.says(r.now(upperCard).Text, "it would also merge the pull requests below it")
		equal(r, "merged after the upper one's Merge", merged(), "false false")

		merge(lowerCard)
		equal(r, "merged after the lower one's", merged(), "true false")
		equal(r, "its card speaks of a queue", strings.Contains(r.now(lowerCard).Text, "queue"), false)

		merge(upperCard)
		equal(r, "merged in the end", merged(), "true true")
	}, unpolled)
}

func TestEvenAnAdminsMergeGoesThroughTheQueueAndItsRules(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		blocked, noGraphQL bool
		approvals          int
		queued             bool
	}{
		"clean":                    {queued: true},
		"clean, without GraphQL":   {noGraphQL: true, queued: true},
		"blocked, and ready":       {blocked: true, queued: true},
		"blocked, without GraphQL": {blocked: true, noGraphQL: true, queued: true},
		"blocked, and not ready":   {blocked: true, approvals: 1},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.github.SetQuirks(fakehub.Quirks{AdminsBypass: true, QueueReportsBlocked: c.blocked})
				r.repo.Configure(func(s *fakehub.Settings) { s.RequiredApprovals = c.approvals })
				if c.noGraphQL {
					r.refuseGraphQL()
				}
				p, card := r.queuedPull()
				equal(r, "queued", p.State().Queued, c.queued)
				equal(r, "merged", p.State().Merged, false)
				equal(r, "the card calls it blocked", strings.Contains(r.now(card).Text, "⛔"), !c.queued)
			}, unpolled)
		})
	}
}

func TestTheRefusalToMergeAWorkflowFileIsExplained(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ vague, queue bool }{"in so many words": {}, "vaguely": {vague: true}, "by the queue": {queue: true}} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.tokenLacks(fakehub.Workflows)
				r.github.SetQuirks(fakehub.Quirks{WorkflowRefusalIsVague: c.vague})
				r.repo.Configure(func(s *fakehub.Settings) { s.MergeQueue = c.queue })
				r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Files: []string{"main.go", ".github/workflows/ci.yml"}})
				card := r.card("A change")
				r.press(card, "Merge", "Confirm")
				r.pass(time.Minute)
				r.says(r.now(card).Text, "it changes a workflow file", "the workflow scope", "merge it on GitHub")
			}, unpolled)
		})
	}
}
