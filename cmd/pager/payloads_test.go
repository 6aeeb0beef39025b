package main

import (
	"cmp"
	"encoding/json"
	"fmt"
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

func TestEachKindPagesChangesIsActedOnAndSettlesFromRealPayloads(t *testing.T) {
	payloadDir(t)
	const later, latest = "2030-01-01T00:00:00Z", "2030-01-02T00:00:00Z"
	const bump, bot = "Bump lib from 1.0 to 1.1", "dependabot[bot]"
	type event = []any // an example's name, and changes to it
	for kind, c := range map[string]struct {
		pages, changes, settles event
		says                    [3]string
		buttons                 []string
		call                    string // the first that they cause inside the repository
	}{
		"issue": {
			event{"issues/opened", "issue.author_association", "NONE"},
			event{"issue_comment/created", "comment.author_association", "CONTRIBUTOR"},
			event{"issues/deleted"},
			[3]string{"Spelling error in the README file", "You are totally right", "Deleted by Codertocat"},
			[]string{"Close", "Confirm"}, "PATCH /repositories/186853002/issues/1",
		},
		"pull request": {
			event{"pull_request/opened.with-null-body", "pull_request.author_association", "FIRST_TIME_CONTRIBUTOR"},
			event{"pull_request_review_comment/created", "comment.author_association", "NONE"},
			event{"pull_request/closed", "pull_request.merged", true},
			[3]string{"+1 −1 in 1 file · ec26c3e → master", "more emoji", "Merged by Codertocat"},
			[]string{"Merge", "Confirm"}, "GET /repositories/186853002/pulls/2",
		},
		"discussion": {
			event{"discussion/created", "discussion.author_association", "NONE", "discussion.number", 4, "discussion.created_at", "2021-03-30T20:09:52Z",
				"discussion.updated_at", "2021-03-30T20:09:52Z"},
			event{"discussion_comment/created", "comment.author_association", "NONE"},
			event{"discussion/answered"},
			[3]string{"discussion", "ANSWER", "Answered by Codertocat"},
			[]string{"Reply", "Cancel"}, "",
		},
		"workflow": {
			event{"workflow_run/completed", "workflow_run.conclusion", "failure"},
			event{"workflow_run/completed", "workflow_run.conclusion", "timed_out", "workflow_run.run_attempt", 2},
			event{"workflow_run/completed", "workflow_run.run_attempt", 3},
			[3]string{"test on master", "attempt 2 timed out", "Green again at 3484a3f"},
			[]string{"Rerun"}, "GET /repositories/300029405/actions/runs/289782451",
		},
		"deployment": {
			event{"deployment_review/requested"},
			event{"deployment_review/requested", "workflow_run.updated_at", later, "workflow_run.head_commit.message", "Reworded"},
			event{"deployment_review/requested", "action", "approved"},
			[3]string{"Deploy to TST", "Reworded", "Approved by ilmax"},
			[]string{"Deploy", "Confirm"}, "GET /repositories/616901961/actions/runs/5453085689",
		},
		"alerts": {
			event{"dependabot_alert/created"},
			event{"dependabot_alert/created", "action", "reintroduced", "alert.updated_at", later, "alert.security_advisory.severity", "high"},
			event{"dependabot_alert/created", "action", "fixed", "alert.state", "fixed", "alert.fixed_at", latest},
			[3]string{"Medium · semver", "High · semver", "All are fixed"},
			[]string{"Dismiss", "Won't fix", "Confirm"}, "GET /repositories/512875663/dependabot/alerts/20",
		},
		"advisory": {
			event{"repository_advisory/net-reported"},
			event{"repository_advisory/net-reported", "repository_advisory.severity", "critical", "repository_advisory.updated_at", later},
			event{"repository_advisory/net-reported", "action", "published", "repository_advisory.updated_at", latest},
			[3]string{"promofaux2 reported it", "Critical", "Published"},
			[]string{"Ack"}, "",
		},
		"dependency": {
			event{"pull_request/opened", "pull_request.user.login", bot, "pull_request.title", bump},
			event{"pull_request/synchronize", "pull_request.user.login", bot, "pull_request.title", bump,
				"pull_request.head.sha", "1234567890", "pull_request.updated_at", "2019-05-15T15:21:00Z"},
			event{"pull_request/closed", "pull_request.user.login", bot, "pull_request.title", bump},
			[3]string{"lib 1.1", "at 1234567", "1 closed"},
			[]string{"Merge", "Confirm"}, "GET /repositories/186853002/pulls/2",
		},
	} {
		t.Run(kind, func(t *testing.T) {
			play(t, func(r *rig) {
				send := func(e event) { r.hook.Send(realPayload(t, e[0].(string), e[1:]...)) }
				send(c.pages)
				r.card(c.says[0])
				send(c.changes)
				card := r.card(c.says[1])

				var example struct{ Repository json.RawMessage }
				var repo struct{ ID int64 }
				r.must(json.Unmarshal(realPayload(t, c.pages[0].(string)).Payload, &example))
				r.must(json.Unmarshal(example.Repository, &repo))
				repoPath := fmt.Sprint("/repositories/", repo.ID)
				r.github.Inject(fakehub.Fault{Path: repoPath, Reply: fakehub.Status(200, string(example.Repository))})

				before := len(r.github.Calls("", repoPath+"/*"))
				r.press(card, c.buttons...)
				r.pass(5 * time.Second)
				if calls := r.github.Calls("", repoPath+"/*")[before:]; c.call != "" {
					equal(r, "the call", calls[0].Method+" "+calls[0].Path, c.call)
					r.says(r.now(card).Text, "Not Found") // the stand-in has none of the examples' items
				}
				send(c.settles)
				r.offers(r.card(c.says[2]), "Open")
			})
		})
	}
}

func TestAReopenedAlertPagesThoughItsWebhookHasNoTime(t *testing.T) {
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
