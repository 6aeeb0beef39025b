package item_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pager/pager/item"
)

func TestWhatFailedDecidesHowLoudlyItPages(t *testing.T) {
	const urgent, ordinary, silent, nothing = item.LevelUrgent, item.LevelPage, item.LevelSilent, item.LevelDrop
	onMain := func(event string, result item.RunResult) item.Run {
		return item.Run{Default: true, Event: event, Result: result}
	}
	deployment := func(stage item.Stage, result item.RunResult) item.Run { return item.Run{Stage: stage, Result: result} }
	for _, c := range []struct {
		name string
		run  item.Run
		want item.Level
	}{
		{"a push to the default branch", onMain("push", item.Failed), urgent},
		{"a run that could not start", onMain("push", item.StartupFailure), urgent},
		{"a job that passed its time limit", onMain("push", item.TimedOut), urgent},
		{"a run for a tag", item.Run{Tag: "v1.0.0", Event: "push", Result: item.Failed}, urgent},
		{"a run for a release", item.Run{Tag: "v1.0.0", Event: "release", Result: item.Failed}, urgent},
		{"a production deployment", deployment(item.StageProduction, item.Failed), urgent},
		{"an outside check on the default branch", onMain("", item.Failed), urgent},

		{"a scheduled run", onMain("schedule", item.Failed), ordinary},
		{"a nightly job that passed its time limit", onMain("schedule", item.TimedOut), ordinary},
		{"a dispatched run", onMain("workflow_dispatch", item.Failed), ordinary},
		{"a run that an issue started", onMain("issues", item.Failed), ordinary},
		{"a run that a comment started", onMain("issue_comment", item.Failed), ordinary},
		{"a deployment to staging", deployment(item.StageOther, item.Failed), ordinary},
		{"a run that was cancelled for no known reason", onMain("push", item.Cancelled), ordinary},

		{"a job of Dependabot's", item.Run{Default: true, Dynamic: true, Event: "dynamic", Result: item.Failed}, silent},

		{"a preview", deployment(item.StagePreview, item.Failed), nothing},
		{"a run whose deployment was rejected", onMain("push", item.Rejected), nothing},
		{"a rejected deployment", deployment(item.StageProduction, item.Rejected), nothing},
		{"a run that a person or a newer run cancelled", onMain("push", item.Stopped), nothing},
		{"a run on another branch", item.Run{Event: "push", Result: item.Failed}, nothing},
		{"a pass", onMain("push", item.Passed), nothing},
	} {
		if got := c.run.Level(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAnEnvironmentIsJudgedByItsFlagsAndThenByItsName(t *testing.T) {
	for want, names := range map[item.Stage][]string{
		item.StageProduction: {"production", "Production – shop", "prod-eu1", "eu_prod"},
		item.StageOther:      {"staging", "pre-production", "preprod", "non-prod", "products", "github-pages"},
		item.StagePreview:    {"Preview", "Preview – shop", "pr-12", "shop-pr12", "review/new-cart"},
	} {
		for _, name := range names {
			if got := item.StageOf(name, false, false); got != want {
				t.Errorf("%q: got %q, want %q", name, got, want)
			}
		}
	}
	if item.StageOf("live", true, false) != item.StageProduction || item.StageOf("prod-copy", false, true) != item.StagePreview {
		t.Error("a flag does not overrule the name")
	}
}

func fails(w item.Workflow, run item.Run) step {
	return func(s *story) {
		run.ID, run.Number, run.Attempt = 101, 1, 1
		run.Result = item.Failed
		run.At = s.now
		signal := w.After(run).Signal(item.Repo{})
		s.apply(signal.Kind, signal.Facts)
	}
}

func TestRunsAndTheAnswersAboutThemGiveTheSameStreakInAnyOrder(t *testing.T) {
	w := item.Workflow{ID: 3, Branch: "main"}
	run := func(number int64, result item.RunResult, update string) item.Run {
		return item.Run{
			ID: number, Number: number, Attempt: 1, Result: result, At: time.Unix(number, 0).UTC(),
			Default: true, Dynamic: update != "", Update: update,
		}
	}
	for name, c := range map[string]struct {
		facts []*item.Workflow
		red   int64 // the one run that is left in the streak
	}{
		"inquiries": {red: 3, facts: []*item.Workflow{
			w.After(run(1, item.Cancelled, "")), w.After(run(2, item.Passed, "")),
			w.After(run(3, item.Cancelled, "")), w.Answer(run(3, item.Cancelled, "")), w.Answer(run(3, item.TimedOut, "")),
			w.After(run(4, item.Failed, "")), w.Answer(run(4, item.Rejected, "")),
			w.Answer(run(5, item.Cancelled, "")), w.Answer(run(5, item.Stopped, "")),
		}},
		"Dependabot's updates": {red: 1, facts: []*item.Workflow{
			w.After(run(1, item.Failed, "npm")), w.After(run(2, item.Failed, "docker")),
			w.After(run(3, item.Passed, "docker")), w.After(run(4, item.Passed, "pip")),
		}},
	} {
		results := map[string]bool{}
		random := rand.New(rand.NewPCG(1, 2))
		for range 200 {
			var it item.Item
			for _, i := range random.Perm(2 * len(c.facts)) {
				it = it.Apply(c.facts[i/2].Signal(item.Repo{}), nil)
			}
			if streak := it.Workflow.Streak; len(streak) != 1 || streak[0].RunID() != c.red {
				t.Fatalf("%s: the streak is %v, want only run %d", name, streak, c.red)
			}
			text, _ := json.Marshal(it)
			results[string(text)] = true
		}
		if len(results) != 1 {
			t.Errorf("%s: the order made %d different items", name, len(results))
		}
	}
}
