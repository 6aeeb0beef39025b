package card

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func workflowTitle(it item.Item) string { return it.Workflow.Newest.Name + " on " + it.Workflow.Branch }

func workflowContent(v view) content {
	w := v.item.Workflow
	c := content{icon: "🔴", subtitle: runName(w.Red) + " " + name(runResults[w.Red.Result])}
	if !w.IsRed() && w.Green.Result != item.Passed {
		c.resolution = "It is no longer on GitHub"
		return c
	}
	if !w.IsRed() {
		c.subtitle = runName(w.Green) + " passed"
		c.resolution = "Green again at " + commitLine(w.Green)
		return c
	}
	c.lines = []telegram.HTML{commitLine(w.Red)}
	if jobs := w.FailedJobs(); jobs != nil {
		for _, job := range jobs.Failed {
			link := telegram.Link(v.item.Repo.Link(job.URL), oneLine(job.Name, 80))
			c.lines = append(c.lines, "✗ "+link+prefixed(" › ", oneLine(job.Step, 80)))
		}
		c.lines = append(c.lines, andMore(len(jobs.Failed), jobs.Count))
	}
	c.lines = append(c.lines, v.streakLine())
	if w.Newest.Result == item.Running && w.Newest.Number >= w.Red.Number {
		c.lines = append(c.lines, "🟡 Now running: "+runName(w.Newest))
	}
	return c
}

// streakLine says how long the workflow has been failing, and how often it has.
func (v view) streakLine() telegram.HTML {
	streak := v.item.Workflow.Streak
	since := "Red since " + formatTime(streak[0].At, v.policy)
	if len(streak) == 1 {
		return since
	}
	if len(streak) == item.KeptRedAttempts {
		since += " or earlier"
	}
	length := streak[len(streak)-1].At.Sub(streak[0].At)
	return telegram.Format("%s: %s in %s", since, count(len(streak), "failure", "failures"), formatDuration(length))
}

func runName(r item.Run) telegram.HTML {
	if r.Attempt > 1 {
		return name(fmt.Sprintf("run %d, attempt %d", r.Number, r.Attempt))
	}
	return name(fmt.Sprint("run ", r.Number))
}

// commitLine names the commit that a run is of.
func commitLine(r item.Run) telegram.HTML {
	return shortSHA(r.Commit) + prefixed(" ", oneLine(r.Message, 100)) + prefixed(" — ", name(r.Author))
}

func askRerun(v view, _ *item.Prompt) telegram.HTML {
	w := v.item.Workflow
	return boldQuestion("Rerun %s of %s in %s?", runName(w.Failing()), name(w.Red.Name), v.target())
}
