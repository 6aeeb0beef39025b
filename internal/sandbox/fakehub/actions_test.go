package fakehub_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

const pull = app + "/pulls/1"

func TestIssueWritesChangeStateAndSendWebhooksOnce(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		issue := w.repo.OpenIssue("member", "Title", "Text", "bug")
		const patch, closing = "PATCH " + app + "/issues/1", `{"state":"closed","state_reason":"not_planned"}`
		w.call(403, "visitor", patch, closing)
		w.call(422, "owner", "POST "+app+"/issues/1/comments", `{"body":"`+strings.Repeat("é", 65537)+`"}`)
		w.call(200, "owner", patch, closing)
		w.call(200, "owner", patch, closing)
		w.wantEvents("issues.opened issues.labeled issues.closed")
		w.equal("reason", issue.State().Reason, "not_planned")
		issue.Delete("owner")
		w.call(410, "owner", patch, closing)
	})
}

func TestMergeIsRefusedUntilNothingStandsInTheWay(t *testing.T) {
	rules := fakehub.Settings{MergeMethods: []string{"squash"}, RequiredApprovals: 1, RequiredChecks: []string{"build"}}
	inRig(t, rules, func(w *rig) {
		p := w.repo.OpenPull(fakehub.PullSpec{By: "member", Title: "Title", Draft: true})
		merge := func(status int, token, method, sha, message string) {
			w.Helper()
			a := w.call(status, token, "PUT "+pull+"/merge", fmt.Sprintf(`{"merge_method":%q,"sha":%q}`, method, sha))
			if got := field(a.body, "message"); !strings.Contains(got, message) {
				w.Errorf("message = %q, want %q in it", got, message)
			}
		}
		old := p.State().Head
		head := p.Push("member")
		merge(403, "visitor", "squash", head, "rights")
		merge(422, "owner", "octopus", head, "merge_method")
		merge(409, "owner", "squash", old, "Head branch was modified")
		merge(405, "owner", "squash", head, "draft")
		p.SetDraft("member", false)
		merge(405, "owner", "merge", head, "not allowed")
		w.call(422, "member", "POST "+pull+"/reviews", `{"event":"APPROVE"}`)
		w.call(200, "owner", "POST "+pull+"/reviews", `{}`) // only a draft
		p.Review("visitor", fakehub.Approved, "")
		merge(405, "owner", "squash", head, "At least 1 approving review")
		w.call(200, "owner", "POST "+pull+"/reviews", fmt.Sprintf(`{"event":"APPROVE","commit_id":%q}`, old))
		merge(405, "owner", "squash", head, "Required status check")
		w.wantFields(w.get(pull).body, "mergeable_state", "blocked")
		w.repo.StartRun(fakehub.RunSpec{Pull: p}).Finish("success")
		w.wantFields(w.get(pull).body, "mergeable_state", "clean")
		p.SetStatus("coverage", "failure")
		w.wantFields(w.get(pull).body, "mergeable_state", "unstable")
		p.SetMergeableState("dirty")
		merge(405, "owner", "squash", head, "not mergeable")
		p.SetMergeableState("")
		p.RaceNextMerge()
		merge(405, "owner", "squash", head, "Base branch was modified")
		merge(200, "owner", "squash", head, "merged")
		w.wantFields(w.last().Payload, "action", "closed", "pull_request.merged", "true", "pull_request.merged_by.login", "owner")
		merge(405, "owner", "squash", head, "not mergeable")
		w.hub.SetQuirks(fakehub.Quirks{RemergeSucceeds: true})
		merge(200, "owner", "squash", head, "merged")
	})
}

func TestMergeQueueTakesOnlyTheAsyncCall(t *testing.T) {
	inRig(t, fakehub.Settings{MergeQueue: true}, func(w *rig) {
		p := w.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Title"})
		const async = pull + "/merge-async"
		request := func() string { return async + "/" + field(w.call(202, "owner", "PUT "+async, "").body, "details.uuid") }
		w.call(405, "owner", "PUT "+pull+"/merge", "")

		overtaken := request()
		w.call(409, "owner", "PUT "+async, "")
		p.Push("visitor")
		p.FinishMergeAsync()
		w.wantFields(w.get(overtaken).body, "status", "failed")

		poll := request()
		w.wantFields(w.get(poll).body, "status", "pending")
		w.wantFields(w.get(poll).body, "status", "enqueued")
		w.equal("merged while queued", p.State().Merged, false)
		p.Merge("owner")
		w.wantFields(w.call(200, "owner", "PUT "+async, "").body, "status", "merged")
	})
}

func TestReviewReplyGoesToTheThreadsFirstComment(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		first := w.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Title"}).ReviewComment("visitor", "Why?", 0)
		w.skipEvents()
		reply := w.call(201, "owner", fmt.Sprintf("POST %s/comments/%d/replies", pull, first), `{"body":"Because."}`)
		w.wantEvents("pull_request_review.submitted pull_request_review_comment.created")
		w.call(404, "owner", "POST "+pull+"/comments/"+field(reply.body, "id")+"/replies", `{"body":"And more."}`)
	})
}

func runPath(run *fakehub.Run) string { return fmt.Sprintf("%s/actions/runs/%d", app, run.ID()) }

func TestRerunNeedsAFinishedRecentFailure(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		run := w.repo.StartRun(fakehub.RunSpec{})
		rerun := "POST " + runPath(run) + "/rerun-failed-jobs"
		w.call(403, "owner", rerun, "")
		run.Finish("failure", fakehub.Job{
			Name: "lint", Conclusion: "failure", Steps: []fakehub.Step{{Name: "Vet", Conclusion: "failure"}},
		})
		w.wantEvents("workflow_run.requested workflow_run.in_progress workflow_run.completed check_suite.completed")
		w.wantFields(w.get(runPath(run)+"/jobs").body, "total_count", "1", "jobs.0.steps.0.name", "Vet")
		w.wantFields(w.get(app+"/actions/runs?status=failure&created=>=2000-01-01").body, "total_count", "1")
		w.wantFields(w.get(app+"/actions/runs?created=>2000-01-01").body, "total_count", "0")
		w.call(201, "member", rerun, "")
		w.equal("state", run.State(), fakehub.RunState{Status: "in_progress", Attempt: 2, TriggeredBy: "member"})
		run.Finish("success")
		w.call(403, "owner", rerun, "")
		time.Sleep(31 * 24 * time.Hour)
		w.call(403, "owner", "POST "+runPath(run)+"/rerun", "")
	})
}

func TestForkRunIsApprovedOnce(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		p := w.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Title", Fork: true, Branch: "main"})
		run := w.repo.StartRun(fakehub.RunSpec{Pull: p, NeedsApproval: true})
		w.wantFields(w.last().Payload, "action", "requested", "workflow_run.conclusion", "action_required",
			"workflow_run.pull_requests.#", "0", "workflow_run.head_repository.full_name", "visitor/app")
		w.call(201, "owner", "POST "+runPath(run)+"/approve", "")
		w.call(403, "owner", "POST "+runPath(run)+"/approve", "")
		w.equal("approver", run.State().ApprovedBy, "owner")
	})
}

func TestDeploymentNeedsARequiredReviewer(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		run := w.repo.StartRun(fakehub.RunSpec{By: "owner"})
		w.skipEvents()
		d := run.AwaitReview(fakehub.Environment{
			Name: "production", Reviewers: []string{"owner"}, Teams: map[string][]string{"ops": {"member"}}, PreventSelfReview: true,
		})
		w.wantEvents("deployment_status.created")
		path := runPath(run) + "/pending_deployments"
		pending := w.get(path).body
		w.wantFields(pending, "0.current_user_can_approve", "false")
		body := `{"environment_ids":[` + field(pending, "0.environment.id") + `],"state":"rejected"`
		w.call(422, "member", "POST "+path, body+`}`)
		body += `,"comment":"No."}`
		w.wantFields(w.call(422, "owner", "POST "+path, body).body, "errors", "No pending deployment requests to approve or reject")
		w.call(200, "member", "POST "+path, body)
		w.call(422, "member", "POST "+path, body)
		w.equal("decision", d.State(), fakehub.DeploymentState{Decision: "rejected", By: "member", Comment: "No."})
		w.equal("conclusion", run.State().Conclusion, "failure")
	})
}

func TestAlertIsDismissedOnceWithAReasonOfItsKind(t *testing.T) {
	for _, tc := range []struct {
		kind              fakehub.Permission
		path, body, event string
		again, off        int
	}{
		{
			fakehub.DependabotAlerts, "dependabot", `{"state":"dismissed","dismissed_reason":"not_used"}`,
			"dependabot_alert.dismissed", 409, 403,
		},
		{
			fakehub.CodeAlerts, "code-scanning", `{"state":"dismissed","dismissed_reason":"won't fix"}`,
			"code_scanning_alert.closed_by_user", 400, 404,
		},
		{
			fakehub.SecretAlerts, "secret-scanning", `{"state":"resolved","resolution":"revoked"}`,
			"secret_scanning_alert.resolved", 400, 404,
		},
	} {
		inRig(t, fakehub.Settings{}, func(w *rig) {
			alert := w.repo.OpenAlert(fakehub.AlertSpec{Kind: tc.kind, Name: "name"})
			list := app + "/" + tc.path + "/alerts"
			w.skipEvents()
			w.call(422, "owner", "PATCH "+list+"/1", strings.Replace(tc.body, `"}`, `?"}`, 1))
			w.call(200, "owner", "PATCH "+list+"/1", tc.body)
			w.call(tc.again, "owner", "PATCH "+list+"/1", tc.body)
			w.wantEvents(tc.event)
			w.equal("by", alert.State().By, "owner")
			w.wantFields(w.get(list+"?state=open").body, "#", "0")
			w.repo.Configure(func(s *fakehub.Settings) { s.Off = []fakehub.Permission{tc.kind} })
			w.call(tc.off, "owner", "GET "+list, "")
		})
	}
}

func TestSecretIsInRESTRepliesUnlessHidden(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		w.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.SecretAlerts, Name: "api_key", Secret: "leaked"})
		w.wantFields(w.last().Payload, "alert.secret", "<nil>")
		w.wantFields(w.get(app+"/secret-scanning/alerts").body, "0.secret", "leaked")
		w.wantFields(w.get(app+"/secret-scanning/alerts/1?hide_secret=true").body, "secret", "<nil>")
	})
}

func TestClosingAnAdvisorySendsNoWebhook(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		a := w.repo.ReportAdvisory(fakehub.AdvisorySpec{By: "visitor", Summary: "Summary"})
		a.Close()
		w.wantEvents("repository_advisory.reported")
		w.wantFields(w.get(app+"/security-advisories/"+a.ID()).body, "state", "closed")
		w.wantFields(w.call(200, "visitor", "GET "+app+"/security-advisories", "").body, "#", "0")
	})
}

func TestDispatchIsBounded(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		for _, payload := range []string{
			`[]`, `{"text":"` + strings.Repeat("x", 64<<10) + `"}`,
			`{"a":0,"b":0,"c":0,"d":0,"e":0,"f":0,"g":0,"h":0,"i":0,"j":0,"k":0}`,
		} {
			w.call(422, "owner", "POST "+app+"/dispatches", `{"event_type":"job","client_payload":`+payload+`}`)
		}
		w.call(204, "owner", "POST "+app+"/dispatches", `{"event_type":"job","client_payload":{"a":1}}`)
		w.equal("dispatches", fmt.Sprintf("%s", w.repo.Dispatches()), `[{owner job {"a":1}}]`)
	})
}

func TestDiscussionsAreReadAndAnsweredInGraphQL(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		d := w.repo.OpenDiscussion("visitor", "Title", "Text")
		d.Comment("helper[bot]", "First", 0)
		ask := func(query, parent string) []byte {
			return w.call(200, "owner", "POST /graphql",
				fmt.Sprintf(`{"query":%q,"variables":{"id":%q,"to":%s}}`, query, d.NodeID(), parent)).body
		}
		const add = `mutation Add($id: ID!, $to: ID) {
			addDiscussionComment(input: {discussionId: $id, body: "Hello, {you}", replyToId: $to}) { comment { id } } }`
		added := func(parent string) string {
			return `"` + field(ask(add, parent), "data.addDiscussionComment.comment.id") + `"`
		}
		reply := added(added("null"))
		w.wantFields(ask(add, reply), "errors.0.message", "Parent comment is already in a thread, cannot reply to it")
		w.wantEvents("discussion.created" + strings.Repeat(" discussion_comment.created", 3))

		w.wantFields(ask(`query($id: ID!) { node(id: $id) { ... on Discussion {
			last: comments(last: 1) { totalCount nodes { body replies(last: 5) { nodes { body } } } } } } }`, "null"),
			"data.node.last.totalCount", "2", "data.node.last.nodes", "[map[body:Hello, {you} replies:map[nodes:[map[body:Hello, {you}]]]]]")
		w.wantFields(ask(`{ repository(owner: "owner", name: "app") {
			discussions(first: 5, states: [OPEN], orderBy: {field: UPDATED_AT, direction: DESC}) {
			nodes { comments(first: 1) { nodes { author { __typename login } } } } } } }`, "null"),
			"data.repository.discussions.nodes.0.comments.nodes.0.author", "map[__typename:Bot login:helper]")
		for _, bad := range []string{``, `{ viewer { colour } }`, `{ viewer }`, `{ viewer { login }`, `{ node(id: $id) { id } }`} {
			w.wantFields(ask(bad, "null"), "data", "<nil>", "errors.#", "1")
		}
	})
}
