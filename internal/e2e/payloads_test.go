package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/web"
)

func TestEveryRealPayloadIsAcknowledgedAndOnlyTheRightOnesPage(t *testing.T) {
	t.Parallel()
	dir := payloadDir(t)
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	r := newProcessRig(t)
	r.github.Inject(fakehub.Fault{Path: "/repos*", Reply: fakehub.BadGateway})
	r.serve()
	for _, file := range files {
		name, _ := filepath.Rel(dir, strings.TrimSuffix(file, ".json"))
		for _, form := range []bool{false, true} {
			if status := r.post(realPayload(t, name), form); status/100 != 2 {
				t.Errorf("%s, as a form: %t, was answered with %d", name, form, status)
			}
		}
	}
	// The examples' issues, pull requests and discussions are all their owners' own.
	var open []string
	for _, it := range runJSON[[]web.Item](r, "items") {
		open = append(open, fmt.Sprint(it.Kind, " ", it.Repo))
	}
	slices.Sort(open)
	want := []string{
		"advisory pi-hole/land_of_confusion", "alerts Codertocat/Hello-World", "alerts Codertocat/Hello-World",
		"alerts wolfy1339/pika-pack", "deployment terraform-test-github/sample-app",
	}
	if !slices.Equal(open, want) {
		t.Errorf("open items:\n%q\nwant:\n%q", open, want)
	}
}

// A realLifecycle takes one item from its first card to its end, with GitHub's example
// payloads.
type realLifecycle struct {
	pages, changes, settles realEvent
	wantText                [3]string // what its card holds after each
	buttons                 []string
	call                    string // the first that they cause inside the repository
}

// realLifecycles has one for each kind of item.
func realLifecycles() map[string]realLifecycle {
	const later, latest = "2030-01-01T00:00:00Z", "2030-01-02T00:00:00Z"
	const bump, bot = "Bump lib from 1.0 to 1.1", "dependabot[bot]"
	return map[string]realLifecycle{
		"issue": {
			pages:    realEvent{"issues/opened", "issue.author_association", "NONE"},
			changes:  realEvent{"issue_comment/created", "comment.author_association", "CONTRIBUTOR"},
			settles:  realEvent{"issues/deleted"},
			wantText: [3]string{"Spelling error in the README file", "You are totally right", "Deleted by Codertocat"},
			buttons:  []string{"Close", "Completed"},
			call:     "PATCH /repositories/186853002/issues/1",
		},
		"pull request": {
			pages:    realEvent{"pull_request/opened.with-null-body", "pull_request.author_association", "FIRST_TIME_CONTRIBUTOR"},
			changes:  realEvent{"pull_request_review_comment/created", "comment.author_association", "NONE"},
			settles:  realEvent{"pull_request/closed", "pull_request.merged", true},
			wantText: [3]string{"+1 −1 in 1 file · ec26c3e → master", "more emoji", "Merged by Codertocat"},
			buttons:  []string{"Merge", "Confirm"},
			call:     "GET /repositories/186853002/pulls/2",
		},
		"discussion": {
			pages: realEvent{"discussion/created", "discussion.author_association", "NONE", "discussion.number", 4,
				"discussion.created_at", "2021-03-30T20:09:52Z", "discussion.updated_at", "2021-03-30T20:09:52Z"},
			changes:  realEvent{"discussion_comment/created", "comment.author_association", "NONE"},
			settles:  realEvent{"discussion/answered"},
			wantText: [3]string{"Hello-World#4 · discussion", "ANSWER", "Answered by Codertocat"},
			buttons:  []string{"Reply", "Cancel"},
			call:     "",
		},
		"workflow": {
			pages:    realEvent{"workflow_run/completed", "workflow_run.conclusion", "failure"},
			changes:  realEvent{"workflow_run/completed", "workflow_run.conclusion", "timed_out", "workflow_run.run_attempt", 2},
			settles:  realEvent{"workflow_run/completed", "workflow_run.run_attempt", 3},
			wantText: [3]string{"test on master", "attempt 2 timed out", "Green again at 3484a3f"},
			buttons:  []string{"Rerun"},
			call:     "GET /repositories/300029405/actions/runs/289782451",
		},
		"deployment": {
			pages: realEvent{"deployment_review/requested"},
			changes: realEvent{
				"deployment_review/requested", "workflow_run.updated_at", later, "workflow_run.head_commit.message", "Reworded",
			},
			settles:  realEvent{"deployment_review/requested", "action", "approved"},
			wantText: [3]string{"Deploy to TST", "Reworded", "Approved by ilmax"},
			buttons:  []string{"Deploy", "Confirm"},
			call:     "GET /repositories/616901961/actions/runs/5453085689",
		},
		"alerts": {
			pages: realEvent{"dependabot_alert/created"},
			changes: realEvent{
				"dependabot_alert/created",
				"action",
				"reintroduced",
				"alert.updated_at",
				later,
				"alert.security_advisory.severity",
				"high",
			},
			settles:  realEvent{"dependabot_alert/created", "action", "fixed", "alert.state", "fixed", "alert.fixed_at", latest},
			wantText: [3]string{"Medium · semver", "High · semver", "All are fixed"},
			buttons:  []string{"Dismiss", "Won't fix", "Confirm"},
			call:     "GET /repositories/512875663/dependabot/alerts/20",
		},
		"advisory": {
			pages: realEvent{"repository_advisory/net-reported"},
			changes: realEvent{
				"repository_advisory/net-reported",
				"repository_advisory.severity",
				"critical",
				"repository_advisory.updated_at",
				later,
			},
			settles:  realEvent{"repository_advisory/net-reported", "action", "published", "repository_advisory.updated_at", latest},
			wantText: [3]string{"promofaux2 reported it", "Critical", "Published"},
			buttons:  []string{"Ack"},
			call:     "",
		},
		"dependency": {
			pages: realEvent{
				"pull_request/opened", "pull_request.number", 3, "pull_request.user.login", bot, "pull_request.title", bump,
			},
			changes: realEvent{"pull_request/synchronize", "pull_request.number", 3, "pull_request.user.login", bot, "pull_request.title", bump,
				"pull_request.head.sha", "1234567890", "pull_request.updated_at", "2019-05-15T15:21:00Z"},
			settles: realEvent{
				"pull_request/closed", "pull_request.number", 3, "pull_request.user.login", bot, "pull_request.title", bump,
			},
			wantText: [3]string{"lib 1.1", "at 1234567", "1 closed"},
			buttons:  []string{"Merge", "Confirm"},
			call:     "GET /repositories/186853002/pulls/3",
		},
	}
}

func TestEachKindPagesChangesIsActedOnAndSettlesFromRealPayloads(t *testing.T) {
	t.Parallel()
	payloadDir(t)
	for kind, c := range realLifecycles() {
		t.Run(kind, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.hook.Send(c.pages.webhook(t))
				r.card(c.wantText[0])
				r.hook.Send(c.changes.webhook(t))
				card := r.card(c.wantText[1])

				repoPath := r.serveRepo(t, c.pages.webhook(t))
				before := len(r.github.Calls("", repoPath+"/*"))
				r.press(card, c.buttons...)
				r.advance(5 * time.Second)
				calls := slices.DeleteFunc(r.github.Calls("", repoPath+"/*")[before:], func(call fakehub.Call) bool {
					return strings.Contains(call.Path, "/rules/branches/") // Merge reads them to name its method
				})
				if c.call != "" {
					wantEqual(r, "the call", calls[0].Method+" "+calls[0].Path, c.call)
					r.wantText(r.refresh(card).Text, "Not Found") // the stand-in has none of the examples' items
				}
				r.hook.Send(c.settles.webhook(t))
				r.wantButtons(r.card(c.wantText[2]), "Open")
			})
		})
	}
}

func TestAReopenedAlertPagesThoughItsWebhookHasNoTime(t *testing.T) {
	t.Parallel()
	for name, hooks := range map[string]func(*testing.T) []fakehub.Webhook{
		"code": func(t *testing.T) []fakehub.Webhook {
			return []fakehub.Webhook{
				realPayload(t, "code_scanning_alert/closed-by-user"),
				realPayload(t, "code_scanning_alert/reopened", "alert.created_at", "2021-02-11T02:49:18Z"),
			}
		},
		"secret": func(t *testing.T) []fakehub.Webhook {
			const name = "secret_scanning_alert/reopened"
			return []fakehub.Webhook{
				realPayload(t, name, "action", "resolved", "alert.resolved_at", "2021-02-11T02:59:08Z"), realPayload(t, name),
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			hooks := hooks(t)
			withPager(t, func(r *rig) {
				for _, w := range hooks {
					r.hook.Send(w.With("repository.id", r.repo.ID()).With("repository.full_name", r.repo.FullName()))
					r.advance(time.Minute)
				}
				asked := len(r.github.Calls("GET", "*/alerts/*")) > 0
				wantEqual(r, "it paged, or GitHub was asked", r.openCardCount("Security alerts") == 1 || asked, true)
			}, pollingOff)
		})
	}
}
