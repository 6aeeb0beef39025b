package act

import (
	"cmp"
	"context"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/item"
)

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
