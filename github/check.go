package github

import "github.com/pager/pager/item"

// checkFields are the payload's fields for the events that tell of checks.
type checkFields struct {
	Suite struct {
		Head string `json:"head_sha"`
	} `json:"check_suite"`
	CheckRun checkRun `json:"check_run"`

	// These are of a status event.
	commitStatus
	Commit   string   `json:"sha"`
	Branches []branch `json:"branches"`
}

func (p *payload) checkSuiteSignals() []item.Signal {
	return []item.Signal{checksChangedSignal(p.Repository.repo(), p.Suite.Head, nil)}
}

// checkRunSignals ignores the jobs of Actions unless they fail. A run can have hundreds,
// and the workflow_run event already tells when it starts and ends.
func (p *payload) checkRunSignals() []item.Signal {
	if p.CheckRun.fromActions() && outcomeOf(p.CheckRun.Conclusion) != checkFailed {
		return nil
	}
	signals := []item.Signal{checksChangedSignal(p.Repository.repo(), p.CheckRun.Head, nil)}
	if branch := p.CheckRun.Suite.Branch; branch != "" && branch == p.Repository.DefaultBranch {
		signals = append(signals, p.defaultCheckRunSignals(p.CheckRun)...)
	}
	return signals
}

func (p *payload) commitStatusSignals() []item.Signal {
	signals := []item.Signal{checksChangedSignal(p.Repository.repo(), p.Commit, nil)}
	if p.isDefaultHead() {
		signals = append(signals, p.defaultStatusSignals(p.Commit, p.commitStatus)...)
	}
	return signals
}

// A checkRun is a job of Actions, or a check by another app.
type checkRun struct {
	ID         int64                  `json:"id"`
	Name       string                 `json:"name"`
	Head       string                 `json:"head_sha"`
	Conclusion string                 `json:"conclusion"` // empty until it ends
	URL        string                 `json:"html_url"`
	Details    string                 `json:"details_url"`
	Started    timestamp              `json:"started_at"`
	Completed  timestamp              `json:"completed_at"`
	Output     struct{ Title string } `json:"output"`
	Suite      struct {
		ID     int64  `json:"id"`
		Branch string `json:"head_branch"` // only in a webhook, and null for a fork's
	} `json:"check_suite"`
	App struct {
		ID   int64  `json:"id"`
		Slug string `json:"slug"`
	} `json:"app"`
}

func (r checkRun) fromActions() bool { return r.App.Slug == "github-actions" }

// A checkOutcome is a check's result, in the four classes that a card shows.
type checkOutcome int

const (
	checkPending checkOutcome = iota
	checkPassed
	checkSkipped // it did not pass, but does not block a merge
	checkFailed
)

// outcomeOf reads the conclusion of a check run or a workflow run, or the state
// of a commit status.
func outcomeOf(conclusion string) checkOutcome {
	switch conclusion {
	case "success":
		return checkPassed
	case "neutral", "skipped":
		return checkSkipped
	case "", "pending", "action_required":
		return checkPending
	default:
		return checkFailed
	}
}
