package e2e

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

// A scenario is one of the main ways to use pager. Its user does each step once and then
// waits. The function that run returns checks that everything happened exactly once.
type scenario struct {
	run      func(*crashRig) (end func(*rig))
	settings []string
}

func TestACrashAtAnyCommitOrCallLosesNothingAndRepeatsNoAction(t *testing.T) {
	t.Parallel()
	stride := int64(1)
	if testing.Short() {
		stride = 23
	}
	for name, j := range scenarios() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			crashes := 0
			for boundary := int64(1); !t.Failed() && j.crashAt(t, boundary); boundary += stride {
				crashes++
			}
			t.Logf("%d boundaries", crashes)
			if crashes == 0 {
				t.Error("pager never crashed")
			}
		})
	}
}

// crashAt runs the scenario with a crash at a boundary, and reports whether the scenario had
// that many.
func (j scenario) crashAt(t *testing.T, boundary int64) (crashed bool) {
	synctest.Test(t, func(t *testing.T) {
		settings := append([]string{"PAGER_LATER=1m,1h", "PAGER_SCHEDULE_CRON=@every 1m", pollingOff, onFile}, j.settings...)
		r := newCrashRig(t, boundary, settings...)
		defer func() {
			crashed = r.crashed
			if t.Failed() {
				t.Logf("the crash was at boundary %d", boundary)
			}
		}()
		r.start()
		r.hook = r.repo.AddHook(hookConfig())
		r.waitIdle()
		end := j.run(r)
		r.killSwitch.left.Store(math.MaxInt64)
		end(r.rig)
	})
	return crashed
}

func scenarios() map[string]scenario {
	return map[string]scenario{
		"an issue is snoozed, answered and closed": {run: issueScenario},
		"a pull request is approved and merged":    {run: pullScenario},
		"an issue is labelled":                     {run: labelScenario},
		"an issue is assigned":                     {run: assignScenario},
		"two threads are closed as spam":           {run: spamScenario},
		"changes are requested":                    {run: requestChangesScenario},
		"a pull request is merged when green":      {run: autoMergeScenario},
		"a red workflow is run again":              {run: workflowScenario},
		"a deployment is approved":                 {run: deploymentScenario},
		"two alerts are dismissed":                 {run: alertsScenario},
		"two dependency updates are merged":        {run: updatesScenario},
		"a discussion is answered":                 {run: discussionScenario},
		"a missed webhook is redelivered":          {run: redeliveryScenario},
		"a lost webhook is made up for by polling": {
			run:      pollingScenario,
			settings: []string{"PAGER_GITHUB_POLL=1m", "PAGER_GITHUB_REPOS=acme/shop", "PAGER_SCHEDULE_CRON=@every 1h"},
		},
		"an escalation is acknowledged": {
			run:      escalationScenario,
			settings: []string{people, threeOnCall, "PAGER_ONCALL_WAIT=1m"},
		},
		"a question's answer is saved": {run: questionScenario, settings: controlSettings()},
		"a proposal is confirmed":      {run: proposalScenario, settings: controlSettings()},
		"a job's draft is posted":      {run: jobScenario, settings: controlSettings()},
		"a free text is answered":      {run: textScenario, settings: controlSettings()},
	}
}

func issueScenario(r *crashRig) func(*rig) {
	var issue *fakehub.Issue
	r.step(func() { issue = r.repo.OpenIssue("visitor", "A bug", "") })
	r.pressEach("A bug", "Later", "1m")
	r.longStep(scheduleRunTime, func() {})
	r.step(func() { r.telegram.Reply(r.person, r.newest("A bug"), "Thanks") })
	r.pressEach("A bug", "Post")
	r.step(func() { issue.Comment("visitor", "One more thing") })
	r.step(func() { r.repo.OpenIssue("visitor", "Another", "") })
	r.pressEach("One more thing", "Close", "Completed")
	card := r.newest("A bug")
	return func(r *rig) {
		wantEqual(r, "comments", len(issue.State().Comments), 2)
		wantEqual(r, "calls to close", len(r.github.Calls("PATCH", "")), 1)
		wantEqual(r, "the topic is ticked", strings.HasPrefix(r.topic(card).Name, "✅"), true)
		wantEqual(r, "live cards", fmt.Sprint(r.liveCardCount("A bug"), r.liveCardCount("Another")), "0 1")
	}
}

func pullScenario(r *crashRig) func(*rig) {
	var pull *fakehub.Pull
	r.step(func() { pull = r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}) })
	r.pressEach("A change", "Diff", "Approve", "Confirm", "Merge", "Confirm")
	card := r.newest("A change")
	return func(r *rig) {
		r.wantText(r.transcript(), "+// after")
		wantEqual(r, "reviews", len(pull.State().Reviews), 1)
		wantEqual(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), 1)
		r.wantText(card.Text, "Merged")
		wantEqual(r, "live cards", r.liveCardCount("A change"), 0)
	}
}

// The scenarios of the buttons under More make their first presses before the first step.
// Those only change a prompt, as in the other scenarios, and each step costs many runs.

func labelScenario(r *crashRig) func(*rig) {
	r.repo.AddLabels("bug")
	issue := r.repo.OpenIssue("visitor", "A bug", "")
	r.press(r.card(), "More")
	r.waitIdle()
	r.pressEach("A bug", "Label", "bug")
	return func(r *rig) {
		wantEqual(r, "the labels", fmt.Sprint(issue.State().Labels), "[bug]")
		wantEqual(r, "calls to label", len(r.github.Calls("POST", "*/labels")), 1)
		r.wantText(r.card().Text, "☑️ Maintainer pressed Label")
	}
}

func assignScenario(r *crashRig) func(*rig) {
	issue := r.repo.OpenIssue("visitor", "A bug", "")
	r.press(r.card(), "Assign")
	r.waitIdle()
	r.pressEach("A bug", "maintainer")
	return func(r *rig) {
		wantEqual(r, "the assignees", fmt.Sprint(issue.State().Assignees), "[maintainer]")
		wantEqual(r, "calls to assign", len(r.github.Calls("POST", "*/assignees")), 1)
		r.wantText(r.card().Text, "☑️ Maintainer pressed Assign")
	}
}

func spamScenario(r *crashRig) func(*rig) {
	first, second := r.repo.OpenIssue("spammer", "Cheap pills", ""), r.repo.OpenIssue("spammer", "Cheap watches", "")
	r.press(r.card("Cheap pills"), "Spam", "Spam: all 2")
	r.waitIdle()
	r.pressEach("Cheap pills", "Confirm")
	return func(r *rig) {
		wantEqual(r, "both are closed as spam", isClosedAsSpam(first) && isClosedAsSpam(second), true)
		wantEqual(r, "writes to GitHub", r.githubWriteCount()-r.requestsToRedeliver(), 4)
		r.wantText(r.card("Cheap pills").Text, "☑️ Maintainer pressed Spam: 2 of 2 closed")
		wantEqual(r, "live cards", r.liveCardCount("Cheap"), 0)
	}
}

func requestChangesScenario(r *crashRig) func(*rig) {
	pull := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
	r.press(r.card(), "Request changes")
	r.telegram.Reply(r.person, r.card(), "Please add a test")
	r.waitIdle()
	r.pressEach("A change", "Post")
	return func(r *rig) {
		wantEqual(r, "reviews", len(pull.State().Reviews), 1)
		r.wantText(r.card().Text, "☑️ Maintainer pressed Request changes")
	}
}

func autoMergeScenario(r *crashRig) func(*rig) {
	pull := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
	pull.SetCheck("test", "")
	r.press(r.card(), "Merge when green", "Squash")
	r.waitIdle()
	r.pressEach("A change", "Confirm")
	r.longStep(scheduleRunTime, func() { pull.SetCheck("test", "success") })
	return func(r *rig) {
		if !pull.State().Merged {
			r.advance(2 * time.Minute) // a crash has delayed the start of the green minute
		}
		wantEqual(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), 1)
		wantEqual(r, "the method", pull.State().MergeMethod, "squash")
		r.wantText(r.card().Text, "Merged", "☑️ Maintainer pressed Merge when green")
	}
}

func workflowScenario(r *crashRig) func(*rig) {
	run := r.repo.StartRun(fakehub.RunSpec{})
	r.step(func() { run.Finish("failure") })
	r.pressEach("CI on main", "Rerun")
	r.step(func() { run.Finish("failure") })
	card := r.newest("CI on main")
	return func(r *rig) {
		wantEqual(r, "calls to rerun", len(r.github.Calls("POST", "*/rerun*")), 1)
		r.wantText(card.Text, "attempt 2 failed")
		wantEqual(r, "live cards", r.liveCardCount("CI on main"), 1)
	}
}

func deploymentScenario(r *crashRig) func(*rig) {
	var deployment *fakehub.Deployment
	run := r.repo.StartRun(fakehub.RunSpec{Branch: "v1.0"})
	r.step(func() {
		deployment = run.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
	})
	r.pressEach("production", "Deploy", "Confirm")
	card := r.newest("production")
	return func(r *rig) {
		wantEqual(r, "the decision", deployment.State().Decision, "approved")
		wantEqual(r, "calls to decide", len(r.github.Calls("POST", "*/pending_deployments")), 1)
		r.wantText(card.Text, "☑️ Maintainer pressed")
		wantEqual(r, "live cards", r.liveCardCount("production"), 0)
	}
}

func alertsScenario(r *crashRig) func(*rig) {
	spec := fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "lib", Summary: "Weak"}
	var alerts [2]*fakehub.Alert
	for i := range alerts {
		r.step(func() { alerts[i] = r.repo.OpenAlert(spec) })
	}
	r.pressEach("2 open", "Dismiss", "Won't fix", "Confirm")
	card := r.newest("acme/shop")
	return func(r *rig) {
		wantEqual(r, "the alerts", alerts[0].State().State+" "+alerts[1].State().State, "dismissed dismissed")
		wantEqual(r, "calls to dismiss", len(r.github.Calls("PATCH", "")), 2)
		r.wantText(card.Text, "☑️ Maintainer pressed")
		wantEqual(r, "live cards", r.liveCardCount("acme/shop"), 0)
	}
}

func updatesScenario(r *crashRig) func(*rig) {
	first := r.openDependencyUpdate(r.repo, "success")
	other := r.addHookedRepo("site")
	r.waitIdle()
	var second *fakehub.Pull
	r.step(func() { second = r.openDependencyUpdate(other, "success") })
	r.pressEach("left-pad", "Merge", "Confirm")
	card := r.newest("left-pad")
	return func(r *rig) {
		wantEqual(r, "both are merged", first.State().Merged && second.State().Merged, true)
		wantEqual(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), 2)
		r.wantText(card.Text, "2 merged", "☑️ Maintainer pressed")
		wantEqual(r, "live cards", r.liveCardCount("left-pad"), 0)
	}
}

func discussionScenario(r *crashRig) func(*rig) {
	var discussion *fakehub.Discussion
	r.step(func() { discussion = r.repo.OpenDiscussion("visitor", "How?", "") })
	r.step(func() { r.telegram.Reply(r.person, r.newest("How?"), "Like this") })
	r.pressEach("Like this", "Post")
	card := r.newest("How?")
	return func(r *rig) {
		wantEqual(r, "comments", len(discussion.State().Comments), 1)
		r.wantText(card.Text, "☑️ Maintainer pressed")
		wantEqual(r, "live cards", r.liveCardCount("How?"), 0)
	}
}

// redeliveryScenario also has the boundaries of a start.
func redeliveryScenario(r *crashRig) func(*rig) {
	r.stop()
	r.repo.OpenIssue("visitor", "Missed", "")
	r.longStep(scheduleRunTime, r.start)
	return func(r *rig) {
		deliveries := r.hook.Deliveries()
		if i := slices.IndexFunc(deliveries, func(d fakehub.Delivery) bool { return d.Redelivery && d.OK() }); i >= 0 {
			wantEqual(r, "deliveries after the one that was acknowledged", len(deliveries[i+1:]), 0)
		}
		wantEqual(r, "live cards", r.liveCardCount("Missed"), 1)
	}
}

// pollingScenario's webhooks leave no delivery to ask for again.
func pollingScenario(r *crashRig) func(*rig) {
	settled := r.repo.OpenIssue("visitor", "Settled", "")
	r.advance(scheduleRunTime)
	r.hook.SetMode(fakehub.Hold)
	r.longStep(scheduleRunTime, func() {
		r.repo.OpenIssue("visitor", "Unheard of", "")
		settled.Comment("maintainer", "Thanks")
	})
	return func(r *rig) {
		wantEqual(r, "live cards", fmt.Sprint(r.liveCardCount("Unheard of"), r.liveCardCount("Settled")), "1 0")
	}
}

func questionScenario(r *crashRig) func(*rig) {
	control := r.addControlRepo()
	r.request(`{"type":"ask","id":"gate","question":"Migrate?","options":["yes","no"]}`)
	r.pressEach("Migrate?", "yes")
	return func(r *rig) {
		r.wantText(r.sendControl(`{"type":"answer","id":"gate"}`), `"answer":"yes"`)
		r.wantText(r.transcript(), "Maintainer chose yes")
		file, _ := control.File("pager-answers", "answers/gate.json")
		r.wantText(file, `"answer": "yes"`)
		wantEqual(r, "calls to make the branch", len(r.github.Calls("POST", "*/git/refs")), 1)
		wantEqual(r, "calls to save", len(r.github.Calls("PUT", "*/contents/*")), 1)
		wantEqual(r, "open items", r.waitingItemCount(), 0)
	}
}

func proposalScenario(r *crashRig) func(*rig) {
	issue := r.repo.OpenIssue("maintainer", "Stale", "")
	r.request(`{"type":"proposal","text":"Nobody needs it","action":"close","target":{"kind":"issue","repo":"acme/shop","number":1}}`)
	r.pressEach("Nobody needs it", "Confirm")
	return func(r *rig) {
		wantEqual(r, "closed", issue.State().Closed, true)
		wantEqual(r, "writes to GitHub", r.githubWriteCount()-r.requestsToRedeliver(), 1)
		wantEqual(r, "live cards", r.liveCardCount("Stale"), 0)
	}
}

func jobScenario(r *crashRig) func(*rig) {
	control := r.addControlRepo()
	issue := r.repo.OpenIssue("visitor", "A bug", "")
	r.waitIdle()
	r.pressEach("A bug", "Draft")
	if r.lostDispatch(control) {
		return func(r *rig) {
			r.restartAfter(item.JobTimeout)
			wantEqual(r, "live cards", r.liveCardCount("no answer came in time"), 1)
			wantEqual(r, "dispatches", len(control.Dispatches()), 0)
		}
	}
	r.request(`{"type":"draft","item":%q,"text":"Which version?"}`, r.issueID(issue))
	r.pressEach("Which version?", "Post")
	return func(r *rig) {
		wantEqual(r, "dispatches", len(control.Dispatches()), 1)
		wantEqual(r, "comments", len(issue.State().Comments), 1)
		r.wantText(r.transcript(), "The draft is on the card")
		wantEqual(r, "live cards", r.liveCardCount("A bug"), 0)
	}
}

func textScenario(r *crashRig) func(*rig) {
	control := r.addControlRepo()
	var text fakegram.Message
	r.step(func() { text = r.telegram.Say(r.person, mainChat, 0, "@pager_bot why?") })
	if r.lostDispatch(control) {
		return func(r *rig) {
			r.restartAfter(item.JobTimeout)
			wantEqual(r, "the reaction", r.refresh(text).Reaction, "😢")
			wantEqual(r, "dispatches", len(control.Dispatches()), 0)
		}
	}
	r.request(`{"type":"note","message":%d,"text":"Because."}`, text.ID)
	return func(r *rig) {
		wantEqual(r, "dispatches", len(control.Dispatches()), 1)
		wantEqual(r, "the reaction", r.refresh(text).Reaction, "👍")
		r.wantText(r.transcript(), "Because.")
	}
}
