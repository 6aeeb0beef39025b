package e2e

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A fuse blows at one boundary: just before or just after a commit or an outside
// call. From then on the pager behind it can do neither, as if it had been killed.
type fuse struct{ left atomic.Int64 }

var errBlown = errors.New("the process is dead")

func (f *fuse) blown() bool { return f.left.Load() <= 0 }

func (f *fuse) guard(effect func() error) error {
	if f.left.Add(-1) <= 0 {
		return errBlown
	}
	err := effect()
	if f.left.Add(-1) <= 0 {
		return errBlown
	}
	return err
}

type fusedBackend struct {
	store.Backend
	*fuse
}

func (b fusedBackend) Write() (store.Transaction, error) {
	tx, err := b.Backend.Write()
	if err == nil && b.blown() {
		tx.Release()
		return nil, errBlown
	}
	return fusedTransaction{tx, b.fuse}, err
}

type fusedTransaction struct {
	store.Transaction
	*fuse
}

func (tx fusedTransaction) Commit(writes []store.Write) error {
	return tx.guard(func() error { return tx.Transaction.Commit(writes) })
}

type fusedTransport struct {
	http.RoundTripper
	*fuse
}

func (t fusedTransport) RoundTrip(req *http.Request) (res *http.Response, err error) {
	if t.blown() {
		return nil, errBlown
	}
	if strings.HasSuffix(req.URL.Path, "/getUpdates") { // idle polls would use up the fuse
		return t.RoundTripper.RoundTrip(req)
	}
	if err := t.guard(func() error { res, err = t.RoundTripper.RoundTrip(req); return err }); err != nil { //nolint:bodyclose // it is in memory
		return nil, err
	}
	return res, nil
}

// A trip is one taking of a journey, in which pager crashes at one boundary.
type trip struct {
	*rig
	fuse     fuse
	boundary int64 // counted from the first leg, so that setting the scene has none
	begun    bool
	crashed  bool
}

// newTrip returns a trip whose pager, not yet started, is behind the fuse.
func newTrip(t *testing.T, boundary int64, settings ...string) *trip {
	r := &trip{rig: newRig(t, settings...), boundary: boundary}
	r.fuse.left.Store(math.MaxInt64)
	r.WrapStore = func(backend store.Backend) store.Backend { return fusedBackend{backend, &r.fuse} }
	r.Transport = fusedTransport{r.network, &r.fuse}
	return r
}

// start starts pager, and leaves it down if the fuse blows meanwhile.
func (r *trip) start() {
	if err := r.Start(r.t.Context()); !r.fuse.blown() {
		r.must(err)
	}
}

// aRun is long enough for a run of the schedule, or a poll.
const aRun = 70 * time.Second

// leg does something, once, and waits until pager has dealt with it.
func (r *trip) leg(do func()) { r.longLeg(2*time.Second, do) }

// longLeg is a leg whose effect takes time. If pager crashes in it, it is started
// again, and has time to ask for the webhooks that it missed.
func (r *trip) longLeg(wait time.Duration, do func()) {
	if !r.begun {
		r.begun = true
		r.fuse.left.Store(r.boundary)
	}
	do()
	for end := time.Now().Add(wait); time.Now().Before(end); {
		if r.settle(); r.fuse.blown() {
			r.crashed = true
			r.Log.Info("Crashed", "error", r.Stop()) // a dead process cannot stop cleanly
			r.fuse.left.Store(math.MaxInt64)
			r.start()
			end = time.Now().Add(aRun)
		}
	}
}

// push presses buttons on the newest card with a text, each as a leg.
func (r *trip) push(text string, buttons ...string) {
	r.t.Helper()
	for _, words := range buttons {
		card := r.newest(text)
		r.leg(func() {
			_, err := r.telegram.Press(r.person, card, label(card, words))
			r.must(err)
		})
	}
}

// request is a leg that sends a control request, and repeats it only if it was
// not acknowledged.
func (r *trip) request(format string, args ...any) {
	r.t.Helper()
	var status int
	body, signed := fmt.Sprintf(format, args...), time.Now()
	send := func() { status, _ = r.knock(body, signed, nil) }
	if r.leg(send); status == http.StatusServiceUnavailable {
		r.leg(send)
	}
	equal(r.rig, "the status for "+body, status, http.StatusOK)
}

// newest returns the last card with a text, and fails if an earlier one still works.
func (r *trip) newest(text string) fakegram.Message {
	r.t.Helper()
	cards := r.cards(text)
	if len(cards) == 0 {
		r.t.Fatalf("no card holds %q", text)
	}
	for _, old := range cards[:len(cards)-1] {
		if data := old.Buttons[0][0].Data; data != "" {
			r.says(r.answer(r.telegram.PressData(r.person, old, data)).Text, "out of date")
		}
	}
	return cards[len(cards)-1]
}

// liveCards counts the cards with a text whose Later button works.
func (r *rig) liveCards(text string) (live int) {
	r.t.Helper()
	for _, card := range r.cards(text) {
		if label(card, "Later") != "Later" && !strings.Contains(r.press(card, "Later").Text, "out of date") {
			r.press(card, "Cancel")
			live++
		}
	}
	return live
}

// A journey is a main path. Each of its legs is taken once, by someone who then
// waits; its end checks that everything happened, and happened once.
type journey struct {
	take     func(*trip) (end func(*rig))
	settings []string
}

func TestACrashAtAnyCommitOrCallLosesNothingAndRepeatsNoAction(t *testing.T) {
	t.Parallel()
	stride := int64(1)
	if testing.Short() {
		stride = 23
	}
	for name, j := range journeys() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			crashes := 0
			for boundary := int64(1); !t.Failed() && j.crashAt(t, boundary); boundary += stride {
				crashes++
			}
			if t.Logf("%d boundaries", crashes); crashes == 0 {
				t.Error("pager never crashed")
			}
		})
	}
}

// crashAt takes the journey with a crash at a boundary, and reports whether there were that many.
func (j journey) crashAt(t *testing.T, boundary int64) (crashed bool) {
	synctest.Test(t, func(t *testing.T) {
		settings := append([]string{"PAGER_LATER=1m,1h", "PAGER_SCHEDULE_CRON=@every 1m", unpolled, onFile}, j.settings...)
		r := newTrip(t, boundary, settings...)
		defer func() {
			if crashed = r.crashed; t.Failed() {
				t.Logf("the crash was at boundary %d", boundary)
			}
		}()
		r.start()
		r.hook = r.repo.AddHook(stageHook())
		r.settle()
		end := j.take(r)
		r.fuse.left.Store(math.MaxInt64)
		end(r.rig)
	})
	return crashed
}

func journeys() map[string]journey {
	return map[string]journey{
		"an issue is put aside, answered and closed": {take: issueJourney},
		"a pull request is approved and merged":      {take: pullJourney},
		"a red workflow is run again":                {take: workflowJourney},
		"a deployment is approved":                   {take: deploymentJourney},
		"two alerts are dismissed":                   {take: alertsJourney},
		"two dependency updates are merged":          {take: updatesJourney},
		"a discussion is answered":                   {take: discussionJourney},
		"a missed webhook is redelivered":            {take: redeliveryJourney},
		"a lost webhook is made up for by polling":   {pollingJourney, []string{"PAGER_GITHUB_POLL=1m", "PAGER_GITHUB_REPOS=acme/shop", "PAGER_SCHEDULE_CRON=@every 1h"}},
		"a question's answer is saved":               {questionJourney, controlled()},
		"a proposal is confirmed":                    {proposalJourney, controlled()},
		"a job's draft is posted":                    {jobJourney, controlled()},
		"a free text is answered":                    {textJourney, controlled()},
	}
}

func issueJourney(r *trip) func(*rig) {
	var issue *fakehub.Issue
	r.leg(func() { issue = r.repo.OpenIssue("visitor", "A bug", "") })
	r.push("A bug", "Later", "1m")
	r.longLeg(aRun, func() {})
	r.leg(func() { r.telegram.Reply(r.person, r.newest("A bug"), "Thanks") })
	r.push("A bug", "Post")
	r.leg(func() { issue.Comment("visitor", "One more thing") })
	r.leg(func() { r.repo.OpenIssue("visitor", "Another", "") })
	r.push("One more thing", "Close", "Confirm")
	card := r.newest("A bug")
	return func(r *rig) {
		equal(r, "comments", len(issue.State().Comments), 2)
		equal(r, "calls to close", len(r.github.Calls("PATCH", "")), 1)
		equal(r, "the topic is ticked", strings.HasPrefix(r.topic(card).Name, "✅"), true)
		equal(r, "live cards", fmt.Sprint(r.liveCards("A bug"), r.liveCards("Another")), "0 1")
	}
}

func pullJourney(r *trip) func(*rig) {
	var pull *fakehub.Pull
	r.leg(func() { pull = r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}) })
	r.push("A change", "Approve", "Confirm", "Merge", "Confirm")
	card := r.newest("A change")
	return func(r *rig) {
		equal(r, "reviews", len(pull.State().Reviews), 1)
		equal(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), 1)
		r.says(card.Text, "Merged")
		equal(r, "live cards", r.liveCards("A change"), 0)
	}
}

func workflowJourney(r *trip) func(*rig) {
	run := r.repo.StartRun(fakehub.RunSpec{})
	r.leg(func() { run.Finish("failure") })
	r.push("CI on main", "Rerun")
	r.leg(func() { run.Finish("failure") })
	card := r.newest("CI on main")
	return func(r *rig) {
		equal(r, "calls to rerun", len(r.github.Calls("POST", "*/rerun*")), 1)
		r.says(card.Text, "attempt 2 failed")
		equal(r, "live cards", r.liveCards("CI on main"), 1)
	}
}

func deploymentJourney(r *trip) func(*rig) {
	var deployment *fakehub.Deployment
	run := r.repo.StartRun(fakehub.RunSpec{Branch: "v1.0"})
	r.leg(func() {
		deployment = run.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
	})
	r.push("production", "Deploy", "Confirm")
	card := r.newest("production")
	return func(r *rig) {
		equal(r, "the decision", deployment.State().Decision, "approved")
		equal(r, "calls to decide", len(r.github.Calls("POST", "*/pending_deployments")), 1)
		r.says(card.Text, "☑️ Maintainer pressed")
		equal(r, "live cards", r.liveCards("production"), 0)
	}
}

func alertsJourney(r *trip) func(*rig) {
	spec := fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "lib", Summary: "Weak"}
	var alerts [2]*fakehub.Alert
	for i := range alerts {
		r.leg(func() { alerts[i] = r.repo.OpenAlert(spec) })
	}
	r.push("2 open", "Dismiss", "Won't fix", "Confirm")
	card := r.newest("acme/shop")
	return func(r *rig) {
		equal(r, "the alerts", alerts[0].State().State+" "+alerts[1].State().State, "dismissed dismissed")
		equal(r, "calls to dismiss", len(r.github.Calls("PATCH", "")), 2)
		r.says(card.Text, "☑️ Maintainer pressed")
		equal(r, "live cards", r.liveCards("acme/shop"), 0)
	}
}

func updatesJourney(r *trip) func(*rig) {
	first, other := r.bump(r.repo, "success"), r.anotherRepo("site")
	r.settle()
	var second *fakehub.Pull
	r.leg(func() { second = r.bump(other, "success") })
	r.push("left-pad", "Merge", "Confirm")
	card := r.newest("left-pad")
	return func(r *rig) {
		equal(r, "both are merged", first.State().Merged && second.State().Merged, true)
		equal(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), 2)
		r.says(card.Text, "2 merged", "☑️ Maintainer pressed")
		equal(r, "live cards", r.liveCards("left-pad"), 0)
	}
}

func discussionJourney(r *trip) func(*rig) {
	var discussion *fakehub.Discussion
	r.leg(func() { discussion = r.repo.OpenDiscussion("visitor", "How?", "") })
	r.leg(func() { r.telegram.Reply(r.person, r.newest("How?"), "Like this") })
	r.push("Like this", "Post")
	card := r.newest("How?")
	return func(r *rig) {
		equal(r, "comments", len(discussion.State().Comments), 1)
		r.says(card.Text, "☑️ Maintainer pressed")
		equal(r, "live cards", r.liveCards("How?"), 0)
	}
}

// redeliveryJourney also has the boundaries of a start.
func redeliveryJourney(r *trip) func(*rig) {
	r.down()
	r.repo.OpenIssue("visitor", "Missed", "")
	r.longLeg(aRun, r.start)
	return func(r *rig) {
		deliveries := r.hook.Deliveries()
		if i := slices.IndexFunc(deliveries, func(d fakehub.Delivery) bool { return d.Redelivery && d.OK() }); i >= 0 {
			equal(r, "deliveries after the one that was acknowledged", len(deliveries[i+1:]), 0)
		}
		equal(r, "live cards", r.liveCards("Missed"), 1)
	}
}

// pollingJourney's webhooks leave no delivery to ask for again.
func pollingJourney(r *trip) func(*rig) {
	settled := r.repo.OpenIssue("visitor", "Settled", "")
	r.pass(aRun)
	r.hook.SetMode(fakehub.Hold)
	r.longLeg(aRun, func() {
		r.repo.OpenIssue("visitor", "Unheard of", "")
		settled.Comment("maintainer", "Thanks")
	})
	return func(r *rig) {
		equal(r, "live cards", fmt.Sprint(r.liveCards("Unheard of"), r.liveCards("Settled")), "1 0")
	}
}

func questionJourney(r *trip) func(*rig) {
	control := r.addControlRepo()
	r.request(`{"type":"ask","id":"gate","question":"Migrate?","options":["yes","no"]}`)
	r.push("Migrate?", "yes")
	return func(r *rig) {
		r.says(r.tell(`{"type":"answer","id":"gate"}`), `"answer":"yes"`)
		r.says(r.transcript(), "Maintainer chose yes")
		file, _ := control.File("pager-answers", "answers/gate.json")
		r.says(file, `"answer": "yes"`)
		equal(r, "calls to make the branch", len(r.github.Calls("POST", "*/git/refs")), 1)
		equal(r, "calls to save", len(r.github.Calls("PUT", "*/contents/*")), 1)
		equal(r, "open items", r.waiting(), 0)
	}
}

func proposalJourney(r *trip) func(*rig) {
	issue := r.repo.OpenIssue("maintainer", "Stale", "")
	r.request(`{"type":"proposal","text":"Nobody needs it","action":"close","target":{"kind":"issue","repo":"acme/shop","number":1}}`)
	r.push("Nobody needs it", "Confirm")
	return func(r *rig) {
		equal(r, "closed", issue.State().Closed, true)
		equal(r, "writes to GitHub", r.writes()-r.requestsToRedeliver(), 1)
		equal(r, "live cards", r.liveCards("Stale"), 0)
	}
}

// lostDispatch reports whether the one dispatch of a journey was lost, which
// only a crash may bring about. It fails if the dispatch was repeated.
func (r *trip) lostDispatch(control *fakehub.Repo) bool {
	r.t.Helper()
	n := len(control.Dispatches())
	if n > 1 || n == 0 && !r.crashed {
		r.t.Errorf("%d dispatches, want 1", n)
	}
	return n == 0
}

func jobJourney(r *trip) func(*rig) {
	control, issue := r.addControlRepo(), r.repo.OpenIssue("visitor", "A bug", "")
	r.settle()
	if r.push("A bug", "Draft"); r.lostDispatch(control) {
		return func(r *rig) {
			r.away(item.JobTimeout)
			equal(r, "live cards", r.liveCards("no answer came in time"), 1)
			equal(r, "dispatches", len(control.Dispatches()), 0)
		}
	}
	r.request(`{"type":"draft","item":%q,"text":"Which version?"}`, r.issueID(issue))
	r.push("Which version?", "Post")
	return func(r *rig) {
		equal(r, "dispatches", len(control.Dispatches()), 1)
		equal(r, "comments", len(issue.State().Comments), 1)
		r.says(r.transcript(), "The draft is on the card")
		equal(r, "live cards", r.liveCards("A bug"), 0)
	}
}

func textJourney(r *trip) func(*rig) {
	control := r.addControlRepo()
	var text fakegram.Message
	if r.leg(func() { text = r.telegram.Say(r.person, stageChat, 0, "@pager_bot why?") }); r.lostDispatch(control) {
		return func(r *rig) {
			r.away(item.JobTimeout)
			equal(r, "the reaction", r.now(text).Reaction, "😢")
			equal(r, "dispatches", len(control.Dispatches()), 0)
		}
	}
	r.request(`{"type":"note","message":%d,"text":"Because."}`, text.ID)
	return func(r *rig) {
		equal(r, "dispatches", len(control.Dispatches()), 1)
		equal(r, "the reaction", r.now(text).Reaction, "👍")
		r.says(r.transcript(), "Because.")
	}
}
