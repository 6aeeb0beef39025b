package schedule

import (
	"context"
	"errors"
	"math"
	"net/http"
	"sync"
)

// ItemCalls is how many network calls one item may make, including fallbacks and
// redirects. An item starts only if its run has at least this many calls left.
const ItemCalls = 8

// [Transport] returns these errors when it refuses to send a request.
var (
	// ErrOutOfCalls means that the item has made its [ItemCalls] calls. An item that
	// returns this error has failed. To avoid that, check [CallsLeft] before a call.
	ErrOutOfCalls = errors.New("the item has used all its network calls")
	// ErrAbandoned means that the item has returned or timed out, so the schedule no
	// longer waits for it.
	ErrAbandoned = errors.New("the schedule has moved on from the item")
)

// Transport returns a transport that counts each request against the item in the
// request's context, and sends it through next. If next is nil, it uses
// [http.DefaultTransport].
//
// A request that belongs to no item is not counted, so one client can serve both the
// schedule and the rest of the program. Wrap a transport only once, or each request
// counts twice.
func Transport(next http.RoundTripper) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return countingTransport{next: next}
}

type countingTransport struct{ next http.RoundTripper }

func (t countingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	counter := counterOf(req.Context())
	if counter == nil {
		return t.next.RoundTrip(req)
	}
	if err := counter.add(); err != nil {
		if req.Body != nil {
			req.Body.Close() // a RoundTripper must close the body, even when it fails
		}
		return nil, err
	}
	return t.next.RoundTrip(req)
}

// Uncounted returns a child of ctx whose calls count against no item. It is for work
// that many items share, such as getting an access token.
func Uncounted(ctx context.Context) context.Context { return withCounter(ctx, nil) }

// CallsLeft returns how many more calls the item in ctx may make. Outside an
// item it returns [math.MaxInt32].
func CallsLeft(ctx context.Context) int {
	if c := counterOf(ctx); c != nil {
		return c.left()
	}
	return math.MaxInt32
}

type counterKey struct{}

func withCounter(ctx context.Context, c *callCounter) context.Context {
	return context.WithValue(ctx, counterKey{}, c)
}

func counterOf(ctx context.Context) *callCounter {
	c, _ := ctx.Value(counterKey{}).(*callCounter)
	return c
}

// A callCounter counts one item's network calls.
type callCounter struct {
	mu     sync.Mutex
	calls  int
	closed bool
}

// add counts one call, or returns the reason why it may not be made.
func (c *callCounter) add() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return ErrAbandoned
	case c.calls == ItemCalls:
		return ErrOutOfCalls
	}
	c.calls++
	return nil
}

func (c *callCounter) left() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return 0
	}
	return ItemCalls - c.calls
}

// close refuses all further calls and returns how many were made.
func (c *callCounter) close() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	return c.calls
}
