package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A lifecycle takes one item from its first card to its end. Each snapshot adds the chat, as a
// phone would show it, to the golden file testdata/NAME.txt.
type lifecycle func(r *rig, snapshot func(name string))

func lifecycles() map[string]lifecycle {
	return map[string]lifecycle{
		"issue": func(r *rig, snapshot func(string)) {
			issue := r.repo.OpenIssue("visitor", "Checkout fails with an empty cart",
				"<!-- Thanks for filing! -->\n### Steps\n1. Empty the cart\n2. Press **Pay**\n\n```\npanic: index out of range\n```", "bug")
			snapshot("pages")
			r.advance(time.Hour)
			issue.Comment("passerby", "Same here, on 2.1.")
			snapshot("changes")
			r.telegram.Reply(r.person, r.card("Checkout"), "Thanks, fixed in 2.2.")
			snapshot("is replied to")
			r.press(r.card("Checkout"), "Post")
			snapshot("settles")
		},
		"pull": func(r *rig, snapshot func(string)) {
			p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Handle an empty cart", Body: "Fixes #7.", Fork: true})
			run := r.repo.StartRun(fakehub.RunSpec{By: "visitor", Pull: p, NeedsApproval: true})
			snapshot("pages")
			r.press(r.card(), "Allow run")
			snapshot("asks")
			r.press(r.card(), "Confirm")
			r.waitIdle()
			run.Finish("success")
			snapshot("has passed")
			r.press(r.card(), "Approve", "Confirm")
			snapshot("is approved")
			r.press(r.card(), "Merge")
			snapshot("asks")
			r.press(r.card(), "Confirm")
			snapshot("settles")
		},
		"release": func(r *rig, snapshot func(string)) {
			p := r.repo.OpenPull(fakehub.PullSpec{
				By: "github-actions[bot]", Title: "chore(main): release 2.2.0", Body: "## 2.2.0\n* Handle an empty cart",
				Labels: []string{"autorelease: pending"},
			})
			snapshot("pages")
			r.advance(time.Hour)
			p.Push("github-actions[bot]")
			snapshot("changes")
			r.press(r.card(), "Merge", "Confirm")
			snapshot("settles")
		},
		"discussion": func(r *rig, snapshot func(string)) {
			d := r.repo.OpenDiscussion("visitor", "How do I add a currency?", "I need *yen*.")
			snapshot("pages")
			root := d.Comment("passerby", "Is it in the settings?", 0)
			d.Comment("visitor", "I could not find it.", root)
			snapshot("changes")
			r.telegram.Reply(r.person, r.card(), "Under Payments.")
			r.press(r.card(), "Post")
			snapshot("settles")
			wantEqual(r, "where the comment went", d.State().Comments[2].ReplyTo, root)
			d.Answer("visitor", root)
			snapshot("is answered")
		},
		"workflow": func(r *rig, snapshot func(string)) {
			failed := fakehub.Job{
				Name: "test (linux)", Conclusion: "failure", Steps: []fakehub.Step{{Name: "go test", Conclusion: "failure"}},
				Log: fakehub.FailedStepLog("go test ./...", failedTest),
			}
			r.repo.StartRun(fakehub.RunSpec{By: "maintainer", Message: "Speed up the cart"}).Finish("failure", failed)
			snapshot("pages")
			r.press(r.card(), "Ack")
			r.advance(3 * time.Hour)
			run := r.repo.StartRun(fakehub.RunSpec{By: "maintainer", Message: "Try a longer timeout"})
			run.Finish("timed_out", failed)
			snapshot("changes")
			r.press(r.card(), "Rerun")
			snapshot("is run again")
			run.Finish("success")
			snapshot("settles")
		},
		"deployment": func(r *rig, snapshot func(string)) {
			run := r.repo.StartRun(fakehub.RunSpec{Workflow: "Release", By: "teammate", Message: "Release 2.2.0"})
			run.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
			snapshot("pages")
			r.press(r.card(), "Ack", "Deploy")
			snapshot("asks")
			r.press(r.card(), "Confirm")
			snapshot("settles")
		},
		"alerts": func(r *rig, snapshot func(string)) {
			lib := r.repo.OpenAlert(fakehub.AlertSpec{
				Kind: fakehub.DependabotAlerts, Name: "semver", Summary: "Slow on long ranges", Severity: "medium",
			})
			snapshot("pages")
			r.repo.OpenAlert(fakehub.AlertSpec{
				Kind: fakehub.SecretAlerts, Name: "stripe_key", Summary: "Stripe API key", Secret: "x",
			})
			snapshot("becomes urgent")
			lib.Fix()
			r.press(r.card(), "Dismiss")
			snapshot("asks")
			r.press(r.card(), "Revoked", "Confirm")
			snapshot("settles")
		},
		"advisory": func(r *rig, snapshot func(string)) {
			report := r.repo.ReportAdvisory(fakehub.AdvisorySpec{
				By: "researcher", Summary: "s", Description: "d", Severity: "high",
			})
			snapshot("pages")
			r.restartAfter(6*day + time.Minute)
			snapshot("reminds")
			r.press(r.card(), "Ack")
			snapshot("is acknowledged")
			report.Publish("maintainer")
			snapshot("settles")
		},
		"dependency": func(r *rig, snapshot func(string)) {
			r.openDependencyUpdate(r.repo, "success")
			snapshot("shows")
			other := r.openDependencyUpdate(r.addHookedRepo("site"), "failure")
			r.advance(time.Minute) // the checks are read
			r.press(r.card(), "Merge")
			snapshot("asks")
			r.press(r.card(), "Confirm")
			snapshot("is merged where green")
			other.Close("maintainer")
			snapshot("settles")
		},
	}
}

var hashes = regexp.MustCompile(`\b[0-9a-f]{7}\b|GHSA(-\w{4}){3}`)

func TestTheLifeOfEachKind(t *testing.T) {
	t.Parallel()
	for name, lifecycle := range lifecycles() {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				var story strings.Builder
				lifecycle(r, func(snapshot string) {
					fmt.Fprintf(&story, "=== It %s. Sounds so far: %d\n\n%s", snapshot, r.soundCount(), r.transcript())
				})
				wantGolden(r, name, hashes.ReplaceAllString(story.String(), "abc1234"))
			})
		})
	}
}
