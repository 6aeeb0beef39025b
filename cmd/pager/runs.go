package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/terminal"
	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/telegram"
)

type runsCmd struct {
	List  runsListCmd  `cmd:"" help:"List background runs, the newest first."`
	Show  runsShowCmd  `cmd:"" help:"Show a run's steps and their failed attempts."`
	Stop  runsStopCmd  `cmd:"" help:"Stop a run."`
	Retry runsRetryCmd `cmd:"" help:"Retry a failed run or a failed clean-up, from the step that failed."`
}

func (runsCmd) Help() string { return example("pager runs list --status failed") }

type runsListCmd struct {
	Flow   string `help:"Only this flow's runs, such as merge or redeliver."`
	Key    string `help:"Only runs with this key: an item's id, or a delivery's GUID."`
	Status string `help:"Only runs that are queued, working, sleeping, stopping, succeeded, failed or stopped."`
	Limit  uint   `default:"100" help:"How many to list, 1000 at most."`
	After  string `help:"List the next page: give the last id of the previous one." placeholder:"ID"`
	jsonFlag
}

func (runsListCmd) Help() string { return example("pager runs list --flow redeliver --status failed") }

func (c runsListCmd) Run(in invocation) error {
	status := flow.Status(strings.ToLower(strings.TrimSpace(c.Status)))
	if status != "" && !slices.Contains(flow.Statuses(), status) {
		return usageError{fmt.Errorf("--status %q is not one of %s", c.Status, flow.Statuses())}
	}
	query := url.Values{
		"flow":   {c.Flow},
		"key":    {c.Key},
		"status": {string(status)},
		"after":  {c.After},
		"limit":  {fmt.Sprint(c.Limit)},
	}
	runs, err := callAPI[[]flow.Summary](in, http.MethodGet, "/api/runs?"+query.Encode())
	if err != nil {
		return err
	}
	return printResult(in, c.jsonFlag, runs, func() {
		heading := []string{"ID", "FLOW", "KEY", "STATUS", "CREATED", "ERROR"}
		printTable(in.stdout, runs, "No runs.", heading, func(r flow.Summary) []string {
			return []string{r.ID, r.Flow, r.Key, string(r.Status), localTime(r.Created), telegram.Cut(errorText(r), 80)}
		})
	})
}

// runArgs holds the arguments of the commands that are about one run.
type runArgs struct {
	ID string `arg:"" help:"The run's id."`
	jsonFlag
}

type (
	runsShowCmd  struct{ runArgs }
	runsStopCmd  struct{ runArgs }
	runsRetryCmd struct{ runArgs }
)

func (runsShowCmd) Help() string  { return example("pager runs show ID") }
func (runsStopCmd) Help() string  { return example("pager runs stop ID") }
func (runsRetryCmd) Help() string { return example("pager runs retry ID") }

func (c runsShowCmd) Run(in invocation) error  { return c.call(in, http.MethodGet, "") }
func (c runsStopCmd) Run(in invocation) error  { return c.call(in, http.MethodPost, "/stop") }
func (c runsRetryCmd) Run(in invocation) error { return c.call(in, http.MethodPost, "/retry") }

func (c runArgs) call(in invocation, method, action string) error {
	id := strings.ToLower(strings.TrimSpace(c.ID))
	if strings.Trim(id, ".") == "" { // "", "." and ".." would change the request's path
		return usageError{fmt.Errorf(`%q is not a run's id; "pager runs list" shows them`, c.ID)}
	}
	run, err := callAPI[flow.Detail](in, method, "/api/runs/"+url.PathEscape(id)+action)
	if err != nil {
		return err
	}
	return printResult(in, c.jsonFlag, run, func() { printRun(in.stdout, run) })
}

func printRun(w io.Writer, run flow.Detail) {
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(w, "%-8s %s\n", name, terminal.Printable(value))
		}
	}
	field("Run", run.ID)
	field("Flow", run.Flow)
	field("Key", run.Key)
	field("Status", string(run.Status))
	field("Created", localTime(run.Created))
	field("Wakes", localTime(run.Wakes))
	field("Ended", localTime(run.Ended))
	field("Result", string(run.Output))
	field("Error", errorText(run.Summary))
	if web.ActionFailed(run) {
		fmt.Fprintln(w, web.PressAgainAdvice)
	}
	printTries(w, run.FailedTries)
	for _, step := range run.Steps {
		fmt.Fprintf(w, "\n%s: %s", terminal.Printable(step.Name), step.Status)
		if !step.Ended.IsZero() {
			fmt.Fprint(w, " at ", localTime(step.Ended))
		} else if !step.Until.IsZero() {
			fmt.Fprint(w, " until ", localTime(step.Until))
		}
		fmt.Fprintln(w)
		printTries(w, step.FailedTries)
	}
}

func printTries(w io.Writer, tries []flow.FailedTry) {
	for i, try := range tries {
		fmt.Fprintf(w, "  try %d failed at %s: %s\n", i+1, localTime(try.At), terminal.Printable(failureText(&try.Failure)))
	}
}

// errorText says why a run failed or was stopped, and why its clean-up failed if it did.
func errorText(run flow.Summary) string {
	if run.OnStopError == nil {
		return failureText(run.Error)
	}
	cleanUp := "its clean-up failed: " + failureText(run.OnStopError)
	if run.Error == nil {
		return cleanUp
	}
	return cleanUp + "; it was stopped by " + failureText(run.Error)
}

func failureText(f *flow.Failure) string {
	if f == nil {
		return ""
	}
	return f.Name + ": " + f.Message
}
