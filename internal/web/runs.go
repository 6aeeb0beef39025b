package web

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
)

// PressAgain is the advice for a run of which [FailedAtItsAction] holds.
const PressAgain = "Its card shows this outcome, and a retry would not change it. To try again, press the button on the card."

// FailedAtItsAction reports whether a run failed because its action on GitHub was
// not done, or may not have been. A retry would only replay that outcome.
func FailedAtItsAction(run flow.Detail) bool {
	return run.Status == flow.Failed && run.Error != nil && retry.WasReported(run.Error.Message)
}

func (api API) retry(id string) error {
	run, err := api.Engine.Inspect(id)
	if err != nil {
		return err
	}
	if FailedAtItsAction(run) {
		return fmt.Errorf("%w. %s", flow.ErrCannotRetry, PressAgain)
	}
	return api.Engine.Retry(id)
}

type runPage struct {
	flow.Detail
	Advice      string // in place of Retry
	DoubleClick bool   // the press that led here was ignored
}

func (s *site) runPage(r *http.Request) (runPage, error) {
	run, err := s.run(r)
	page := runPage{Detail: run, DoubleClick: r.URL.Query().Has("twice")}
	if FailedAtItsAction(run) {
		page.Advice = PressAgain
	}
	return page, err
}

// runHandler shows a run, and takes the presses of its buttons.
func (s *site) runHandler() http.HandlerFunc {
	show := view(s, "run", s.runPage)
	var guard clickGuard
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			show(w, r)
			return
		}
		id, how := r.PathValue("id"), r.PostFormValue("do")
		ignored, err := guard.once(id, func() error { return s.change(id, how) })
		switch {
		case err != nil:
			s.fail(w, r, err)
		case ignored:
			seeOther(w, r, r.URL.EscapedPath()+"?twice")
		default:
			seeOther(w, r, r.URL.EscapedPath())
		}
	}
}

func (s *site) change(run, how string) error {
	switch how {
	case "stop":
		// A second stop would end the run's clean-up, which a page left open must not.
		if now, err := s.Engine.Inspect(run); err != nil || now.Status == flow.Stopping {
			return err
		}
		return s.Engine.Stop(run)
	case "retry":
		return s.retry(run)
	default:
		return fmt.Errorf("%w: a run can only be told to stop or retry", errRequest)
	}
}

// A clickGuard makes a double click one click. Otherwise a run that fails
// again at once would be retried twice, and any other would show a refusal.
type clickGuard struct {
	mu  sync.Mutex
	run string
	at  time.Time
}

// once calls change, unless the run has only just been changed.
func (g *clickGuard) once(run string, change func() error) (ignored bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if run == g.run && time.Since(g.at) < item.DoubleTap {
		return true, nil
	}
	if err := change(); err != nil {
		return false, err
	}
	g.run, g.at = run, time.Now()
	return false, nil
}
