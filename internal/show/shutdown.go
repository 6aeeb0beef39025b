package show

import (
	"context"
	"errors"
	"time"
)

// How long calls to Telegram may go on once pager is stopping. Cutting off a send that
// Telegram has accepted would mean a second card after the restart.
const (
	runGracePeriod  = 5 * time.Second
	stepGracePeriod = 1500 * time.Millisecond // the schedule waits two seconds for an item
)

// errStopping keeps a new send from beginning in a grace period, which might end before it does.
var errStopping = errors.New("pager is stopping")

// beforeGraceKey is the key of the context that a grace period extends.
type beforeGraceKey struct{}

// isInGracePeriod reports whether ctx goes on only so that calls under way can end.
func isInGracePeriod(ctx context.Context) bool {
	original, extended := ctx.Value(beforeGraceKey{}).(context.Context)
	return extended && original.Err() != nil
}

// withGracePeriod returns a context that ends a grace period after ctx does.
func withGracePeriod(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithValue(context.WithoutCancel(ctx), beforeGraceKey{}, ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
