package fakehub_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// referenceDir holds GitHub's OpenAPI description and real webhook payloads.
const referenceDir = "../../../../shared/data"

// shapes is a set of "path type", such as ".user.login string".
type shapes map[string]bool

func (s shapes) addValue(path string, v any) {
	kind := "null"
	switch v := v.(type) {
	case map[string]any:
		kind = "object"
		for key, child := range v {
			s.addValue(path+"."+key, child)
		}
	case []any:
		kind = "array"
		for _, child := range v {
			s.addValue(path+"[]", child)
		}
	case string:
		kind = "string"
	case bool:
		kind = "boolean"
	case json.Number:
		kind = "number"
	}
	s[path+" "+kind] = true
}

type schema struct {
	Ref                 string `json:"$ref"`
	Type                string
	Nullable            bool
	Properties          map[string]*schema
	Items               *schema
	OneOf, AnyOf, AllOf []*schema
}

type description struct {
	Paths map[string]map[string]struct {
		Responses map[string]struct {
			Content map[string]struct{ Schema *schema }
		}
	}
	Components struct{ Schemas map[string]*schema }
}

func (d *description) add(s shapes, path string, from *schema) {
	if from == nil || strings.Count(path, ".") > 6 {
		return
	}
	s[path+" "+strings.Replace(from.Type, "integer", "number", 1)] = true
	s[path+" null"] = s[path+" null"] || from.Nullable
	d.add(s, path, d.Components.Schemas[strings.TrimPrefix(from.Ref, "#/components/schemas/")])
	d.add(s, path+"[]", from.Items)
	for name, child := range from.Properties {
		d.add(s, path+"."+name, child)
	}
	for _, variant := range slices.Concat(from.OneOf, from.AnyOf, from.AllOf) {
		d.add(s, path, variant)
	}
}

func loadDescription(t *testing.T) *description {
	data, err := os.ReadFile(filepath.Join(referenceDir, "github-rest.json"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("GitHub's API description and example payloads are not beside the checkout")
	}
	var d description
	if err := errors.Join(err, json.Unmarshal(data, &d)); err != nil {
		t.Fatal(err)
	}
	return &d
}

// wantKnown reports each field of data that is not known with its type, except
// those under the given paths.
func (w *rig) wantKnown(what string, data []byte, known shapes, except ...string) {
	got := shapes{}
	got.addValue("", parse(data))
	for _, shape := range slices.Sorted(maps.Keys(got)) {
		if !known[shape] && !slices.ContainsFunc(except, func(path string) bool { return strings.HasPrefix(shape, path) }) {
			w.Errorf("%s: GitHub has no %s", what, shape)
			known[shape] = true // report it once
		}
	}
}

func TestAnswersHaveOnlyGitHubsFields(t *testing.T) {
	d := loadDescription(t)
	inRig(t, fakehub.Settings{Org: true}, func(w *rig) {
		for _, request := range tour(w) {
			method, rest, _ := strings.Cut(request, " ")
			path, body, _ := strings.Cut(rest, " ")
			status, a, err := w.send("owner", method+" "+path, body)
			if err != nil || status >= 300 {
				w.Fatalf("%s: %d %v %s", request, status, err, a.body)
			}
			known := shapes{}
			operation := d.Paths[d.template(method, path)][strings.ToLower(method)]
			d.add(known, "", operation.Responses[fmt.Sprint(status)].Content["application/json"].Schema)
			w.wantKnown(request, a.body, known, ".request.payload.", ".request.headers.") // these are free-form
		}
	})
}

// template finds the described path that a request fits, preferring fixed segments.
func (d *description) template(method, path string) string {
	req := httptest.NewRequest(method, path, nil)
	fits := slices.DeleteFunc(slices.Sorted(maps.Keys(d.Paths)), func(template string) bool {
		mux := http.NewServeMux()
		mux.Handle(template, http.NotFoundHandler())
		_, pattern := mux.Handler(req)
		return pattern == ""
	})
	return append(fits, "")[0]
}

func TestWebhooksHaveOnlyGitHubsFields(t *testing.T) {
	d := loadDescription(t)
	// The examples are few and some are old, so the REST schema of a payload's
	// part counts as evidence too.
	parts := map[string]string{
		"repository": "full-repository", "issue": "issue", "pull_request": "pull-request", "workflow_run": "workflow-run",
		"repository_advisory": "repository-advisory", "requested_team": "team", "hook": "hook",
		"alert": "dependabot-alert code-scanning-alert secret-scanning-alert", "comment": "pull-request-review-comment",
		"review": "pull-request-review", "reviewers[].reviewer": "simple-user",
	}
	inRig(t, fakehub.Settings{Org: true}, func(w *rig) {
		hook := w.hub.AddAppHook(fakehub.HookConfig{URL: receiverURL})
		tour(w)
		byEvent := map[string]shapes{}
		for _, sent := range hook.Deliveries() {
			known := byEvent[sent.Event]
			if known == nil {
				known = examples(w, sent.Event)
				for part, names := range parts {
					for name := range strings.FieldsSeq(names) {
						d.add(known, "."+part, d.Components.Schemas[name])
					}
				}
				byEvent[sent.Event] = known
			}
			known[".check_run.check_suite.head_branch null"] = true                        // for a fork, of which there is no example
			w.wantKnown(sent.Event, sent.Payload, known, ".installation", ".organization") // any event may have these
		}
	})
}

func examples(w *rig, event string) shapes {
	files, err := filepath.Glob(filepath.Join(referenceDir, "github-webhooks", event, "*.json"))
	if err != nil || len(files) == 0 {
		w.Fatalf("no examples of %s: %v", event, err)
	}
	known := shapes{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			w.Fatal(err)
		}
		known.addValue("", parse(data))
	}
	return known
}

// tour makes one of everything happen, and returns requests that show it all,
// each as "METHOD path body".
func tour(w *rig) []string {
	issue := w.repo.OpenIssue("visitor", "Title", "Text", "bug")
	issue.EditComment("visitor", issue.Comment("visitor", "Text"), "Other text")
	issue.DeleteComment("owner", issue.Comment("visitor", "Text"))
	issue.Assign("owner", "member")
	issue.Unassign("owner", "member")
	issue.Unlabel("owner", "bug")
	issue.Close("owner")
	issue.Reopen("visitor")

	p := w.repo.OpenPull(fakehub.PullSpec{By: "member", Title: "Title", Labels: []string{"bug"}})
	head := p.Push("member", fakehub.Commit{Verified: true})
	p.Comment("visitor", "Text")
	p.RequestReview("member", "owner")
	p.RemoveReviewRequest("member", "owner")
	p.RequestReview("member", "owner/reviewers")
	p.DismissReview("owner", p.Review("owner", fakehub.ChangesRequested, "Text"))
	thread := p.ReviewComment("visitor", "Text", 0)
	p.SetResolved("member", thread, true)
	p.SetResolved("member", thread, false)
	p.SetCheck("lint", "success")
	p.SetStatus("coverage", "success")
	w.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Title", Fork: true}).Merge("owner")

	failed := w.repo.StartRun(fakehub.RunSpec{Pull: p})
	failed.Finish("failure")
	waiting := w.repo.StartRun(fakehub.RunSpec{})
	waiting.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"owner"}, Teams: map[string][]string{"ops": nil}})
	environment := field(w.get(runPath(waiting)+"/pending_deployments").body, "0.environment.id")

	for kind, reason := range map[fakehub.Permission]string{
		fakehub.DependabotAlerts: "not_used", fakehub.CodeAlerts: "mitigated", fakehub.SecretAlerts: "revoked",
	} {
		alert := w.repo.OpenAlert(fakehub.AlertSpec{Kind: kind, Name: "name", Secret: "leaked"})
		alert.Fix()
		alert.Reopen("")
		alert.Dismiss("owner", reason)
	}
	w.repo.ReportAdvisory(fakehub.AdvisorySpec{By: "visitor", Summary: "Summary", Severity: "high"}).Publish("owner")
	d := w.repo.OpenDiscussion("visitor", "Title", "Text")
	d.Answer("visitor", d.Comment("owner", "Text", 0))
	d.Close("owner")
	w.call(204, "owner", "POST "+app+"/dispatches", `{"event_type":"job","client_payload":{}}`)

	hooks := fmt.Sprintf("/hooks/%d/deliveries", w.hook.ID())
	run := strings.TrimPrefix(runPath(failed), app)
	pending := strings.TrimPrefix(runPath(waiting), app) + "/pending_deployments"
	requests := []string{"GET /user", "GET /user/repos", "GET /orgs/owner/repos", "GET " + app}
	for _, path := range []string{
		"/hooks", hooks, fmt.Sprint(hooks, "/", w.last().ID), "/issues", "/issues/1", "/issues/comments", "/issues/events",
		"/pulls?state=all", "/pulls/2", "/pulls/3", "/pulls/2/reviews", "/pulls/comments",
		"/commits/" + head + "/check-runs", "/commits/" + head + "/status", "/actions/runs", run + "/jobs", pending,
		"/dependabot/alerts", "/code-scanning/alerts", "/secret-scanning/alerts", "/security-advisories",
	} {
		requests = append(requests, "GET "+app+path)
	}
	return append(requests,
		fmt.Sprintf(`POST %s/pulls/2/comments/%d/replies {"body":"Text"}`, app, thread),
		"POST "+app+pending+` {"state":"approved","comment":"","environment_ids":[`+environment+`]}`,
		"PUT "+app+"/pulls/2/merge-async", "PUT "+app+"/pulls/2/merge",
	)
}
