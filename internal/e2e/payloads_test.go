package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/web"
)

// GitHub's published example payloads are not part of this project. These tests
// look for them as EVENT/NAME.json in the folder that PAGER_TEST_PAYLOADS names,
// or else beside the checkout.
func payloadFolder() string {
	return cmp.Or(os.Getenv("PAGER_TEST_PAYLOADS"), "../../../shared/data/github-webhooks")
}

// payloadDir skips the test if they are not there.
func payloadDir(t testing.TB) string {
	dir := payloadFolder()
	if _, err := os.Stat(dir); err != nil {
		t.Skip("this needs the example payloads of github.com/octokit/webhooks; name their folder in PAGER_TEST_PAYLOADS")
	}
	return dir
}

// realPayload returns an example with some fields, given as pairs of a path and a value, changed.
func realPayload(t testing.TB, name string, changes ...any) fakehub.Webhook {
	t.Helper()
	payload, err := os.ReadFile(filepath.Join(payloadDir(t), name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	w := fakehub.Webhook{Event: filepath.Dir(name), Payload: payload}
	for change := range slices.Chunk(changes, 2) {
		w = w.With(change[0].(string), change[1])
	}
	return w
}

func TestEveryRealPayloadIsAcknowledgedAndOnlyTheRightOnesPage(t *testing.T) {
	t.Parallel()
	dir := payloadDir(t)
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	s := newSite(t)
	s.github.Inject(fakehub.Fault{Path: "/repos*", Reply: fakehub.BadGateway})
	s.serve()
	for _, file := range files {
		name, _ := filepath.Rel(dir, strings.TrimSuffix(file, ".json"))
		for _, form := range []bool{false, true} {
			if status := s.post(realPayload(t, name), form); status/100 != 2 {
				t.Errorf("%s, as a form: %t, was answered with %d", name, form, status)
			}
		}
	}
	// The examples' issues, pull requests and discussions are all their owners' own.
	var open []string
	for _, it := range decoded[[]web.Item](s, "items") {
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

// A realEvent is an example's name, and changes to it.
type realEvent []any

func (e realEvent) webhook(t testing.TB) fakehub.Webhook {
	t.Helper()
	return realPayload(t, e[0].(string), e[1:]...)
}

// serveRepo has GitHub's stand-in answer for an example's repository, and returns its path.
func (s *stage) serveRepo(t testing.TB, w fakehub.Webhook) string {
	t.Helper()
	var example struct{ Repository json.RawMessage }
	var repo struct{ ID int64 }
	if err := json.Unmarshal(w.Payload, &example); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(example.Repository, &repo); err != nil {
		t.Fatal(err)
	}
	path := fmt.Sprint("/repositories/", repo.ID)
	s.github.Inject(fakehub.Fault{Path: path, Reply: fakehub.Status(http.StatusOK, string(example.Repository))})
	return path
}

// A realLife is the life of one item, told in real payloads.
type realLife struct {
	pages, changes, settles realEvent
	says                    [3]string // what its card holds after each
	buttons                 []string
	call                    string // the first that they cause inside the repository
}

// realLives has one for each kind of item.
func realLives() map[string]realLife {
	const later, latest = "2030-01-01T00:00:00Z", "2030-01-02T00:00:00Z"
	const bump, bot = "Bump lib from 1.0 to 1.1", "dependabot[bot]"
	return map[string]realLife{
		"issue": {
			realEvent{"issues/opened", "issue.author_association", "NONE"},
			realEvent{"issue_comment/created", "comment.author_association", "CONTRIBUTOR"},
			realEvent{"issues/deleted"},
			[3]string{"Spelling error in the README file", "You are totally right", "Deleted by Codertocat"},
			[]string{"Close", "Confirm"}, "PATCH /repositories/186853002/issues/1",
		},
		"pull request": {
			realEvent{"pull_request/opened.with-null-body", "pull_request.author_association", "FIRST_TIME_CONTRIBUTOR"},
			realEvent{"pull_request_review_comment/created", "comment.author_association", "NONE"},
			realEvent{"pull_request/closed", "pull_request.merged", true},
			[3]string{"+1 −1 in 1 file · ec26c3e → master", "more emoji", "Merged by Codertocat"},
			[]string{"Merge", "Confirm"}, "GET /repositories/186853002/pulls/2",
		},
		"discussion": {
			realEvent{"discussion/created", "discussion.author_association", "NONE", "discussion.number", 4, "discussion.created_at", "2021-03-30T20:09:52Z",
				"discussion.updated_at", "2021-03-30T20:09:52Z"},
			realEvent{"discussion_comment/created", "comment.author_association", "NONE"},
			realEvent{"discussion/answered"},
			[3]string{"Hello-World#4 · discussion", "ANSWER", "Answered by Codertocat"},
			[]string{"Reply", "Cancel"}, "",
		},
		"workflow": {
			realEvent{"workflow_run/completed", "workflow_run.conclusion", "failure"},
			realEvent{"workflow_run/completed", "workflow_run.conclusion", "timed_out", "workflow_run.run_attempt", 2},
			realEvent{"workflow_run/completed", "workflow_run.run_attempt", 3},
			[3]string{"test on master", "attempt 2 timed out", "Green again at 3484a3f"},
			[]string{"Rerun"}, "GET /repositories/300029405/actions/runs/289782451",
		},
		"deployment": {
			realEvent{"deployment_review/requested"},
			realEvent{"deployment_review/requested", "workflow_run.updated_at", later, "workflow_run.head_commit.message", "Reworded"},
			realEvent{"deployment_review/requested", "action", "approved"},
			[3]string{"Deploy to TST", "Reworded", "Approved by ilmax"},
			[]string{"Deploy", "Confirm"}, "GET /repositories/616901961/actions/runs/5453085689",
		},
		"alerts": {
			realEvent{"dependabot_alert/created"},
			realEvent{"dependabot_alert/created", "action", "reintroduced", "alert.updated_at", later, "alert.security_advisory.severity", "high"},
			realEvent{"dependabot_alert/created", "action", "fixed", "alert.state", "fixed", "alert.fixed_at", latest},
			[3]string{"Medium · semver", "High · semver", "All are fixed"},
			[]string{"Dismiss", "Won't fix", "Confirm"}, "GET /repositories/512875663/dependabot/alerts/20",
		},
		"advisory": {
			realEvent{"repository_advisory/net-reported"},
			realEvent{"repository_advisory/net-reported", "repository_advisory.severity", "critical", "repository_advisory.updated_at", later},
			realEvent{"repository_advisory/net-reported", "action", "published", "repository_advisory.updated_at", latest},
			[3]string{"promofaux2 reported it", "Critical", "Published"},
			[]string{"Ack"}, "",
		},
		"dependency": {
			realEvent{"pull_request/opened", "pull_request.number", 3, "pull_request.user.login", bot, "pull_request.title", bump},
			realEvent{"pull_request/synchronize", "pull_request.number", 3, "pull_request.user.login", bot, "pull_request.title", bump,
				"pull_request.head.sha", "1234567890", "pull_request.updated_at", "2019-05-15T15:21:00Z"},
			realEvent{"pull_request/closed", "pull_request.number", 3, "pull_request.user.login", bot, "pull_request.title", bump},
			[3]string{"lib 1.1", "at 1234567", "1 closed"},
			[]string{"Merge", "Confirm"}, "GET /repositories/186853002/pulls/3",
		},
	}
}

func TestEachKindPagesChangesIsActedOnAndSettlesFromRealPayloads(t *testing.T) {
	t.Parallel()
	payloadDir(t)
	for kind, c := range realLives() {
		t.Run(kind, func(t *testing.T) {
			play(t, func(r *rig) {
				r.hook.Send(c.pages.webhook(t))
				r.card(c.says[0])
				r.hook.Send(c.changes.webhook(t))
				card := r.card(c.says[1])

				repoPath := r.serveRepo(t, c.pages.webhook(t))
				before := len(r.github.Calls("", repoPath+"/*"))
				r.press(card, c.buttons...)
				r.pass(5 * time.Second)
				if calls := r.github.Calls("", repoPath+"/*")[before:]; c.call != "" {
					equal(r, "the call", calls[0].Method+" "+calls[0].Path, c.call)
					r.says(r.now(card).Text, "Not Found") // the stand-in has none of the examples' items
				}
				r.hook.Send(c.settles.webhook(t))
				r.offers(r.card(c.says[2]), "Open")
			})
		})
	}
}

func TestAReopenedAlertPagesThoughItsWebhookHasNoTime(t *testing.T) {
	t.Parallel()
	for name, hooks := range map[string]func(*testing.T) []fakehub.Webhook{
		"code": func(t *testing.T) []fakehub.Webhook {
			return []fakehub.Webhook{realPayload(t, "code_scanning_alert/closed-by-user"), realPayload(t, "code_scanning_alert/reopened", "alert.created_at", "2021-02-11T02:49:18Z")}
		},
		"secret": func(t *testing.T) []fakehub.Webhook {
			const name = "secret_scanning_alert/reopened"
			return []fakehub.Webhook{realPayload(t, name, "action", "resolved", "alert.resolved_at", "2021-02-11T02:59:08Z"), realPayload(t, name)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			hooks := hooks(t)
			play(t, func(r *rig) {
				for _, w := range hooks {
					r.hook.Send(w.With("repository.id", r.repo.ID()).With("repository.full_name", r.repo.FullName()))
					r.pass(time.Minute)
				}
				asked := len(r.github.Calls("GET", "*/alerts/*")) > 0
				equal(r, "it paged, or GitHub was asked", r.openItems("Security alerts") == 1 || asked, true)
			}, unpolled)
		})
	}
}
