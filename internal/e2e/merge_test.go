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
			withPager(t, func(r *rig) {
				p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
				card := r.card("A change")
				c.prepare(r, p)
				r.press(card, "Merge")
				r.wantText(r.refresh(card).Text, fmt.Sprintf("#1 at %.7s into main?", p.State().Head), c.asks)
				r.press(card, "Confirm")
				r.advance(2 * time.Minute)
				r.wantText(r.refresh(card).Text, c.says)
				wantEqual(r, "the method", p.State().MergeMethod, c.method)
				wantEqual(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), c.calls)
			})
		})
	}
}

func TestMergingAnUpdateTakesOnlyTheBotsOwnGreenWork(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		const title, bot = "Bump left-pad from 1.2.0 to 1.3.0 in /web", "dependabot[bot]"
		green := func(p *fakehub.Pull) *fakehub.Pull {
			p.SetCheck("test", "success")
			return p
		}
		open := func(name string, spec fakehub.PullSpec) *fakehub.Pull {
			spec.By, spec.Title = bot, title
			return green(r.addHookedRepo(name).OpenPull(spec))
		}
		pulls := map[string]*fakehub.Pull{
			"green":      r.openDependencyUpdate(r.repo, "success"),
			"also green": open("b", fakehub.PullSpec{}),
			"red":        r.openDependencyUpdate(r.addHookedRepo("c"), "failure"),
			"pending":    r.openDependencyUpdate(r.addHookedRepo("d"), ""),
			"unchecked":  r.openDependencyUpdate(r.addHookedRepo("e"), "none"),
			"a fork's":   open("f", fakehub.PullSpec{Fork: true}),
			"unverified": open("g", fakehub.PullSpec{Commits: []fakehub.Commit{{Author: bot}}}),
			"another's": open("h", fakehub.PullSpec{
				Commits: []fakehub.Commit{{Author: bot, Verified: true}, {Author: "visitor", Verified: true}},
			}),
		}
		pulls["an impostor's"] = green(r.repo.OpenPull(fakehub.PullSpec{By: "dependabot-x[bot]", Title: title}))
		card := r.card("left-pad 1.3.0")
		r.press(card, "Merge", "Confirm")
		r.advance(time.Minute)
		for name, p := range pulls {
			wantEqual(r, name+" is merged", p.State().Merged, name == "green" || name == "also green")
		}
		r.wantText(r.refresh(card).Text, "2 of 8 merged", "maintainer/c#1: its checks fail", "maintainer/e#1: it has no checks")
		wantEqual(r, "sounds", r.soundCount(), 0)
	})
}

func TestMergingAnUpdateShowsProgressAndCanBeStopped(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		first, second, third := r.openDependencyUpdate(r.repo, "success"), r.openDependencyUpdate(r.addHookedRepo("b"),
			"success"), r.openDependencyUpdate(r.addHookedRepo("c"), "success")
		card := r.card("left-pad 1.3.0")
		fix := r.github.Inject(fakehub.Fault{Path: "/repos/maintainer/b/pulls/*", Reply: fakehub.Hang})
		r.press(card, "Merge", "Confirm")
		r.wantText(r.refresh(card).Text, "⏳", "1 of 3 merged")
		r.press(card, "Stop")
		fix()
		r.advance(20 * time.Minute)
		wantEqual(r, "merged", fmt.Sprint(first.State().Merged, second.State().Merged, third.State().Merged), "true false false")
		r.wantText(r.refresh(card).Text, "stopped", "1 of 3 merged")
		r.wantButtons(card, "Merge", "Later", "Ignore", "Done", "Open")
	})
}

func TestStopDuringTheMergeCallMergesNoMoreAndTheCardListsWhatIsOpen(t *testing.T) {
	t.Parallel()
	for _, merges := range []bool{true, false} {
		t.Run(fmt.Sprint("the call merges: ", merges), func(t *testing.T) {
			withPager(t, func(r *rig) {
				first, second := r.openDependencyUpdate(r.repo, "success"), r.openDependencyUpdate(r.addHookedRepo("b"), "success")
				card := r.card("left-pad 1.3.0")
				r.github.Inject(fakehub.Fault{Method: "PUT", Path: "*/merge", Times: 1, After: merges, Reply: fakehub.Hang})
				r.press(card, "Merge", "Confirm")
				r.waitIdle()
				wantEqual(r, "calls to merge before Stop", len(r.github.Calls("PUT", "*/merge")), 1)
				r.press(card, "Stop")
				r.advance(20 * time.Minute)
				wantEqual(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), 1)
				wantEqual(r, "merged", fmt.Sprint(first.State().Merged, second.State().Merged), fmt.Sprint(merges, false))
				r.wantText(r.refresh(card).Text, "• maintainer/b#1", "it was stopped")
				wantEqual(r, "the first is listed", strings.Contains(r.refresh(card).Text, "• acme/shop#1"), !merges)
				r.wantButtons(card, "Merge", "Later", "Ignore", "Done", "Open")
			}, pollingOff)
		})
	}
}

func TestAMergeThatWentThroughAsStopWasPressedIsCounted(t *testing.T) {
	t.Parallel()
	for _, mode := range []fakehub.Mode{fakehub.Deliver, fakehub.Hold} {
		withPager(t, func(r *rig) {
			r.openDependencyUpdate(r.repo, "success")
			r.openDependencyUpdate(r.addHookedRepo("b"), "success")
			card := r.card("left-pad 1.3.0")
			r.hook.SetMode(mode)
			r.github.Inject(fakehub.Fault{Method: "PUT", Path: "*/merge", Times: 1, After: true, Reply: fakehub.Hang})
			r.press(card, "Merge", "Confirm", "Stop")
			r.wantText(r.refresh(card).Text, "it was stopped: 1 of 2 merged")
			wantEqual(r, "the merged one is listed", strings.Contains(r.refresh(card).Text, "• acme/shop#1"), false)
		}, pollingOff)
	}
}

func TestAnUpdateFollowsItsPullRequestToANewerVersion(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "renovate[bot]", Title: "chore(deps): update dependency vite to v8.1.0"})
		old := r.card("vite 8.1.0")
		p.Edit("renovate[bot]", "chore(deps): update dependency vite to v8.2.0", "")
		r.wantButtons(old, "Open")
		r.wantButtons(r.card("vite 8.2.0"), "Merge", "Later", "Ignore", "Done", "Open")
	})
}

func TestAnApprovalLeavesMergeWhateverIsSaidAfterIt(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		card := r.card()
		p.Review("maintainer", fakehub.Approved, "")
		r.wantText(r.refresh(card).Text, "not merged yet")
		p.Comment("maintainer", "Thanks! I will merge once the checks pass.")
		r.wantButtons(card, "Diff", "Approve", "Merge", "Later", "Done", "More", "Open")
	})
}

func TestADismissedApprovalLeavesTheCard(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		card := r.card()
		review := p.Review("maintainer", fakehub.Approved, "")
		r.advance(time.Minute)
		p.DismissReview("maintainer", review)
		wantEqual(r, "the card calls it approved", strings.Contains(r.refresh(card).Text, "Approved"), false)
	})
}

func TestOnesOwnApprovalMakesNoSoundOnAFirstCard(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		p := r.forgottenPull("This waits for the next major version.")
		wantEqual(r, "sounds", r.soundsDuring(func() { p.Review("maintainer", fakehub.Approved, "") }), 0)
		r.card("Approved, and not merged yet")
	})
}

func TestAnUpdateIsMergedByItsPresentChecksWithEveryKindOfToken(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]func(*rig){
		"classic":      func(*rig) {},
		"fine-grained": func(r *rig) { r.removeTokenPermissions(fakehub.Checks) },
		"fine-grained, without GraphQL": func(r *rig) {
			r.removeTokenPermissions(fakehub.Checks)
			r.refuseGraphQL()
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				limit(r)
				r.github.SetQuirks(fakehub.Quirks{RollupCountsReplaced: true})
				green := r.openDependencyUpdate(r.repo, "none")
				r.runOn(green, "CI").Finish("cancelled")
				r.runOn(green, "CI").Finish("success")
				red := r.openDependencyUpdate(r.addHookedRepo("b"), "failure")
				red.SetStatus("coverage", "success")
				r.press(r.card("left-pad 1.3.0"), "Merge", "Confirm")
				r.advance(time.Minute)
				wantEqual(r, "the green one is merged", green.State().Merged, true)
				wantEqual(r, "the red one is merged", red.State().Merged, false)
			}, pollingOff)
		})
	}
}

func TestAConflictThatComesAfterThePressRefusesTheMerge(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p, card := r.openVisitorsPull()
		r.press(card, "Merge")
		r.waitIdle()
		p.SetMergeableState("dirty")
		r.press(card, "Confirm")
		r.wantText(r.refresh(card).Text, "it has conflicts")
		wantEqual(r, "calls to merge", len(r.github.Calls("PUT", "")), 0)
	}, pollingOff)
}

func TestOnlyTheLowestOpenPullRequestOfAStackIsMerged(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		lower := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "The lower part"})
		upper := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "The upper part"})
		r.repo.Stack("visitor", lower, upper)
		merged := func() string { return fmt.Sprint(lower.State().Merged, upper.State().Merged) }
		merge := func(card fakegram.Message) {
			r.press(card, "Merge", "Confirm")
			r.advance(time.Minute)
		}
		lowerCard, upperCard := r.card("The lower part"), r.card("The upper part", "below it in its stack must be merged first")

		merge(upperCard)
		r.wantText(r.refresh(upperCard).Text, "it would also merge the pull requests below it")
		wantEqual(r, "merged after the upper one's Merge", merged(), "false false")

		merge(lowerCard)
		wantEqual(r, "merged after the lower one's", merged(), "true false")
		wantEqual(r, "its card speaks of a queue", strings.Contains(r.refresh(lowerCard).Text, "queue"), false)

		merge(upperCard)
		wantEqual(r, "merged in the end", merged(), "true true")
	}, pollingOff)
}

func TestTheRefusalToMergeAWorkflowFileIsExplained(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ vague, queue bool }{
		"in so many words": {}, "vaguely": {vague: true}, "by the queue": {queue: true},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.removeTokenPermissions(fakehub.Workflows)
				r.github.SetQuirks(fakehub.Quirks{WorkflowRefusalIsVague: c.vague})
				r.repo.Configure(func(s *fakehub.Settings) { s.MergeQueue = c.queue })
				r.repo.OpenPull(fakehub.PullSpec{
					By: "visitor", Title: "A change", Files: []string{"main.go", ".github/workflows/ci.yml"},
				})
				card := r.card("A change")
				r.press(card, "Merge", "Confirm")
				r.advance(time.Minute)
				r.wantText(r.refresh(card).Text, "it changes a workflow file", "the workflow scope", "merge it on GitHub")
			}, pollingOff)
		})
	}
}
