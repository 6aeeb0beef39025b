package act

import (
	"cmp"
	"context"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

func (w work) close(ctx context.Context) (string, error) {
	return "", w.do(ctx, "close", func(ctx context.Context, gh line) error {
		if w.Kind == item.KindPull {
			if pull, err := w.shownPull(ctx, gh); err != nil || pull.Page.Ended == item.Closed {
				return err
			} else if pull.Page.Ended != "" {
				return refusal("it is already merged")
			}
		} else if flow.Repeated(ctx) {
			signals, err := gh.Read(ctx, w.in(gh))
			if err != nil || len(signals) > 0 && signals[0].Thread.Page.Ended != "" {
				return cmp.Or(err, w.learn(signals...))
			}
		}
		closed, err := gh.Close(ctx, w.in(gh))
		if err != nil {
			return err
		}
		return w.learn(closed)
	})
}

func (w work) comment(ctx context.Context) (string, error) {
	return "", w.do(ctx, "post", func(ctx context.Context, gh line) error {
		say := github.Comment{Text: w.Action.Text, Root: w.Action.Root, Key: flow.IdempotencyKey(ctx)}
		if flow.Repeated(ctx) {
			say.Since = w.Action.At
		}
		if _, own := w.Credential(w.Action.By.ID); !own {
			person, _ := w.Policy().Team.InChat(w.Action.By.ID)
			say.For = cmp.Or(person.GitHub, "a-teammate")
			// In a code span the name can mention nobody and link to nothing.
			name := strings.NewReplacer("`", "'", "\n", " ").Replace(cmp.Or(person.GitHub, w.Action.By.Name))
			say.Text += "\n\n— written by `" + name + "`"
		}
		posted, err := gh.Comment(ctx, w.in(gh), say)
		if err != nil {
			return err
		}
		return w.learn(posted...)
	})
}
