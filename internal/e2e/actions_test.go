package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// An actionCase is one action that a card offers, with the ways in which GitHub may refuse it.
type actionCase struct {
	method, path string // of the call that does it
	refusals     []refusal
	// prepare makes its item, and returns the buttons that lead to it and a count
	// of how often it has happened on GitHub.
	prepare func(*rig) (buttons []string, happened func() int)
}

func actionCases() map[string]actionCase {
	denied := []refusal{
		{status: 403, message: "Resource not accessible by personal access token"},
		{status: 404, message: "Not Found"},
		{status: 422, message: "Validation Failed"},
	}
	and := func(more ...refusal) []refusal { return append(more, denied...) }
	gone := refusal{status: 410, message: "This issue was deleted"}
	pull := func(r *rig) *fakehub.Pull {
		return r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true})
	}
	deployment := func(button, decision string) actionCase {
		return actionCase{
			method:   "POST",
			path:     "*/pending_deployments",
			refusals: and(refusal{status: 422, message: "No pending deployment requests to approve or reject"}),
			prepare: func(r *rig) ([]string, func() int) {
				d := r.repo.StartRun(fakehub.RunSpec{Branch: "v1.0"}).AwaitReview(fakehub.Environment{
					Name: "production", Reviewers: []string{"maintainer"},
				})
				return []string{button, "Confirm"}, func() int { return oneIf(d.State().Decision == decision) }
			},
		}
	}
	dismiss := func(kind fakehub.Permission, reason string, more ...refusal) actionCase {
		return actionCase{
			method:   "PATCH",
			path:     "*/alerts/1",
			refusals: and(append(more, refusal{status: 400, message: "Bad state"})...),
			prepare: func(r *rig) ([]string, func() int) {
				alert := r.repo.OpenAlert(fakehub.AlertSpec{Kind: kind, Name: "thing", Summary: "A weakness", Secret: "hunter2"})
				return []string{"Dismiss", "False positive", "Confirm"}, func() int { return oneIf(alert.State().Reason == reason) }
			},
		}
	}
	return map[string]actionCase{
		"close an issue": {
			method:   "PATCH",
			path:     "*/issues/1",
			refusals: and(gone, refusal{status: 301, message: "moved"}),
			prepare: func(r *rig) ([]string, func() int) {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				return []string{"Close", "Completed"}, func() int { return oneIf(issue.State().Closed) }
			},
		},
		"close a pull request": {
			method:   "PATCH",
			path:     "*/pulls/1",
			refusals: and(gone),
			prepare: func(r *rig) ([]string, func() int) {
				p := pull(r)
				return []string{"Close", "Confirm"}, func() int { return oneIf(p.State().Closed) }
			},
		},
		"label": {
			method:   "POST",
			path:     "*/labels",
			refusals: and(gone),
			prepare: func(r *rig) ([]string, func() int) {
				r.repo.AddLabels("bug")
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				return []string{"Label", "bug"}, func() int { return len(issue.State().Labels) }
			},
		},
		"assign": {
			method:   "POST",
			path:     "*/assignees",
			refusals: and(),
			prepare: func(r *rig) ([]string, func() int) {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				return []string{"Assign", "maintainer"}, func() int { return len(issue.State().Assignees) }
			},
		},
		"spam": { // the call that completes it, after the lock
			method:   "PATCH",
			path:     "*/issues/1",
			refusals: and(gone),
			prepare: func(r *rig) ([]string, func() int) {
				issue := r.repo.OpenIssue("visitor", "Cheap pills", "")
				return []string{"Spam", "Confirm"}, func() int { return oneIf(isClosedAsSpam(issue)) }
			},
		},
		"request changes": {
			method:   "POST",
			path:     "*/reviews",
			refusals: and(),
			prepare: func(r *rig) ([]string, func() int) {
				p := pull(r)
				r.press(r.card(), "Request changes")
				r.telegram.Reply(r.person, r.card(), "Please add a test.")
				return []string{"Post"}, func() int { return len(p.State().Reviews) }
			},
		},
		"approve": {
			method:   "POST",
			path:     "*/reviews",
			refusals: and(refusal{status: 422, message: "Review Can not approve your own pull request"}),
			prepare: func(r *rig) ([]string, func() int) {
				p := pull(r)
				return []string{"Approve", "Confirm"}, func() int { return len(p.State().Reviews) }
			},
		},
		"merge": {
			method: "PUT",
			path:   "*/merge",
			refusals: and(
				refusal{status: 409, message: "Head branch was modified. Review and try the merge again."},
				refusal{status: 405, message: "Pull Request is not mergeable"},
				refusal{status: 405, message: "At least 1 approving review is required by reviewers with write access."},
			),
			prepare: func(r *rig) ([]string, func() int) {
				p := pull(r)
				return []string{"Merge", "Confirm"}, func() int { return oneIf(p.State().Merged) }
			},
		},
		"comment": {
			method:   "POST",
			path:     "*/issues/1/comments",
			refusals: and(gone),
			prepare: func(r *rig) ([]string, func() int) {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				r.telegram.Reply(r.person, r.card("A bug"), "Thanks!")
				return []string{"Post"}, func() int { return len(issue.State().Comments) }
			},
		},
		"reply in a review": {
			method:   "POST",
			path:     "*/replies",
			refusals: and(),
			prepare: func(r *rig) ([]string, func() int) {
				p := pull(r)
				p.ReviewComment("visitor", "And here?", p.ReviewComment("visitor", "Like this?", 0))
				r.telegram.Reply(r.person, r.card("And here?"), "Yes.")
				return []string{"Post"}, func() int { return len(p.State().ReviewComments) - 2 }
			},
		},
		"rerun": {
			method: "POST",
			path:   "*/rerun-failed-jobs",
			refusals: and(
				refusal{status: 403, message: "This workflow is already running"},
				refusal{status: 403, message: "Unable to retry this workflow run because it was created over a month ago"},
				refusal{status: 403, message: "This workflow run cannot be retried"},
			),
			prepare: func(r *rig) ([]string, func() int) {
				run := r.repo.StartRun(fakehub.RunSpec{})
				run.Finish("failure")
				return []string{"Rerun"}, func() int { return run.State().Attempt - 1 }
			},
		},
		"allow a run": {
			method:   "POST",
			path:     "*/approve",
			refusals: and(),
			prepare: func(r *rig) ([]string, func() int) {
				run := r.repo.StartRun(fakehub.RunSpec{By: "visitor", Pull: pull(r), NeedsApproval: true})
				return []string{"Allow run", "Confirm"}, func() int { return oneIf(run.State().ApprovedBy != "") }
			},
		},
		"deploy": deployment("Deploy", "approved"),
		"reject": deployment("Reject", "rejected"),
		"dismiss a Dependabot alert": dismiss(fakehub.DependabotAlerts, "inaccurate",
			refusal{status: 409, message: "Conflict"}, refusal{status: 410, message: "Gone"}),
		"dismiss a code alert":   dismiss(fakehub.CodeAlerts, "false positive"),
		"dismiss a secret alert": dismiss(fakehub.SecretAlerts, "false_positive"),
	}
}

func TestARefusedActionGivesGitHubsReasonAndItsButtonsBack(t *testing.T) {
	t.Parallel()
	for name, d := range actionCases() {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				buttons, happened := d.prepare(r)
				card := r.card()
				for i, no := range d.refusals {
					body := fmt.Sprintf(`{"message":%q}`, no.message)
					r.github.Inject(fakehub.Fault{Method: d.method, Path: d.path, Times: 1, Reply: fakehub.Status(no.status, body)})
					r.press(card, buttons...)
					r.advance(time.Minute)
					r.wantText(r.refresh(card).Text, "⚠️ Could not", no.message)
					wantEqual(r, "calls", len(r.github.Calls(d.method, d.path)), i+1)
				}
				wantEqual(r, "times it happened while refused", happened(), 0)
				r.press(card, buttons...)
				r.wantText(r.refresh(card).Text, "☑️ Maintainer pressed")
				wantEqual(r, "times it happened", happened(), 1)
				wantEqual(r, "sounds", r.soundCount(), 1)
			})
		})
	}
}

func TestAnActionHappensOnceThroughPassingTrouble(t *testing.T) {
	t.Parallel()
	for name, d := range actionCases() {
		for trouble, fault := range map[string]fakehub.Fault{
			"a lost answer": {After: true, Reply: fakehub.Disconnect},
			"an HTML 502":   {Reply: fakehub.BadGateway},
			"a 503":         {Reply: fakehub.Status(503, `{"message":"Unavailable"}`)},
			"a 429":         {Reply: fakehub.SecondaryLimit(http.StatusTooManyRequests, 30*time.Second)},
			"a 403 limit":   {Reply: fakehub.SecondaryLimit(http.StatusForbidden, 0)},
		} {
			t.Run(name+" through "+trouble, func(t *testing.T) {
				withPager(t, func(r *rig) {
					buttons, happened := d.prepare(r)
					card := r.card()
					fault.Method, fault.Path, fault.Times = d.method, d.path, 1
					r.github.Inject(fault)
					r.press(card, buttons...)
					r.advance(3 * time.Minute)
					wantEqual(r, "times it happened", happened(), 1)
					wantEqual(r, "calls", len(r.github.Calls(d.method, d.path)), 2-oneIf(fault.After))
					r.wantText(r.refresh(card).Text, "☑️")
				})
			})
		}
	}
}

// A change is made to what a card showed, after the button and before Confirm.
type change func(*rig) (button string, change func())

func changes() map[string]change {
	pull := func(button string, change func(*fakehub.Pull)) change {
		return func(r *rig) (string, func()) {
			p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true})
			r.repo.StartRun(fakehub.RunSpec{By: "visitor", Pull: p, NeedsApproval: true})
			return button, func() { change(p) }
		}
	}
	push := func(p *fakehub.Pull) { p.Push("visitor") }
	retarget := func(p *fakehub.Pull) { p.ChangeBase("visitor", "release") }
	return map[string]change{
		"merge after a push":       pull("Merge", push),
		"merge after a new base":   pull("Merge", retarget),
		"merge a draft":            pull("Merge", func(p *fakehub.Pull) { p.SetDraft("visitor", true) }),
		"approve after a push":     pull("Approve", push),
		"approve after a new base": pull("Approve", retarget),
		"allow after a push":       pull("Allow run", push),
		"close after a push":       pull("Close", push),
		"deploy another attempt": func(r *rig) (string, func()) {
			run, production := r.repo.StartRun(fakehub.RunSpec{}), fakehub.Environment{
				Name: "production", Reviewers: []string{"maintainer"},
			}
			run.AwaitReview(production)
			return "Deploy", func() {
				run.Finish("cancelled")
				run.Rerun("maintainer")
				run.AwaitReview(production)
			}
		},
		"merge an update after a push": func(r *rig) (string, func()) {
			p := r.openDependencyUpdate(r.repo, "success")
			return "Merge", func() {
				p.Push("dependabot[bot]")
				p.SetCheck("test", "success")
			}
		},
	}
}

func TestNoPressActsOnAnythingButWhatItsCardShowed(t *testing.T) {
	t.Parallel()
	for name, prepare := range changes() {
		for _, told := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s, told by webhook: %t", name, told), func(t *testing.T) {
				withPager(t, func(r *rig) {
					button, change := prepare(r)
					card := r.card()
					r.press(card, button)
					shown := r.refresh(card)
					if !told {
						r.hook.SetMode(fakehub.Hold)
					}
					change()
					r.waitIdle()
					r.pressStale(shown, "Confirm")
					r.advance(time.Minute)
					wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
					if now := r.refresh(card); !now.Deleted && now.Text == shown.Text {
						t.Error("the card does not show the change")
					}
				})
			})
		}
	}
}

func TestDismissCoversOnlyTheAlertsThatTheCardListed(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		open := func(severity string) *fakehub.Alert {
			return r.repo.OpenAlert(fakehub.AlertSpec{
				Kind: fakehub.DependabotAlerts, Name: "lib", Summary: "Weak", Severity: severity,
			})
		}
		unlisted := open("low")
		for range 8 {
			open("medium")
		}
		card := r.card("9 open", "and 1 more")
		r.press(card, "Dismiss", "Won't fix")
		asked := r.refresh(card)
		r.wantText(asked.Text, "Dismiss the 8 alerts above in acme/shop as “Won't fix”?")
		open("high")
		r.wantText(r.pressStale(asked, "Confirm").Text, "changed")
		wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)

		r.press(card, "Dismiss", "Won't fix")
		r.hook.SetMode(fakehub.Hold)
		unheard := open("critical")
		r.press(card, "Confirm")
		r.advance(time.Minute)
		wantEqual(r, "writes to GitHub", r.githubWriteCount(), 8)
		wantEqual(r, "the others", unlisted.State().State+" "+unheard.State().State, "open open")
	})
}

func TestPostSendsOnlyTheTextThatWasShown(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card("A bug")
		r.telegram.Reply(r.person, card, "First thought")
		first := r.card("First thought")
		r.telegram.Reply(r.person, card, "Second <b>thought</b> & @visitor")
		r.card("Second <b>thought</b> & @visitor")
		r.wantText(r.pressStale(first, "Post").Text, "changed")
		r.press(card, "Post")
		r.waitIdle()
		wantEqual(r, "comments", len(issue.State().Comments), 1)
		r.wantText(issue.State().Comments[0].Body, "Second <b>thought</b> & @visitor")
	})
}

func TestACommentIsTakenOnlyWhenItIsMeantAsOne(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		write func(*rig, fakegram.Message)
		taken bool
	}{
		"a reply to the card": {func(r *rig, card fakegram.Message) { r.telegram.Reply(r.person, card, "my words") }, true},
		"the command": {func(r *rig, card fakegram.Message) {
			r.telegram.Say(r.person, mainChat, card.Topic, "/comment my words")
		}, true},
		"after Reply": {func(r *rig, card fakegram.Message) {
			r.press(card, "Reply")
			r.telegram.Say(r.person, mainChat, card.Topic, "my words")
		}, true},
		"after Reply and Cancel": {func(r *rig, card fakegram.Message) {
			r.press(card, "Reply", "Cancel")
			r.telegram.Say(r.person, mainChat, card.Topic, "my words")
		}, false},
		"talk in the topic": {func(r *rig, card fakegram.Message) {
			r.telegram.Reply(r.person, r.telegram.Say(r.person, mainChat, card.Topic, "my words"), "my words")
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.repo.OpenIssue("visitor", "A bug", "")
				c.write(r, r.card("A bug"))
				r.advance(time.Minute)
				wantEqual(r, "cards that offer to post it", len(r.cards("my words", "Post this")), oneIf(c.taken))
				wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
				wantEqual(r, "messages", len(r.telegram.Shown(mainChat)), 1)
			})
		})
	}
}
