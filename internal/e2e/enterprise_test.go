package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// useEnterpriseServer restarts pager against GitHub Enterprise Server.
func (r *rig) useEnterpriseServer() {
	r.stop()
	r.network.Handle(githubHost, r.github.Enterprise())
	r.configure("PAGER_GITHUB_API_URL=http://" + githubHost + "/api/v3")
	r.start()
}

func TestOnEnterpriseServerPollingAsksForNothingThatItLacks(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.useEnterpriseServer()
		before := len(r.github.Calls("", ""))
		r.advance(2 * time.Hour)
		for _, call := range r.github.Calls("", "")[before:] {
			if call.Status == http.StatusNotFound {
				t.Errorf("%s was not found", call.Path)
			}
		}
		report := r.health()
		wantEqual(r, "what health says", strings.Join(append(report.Problems, report.Notes...), "; "), "")
	})
}

func TestOnEnterpriseServerMergeJoinsTheQueueWithoutMergeAsync(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.useEnterpriseServer()
		p, card := r.queuedPull()
		r.wantText(r.refresh(card).Text, "in the merge queue")
		wantEqual(r, "queued", p.State().Queued, true)
		wantEqual(r, "calls to merge-async", len(r.github.Calls("", "*/merge-async")), 0)
	}, pollingOff)
}

func TestOnEnterpriseServerGraphQLsLimitDoesNotStopREST(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.useEnterpriseServer()
		r.github.Inject(fakehub.Fault{Path: "/graphql", Reply: fakehub.GraphQLLimit("RATE_LIMIT", time.Now().Add(time.Hour))})
		p, card := r.openVisitorsPull()
		r.press(card, "Merge", "Confirm")
		r.waitIdle()
		wantEqual(r, "calls to GraphQL", len(r.github.Calls("", "/graphql")), 1)
		wantEqual(r, "merged", p.State().Merged, true)
	}, pollingOff)
}

func TestEnterpriseHasItsOwnPaths(t *testing.T) {
	t.Parallel()
	withApp(t, func(r *rig, _ *fakehub.App) {
		r.stop()
		r.network.Down(githubHost)
		r.network.Handle("git.acme.test", r.github.Enterprise())
		r.configure("PAGER_GITHUB_API_URL=http://git.acme.test/api/v3")
		d := r.repo.OpenDiscussion("visitor", "On Enterprise", "")
		r.start()
		r.telegram.Reply(r.person, r.card("On Enterprise"), "Yes.")
		r.press(r.card("On Enterprise"), "Post")
		r.waitIdle()
		wantEqual(r, "comments", len(d.State().Comments), 1)
	})
}
