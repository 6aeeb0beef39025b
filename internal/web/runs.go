package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
)

// PressAgainAdvice is the advice for a run for which [ActionFailed] is true.
const PressAgainAdvice = "Its card shows this outcome, and a retry would not change it. To try again, press the button on the card."

// ActionFailed reports whether a run failed because its action on GitHub was
// not done, or may not have been. A retry would only replay that outcome.
func ActionFailed(run flow.Detail) bool {
	return run.Status == flow.Failed && run.Error != nil && retry.WasReported(run.Error.Message)
}

// listRuns returns a page of runs. The failed ones include stopped runs whose clean-up
// failed, because those need a retry too.
func (api API) listRuns(q flow.Query) ([]flow.Summary, error) {
	runs, err := api.Engine.Runs(q)
	if err != nil || q.Status != flow.Failed {
		return runs, err
	}
	q.Status = flow.Stopped
	q.OnStopFailed = true
	stopped, err := api.Engine.Runs(q)
	runs = append(runs, stopped...)
	slices.SortFunc(runs, func(a, b flow.Summary) int { return strings.Compare(b.ID, a.ID) })
	return runs[:min(len(runs), q.Limit, flow.MaxPage)], err
}

func (api API) retry(id string) error {
	run, err := api.Engine.Inspect(id)
	if err != nil {
		return err
	}
	if ActionFailed(run) {
		return fmt.Errorf("%w. %s", flow.ErrCannotRetry, PressAgainAdvice)
	}
	return api.Engine.Retry(id)
}

type runPage struct {
	flow.Detail
	Subject     subject
	Advice      string // shown in place of the Retry button
	DoubleClick bool   // the click that led here was ignored
}

func (s *server) runPage(r *http.Request) (runPage, error) {
	run, err := s.dashboard.run(r)
	if err != nil {
		return runPage{}, err
	}
	page := runPage{Detail: run, DoubleClick: r.URL.Query().Has("twice")}
	page.Subject, err = s.dashboard.subjectOf(run.Key)
	if ActionFailed(run) {
		page.Advice = PressAgainAdvice
	}
	return page, err
}

// runHandler shows a run, and handles its Stop and Retry buttons.
func (s *server) runHandler() http.HandlerFunc {
	show := pageHandler(s, "run", s.runPage)
	var guard clickGuard
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			show(w, r)
			return
		}
		id := r.PathValue("id")
		action := r.PostFormValue("do")
		ignored, err := guard.once(id, func() error { return s.stopOrRetry(id, action) })
		switch {
		case err != nil:
			s.renderError(w, r, err)
		case ignored:
			seeOther(w, r, r.URL.EscapedPath()+"?twice")
		default:
			seeOther(w, r, r.URL.EscapedPath())
		}
	}
}

func (s *server) stopOrRetry(id, action string) error {
	switch action {
	case "stop":
		run, err := s.dashboard.Engine.Inspect(id)
		if err != nil {
			return err
		}
		// A second Stop would abort the run's clean-up. A page that was left open
		// still shows the button, so ignore it.
		if run.Status == flow.Stopping {
			return nil
		}
		return s.dashboard.Engine.Stop(id)
	case "retry":
		return s.dashboard.retry(id)
	default:
		return fmt.Errorf("%w: a run can only be told to stop or retry", errBadRequest)
	}
}

// A clickGuard ignores the second click of a double click. Without it, a run that
// fails again at once would be retried twice, and any other would show an error.
type clickGuard struct {
	mu      sync.Mutex
	lastRun string
	lastAt  time.Time
}

// once calls change, unless the run has only just been changed.
func (g *clickGuard) once(run string, change func() error) (ignored bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if run == g.lastRun && time.Since(g.lastAt) < item.DoubleTap {
		return true, nil
	}
	if err := change(); err != nil {
		return false, err
	}
	g.lastRun = run
	g.lastAt = time.Now()
	return false, nil
}
