package card

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func workflowTitle(it item.Item) string {
	w := it.Workflow
	switch {
	case w.Newest.Dynamic:
		return "Dependabot's update jobs"
	case w.Branch == item.AllTags:
		return w.Newest.Name + " on " + cmp.Or(w.Red.Tag, w.Newest.Tag)
	default:
		return w.Newest.Name + " on " + w.Branch
	}
}

func statusTitle(it item.Item) string {
	w := it.Workflow
	if w.Environment != "" {
		return "Deployment to " + w.Environment
	}
	return w.Check + " on " + w.Branch
}

// workflowContent is also the content of a failed check or deployment.
func workflowContent(v view) content {
	w := v.item.Workflow
	c := content{icon: "🔴", subtitle: v.runResult(w.Red)}
	switch {
	case w.IsRed() && w.Red.Dynamic:
		return content{icon: "🔴", subtitle: "failed", lines: v.failedUpdateLines()}
	case w.IsRed():
		c.lines = v.redLines()
		if log, _ := v.item.FailureLog(); len(log.Lines) > 0 {
			c.notice = c.subtitle + ": " + oneLine(log.Lines[0], noticeWordsLength)
		}
	case w.Newest.Result.IsDeliberate(), w.Green.Result == "":
		c.subtitle = v.runResult(w.Newest)
	case w.Green.Result == item.Passed:
		c.subtitle = v.runResult(w.Green)
		c.resolution = "Green again at " + commitLine(w.Green)
		if w.IsFlaky() {
			c.resolution += "\n🎲 Flaky: the same commit passed on a rerun"
		}
	default:
		c.resolution = "It is no longer on GitHub"
	}
	return c
}

// runResult says how a run ended. A check or a deployment has no number to be called by.
func (v view) runResult(r item.Run) telegram.HTML {
	if v.item.Kind == item.KindStatus {
		return name(runResults[r.Result])
	}
	return runName(r) + " " + name(runResults[r.Result])
}

// failedUpdateLines links to the newest failure of each of Dependabot's updates that fails.
func (v view) failedUpdateLines() (lines []telegram.HTML) {
	const most = 5
	listed := map[string]bool{}
	for _, red := range slices.Backward(v.item.Workflow.Streak) {
		if !listed[red.Update] && len(lines) < most {
			url := fmt.Sprint(v.item.Repo.URL, "/actions/runs/", red.RunID())
			lines = append(lines, "✗ "+telegram.Link(url, oneLine(cmp.Or(red.Update, "An update"), 80)))
		}
		listed[red.Update] = true
	}
	return append(lines, andMore(len(lines), len(listed)), v.streakLine())
}

func (v view) redLines() []telegram.HTML {
	w := v.item.Workflow
	lines := []telegram.HTML{commitLine(w.Red)}
	if jobs := w.FailedJobs(); jobs != nil {
		log, _ := v.item.FailureLog()
		quoted := slices.IndexFunc(jobs.Failed, func(job item.Job) bool { return job.Name == log.Job })
		for i, job := range jobs.Failed {
			link := telegram.Link(v.item.Repo.Link(job.URL), oneLine(job.Name, 80))
			lines = append(lines, "✗ "+link+prefixed(" › ", oneLine(job.Step, 80)))
			if i == quoted {
				lines = append(lines, logQuote(log))
			}
		}
		lines = append(lines, andMore(len(jobs.Failed), jobs.Count))
	}
	lines = append(lines, v.streakLine())
	if first := w.FirstBreak(); first.Commit != "" && first.Commit != w.Red.Commit {
		lines = append(lines, "First red at "+shortSHA(first.Commit)+prefixed(" — ", name(first.Culprit())))
	}
	isRunning := w.Newest.Result == item.Running && w.Newest.Number >= w.Red.Number
	if isRunning && v.item.Kind == item.KindWorkflow {
		lines = append(lines, "🟡 Now running: "+runName(w.Newest))
	}
	return lines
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
	if v.item.Kind == item.KindPull {
		return boldQuestion("Rerun the failed jobs of %s at %s?", v.target(), shortSHA(v.item.Thread.Refs.Head))
	}
	w := v.item.Workflow
	return boldQuestion("Rerun %s of %s in %s?", runName(w.Failing()), name(w.Red.Name), v.target())
}
