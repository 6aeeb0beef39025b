package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

// A life is the story of one item. At each moment it calls, the chat is drawn
// into testdata/NAME.txt, to be read as someone on a phone would.
type life func(r *rig, moment func(name string))

func lives() map[string]life {
	return map[string]life{
		"issue": func(r *rig, moment func(string)) {
			issue := r.repo.OpenIssue("visitor", "Checkout fails with an empty cart",
				"<!-- Thanks for filing! -->\n### Steps\n1. Empty the cart\n2. Press **Pay**\n\n```\npanic: index out of range\n```", "bug")
			moment("pages")
			r.pass(time.Hour)
			issue.Comment("passerby", "Same here, on 2.1.")
			moment("changes")
			r.telegram.Reply(r.person, r.card("Checkout"), "Thanks, fixed in 2.2.")
			moment("is replied to")
			r.press(r.card("Checkout"), "Post")
			moment("settles")
		},
		"pull": func(r *rig, moment func(string)) {
			p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Handle an empty cart", Body: "Fixes #7.", Fork: true})
			run := r.repo.StartRun(fakehub.RunSpec{By: "visitor", Pull: p, NeedsApproval: true})
			moment("pages")
			r.press(r.card(), "Allow run")
			moment("asks")
			r.press(r.card(), "Confirm")
			r.settle()
			run.Finish("success")
			moment("has passed")
			r.press(r.card(), "Approve", "Confirm")
			moment("is approved")
			r.press(r.card(), "Merge")
			moment("asks")
			r.press(r.card(), "Confirm")
			moment("settles")
		},
		"release": func(r *rig, moment func(string)) {
			p := r.repo.OpenPull(fakehub.PullSpec{
				By: "github-actions[bot]", Title: "chore(main): release 2.2.0", Body: "## 2.2.0\n* Handle an empty cart",
				Labels: []string{"autorelease: pending"},
			})
			moment("pages")
			r.pass(time.Hour)
			p.Push("github-actions[bot]")
			moment("changes")
			r.press(r.card(), "Merge", "Confirm")
			moment("settles")
		},
		"discussion": func(r *rig, moment func(string)) {
			d := r.repo.OpenDiscussion("visitor", "How do I add a currency?", "I need *yen*.")
			moment("pages")
			root := d.Comment("passerby", "Is it in the settings?", 0)
			d.Comment("visitor", "I could not find it.", root)
			moment("changes")
			r.telegram.Reply(r.person, r.card(), "Under Payments.")
			r.press(r.card(), "Post")
			moment("settles")
			equal(r, "where the comment went", d.State().Comments[2].ReplyTo, root)
			d.Answer("visitor", root)
			moment("is answered")
		},
		"workflow": func(r *rig, moment func(string)) {
			failed := fakehub.Job{Name: "test (linux)", Conclusion: "failure", Steps: []fakehub.Step{{Name: "go test", Conclusion: "failure"}}}
			r.repo.StartRun(fakehub.RunSpec{By: "maintainer", Message: "Speed up the cart"}).Finish("failure", failed)
			moment("pages")
			r.press(r.card(), "Ack")
			r.pass(3 * time.Hour)
			run := r.repo.StartRun(fakehub.RunSpec{By: "maintainer", Message: "Try a longer timeout"})
			run.Finish("timed_out", failed)
			moment("changes")
			r.press(r.card(), "Rerun")
			moment("is run again")
			run.Finish("success")
			moment("settles")
		},
		"deployment": func(r *rig, moment func(string)) {
			run := r.repo.StartRun(fakehub.RunSpec{Workflow: "Release", By: "teammate", Message: "Release 2.2.0"})
			run.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
			moment("pages")
			r.press(r.card(), "Ack", "Deploy")
			moment("asks")
			r.press(r.card(), "Confirm")
			moment("settles")
		},
		"alerts": func(r *rig, moment func(string)) {
			lib := r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "semver", Summary: "Slow on long ranges", Severity: "medium"})
			moment("pages")
			r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.SecretAlerts, Name: "stripe_key", Summary: "Stripe API key", Secret: "x"})
			moment("becomes urgent")
			lib.Fix()
			r.press(r.card(), "Dismiss")
			moment("asks")
			r.press(r.card(), "Revoked", "Confirm")
			moment("settles")
		},
		"advisory": func(r *rig, moment func(string)) {
			report := r.repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher", Summary: "s", Description: "d", Severity: "high"})
			moment("pages")
			r.away(6*day + time.Minute)
			moment("reminds")
			r.press(r.card(), "Ack")
			moment("is acknowledged")
			report.Publish("maintainer")
			moment("settles")
		},
		"dependency": func(r *rig, moment func(string)) {
			r.bump(r.repo, "success")
			moment("shows")
			other := r.bump(r.anotherRepo("site"), "failure")
			r.press(r.card(), "Merge")
			moment("asks")
			r.press(r.card(), "Confirm")
			moment("is merged where green")
			other.Close("maintainer")
			moment("settles")
		},
	}
}

var hashes = regexp.MustCompile(`\b[0-9a-f]{7}\b|GHSA(-\w{4}){3}`)

func TestTheLifeOfEachKind(t *testing.T) {
	t.Parallel()
	for name, life := range lives() {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				var story strings.Builder
				life(r, func(moment string) {
					fmt.Fprintf(&story, "=== It %s. Sounds so far: %d\n\n%s", moment, r.sounds(), r.transcript())
				})
				golden(r, name, hashes.ReplaceAllString(story.String(), "abc1234"))
			})
		})
	}
}

func golden(r *rig, name, got string) {
	r.t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		r.must(os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	if r.must(err); got != string(want) {
		r.t.Errorf("%s differs; if this is right, run the test with -update:\n%s", path, got)
	}
}

func TestWhatNeedsNobodyStaysQuiet(t *testing.T) {
	t.Parallel()
	for name, happen := range map[string]func(*rig){
		"a maintainer's issue": func(r *rig) { r.repo.OpenIssue("maintainer", "Mine", "@maintainer").Assign("maintainer", "maintainer") },
		"a bot's issue":        func(r *rig) { r.repo.OpenIssue("stale[bot]", "Beep", "@maintainer").Assign("stale[bot]", "maintainer") },
		"a draft and its pushes": func(r *rig) {
			r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "WIP", Draft: true}).Push("visitor")
		},
		"a red branch": func(r *rig) { r.repo.StartRun(fakehub.RunSpec{Branch: "feature"}).Finish("failure") },
		"a fork's red main": func(r *rig) {
			r.repo.StartRun(fakehub.RunSpec{By: "visitor", Fork: true, Branch: "main"}).Finish("failure")
		},
		"a cancelled run":    func(r *rig) { r.repo.StartRun(fakehub.RunSpec{}).Finish("cancelled") },
		"a deployment timer": func(r *rig) { r.repo.StartRun(fakehub.RunSpec{}).AwaitReview(fakehub.Environment{Name: "staging"}) },
		"a closing that overtakes its opening": func(r *rig) {
			r.hook.SetMode(fakehub.Hold)
			r.repo.OpenIssue("visitor", "Spam", "").Close("maintainer")
			held := r.hook.TakeHeld()
			r.hook.Send(held[1])
			r.hook.Send(held[0])
		},
		"a pass that overtakes a failure": func(r *rig) {
			older, newer := r.repo.StartRun(fakehub.RunSpec{}), r.repo.StartRun(fakehub.RunSpec{})
			newer.Finish("success")
			older.Finish("failure")
		},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				happen(r)
				r.pass(time.Hour)
				equal(r, "the chat", r.transcript(), "")
			})
		})
	}
}

func TestGitHubIsAskedWhenTimesTieAndDisagree(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Flickering", "")
		r.card("Flickering")
		r.hook.SetMode(fakehub.Hold)
		issue.Close("visitor")
		issue.Reopen("visitor")
		const second = "2000-01-01T00:00:03Z"
		for _, w := range r.hook.TakeHeld() {
			r.hook.Send(w.With("issue.updated_at", second))
		}
		r.offers(r.card("visitor reopened it"), "Reply", "Close", "Later", "Ignore", "Done", "Open")
	})
}

func TestARemarkOnAClosedIssuePages(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("maintainer", "Fixed, surely", "")
		issue.Close("maintainer")
		r.pass(time.Hour)
		issue.Comment("visitor", "It still happens")
		r.offers(r.card("closed", "It still happens"), "Reply", "Later", "Ignore", "Done", "Open")
	})
}

func TestADeploymentPagesForEachWaitThroughEitherKindOfHook(t *testing.T) {
	t.Parallel()
	for _, app := range []bool{false, true} {
		t.Run(fmt.Sprint("an App's: ", app), func(t *testing.T) {
			play(t, func(r *rig) {
				if app {
					r.hook.SetMode(fakehub.Hold)
					r.github.AddAppHook(stageHook())
				}
				run, production := r.repo.StartRun(fakehub.RunSpec{}), fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}}
				first := run.AwaitReview(production)
				card := r.card("Deploy to production")
				first.Approve("maintainer")
				r.offers(card, "Open")
				r.pass(time.Minute)
				run.AwaitReview(production)
				card = r.card("Deploy to production")
				r.offers(card, "Deploy", "Reject", "Ack", "Later", "Ignore", "Done", "Open")
				run.Finish("cancelled")
				r.offers(card, "Open")
				equal(r, "sounds", r.sounds(), 2)
			})
		})
	}
}

func TestIgnoreCoversOnlyThePresentAlerts(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		open := func(severity string) *fakehub.Alert {
			return r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.CodeAlerts, Name: "rule", Summary: "Weak", Severity: severity})
		}
		first := open("high")
		open("high")
		r.press(r.card(), "Ignore")
		first.Fix()
		equal(r, "sounds", r.sounds(), 1)
		r.pass(records.SoundGap)
		open("low")
		equal(r, "sounds after another alert", r.sounds(), 2)
		card := r.card("2 open")
		open("critical")
		equal(r, "a critical one replaces the live card", r.now(card).Deleted, true)
		equal(r, "sounds", r.sounds(), 3)
	})
}

func TestRemindersOfAVulnerabilityReport(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		meanwhile func(*rig, *fakehub.Advisory)
		sounds    string // by days 5, 7, 12, 14 and 30
	}{
		"come on days 6 and 13":         {func(*rig, *fakehub.Advisory) {}, "[1 2 2 3 3]"},
		"skip day 6 after Ack":          {func(r *rig, _ *fakehub.Advisory) { r.press(r.card(), "Ack") }, "[1 1 1 2 2]"},
		"override Done":                 {func(r *rig, _ *fakehub.Advisory) { r.press(r.card(), "Done") }, "[1 2 2 3 3]"},
		"end when it is closed quietly": {func(_ *rig, a *fakehub.Advisory) { a.Close() }, "[1 1 1 1 1]"},
		"come while GitHub is down":     {func(r *rig, _ *fakehub.Advisory) { r.network.Down(githubHost) }, "[1 2 2 3 3]"},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				c.meanwhile(r, r.repo.ReportAdvisory(fakehub.AdvisorySpec{}))
				var sounds []int
				for _, days := range []time.Duration{5, 2, 5, 2, 16} {
					r.away(days * day)
					sounds = append(sounds, r.sounds())
				}
				equal(r, "sounds", fmt.Sprint(sounds), c.sounds)
			})
		})
	}
}

func TestNoSecretOrVulnerabilityTextIsShownLoggedOrStored(t *testing.T) {
	t.Parallel()
	const secret, summary, description = "sk_live_LEAKED", "UNPUBLISHED-summary", "UNPUBLISHED-description"
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop) // so that they also pass through the deliveries API and the engine
		report := r.repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher", Summary: summary, Description: description})
		r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.SecretAlerts, Name: "stripe_key", Secret: secret})
		r.pass(30 * time.Minute)
		r.github.Inject(fakehub.Fault{Method: "PATCH", Times: 1, Reply: fakehub.Status(200, `{"secret":"`+secret+`",`)})
		r.press(r.card("Leaked secret"), "Dismiss", "Revoked", "Confirm")
		r.pass(time.Minute)
		r.card("All are fixed or dismissed")
		r.away(7 * day)
		r.card(report.ID(), "Reminder")
		told := fmt.Sprint(r.telegram.Calls(), r.logs, r.health())
		r.down()
		stored, err := os.ReadFile(filepath.Join(r.dir, "pager.db"))
		r.must(err)
		for _, text := range []string{secret, "UNPUBLISHED", stageToken, stageSecret, fakegram.Token} {
			equal(r, text+" is told", strings.Contains(told, text), false)
			equal(r, text+" is stored", bytes.Contains(stored, []byte(text)), false)
		}
	}, onFile)
}

func TestACommentOnAClosedDiscussionPages(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		d := r.repo.OpenDiscussion("visitor", "How?", "")
		r.card()
		d.Close("maintainer")
		r.pass(2 * time.Hour)
		d.Comment("visitor", "This still happens", 0)
		r.pass(time.Minute)
		equal(r, "open cards", r.openItems("still happens"), 1)
	}, unpolled)
}

func TestClosingAnAnsweredDiscussionSettlesIt(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		d := r.repo.OpenDiscussion("visitor", "How?", "")
		r.card()
		d.Answer("visitor", d.Comment("maintainer", "Like so", 0))
		r.pass(time.Minute)
		d.Comment("visitor", "One more thing", 0)
		card := r.card("One more thing")
		d.Close("maintainer")
		r.pass(time.Minute)
		r.offers(card, "Open")
	}, unpolled)
}

func TestAnotherOutsidersPushPages(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true})
		r.settle()
		p.Review("maintainer", fakehub.ChangesRequested, "Add a test")
		r.pass(time.Hour)
		p.Push("colleague")
		r.pass(2 * time.Hour)
		equal(r, "open cards", r.openItems("A change"), 1)
	})
}

func TestAReviewRequestThatArrivesAfterItsRunEndedPagesNobody(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.up()
		r.hook = r.github.AddAppHook(stageHook())
		r.settle()
		r.hook.SetMode(fakehub.Hold)
		run := r.repo.StartRun(fakehub.RunSpec{})
		run.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
		r.pass(time.Minute)
		late := r.hook.TakeHeld()
		run.Finish("cancelled")
		for _, w := range append(r.hook.TakeHeld(), late...) {
			if w.Event != "deployment_status" {
				r.hook.Send(w)
			}
		}
		equal(r, "sounds", r.sounds(), 0)
	})
}

func TestMarkingAnOutsidersDraftReadyPagesNobody(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Draft: true})
		r.pass(time.Hour)
		equal(r, "sounds", r.soundsDuring(func() { p.SetDraft("maintainer", false) }), 0)
		r.noCard("visitor marked it ready")
	})
}

func TestADraftThatNeverWasReadyIsNotSaidToBeBack(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true, Draft: true})
		r.repo.StartRun(fakehub.RunSpec{By: "visitor", Pull: p, NeedsApproval: true})
		r.press(r.card(), "Allow run", "Confirm")
		r.says(r.card().Text, "It is a draft")
	})
}
