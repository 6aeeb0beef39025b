package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

type runsPage struct {
	flow.Query
	Subject  subject // of the key that the list is filtered by
	Statuses []flow.Status
	Runs     []runRow
	Next     string
}

// A runRow is a run as lists show it.
type runRow struct {
	flow.Summary
	Subject     subject
	FailedTries int
	LastError   string // why it ended badly, or else why its last try failed
}

func (s *server) runsPage(r *http.Request) (runsPage, error) {
	query, err := runQuery(r, pageSize+1) // one more shows whether there is a next page
	if err != nil {
		return runsPage{}, err
	}
	runs, err := s.dashboard.listRuns(query)
	if err != nil {
		return runsPage{}, err
	}
	page := runsPage{Query: query, Statuses: flow.Statuses()}
	if len(runs) > pageSize {
		runs = runs[:pageSize]
		next := r.URL.Query()
		next.Set("after", runs[pageSize-1].ID)
		page.Next = "runs?" + next.Encode()
	}
	page.Subject, err = s.dashboard.subjectOf(query.Key)
	if err != nil {
		return runsPage{}, err
	}
	page.Runs, err = s.dashboard.runRows(runs)
	return page, err
}

func (api API) runRows(runs []flow.Summary) ([]runRow, error) {
	var rows []runRow
	for _, run := range runs {
		row, err := api.runRow(run)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (api API) runRow(run flow.Summary) (runRow, error) {
	about, err := api.subjectOf(run.Key)
	row := runRow{Summary: run, Subject: about}
	if run.Error != nil {
		row.LastError = run.Error.Message
	}
	if run.OnStopError != nil {
		row.LastError = "its clean-up failed: " + run.OnStopError.Message
	}
	if err != nil || run.Status == flow.Succeeded || about.Hidden {
		return row, err
	}
	detail, err := api.Engine.Inspect(run.ID)
	if _, damaged := errors.AsType[*store.DamagedError](err); damaged || errors.Is(err, flow.ErrNotFound) {
		return row, nil // the summary says that it is damaged, or it has just expired
	}
	if err != nil {
		return row, err
	}
	tries := failedTries(api.withoutPersonalData(detail))
	row.FailedTries = len(tries)
	if row.LastError == "" && len(tries) > 0 {
		row.LastError = tries[len(tries)-1].Message
	}
	return row, nil
}

// failedTries returns those of all a run's steps, the oldest first.
func failedTries(run flow.Detail) []flow.FailedTry {
	tries := slices.Clone(run.FailedTries)
	for _, step := range run.Steps {
		tries = append(tries, step.FailedTries...)
	}
	slices.SortStableFunc(tries, func(a, b flow.FailedTry) int { return a.At.Compare(b.At) })
	return tries
}

// flowWords says what a flow's runs do. The flow of an action has its button's name.
func flowWords(name string) string {
	if words, known := flowsInWords[name]; known {
		return words
	}
	return strings.ReplaceAll(name, "-", " ")
}

var flowsInWords = map[string]string{
	"away":              "end an absence",
	"digest":            "send a digest",
	"escalate":          "page whoever is on call",
	"handoff":           "hand over a shift",
	"details":           "read from GitHub",
	"evidence":          "read a failed job's log",
	"update-checks":     "read an update's checks",
	"prompt":            "read what a button needs from GitHub",
	"job":               "start a job",
	"merge-green":       "merge the green updates",
	"note":              "post a job's note",
	"notice":            "tell of a failed action",
	"notification-done": "mark a notification as done",
	"proposal":          "show a job's proposal",
	"react":             "react to a message",
	"recovered":         "settle a Trouble card",
	"redeliver":         "recover a missed webhook",
	"reply":             "answer in the chat",
	"retry":             "retry failed runs",
	"save-answer":       "save an answer",
	"text":              "pass a message to the control repository",
	"trouble":           "raise a Trouble card",
}

// statusWords returns the status of a run or a step as the pages say it.
func statusWords(status flow.Status) string {
	if status == flow.Sleeping {
		return "waiting"
	}
	return string(status)
}
