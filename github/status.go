package github

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// This file translates the three reports that make items of [item.KindStatus]: a commit
// status, a check run from outside Actions, and a deployment's status.

// A commitStatus is an entry of a listing, or the top level of a status event.
type commitStatus struct {
	ID          int64     `json:"id"`
	Context     string    `json:"context"`
	State       string    `json:"state"`
	Description string    `json:"description"`
	Target      string    `json:"target_url"`
	Created     timestamp `json:"created_at"`
}

type branch struct {
	Name   string
	Commit struct{ SHA string }
}

type deployment struct {
	ID          int64     `json:"id"`
	Commit      string    `json:"sha"`
	Environment string    `json:"environment"`
	Production  bool      `json:"production_environment"`
	Transient   bool      `json:"transient_environment"`
	Creator     user      `json:"creator"`
	Updated     timestamp `json:"updated_at"`
}

func (d deployment) stage() item.Stage { return item.StageOf(d.Environment, d.Production, d.Transient) }

type deploymentStatus struct {
	commitStatus        // all its fields but Context
	Environment  string `json:"environment"`
}

// resultOf reads a status's state or a check run's conclusion.
func resultOf(state string) item.RunResult {
	switch state {
	case "success":
		return item.Passed
	case "failure", "error":
		return item.Failed
	case "timed_out":
		return item.TimedOut
	case "pending", "queued", "waiting", "in_progress":
		return item.Running
	default:
		return item.Inconclusive
	}
}

// isDefaultHead reports whether a status event is about the default branch's head. The
// event lists the branches that contain its commit, each with its own head.
func (p *payload) isDefaultHead() bool {
	return slices.ContainsFunc(p.Branches, func(b branch) bool {
		return b.Name == p.Repository.DefaultBranch && b.Commit.SHA == p.Commit
	})
}

// defaultStatusSignals translates a commit status on the default branch.
func (p *payload) defaultStatusSignals(commit string, s commitStatus) []item.Signal {
	run := item.Run{ID: s.ID, Number: s.Created.Unix(), Result: resultOf(s.State), At: s.Created.Time, Commit: commit}
	return p.outsideCheckSignals(s.Context, run, item.Job{Name: s.Description, URL: s.Target})
}

// defaultCheckRunSignals translates a check run on the default branch. Check runs are
// ordered by their start, so that a slow one for an older commit overrules no newer one.
func (p *payload) defaultCheckRunSignals(k checkRun) []item.Signal {
	if k.fromActions() {
		return nil // its workflow has an item
	}
	run := item.Run{ID: k.ID, Number: k.Started.Unix(), Result: resultOf(k.Conclusion), At: k.Completed.Time, Commit: k.Head}
	return p.outsideCheckSignals(k.Name, run, item.Job{Name: k.Output.Title, URL: cmp.Or(k.Details, k.URL)})
}

func (p *payload) outsideCheckSignals(name string, run item.Run, details item.Job) []item.Signal {
	if name == "" || run.Result == item.Running || run.Result == item.Inconclusive {
		return nil
	}
	run.Default = true
	run.Name = truncate.Runes(name, 100)
	run.Commit = truncate.Runes(run.Commit, 64)
	run.URL = p.Repository.URL + "/commit/" + run.Commit
	return p.statusSignals(item.Workflow{Check: run.Name, Branch: p.Repository.DefaultBranch}, run, details)
}

// actionsRunPath matches the link that Actions gives its deployments' statuses.
var actionsRunPath = regexp.MustCompile(`/actions/runs/(\d+)`)

// deploymentResultSignals tells how far a deployment has come. Previews are not even
// stored, since each pull request may have an environment of its own.
func (p *payload) deploymentResultSignals() []item.Signal {
	d, s := p.Deployment, p.Status
	if d.Environment == "" || d.stage() == item.StagePreview || s.State == "inactive" {
		return nil
	}
	run := item.Run{
		ID: s.ID, Number: d.ID, Result: resultOf(s.State), At: s.Created.Time, Stage: d.stage(),
		Commit: truncate.Runes(d.Commit, 64), Actor: d.Creator.actor(""), URL: p.Repository.URL + "/deployments",
	}
	if match := actionsRunPath.FindStringSubmatch(s.Target); match != nil {
		run.ActionsRun, _ = strconv.ParseInt(match[1], 10, 64) // a number that is too long finds no run
	}
	w := item.Workflow{Environment: truncate.Runes(d.Environment, 255)}
	return p.statusSignals(w, run, item.Job{Name: s.Description, URL: s.Target})
}

// statusSignals returns the signal of one report. What a failure says of itself takes the
// place of its failed job, unless it has real jobs that can be read.
func (p *payload) statusSignals(w item.Workflow, run item.Run, details item.Job) []item.Signal {
	run.Attempt = 1
	facts := w.After(run)
	if facts.IsRed() {
		details.Name = truncate.Runes(cmp.Or(details.Name, "Details"), 200)
		if !strings.HasPrefix(details.URL, "https://") || len(details.URL) > 500 {
			details.URL = run.URL
		}
		facts.Jobs = item.JobsOf(run, []item.Job{details})
	}
	return []item.Signal{facts.Signal(p.Repository.repo())}
}
