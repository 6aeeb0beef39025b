package show

import (
	"context"
	"time"
)

// How long calls get after a shutdown. Cutting off a send that Telegram has
// taken would mean a second card after the restart.
const (
	lastCalls          = 5 * time.Second
	lastScheduledCalls = 1500 * time.Millisecond // the schedule waits two seconds for an item
)

// outlast returns a context that ends d after ctx does.
func outlast(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(d, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
