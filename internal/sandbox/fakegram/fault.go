package fakegram

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Fault makes some calls go wrong.
type Fault struct {
	Method string            // empty matches every method, getUpdates too
	When   func(Params) bool // nil matches every call; may use the server's accessors
	Times  int               // how many calls it applies to; 0 means until it is cleared
	Effect Effect
}

// Effect is what a [Fault] does to a call. Unless it says otherwise, the call
// is not performed.
type Effect func(ctx context.Context, perform func() *reply) *reply

// Refuse answers with an error. The description is whole, such as
// "Bad Request: TOPIC_CLOSED".
func Refuse(code int, description string) Effect { return replyWith(refuse(code, description)) }

// Flood answers 429 with a retry_after of wait, rounded up to seconds.
func Flood(wait time.Duration) Effect { return replyWith(flood(wait)) }

// BadGateway answers 502 with an HTML page.
func BadGateway() Effect {
	return replyWith(&reply{code: http.StatusBadGateway, page: "<html><body><h1>502 Bad Gateway</h1></body></html>"})
}

// Hang gives no answer until the request's context ends.
func Hang() Effect {
	return func(ctx context.Context, _ func() *reply) *reply {
		<-ctx.Done()
		return &reply{}
	}
}

// LoseAnswer performs the call and then breaks the connection.
func LoseAnswer() Effect {
	return func(_ context.Context, perform func() *reply) *reply {
		perform()
		return &reply{}
	}
}

// After performs the call once wait has returned, even if the caller has given
// up by then. Wait may sleep, block until the test lets it go or use the
// server; its context is the request's.
func After(wait func(context.Context)) Effect {
	return func(ctx context.Context, perform func() *reply) *reply {
		wait(ctx)
		answer := perform()
		if ctx.Err() != nil {
			return &reply{} // nobody is left to hear it
		}
		return answer
	}
}

func replyWith(r *reply) Effect {
	return func(context.Context, func() *reply) *reply { return r }
}

type activeFault struct {
	Fault
	matched int
}

// Inject applies f to calls that arrive from now on, so not to a long poll that
// is already waiting, and returns a function that clears it. Of the faults
// that match a call, the oldest applies.
func (s *Server) Inject(f Fault) (remove func()) {
	defer s.change()()
	active := &activeFault{Fault: f}
	s.faults = append(s.faults, active)
	return func() {
		defer s.change()()
		s.faults = slices.DeleteFunc(s.faults, func(other *activeFault) bool { return other == active })
	}
}

// ClearFaults clears every fault. Calls that hang go on hanging.
func (s *Server) ClearFaults() {
	defer s.change()()
	s.faults = nil
}

// matchFault returns the effect of the first fault that applies to a call, or nil.
func (s *Server) matchFault(method string, p Params) Effect {
	unlock := s.lock()
	faults := slices.Clone(s.faults)
	unlock()
	for _, f := range faults {
		if f.matches(method, p) && s.countFault(f) {
			return f.Effect
		}
	}
	return nil
}

// matches is called without the lock, since When may use the server.
func (f *activeFault) matches(method string, p Params) bool {
	if f.Method != "" && !strings.EqualFold(f.Method, method) {
		return false
	}
	return f.When == nil || f.When(p)
}

// countFault counts a matching call, and reports whether the fault still applies.
func (s *Server) countFault(f *activeFault) bool {
	defer s.lock()()
	f.matched++
	return f.Times == 0 || f.matched <= f.Times
}
