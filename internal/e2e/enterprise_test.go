package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// moveToServer restarts pager against GitHub Enterprise Server.
func (r *rig) moveToServer() {
	r.down()
	r.network.Handle(githubHost, r.github.Enterprise())
	r.configure("PAGER_GITHUB_API_URL=http://" + githubHost + "/api/v3")
	r.up()
}

func TestOnEnterpriseServerPollingAsksForNothingThatItLacks(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		r.moveToServer()
		before := len(r.github.Calls("", ""))
		r.pass(2 * time.Hour)
		for _, call := range r.github.Calls("", "")[before:] {
			if call.Status == http.StatusNotFound {
				t.Errorf("%s was not found", call.Path)
			}
		}
		report := r.health()
		equal(r, "what health says", strings.Join(append(report.Problems, report.Notes...), "; "), "")
	})
}

func TestOnEnterpriseServerMergeJoinsTheQueueWithoutMergeAsync(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.moveToServer()
		p, card := r.queuedPull()
		r.says(r.now(card).Text, "in the merge queue")
		equal(r, "queued", p.State().Queued, true)
		equal(r, "calls to merge-async", len(r.github.Calls("", "*/merge-async")), 0)
	}, unpolled)
}

func TestOnEnterpriseServerGraphQLsLimitDoesNotStopREST(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.moveToServer()
		r.github.Inject(fakehub.Fault{Path: "/graphql", Reply: fakehub.GraphQLLimit("RATE_LIMIT", time.Now().Add(time.Hour))})
		p, card := r.visitorsPull()
		r.press(card, "Merge", "Confirm")
		r.settle()
		equal(r, "calls to GraphQL", len(r.github.Calls("", "/graphql")), 1)
		equal(r, "merged", p.State().Merged, true)
	}, unpolled)
}
