// Package sandbox connects pager to stand-ins for the services it talks to.
// The stand-ins themselves are in the packages below this one.
//
// The package promises no stable API.
package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
)

// The ways a request on a [Network] fails without an answer.
var (
	ErrRefused = errors.New("connection refused") // the host is unknown or down, and saw nothing
	ErrBroken  = errors.New("connection broken")  // the handler ran and aborted
)

// Network is an [http.RoundTripper] that hands each request to the handler of
// its host. It opens no socket, so time keeps moving in a synctest bubble.
// Answers are not streamed: each arrives whole when its handler returns.
//
// The zero value is an empty network. It is safe for concurrent use.
type Network struct {
	mu    sync.Mutex
	hosts map[string]host
}

type host struct {
	handler http.Handler
	down    bool
}

// Handle serves name, a URL's host with its port if it has one, with h.
// It replaces any earlier handler.
func (n *Network) Handle(name string, h http.Handler) {
	n.change(name, func(target *host) { target.handler = h })
}

// Down makes new requests to name fail with [ErrRefused]. Those under way go on.
func (n *Network) Down(name string) { n.change(name, func(target *host) { target.down = true }) }

// Up undoes [Network.Down].
func (n *Network) Up(name string) { n.change(name, func(target *host) { target.down = false }) }

// Client returns a client whose requests travel on n.
func (n *Network) Client() *http.Client { return &http.Client{Transport: n} }

// RoundTrip returns the handler's answer, or the cause of the request's
// context if that ends first. A handler that panics with
// [http.ErrAbortHandler] gives [ErrBroken]; any other panic is not caught.
func (n *Network) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(context.Background()) // the caller's context values must not reach the handler
	defer cancel()
	in, err := asServerRequest(ctx, req)
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	to := n.hosts[req.URL.Host]
	n.mu.Unlock()
	if to.handler == nil || to.down {
		return nil, fmt.Errorf("dial %s: %w", req.URL.Host, ErrRefused)
	}

	answer := make(chan *http.Response, 1)
	go func() { answer <- serve(to.handler, in) }() //nolint:bodyclose // the caller closes it
	select {
	case <-req.Context().Done():
		return nil, context.Cause(req.Context())
	case resp := <-answer:
		if resp == nil {
			return nil, ErrBroken
		}
		resp.Request = req
		return resp, nil
	}
}

func (n *Network) change(name string, edit func(*host)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.hosts == nil {
		n.hosts = map[string]host{}
	}
	target := n.hosts[name]
	edit(&target)
	n.hosts[name] = target
}

// asServerRequest consumes req and returns it as a server would see it.
func asServerRequest(ctx context.Context, req *http.Request) (*http.Request, error) {
	var body bytes.Buffer
	if req.Body != nil {
		defer req.Body.Close()
		if _, err := io.Copy(&body, req.Body); err != nil {
			return nil, err
		}
	}
	if err := context.Cause(req.Context()); err != nil {
		return nil, err
	}
	in := httptest.NewRequestWithContext(ctx, req.Method, req.URL.RequestURI(), &body)
	in.Host = req.URL.Host
	in.Header = req.Header.Clone()
	return in, nil
}

// serve returns h's answer, or nil if h aborts.
func serve(h http.Handler, req *http.Request) *http.Response {
	defer func() {
		if v := recover(); v != nil && v != any(http.ErrAbortHandler) {
			panic(v)
		}
	}()
	rec := httptest.NewRecorder()
	h.ServeHTTP(rec, req)
	return rec.Result()
}
