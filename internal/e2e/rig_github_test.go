package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// Helpers that set things up on GitHub, make it fail, and count the calls that it got.

// addHookedRepo adds a repository of the maintainer's, with a webhook.
func (r *rig) addHookedRepo(name string) *fakehub.Repo {
	repo := r.github.AddRepo("maintainer/"+name, fakehub.Settings{})
	repo.AddHook(hookConfig())
	return repo
}

func (s *fixture) addControlRepo() *fakehub.Repo {
	return s.github.AddRepo("maintainer/control", fakehub.Settings{Private: true})
}

// openVisitorsPull returns an outsider's new pull request, and its card.
func (r *rig) openVisitorsPull() (*fakehub.Pull, fakegram.Message) {
	r.t.Helper()
	p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
	return p, r.card("A change")
}

// openDependencyUpdate has Dependabot open a pull request for left-pad, always to the same
// version. check is the state of its one check, or "none".
func (r *rig) openDependencyUpdate(repo *fakehub.Repo, check string) *fakehub.Pull {
	p := repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: "build(deps): bump left-pad from 1.0.0 to 1.3.0"})
	if check != "none" {
		p.SetCheck("test", check)
	}
	return p
}

// removeTokenPermissions takes permissions from pager's token. No fine-grained token has Checks.
func (r *rig) removeTokenPermissions(permissions ...fakehub.Permission) {
	r.github.AddToken(fakehub.Token{Value: githubToken, Login: "maintainer", Lacks: permissions})
}

// setTokenExpiry sets when pager's GitHub token expires. The zero time means never, and also
// undoes a revocation.
func (r *rig) setTokenExpiry(at time.Time) {
	r.github.AddToken(fakehub.Token{Value: githubToken, Login: "maintainer", Expires: at})
}

// failWithBadGateway has GitHub answer 502 at a path, until fix is called.
func (r *rig) failWithBadGateway(format string, args ...any) (fix func()) {
	return r.github.Inject(fakehub.Fault{Path: fmt.Sprintf(format, args...), Reply: fakehub.BadGateway})
}

// githubWriteCount counts pager's calls to GitHub that are not reads.
func (r *rig) githubWriteCount() (n int) {
	for _, call := range r.github.Calls("", "") {
		n += oneIf(call.Method != http.MethodGet && !strings.Contains(call.Body, `"query":"query`))
	}
	return n
}

func (r *rig) requestsToRedeliver() int { return len(r.github.Calls("POST", "*/attempts")) }

// lastDispatch returns the event type and payload of the control repository's latest dispatch,
// or nothing.
func (r *rig) lastDispatch(control *fakehub.Repo) string {
	r.waitIdle()
	all := control.Dispatches()
	if len(all) == 0 {
		return ""
	}
	return all[len(all)-1].EventType + " " + string(all[len(all)-1].Payload)
}

func lastDelivery(hook *fakehub.Hook) fakehub.Delivery {
	deliveries := hook.Deliveries()
	return deliveries[len(deliveries)-1]
}

func (r *rig) refuseGraphQL() {
	r.github.Inject(fakehub.Fault{
		Path:  "/graphql",
		Reply: fakehub.Status(http.StatusForbidden, `{"message":"Resource not accessible by personal access token"}`),
	})
}

// runOn starts a workflow run for a pull request.
func (r *rig) runOn(p *fakehub.Pull, workflow string) *fakehub.Run {
	return r.repo.StartRun(fakehub.RunSpec{Pull: p, Workflow: workflow})
}

// queuedPull returns a pull request that a press of Merge has put in the merge queue, and its card.
func (r *rig) queuedPull() (*fakehub.Pull, fakegram.Message) {
	r.t.Helper()
	r.repo.Configure(func(s *fakehub.Settings) { s.MergeQueue = true })
	p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
	card := r.card()
	r.press(card, "Merge", "Confirm")
	r.advance(time.Minute)
	return p, card
}

// forgottenPull returns an outsider's pull request that was answered so long ago that its record has expired.
func (r *rig) forgottenPull(answer string) *fakehub.Pull {
	r.t.Helper()
	p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
	r.advance(5 * time.Minute)
	p.Comment("maintainer", answer)
	r.advance(5 * time.Minute)
	r.restartAfter(35 * day)
	r.advance(5 * time.Minute)
	return p
}

// A refusal is an error response from GitHub.
type refusal struct {
	status  int
	message string
}

// issueOpenedWebhook returns the webhook of an outsider's issue that GitHub's stand-in does not have.
func issueOpenedWebhook(number int64, body string) fakehub.Webhook {
	return fakehub.Webhook{Event: "issues", Payload: fmt.Appendf(nil,
		`{"action":"opened","repository":{"id":7,"full_name":"acme/load"},"issue":{"number":%d,"title":"Load %[1]d.","body":%q,`+
			`"state":"open","created_at":"2027-01-01T00:00:00Z","updated_at":"2027-01-01T00:00:00Z"}}`, number, body)}
}
