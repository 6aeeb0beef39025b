package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A deed is an action that can be set up on the stand-in.
type deed struct {
	method, path string // of the call that does it
	refusals     []refusal
	// prepare makes its item, and returns the buttons that lead to it and a count
	// of how often it has happened on GitHub.
	prepare func(*rig) (buttons []string, happened func() int)
}

type refusal struct {
	status  int
	message string
}

func times(happened bool) int {
	if happened {
		return 1
	}
	return 0
}

func deeds() map[string]deed {
	denied := []refusal{{403, "Resource not accessible by personal access token"}, {404, "Not Found"}, {422, "Validation Failed"}}
	and := func(more ...refusal) []refusal { return append(more, denied...) }
	gone := refusal{410, "This issue was deleted"}
	pull := func(r *rig) *fakehub.Pull {
		return r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true})
	}
	deployment := func(button, decision string) deed {
		return deed{"POST", "*/pending_deployments", and(refusal{422, "No pending deployment requests to approve or reject"}),
			func(r *rig) ([]string, func() int) {
				d := r.repo.StartRun(fakehub.RunSpec{Branch: "v1.0"}).AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
				return []string{button, "Confirm"}, func() int { return times(d.State().Decision == decision) }
			}}
	}
	dismiss := func(kind fakehub.Permission, reason string, more ...refusal) deed {
		return deed{"PATCH", "*/alerts/1", and(append(more, refusal{400, "Bad state"})...), func(r *rig) ([]string, func() int) {
			alert := r.repo.OpenAlert(fakehub.AlertSpec{Kind: kind, Name: "thing", Summary: "A weakness", Secret: "hunter2"})
			return []string{"Dismiss", "False positive", "Confirm"}, func() int { return times(alert.State().Reason == reason) }
		}}
	}
	return map[string]deed{
		"close an issue": {"PATCH", "*/issues/1", and(gone, refusal{301, "moved"}), func(r *rig) ([]string, func() int) {
			issue := r.repo.OpenIssue("visitor", "A bug", "")
			return []string{"Close", "Confirm"}, func() int { return times(issue.State().Closed) }
		}},
		"close a pull request": {"PATCH", "*/pulls/1", and(gone), func(r *rig) ([]string, func() int) {
			p := pull(r)
			return []string{"Close", "Confirm"}, func() int { return times(p.State().Closed) }
		}},
		"approve": {"POST", "*/reviews", and(refusal{422, "Review Can not approve your own pull request"}), func(r *rig) ([]string, func() int) {
			p := pull(r)
			return []string{"Approve", "Confirm"}, func() int { return len(p.State().Reviews) }
		}},
		"merge": {"PUT", "*/merge", and(
			refusal{409, "Head branch was modified. Review and try the merge again."},
			refusal{405, "Pull Request is not mergeable"},
			refusal{405, "At least 1 approving review is required by reviewers with write access."},
		), func(r *rig) ([]string, func() int) {
			p := pull(r)
			return []string{"Merge", "Confirm"}, func() int { return times(p.State().Merged) }
		}},
		"comment": {"POST", "*/issues/1/comments", and(gone), func(r *rig) ([]string, func() int) {
			issue := r.repo.OpenIssue("visitor", "A bug", "")
			r.telegram.Reply(r.person, r.card("A bug"), "Thanks!")
			return []string{"Post"}, func() int { return len(issue.State().Comments) }
		}},
		"reply in a review": {"POST", "*/replies", and(), func(r *rig) ([]string, func() int) {
			p := pull(r)
			p.ReviewComment("visitor", "And here?", p.ReviewComment("visitor", "Like this?", 0))
			r.telegram.Reply(r.person, r.card("And here?"), "Yes.")
			return []string{"Post"}, func() int { return len(p.State().ReviewComments) - 2 }
		}},
		"rerun": {"POST", "*/rerun-failed-jobs", and(
			refusal{403, "This workflow is already running"},
			refusal{403, "Unable to retry this workflow run because it was created over a month ago"},
			refusal{403, "This workflow run cannot be retried"},
		), func(r *rig) ([]string, func() int) {
			run := r.repo.StartRun(fakehub.RunSpec{})
			run.Finish("failure")
			return []string{"Rerun"}, func() int { return run.State().Attempt - 1 }
		}},
		"allow a run": {"POST", "*/approve", and(), func(r *rig) ([]string, func() int) {
			run := r.repo.StartRun(fakehub.RunSpec{By: "visitor", Pull: pull(r), NeedsApproval: true})
			return []string{"Allow run", "Confirm"}, func() int { return times(run.State().ApprovedBy != "") }
		}},
		"deploy":                     deployment("Deploy", "approved"),
		"reject":                     deployment("Reject", "rejected"),
		"dismiss a Dependabot alert": dismiss(fakehub.DependabotAlerts, "inaccurate", refusal{409, "Conflict"}, refusal{410, "Gone"}),
		"dismiss a code alert":       dismiss(fakehub.CodeAlerts, "false positive"),
		"dismiss a secret alert":     dismiss(fakehub.SecretAlerts, "false_positive"),
	}
}

func TestARefusedActionGivesGitHubsReasonAndItsButtonsBack(t *testing.T) {
	t.Parallel()
	for name, d := range deeds() {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				buttons, happened := d.prepare(r)
				card := r.card()
				for i, no := range d.refusals {
					body := fmt.Sprintf(`{"message":%q}`, no.message)
					r.github.Inject(fakehub.Fault{Method: d.method, Path: d.path, Times: 1, Reply: fakehub.Status(no.status, body)})
					r.press(card, buttons...)
					r.pass(time.Minute)
					r.says(r.now(card).Text, "⚠️ Could not", no.message)
					equal(r, "calls", len(r.github.Calls(d.method, d.path)), i+1)
				}
				equal(r, "times it happened while refused", happened(), 0)
				r.press(card, buttons...)
				r.says(r.now(card).Text, "☑️ Maintainer pressed")
				equal(r, "times it happened", happened(), 1)
				equal(r, "sounds", r.sounds(), 1)
			})
		})
	}
}

func TestAnActionHappensOnceThroughPassingTrouble(t *testing.T) {
	t.Parallel()
	for name, d := range deeds() {
		for trouble, fault := range map[string]fakehub.Fault{
			"a lost answer": {After: true, Reply: fakehub.Disconnect},
			"an HTML 502":   {Reply: fakehub.BadGateway},
			"a 503":         {Reply: fakehub.Status(503, `{"message":"Unavailable"}`)},
			"a 429":         {Reply: fakehub.SecondaryLimit(http.StatusTooManyRequests, 30*time.Second)},
			"a 403 limit":   {Reply: fakehub.SecondaryLimit(http.StatusForbidden, 0)},
		} {
			t.Run(name+" through "+trouble, func(t *testing.T) {
				play(t, func(r *rig) {
					buttons, happened := d.prepare(r)
					card := r.card()
					fault.Method, fault.Path, fault.Times = d.method, d.path, 1
					r.github.Inject(fault)
					r.press(card, buttons...)
					r.pass(3 * time.Minute)
					equal(r, "times it happened", happened(), 1)
					equal(r, "calls", len(r.github.Calls(d.method, d.path)), 2-times(fault.After))
					r.says(r.now(card).Text, "☑️")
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
			run, production := r.repo.StartRun(fakehub.RunSpec{}), fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}}
			run.AwaitReview(production)
			return "Deploy", func() {
				run.Finish("cancelled")
				run.Rerun("maintainer")
				run.AwaitReview(production)
			}
		},
		"merge an update after a push": func(r *rig) (string, func()) {
			p := r.bump(r.repo, "success")
			return "Merge", func() {
				p.Push("dependabot[bot]")
				p.SetCheck("test", "success")
			}
		},
	}
}

func (r *rig) writes() (n int) {
	for _, call := range r.github.Calls("", "") {
		n += times(call.Method != http.MethodGet && !strings.Contains(call.Body, `"query":"query`))
	}
	return n
}

func TestNoPressActsOnAnythingButWhatItsCardShowed(t *testing.T) {
	t.Parallel()
	for name, prepare := range changes() {
		for _, told := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s, told by webhook: %t", name, told), func(t *testing.T) {
				play(t, func(r *rig) {
					button, change := prepare(r)
					card := r.card()
					r.press(card, button)
					shown := r.now(card)
					if !told {
						r.hook.SetMode(fakehub.Hold)
					}
					change()
					r.settle()
					r.pressStale(shown, "Confirm")
					r.pass(time.Minute)
					equal(r, "writes to GitHub", r.writes(), 0)
					if now := r.now(card); !now.Deleted && now.Text == shown.Text {
						t.Error("the card does not show the change")
					}
				})
			})
		}
	}
}

func TestDismissCoversOnlyTheAlertsThatTheCardListed(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		open := func(severity string) *fakehub.Alert {
			return r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "lib", Summary: "Weak", Severity: severity})
		}
		unlisted := open("low")
		for range 8 {
			open("medium")
		}
		card := r.card("9 open", "and 1 more")
		r.press(card, "Dismiss", "Won't fix")
		asked := r.now(card)
		r.says(asked.Text, "Dismiss the 8 alerts above in acme/shop as “Won't fix”?")
		open("high")
		r.says(r.pressStale(asked, "Confirm").Text, "changed")
		equal(r, "writes to GitHub", r.writes(), 0)

		r.press(card, "Dismiss", "Won't fix")
		r.hook.SetMode(fakehub.Hold)
		unheard := open("critical")
		r.press(card, "Confirm")
		r.pass(time.Minute)
		equal(r, "writes to GitHub", r.writes(), 8)
		equal(r, "the others", unlisted.State().State+" "+unheard.State().State, "open open")
	})
}

func TestPostSendsOnlyTheTextThatWasShown(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card("A bug")
		r.telegram.Reply(r.person, card, "First thought")
		first := r.card("First thought")
		r.telegram.Reply(r.person, card, "Second <b>thought</b> & @visitor")
		r.card("Second <b>thought</b> & @visitor")
		r.says(r.pressStale(first, "Post").Text, "changed")
		r.press(card, "Post")
		r.settle()
		equal(r, "comments", len(issue.State().Comments), 1)
		r.says(issue.State().Comments[0].Body, "Second <b>thought</b> & @visitor")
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
			r.telegram.Say(r.person, stageChat, card.Topic, "/comment my words")
		}, true},
		"after Reply": {func(r *rig, card fakegram.Message) {
			r.press(card, "Reply")
			r.telegram.Say(r.person, stageChat, card.Topic, "my words")
		}, true},
		"after Reply and Cancel": {func(r *rig, card fakegram.Message) {
			r.press(card, "Reply", "Cancel")
			r.telegram.Say(r.person, stageChat, card.Topic, "my words")
		}, false},
		"talk in the topic": {func(r *rig, card fakegram.Message) {
			r.telegram.Reply(r.person, r.telegram.Say(r.person, stageChat, card.Topic, "my words"), "my words")
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.repo.OpenIssue("visitor", "A bug", "")
				c.write(r, r.card("A bug"))
				r.pass(time.Minute)
				equal(r, "cards that offer to post it", len(r.cards("my words", "Post this")), times(c.taken))
				equal(r, "writes to GitHub", r.writes(), 0)
				equal(r, "messages", len(r.telegram.Shown(stageChat)), 1)
			})
		})
	}
}
