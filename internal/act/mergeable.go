package act

import (
	"cmp"
	"context"
	"errors"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// mergeable returns a pull request's present checks, or the reason not to merge it.
func mergeable(ctx context.Context, gh line, pull github.Pull) (item.Checks, error) {
	if err := unblocked(pull, flow.Try(ctx)); err != nil {
		return item.Checks{}, err
	}
	return gh.Checks(ctx, gh.repo, pull.Code.Head)
}

// unblocked refuses what only an administrator's token could merge, as well as
// what none could. GitHub works the state out after it is first asked for.
func unblocked(pull github.Pull, try int) error {
	unknown := "GitHub has not worked out whether it can be merged"
	switch state := cmp.Or(pull.State, "unknown"); {
	case pull.Page.Ended != "":
		return refusal("it is closed")
	case pull.Page.Draft || state == "draft":
		return refusal("it is a draft")
	case state == "dirty":
		return refusal("it has conflicts")
	case state == "blocked":
		return refusal("it is blocked by a rule of its branch, such as a required review or check")
	case state == "behind":
		return refusal("a rule of its branch wants it brought up to date first")
	case state == "unknown" && try < actionTries/2+1:
		return errors.New(unknown)
	case state == "unknown":
		return refusal(unknown)
	default:
		return nil
	}
}
