package oncall

import (
	"context"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
)

// maxTries keeps a step trying for between four and a half and nine hours.
const maxTries = 21

// sendStep is a step that writes to a chat. If it fails for good, health shows what is wrong
// with that chat, so its error raises no trouble card.
func sendStep(ctx context.Context, name string, send func(context.Context) error) error {
	err := flow.Do(ctx, name, func(ctx context.Context) error { return retry.Classify(send(ctx)) })
	if err != nil {
		return retry.NotDone(retry.Reason(err))
	}
	return nil
}
