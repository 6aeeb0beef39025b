package e2e

import (
	"net/http"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestAPayloadThatDoesNotSayWhatItIsAboutIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	issue := func(r *rig) { r.repo.OpenIssue("visitor", "A bug", "") }
	for field, happen := range map[string]func(*rig){
		"repository.id":               issue,
		"issue.number":                issue,
		"comment.id":                  func(r *rig) { r.repo.OpenIssue("visitor", "A bug", "").Comment("visitor", "More") },
		"pull_request.number":         func(r *rig) { r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}) },
		"discussion.number":           func(r *rig) { r.repo.OpenDiscussion("visitor", "How?", "") },
		"workflow_run.id":             func(r *rig) { r.repo.StartRun(fakehub.RunSpec{}) },
		"alert.number":                func(r *rig) { r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.SecretAlerts}) },
		"repository_advisory.ghsa_id": func(r *rig) { r.repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher"}) },
	} {
		t.Run(field, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.hook.SetMode(fakehub.Hold)
				happen(r)
				held := r.hook.TakeHeld()
				for _, value := range []any{nil, map[string]int{"n": 1}, []int{1}, true, 1.5, -1} {
					answer := r.hook.Send(held[len(held)-1].With(field, value))
					wantEqual(r, "the status", answer.Code, http.StatusBadRequest)
					r.wantText(answer.Response, field)
				}
				r.wantNoCard()
			}, pollingOff)
		})
	}
}
