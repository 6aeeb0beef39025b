package act

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// rerun tells by the run's attempt whether an earlier try went through.
func (w work) rerun(ctx context.Context) (string, error) {
	shown := w.Workflow.Failing()
	return "", w.do(ctx, "rerun", func(ctx context.Context, gh line) error {
		run, err := gh.Run(ctx, gh.repo, shown.ID)
		if err != nil {
			return err
		}
		if run.Attempt <= shown.Attempt {
			err = gh.Rerun(ctx, gh.repo, shown)
			if flow.Repeated(ctx) && github.HasStatus(err, http.StatusForbidden) && strings.Contains(err.Error(), "already running") {
				return nil
			}
			return err
		}
		run.Name, run.Default = shown.Name, shown.Default
		facts := item.Facts{Workflow: item.WorkflowAfter(w.Workflow.ID, w.Workflow.Branch, run.Run)}
		if err := w.learn(item.Signal{Kind: w.Kind, Repo: gh.repo, Facts: facts}); err != nil || flow.Repeated(ctx) {
			return err
		}
		return refusal("somebody has already run it again")
	})
}

// decide approves or rejects a deployment.
func (w work) decide(ctx context.Context) (string, error) {
	d := *w.Deployment
	person, _ := w.Policy().Team.InChat(w.Action.By.ID)
	decision := item.Review{Certain: true, How: "approved", By: person.GitHub}
	if w.Action.Button == item.Reject {
		decision.How = "rejected"
	}
	ended := func(gh line, end item.Review) error {
		end.Attempt, end.At = d.Wait.Attempt, d.Wait.At
		d.End = end
		return w.learn(item.Signal{Kind: w.Kind, Repo: gh.repo, Facts: item.Facts{Deployment: &d}, Asked: true})
	}
	return "", w.do(ctx, "decide", func(ctx context.Context, gh line) error {
		key := flow.IdempotencyKey(ctx)[:12]
		if flow.Repeated(ctx) {
			if decided, err := gh.Decided(ctx, gh.repo, d.Run.ID, key); err != nil {
				return err
			} else if decided {
				return ended(gh, decision)
			}
		}
		run, err := gh.Run(ctx, gh.repo, d.Run.ID)
		if err != nil {
			return err
		}
		switch gate, err := gh.Gate(ctx, gh.repo, d); {
		case err != nil:
			return err
		case gate == nil:
			return cmp.Or(ended(gh, item.Review{}), error(refusal("it is no longer waiting for a review")))
		case run.Attempt != d.Wait.Attempt:
			return errChanged
		case !gate.MayDecide:
			return refusal("GitHub does not let them review it: they are not among its reviewers, or it is their own")
		default:
			if err := gh.Decide(ctx, gh.repo, d.Run.ID, *gate, decision.How, key); err != nil {
				return err
			}
			return ended(gh, decision)
		}
	})
}
