package card

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func workflowTitle(it item.Item) string { return it.Workflow.Newest.Name + " on " + it.Workflow.Branch }

func workflowFace(v view) face {
	w := v.Workflow
	f := face{icon: "🔴", about: runName(w.Red) + " " + name(runResults[w.Red.Result])}
	if !w.IsRed() && w.Green.Result != item.Passed {
		f.settled = "It is no longer on GitHub"
		return f
	}
	if !w.IsRed() {
		f.about, f.settled = runName(w.Green)+" passed", "Green again at "+change(w.Green)
		return f
	}
	f.lines = []telegram.HTML{change(w.Red)}
	if jobs := w.FailedJobs(); jobs != nil {
		for _, job := range jobs.Failed {
			f.lines = append(f.lines, "✗ "+telegram.Link(v.Repo.Link(job.URL), text(job.Name, 80))+lead(" › ", text(job.Step, 80)))
		}
		f.lines = append(f.lines, more(len(jobs.Failed), jobs.Count))
	}
	f.lines = append(f.lines, v.streak())
	if w.Newest.Result == item.Running && w.Newest.Number >= w.Red.Number {
		f.lines = append(f.lines, "🟡 Now running: "+runName(w.Newest))
	}
	return f
}

func (v view) streak() telegram.HTML {
	streak := v.Workflow.Streak
	since := "Red since " + when(streak[0].At, v.policy)
	if len(streak) == 1 {
		return since
	}
	if len(streak) == item.KeptRedAttempts {
		since += " or earlier"
	}
	return telegram.Format("%s: %s in %s",
		since, count(len(streak), "failure", "failures"), span(streak[len(streak)-1].At.Sub(streak[0].At)))
}

func runName(r item.Run) telegram.HTML {
	if r.Attempt > 1 {
		return name(fmt.Sprintf("run %d, attempt %d", r.Number, r.Attempt))
	}
	return name(fmt.Sprint("run ", r.Number))
}

// change names the commit that a run is of.
func change(r item.Run) telegram.HTML {
	return commit(r.Commit) + lead(" ", text(r.Message, 100)) + lead(" — ", name(r.Author))
}

func askRerun(v view, _ *item.Prompt) telegram.HTML {
	return sure("Rerun %s of %s in %s?", runName(v.Workflow.Failing()), name(v.Workflow.Red.Name), v.target())
}
