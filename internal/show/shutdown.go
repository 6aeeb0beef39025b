package show

import (
	"context"
	"time"
)

// How long calls to Telegram may go on once pager is stopping. Cutting off a send that
// Telegram has accepted would mean a second card after the restart.
const (
	runGracePeriod  = 5 * time.Second
	stepGracePeriod = 1500 * time.Millisecond // the schedule waits two seconds for an item
)

// withGracePeriod returns a context that ends a grace period after ctx does.
func withGracePeriod(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
