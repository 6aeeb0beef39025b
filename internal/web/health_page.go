package web

import (
	"net/http"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
	"github.com/pager/pager/schedule"
)

// listedFailures is how many failed runs, and how many of the schedule's failures, the page lists.
const listedFailures = 5

type healthPage struct {
	health.Report
	Week             week
	Runs             []schedule.Outcome
	NewestFailedRuns []runRow
	Failures         []scheduleFailure
	MoreFailures     int
}

// A scheduleFailure is work of the schedule that has failed.
type scheduleFailure struct {
	schedule.Failure
	Doing   string
	Subject subject
	Ongoing bool // its last try failed, and it is still due
}

func (s *server) healthPage(*http.Request) (healthPage, error) {
	state := s.dashboard.Schedule()
	page := healthPage{Report: s.dashboard.Report(), Runs: state.History}
	page.Week = newWeek(page.History, state.Stretches, s.now())

	// Health must be shown while the store fails, which the report then says. The names
	// of the items and the failed runs are left out.
	page.Failures = s.dashboard.scheduleFailures(state)
	page.MoreFailures = max(0, len(state.Failing)-listedFailures)
	page.NewestFailedRuns, _ = s.dashboard.newestFailedRuns()
	return page, nil
}

func (s *server) now() time.Time { return time.Now().In(s.zone()) }

// scheduleFailures returns the newest work that is failing or, if there is none, the last failure.
func (api API) scheduleFailures(state schedule.State) []scheduleFailure {
	failures := state.Failing[:min(len(state.Failing), listedFailures)]
	if len(failures) == 0 && state.Failure != nil {
		failures = []schedule.Failure{*state.Failure}
	}
	var rows []scheduleFailure
	for _, failure := range failures {
		row := scheduleFailure{Failure: failure, Doing: stepWords(failure.Step), Ongoing: len(state.Failing) > 0}
		row.Subject, _ = api.subjectOf(failure.Item)
		rows = append(rows, row)
	}
	return rows
}

func (api API) newestFailedRuns() ([]runRow, error) {
	runs, err := api.listRuns(flow.Query{Status: flow.Failed, Limit: listedFailures})
	if err != nil {
		return nil, err
	}
	return api.runRows(runs)
}

// stepWords says what a step of the schedule does.
func stepWords(name string) string {
	if words, known := stepsInWords[name]; known {
		return words
	}
	return "the step “" + name + "”"
}

var stepsInWords = map[string]string{
	"later":        "bringing back a card that is due",
	"jobs":         "ending a job that never answered",
	"texts":        "following up a message to the control repository",
	"reports":      "reminding of a vulnerability report",
	"tokens":       "checking a token",
	"renames":      "renaming a topic",
	"behind":       "updating a card",
	"redeliveries": "looking for missed webhooks",
	"sweep":        "deleting what has expired",
}
