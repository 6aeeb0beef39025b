package flow

import (
	"context"
	"encoding/json"
	"runtime"
	"sync/atomic"
)

// costlyValue is the size from which encoding or decoding a value takes about a millisecond.
const costlyValue = 256 << 10

// A jsonLimiter keeps the runs of one flow from using every core to encode and decode large
// results. Hundreds of them at once would leave the store's writer waiting for the scheduler.
// A size is known only after encoding, so the limit applies from the flow's first large result.
type jsonLimiter struct {
	needed atomic.Bool
	places chan struct{}
}

func newJSONLimiter() *jsonLimiter {
	return &jsonLimiter{places: make(chan struct{}, max(runtime.GOMAXPROCS(0)-1, 1))}
}

// limitJSON calls code within the limit of the flow that ctx belongs to. code returns the
// size of the JSON that it handled.
func limitJSON(ctx context.Context, code func() (size int)) {
	l := scopeOf(ctx).pass.def.jsonLimiter
	if l.needed.Load() {
		select {
		case l.places <- struct{}{}:
			defer func() { <-l.places }()
		case <-ctx.Done(): // the result of a cancelled try is still worth saving
		}
	}
	if code() >= costlyValue {
		l.needed.Store(true)
	}
}

// encodeInRun is encode for the result of a step or a flow.
func encodeInRun[T any](ctx context.Context, what string, v T) (data json.RawMessage, err error) {
	limitJSON(ctx, func() int {
		data, err = encode(what, v)
		return len(data)
	})
	return data, err
}

// decodeInRun is decode for the result of a step.
func decodeInRun[T any](ctx context.Context, what string, data json.RawMessage) (v T, err error) {
	limitJSON(ctx, func() int {
		v, err = decode[T](what, data)
		return len(data)
	})
	return v, err
}
