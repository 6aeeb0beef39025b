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
	List  runsListCmd  `cmd:"" help:"List runs, the newest first."`
	Show  runsShowCmd  `cmd:"" help:"Show a run's steps and their failed tries."`
	Stop  runsStopCmd  `cmd:"" help:"Stop a run."`
	Retry runsRetryCmd `cmd:"" help:"Take up a failed run again, from the step that failed."`
}

func (runsCmd) Help() string { return example("pager runs list --status failed") }

type runsListCmd struct {
	Flow   string `help:"Only this flow's runs, such as merge or redeliver."`
	Key    string `help:"Only those about this key: an item's id, or a delivery's GUID."`
	Status string `help:"Only those that are queued, working, sleeping, stopping, succeeded, failed or stopped."`
	Limit  uint   `default:"100" help:"How many to list, 1000 at most."`
	After  string `help:"Go on after this run, the last of the list before." placeholder:"ID"`
	jsonFlag
}

func (runsListCmd) Help() string { return example("pager runs list --flow redeliver --status failed") }

func (c runsListCmd) Run(in invocation) error {
	status := flow.Status(strings.ToLower(strings.TrimSpace(c.Status)))
	if status != "" && !slices.Contains(flow.Statuses(), status) {
		return usageError{fmt.Errorf("--status %q is not one of %s", c.Status, flow.Statuses())}
	}
	query := url.Values{"flow": {c.Flow}, "key": {c.Key}, "status": {string(status)}, "after": {c.After}, "limit": {fmt.Sprint(c.Limit)}}
	runs, err := callAPI[[]flow.Summary](in, http.MethodGet, "/api/runs?"+query.Encode())
	if err != nil {
		return err
	}
	return report(in, c.jsonFlag, runs, func() {
		table(in.stdout, runs, "No runs.", []string{"ID", "FLOW", "KEY", "STATUS", "CREATED", "ERROR"}, func(r flow.Summary) []string {
			return []string{r.ID, r.Flow, r.Key, string(r.Status), clock(r.Created), telegram.Cut(failure(r.Error), 80)}
		})
	})
}

// oneRun is the arguments of the commands that are about one run.
type oneRun struct {
	ID string `arg:"" help:"The run's id."`
	jsonFlag
}

type (
	runsShowCmd  struct{ oneRun }
	runsStopCmd  struct{ oneRun }
	runsRetryCmd struct{ oneRun }
)

func (runsShowCmd) Help() string  { return example("pager runs show ID") }
func (runsStopCmd) Help() string  { return example("pager runs stop ID") }
func (runsRetryCmd) Help() string { return example("pager runs retry ID") }

func (c runsShowCmd) Run(in invocation) error  { return c.do(in, http.MethodGet, "") }
func (c runsStopCmd) Run(in invocation) error  { return c.do(in, http.MethodPost, "/stop") }
func (c runsRetryCmd) Run(in invocation) error { return c.do(in, http.MethodPost, "/retry") }

func (c oneRun) do(in invocation, method, verb string) error {
	id := strings.ToLower(strings.TrimSpace(c.ID))
	if strings.Trim(id, ".") == "" { // it would not be a segment of the path
		return usageError{fmt.Errorf(`%q is not a run's id; "pager runs list" shows them`, c.ID)}
	}
	run, err := callAPI[flow.Detail](in, method, "/api/runs/"+url.PathEscape(id)+verb)
	if err != nil {
		return err
	}
	return report(in, c.jsonFlag, run, func() { printRun(in.stdout, run) })
}

func printRun(w io.Writer, run flow.Detail) {
	for _, field := range [][2]string{
		{"Run", run.ID}, {"Flow", run.Flow}, {"Key", run.Key}, {"Status", string(run.Status)},
		{"Created", clock(run.Created)}, {"Wakes", clock(run.Wakes)}, {"Ended", clock(run.Ended)},
		{"Result", string(run.Output)}, {"Error", failure(run.Error)},
	} {
		if field[1] != "" {
			fmt.Fprintf(w, "%-8s %s\n", field[0], terminal.Printable(field[1]))
		}
	}
	if web.ActionFailed(run) {
		fmt.Fprintln(w, web.PressAgainAdvice)
	}
	printTries(w, run.FailedTries)
	for _, step := range run.Steps {
		fmt.Fprintf(w, "\n%s: %s", terminal.Printable(step.Name), step.Status)
		if !step.Ended.IsZero() {
			fmt.Fprint(w, " at ", clock(step.Ended))
		} else if !step.Until.IsZero() {
			fmt.Fprint(w, " until ", clock(step.Until))
		}
		fmt.Fprintln(w)
		printTries(w, step.FailedTries)
	}
}

func printTries(w io.Writer, tries []flow.FailedTry) {
	for i, try := range tries {
		fmt.Fprintf(w, "  try %d failed at %s: %s\n", i+1, clock(try.At), terminal.Printable(failure(&try.Failure)))
	}
}

func failure(f *flow.Failure) string {
	if f == nil {
		return ""
	}
	return f.Name + ": " + f.Message
}
