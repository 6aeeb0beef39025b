package item_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

var seedCount = flag.Uint64("seeds", 40, "how many random histories to apply in several orders")

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomWebhooks returns the webhooks of 60 random events in one repository.
func randomWebhooks(random *rand.Rand) []fakehub.Webhook {
	var network sandbox.Network
	network.Handle("pager.test", http.NotFoundHandler())
	hub := fakehub.New(network.Client())
	repo := hub.AddRepo("acme/shop", fakehub.Settings{Org: true})
	repo.SetRole("maintainer", fakehub.Owner)
	repo.SetRole("teammate", fakehub.Member)
	hook := hub.AddAppHook(fakehub.HookConfig{URL: "http://pager.test"})
	hook.SetMode(fakehub.Hold)

	who := func() string { return pick(random, "visitor", "passerby", "maintainer", "teammate", "stale[bot]") }
	person := func() string { return pick(random, "maintainer", "teammate") }
	text := func() string { return pick(random, "Hello", "cc @maintainer", "@teammate @acme/backend?", "") }
	issue, discussion := repo.OpenIssue(who(), "An issue", text()), repo.OpenDiscussion(who(), "A discussion", text())
	pull := repo.OpenPull(fakehub.PullSpec{By: who(), Title: "A change", Draft: random.IntN(2) == 0})
	update := repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: "Bump lib from 1 to 2"})
	runs := []*fakehub.Run{repo.StartRun(fakehub.RunSpec{})}
	alerts := []*fakehub.Alert{repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.CodeAlerts})}
	report := repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher"})
	thread := func() *fakehub.Issue { return pick(random, issue, pull.Issue, pull.Issue, update.Issue) }

	// Each comment brings the ways to change it. Its texts are numbered, so that no two are alike.
	var changes []func()
	versions := 0
	version := func() string {
		versions++
		return fmt.Sprintf("%s (%d)", text(), versions)
	}
	changeable := func(id int64, edit func(string, int64, string), remove func(string, int64)) {
		deleted := false
		changes = append(changes, func() {
			switch {
			case deleted:
			case remove != nil && random.IntN(3) == 0:
				remove(who(), id)
				deleted = true
			default:
				edit(who(), id, version())
			}
		})
	}
	comment := func() {
		in := thread()
		changeable(in.Comment(who(), version()), in.EditComment, in.DeleteComment)
	}
	change := func() { pick(random, changes...)() }
	comment()

	for range 60 {
		pick(random,
			comment, comment, change, change, change, change, change,
			func() { thread().Close(who()) },
			func() { thread().Reopen(who()) },
			func() { thread().Label(person(), pick(random, "bug", "autorelease: pending")) },
			func() { thread().Edit(who(), pick(random, "Bump lib from 1 to 3", "Renamed"), text()) },
			func() { thread().Assign(who(), person()) },
			func() { thread().Unassign(who(), person()) },
			func() { pick(random, pull, update).Push(who()) },
			func() { pull.SetDraft(who(), random.IntN(2) == 0) },
			func() { pull.RequestReview(who(), person()) },
			func() {
				id := pull.Review(who(), pick(random, fakehub.Approved, fakehub.ChangesRequested), text())
				changeable(id, pull.EditReview, nil)
			},
			func() {
				changeable(pull.ReviewComment(who(), version(), 0), pull.EditReviewComment, pull.DeleteReviewComment)
			},
			func() {
				changeable(discussion.Comment(who(), version(), 0), discussion.EditComment, discussion.DeleteComment)
			},
			func() { discussion.Close(who()) },
			func() { runs = append(runs, repo.StartRun(fakehub.RunSpec{})) },
			func() { pick(random, runs...).Finish(pick(random, "success", "failure", "failure", "cancelled")) },
			func() { pick(random, runs...).Rerun(person()) },
			func() {
				d := pick(random, runs...).AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
				pick(random, d.Approve, d.Reject, func(string) {})("maintainer")
			},
			func() {
				alerts = append(alerts, repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Severity: "critical"}))
			},
			func() { pick(random, alerts...).Fix() },
			func() { pick(random, alerts...).Reopen(person()) },
			func() { report.Publish(person()) },
			func() { repo.Rename(person(), pick(random, "acme/store", "acme/market")) },
		)()
	}
	return hook.TakeHeld()
}

var seconds = regexp.MustCompile(`(T\d\d:\d\d:\d)\dZ`)

// itemsAfter applies signals in order, storing each item in between as pager does.
func itemsAfter(t *testing.T, signals []item.Signal) map[item.ID]string {
	team := item.Team{{Telegram: 1, GitHub: "maintainer"}, {Telegram: 2, GitHub: "teammate"}}
	stored := map[item.ID]string{}
	for _, s := range signals {
		var it item.Item
		if text, ok := stored[s.ID()]; ok {
			if err := json.Unmarshal([]byte(text), &it); err != nil {
				t.Fatal(err)
			}
		}
		text, err := json.Marshal(it.Apply(s, team))
		if err != nil {
			t.Fatal(err)
		}
		stored[s.ID()] = string(text)
	}
	return stored
}

func TestTheSameSignalsInAnyOrderAnyNumberOfTimesGiveTheSameItem(t *testing.T) {
	seeds := []uint64{107, 158, 211, 360} // in these a comment is deleted from a list that is full
	for seed := range *seedCount {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			var signals []item.Signal
			var webhooks []fakehub.Webhook
			synctest.Test(t, func(*testing.T) { // which times tie must depend on the seed alone
				time.Sleep(time.Duration(seed) * time.Second)
				webhooks = randomWebhooks(random)
			})
			for _, w := range webhooks {
				if seed%2 == 1 { // a coarse clock makes many times tie
					w.Payload = seconds.ReplaceAll(w.Payload, []byte("${1}0Z"))
				}
				d, err := github.Parse(w.Event, w.Payload)
				if err != nil {
					t.Fatal(err)
				}
				// A signal with a lookup key only prompts a question to GitHub.
				signals = append(signals, slices.DeleteFunc(d.Signals, func(s item.Signal) bool { return s.LookupKey != "" })...)
			}
			want := itemsAfter(t, signals)
			for range 4 {
				mixed := slices.Clone(signals)
				for range len(signals) / 2 {
					mixed = append(mixed, pick(random, signals...))
				}
				random.Shuffle(len(mixed), func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })
				got := itemsAfter(t, mixed)
				for _, id := range slices.Sorted(maps.Keys(want)) {
					if got[id] != want[id] {
						t.Fatalf("in another order:\n%s\nin GitHub's order:\n%s", got[id], want[id])
					}
				}
			}
		})
	}
}

func TestAnIDIsAnIAndFifteenHexDigitsOfTheSubjectAlone(t *testing.T) {
	id := item.ThreadID(item.KindIssue, 42, 7)
	renamed := item.Signal{Kind: item.KindIssue, Repo: item.Repo{ID: 42, Name: "any/name"}}
	renamed.Thread = &item.Thread{Number: 7}
	wellFormed := regexp.MustCompile(`^i[0-9a-f]{15}$`).MatchString(string(id))
	if !wellFormed || renamed.ID() != id || item.ThreadID(item.KindIssue, 4, 27) == id {
		t.Errorf("ids: %s, %s", id, renamed.ID())
	}
}

func TestALongRedStreakIsBounded(t *testing.T) {
	var it item.Item
	for n := range int64(3 * item.KeptRedAttempts) {
		run := item.Run{ID: n + 1, Number: n + 1, Attempt: 1, Result: item.Failed, Default: true, At: time.Unix(n, 0)}
		it = it.Apply(item.Signal{Kind: item.KindWorkflow, Facts: item.Facts{Workflow: item.WorkflowAfter(1, "main", run)}}, nil)
	}
	if got := len(it.Workflow.Streak); got != item.KeptRedAttempts || it.Status(time.Now()) != item.StatusOpen {
		t.Errorf("%d failures are kept, and it is %s", got, it.Status(time.Now()))
	}
}
