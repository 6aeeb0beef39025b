package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records"
)

func TestWhatNeedsNobodyStaysQuiet(t *testing.T) {
	t.Parallel()
	for name, happen := range map[string]func(*rig){
		"a maintainer's issue": func(r *rig) {
			r.repo.OpenIssue("maintainer", "Mine", "@maintainer").Assign("maintainer", "maintainer")
		},
		"a bot's issue": func(r *rig) {
			r.repo.OpenIssue("stale[bot]", "Beep", "@maintainer")
		},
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
			withPager(t, func(r *rig) {
				happen(r)
				r.advance(time.Hour)
				wantEqual(r, "the chat", r.transcript(), "")
			})
		})
	}
}

func TestGitHubIsAskedWhenTimesTieAndDisagree(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Flickering", "")
		r.card("Flickering")
		r.hook.SetMode(fakehub.Hold)
		issue.Close("visitor")
		issue.Reopen("visitor")
		const second = "2000-01-01T00:00:03Z"
		for _, w := range r.hook.TakeHeld() {
			r.hook.Send(w.With("issue.updated_at", second))
		}
		r.wantButtons(r.card("visitor reopened it"), "Reply", "Close", "Later", "Done", "More", "Open")
	})
}

func TestACommentOnAClosedIssuePages(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("maintainer", "Fixed, surely", "")
		issue.Close("maintainer")
		r.advance(time.Hour)
		issue.Comment("visitor", "It still happens")
		r.wantButtons(r.card("closed", "It still happens"), "Reply", "Later", "Ignore", "Done", "Open")
	})
}

func TestADeploymentPagesForEachWaitThroughEitherKindOfHook(t *testing.T) {
	t.Parallel()
	for _, app := range []bool{false, true} {
		t.Run(fmt.Sprint("an App's: ", app), func(t *testing.T) {
			withPager(t, func(r *rig) {
				if app {
					r.hook.SetMode(fakehub.Hold)
					r.github.AddAppHook(hookConfig())
				}
				run, production := r.repo.StartRun(fakehub.RunSpec{}), fakehub.Environment{
					Name: "production", Reviewers: []string{"maintainer"},
				}
				first := run.AwaitReview(production)
				card := r.card("Deploy to production")
				first.Approve("maintainer")
				r.wantButtons(card, "Open")
				r.advance(time.Minute)
				run.AwaitReview(production)
				card = r.card("Deploy to production")
				r.wantButtons(card, "Deploy", "Reject", "Ack", "Later", "Ignore", "Done", "Open")
				run.Finish("cancelled")
				r.wantButtons(card, "Open")
				wantEqual(r, "sounds", r.soundCount(), 2)
			})
		})
	}
}

func TestIgnoreCoversOnlyThePresentAlerts(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		open := func(severity string) *fakehub.Alert {
			return r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.CodeAlerts, Name: "rule", Summary: "Weak", Severity: severity})
		}
		first := open("high")
		open("high")
		r.press(r.card(), "Ignore")
		first.Fix()
		wantEqual(r, "sounds", r.soundCount(), 1)
		r.advance(records.SoundGap)
		open("low")
		wantEqual(r, "sounds after another alert", r.soundCount(), 2)
		card := r.card("2 open")
		open("critical")
		wantEqual(r, "a critical one replaces the live card", r.refresh(card).Deleted, true)
		wantEqual(r, "sounds", r.soundCount(), 3)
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
			withPager(t, func(r *rig) {
				c.meanwhile(r, r.repo.ReportAdvisory(fakehub.AdvisorySpec{}))
				var sounds []int
				for _, days := range []time.Duration{5, 2, 5, 2, 16} {
					r.restartAfter(days * day)
					sounds = append(sounds, r.soundCount())
				}
				wantEqual(r, "sounds", fmt.Sprint(sounds), c.sounds)
			})
		})
	}
}

func TestNoSecretOrVulnerabilityTextIsShownLoggedOrStored(t *testing.T) {
	t.Parallel()
	const secret, summary, description = "sk_live_LEAKED", "UNPUBLISHED-summary", "UNPUBLISHED-description"
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop) // so that they also pass through the deliveries API and the engine
		report := r.repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher", Summary: summary, Description: description})
		r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.SecretAlerts, Name: "stripe_key", Secret: secret})
		r.advance(30 * time.Minute)
		r.github.Inject(fakehub.Fault{Method: "PATCH", Times: 1, Reply: fakehub.Status(200, `{"secret":"`+secret+`",`)})
		r.press(r.card("Leaked secret"), "Dismiss", "Revoked", "Confirm")
		r.advance(time.Minute)
		r.card("All are fixed or dismissed")
		r.restartAfter(7 * day)
		r.card(report.ID(), "Reminder")
		told := fmt.Sprint(r.telegram.Calls(), r.logs, r.health())
		r.stop()
		stored, err := os.ReadFile(filepath.Join(r.dir, "pager.db"))
		r.must(err)
		for _, text := range []string{secret, "UNPUBLISHED", githubToken, webhookSecret, fakegram.Token} {
			wantEqual(r, text+" is told", strings.Contains(told, text), false)
			wantEqual(r, text+" is stored", bytes.Contains(stored, []byte(text)), false)
		}
	}, onFile)
}

func TestACommentOnAClosedDiscussionPages(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		d := r.repo.OpenDiscussion("visitor", "How?", "")
		r.card()
		d.Close("maintainer")
		r.advance(2 * time.Hour)
		d.Comment("visitor", "This still happens", 0)
		r.advance(time.Minute)
		wantEqual(r, "open cards", r.openCardCount("still happens"), 1)
	}, pollingOff)
}

func TestClosingAnAnsweredDiscussionSettlesIt(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		d := r.repo.OpenDiscussion("visitor", "How?", "")
		r.card()
		d.Answer("visitor", d.Comment("maintainer", "Like so", 0))
		r.advance(time.Minute)
		d.Comment("visitor", "One more thing", 0)
		card := r.card("One more thing")
		d.Close("maintainer")
		r.advance(time.Minute)
		r.wantButtons(card, "Open")
	}, pollingOff)
}

func TestAnotherOutsidersPushPages(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true})
		r.waitIdle()
		p.Review("maintainer", fakehub.ChangesRequested, "Add a test")
		r.advance(time.Hour)
		p.Push("colleague")
		r.advance(2 * time.Hour)
		wantEqual(r, "open cards", r.openCardCount("A change"), 1)
	})
}

func TestAReviewRequestThatArrivesAfterItsRunEndedPagesNobody(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.start()
		r.hook = r.github.AddAppHook(hookConfig())
		r.waitIdle()
		r.hook.SetMode(fakehub.Hold)
		run := r.repo.StartRun(fakehub.RunSpec{})
		run.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
		r.advance(time.Minute)
		late := r.hook.TakeHeld()
		run.Finish("cancelled")
		for _, w := range append(r.hook.TakeHeld(), late...) {
			if w.Event != "deployment_status" {
				r.hook.Send(w)
			}
		}
		wantEqual(r, "sounds", r.soundCount(), 0)
	})
}

func TestMarkingAnOutsidersDraftReadyPagesNobody(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Draft: true})
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundsDuring(func() { p.SetDraft("maintainer", false) }), 0)
		r.wantNoCard("visitor marked it ready")
	})
}

func TestADraftThatNeverWasReadyIsNotSaidToBeBack(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true, Draft: true})
		r.repo.StartRun(fakehub.RunSpec{By: "visitor", Pull: p, NeedsApproval: true})
		r.press(r.card(), "Allow run", "Confirm")
		r.wantText(r.card().Text, "It is a draft")
	})
}
