package schedule

import (
	"context"
	"errors"
	"math"
	"net/http"
	"sync"
)

// ItemCalls is how many network calls one item may make, its fallbacks and
// redirects included. An item starts only while its run has this many left.
const ItemCalls = 8

// The errors with which [Transport] refuses a request. Nothing was sent.
var (
	// ErrOutOfCalls means that the item has made its [ItemCalls] calls. An
	// item that returns it has failed; ask [CallsLeft] first to avoid that.
	ErrOutOfCalls = errors.New("the item has used all its network calls")
	// ErrAbandoned means that the schedule has moved on from the item.
	ErrAbandoned = errors.New("the schedule has moved on from the item")
)

// Transport returns a transport that counts each request against the item in
// the request's context, and sends it through next. Requests that belong to no
// item pass uncounted, so one client can serve the schedule and everything
// else. Wrap a transport only once. Nil means [http.DefaultTransport].
func Transport(next http.RoundTripper) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return transport{next}
}

type transport struct{ next http.RoundTripper }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if m := meterOf(req.Context()); m != nil {
		if err := m.count(); err != nil {
			if req.Body != nil {
				req.Body.Close() // a RoundTripper must, even when it fails
			}
			return nil, err
		}
	}
	return t.next.RoundTrip(req)
}

// Uncounted returns a context whose calls belong to no item, for work that
// many items share, such as minting a token. It ends when ctx does.
func Uncounted(ctx context.Context) context.Context { return withMeter(ctx, nil) }

// CallsLeft returns how many more calls the item in ctx may make. Outside an
// item it returns [math.MaxInt32].
func CallsLeft(ctx context.Context) int {
	if m := meterOf(ctx); m != nil {
		return m.left()
	}
	return math.MaxInt32
}

type meterKey struct{}

func withMeter(ctx context.Context, m *meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

func meterOf(ctx context.Context) *meter {
	m, _ := ctx.Value(meterKey{}).(*meter)
	return m
}

// A meter counts one item's calls.
type meter struct {
	mu     sync.Mutex
	calls  int
	closed bool
}

func (m *meter) count() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.closed:
		return ErrAbandoned
	case m.calls == ItemCalls:
		return ErrOutOfCalls
	}
	m.calls++
	return nil
}

func (m *meter) left() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return 0
	}
	return ItemCalls - m.calls
}

// close refuses all further calls and returns how many were made.
func (m *meter) close() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
	return m.calls
}
