package app

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxConnections bounds memory: a connection can hold 64 KB of headers and
	// 128 KB of a webhook's body, and more while they are being parsed.
	maxConnections = 256
	// connectionGrace is how long a new connection is safe from being dropped, so
	// that a flood cannot push a webhook out between two of its packets.
	connectionGrace = 50 * time.Millisecond
	// maxHeaderLines is needed because 64 KB of tiny headers take 1 MB once parsed.
	maxHeaderLines = 200
	// refusalLinger is how long a client gets to read a refusal while it is still sending.
	refusalLinger = 500 * time.Millisecond
)

// A cappedListener keeps at most maxConnections open. Under a plain limit, slow clients
// could hold them all and lock GitHub out. So at the cap it drops the connection that has
// kept pager waiting the longest, and accepts the new one. A request that has arrived
// whole is not dropped while its handler runs.
type cappedListener struct {
	net.Listener
	log      *slog.Logger
	closed   atomic.Bool
	warnedAt time.Time // only Accept uses it

	mu   sync.Mutex
	open map[*clientConn]bool
}

// capConnections returns the listener that server is to serve. It wraps the
// server's handler and sets its hooks, to learn what each connection is doing.
func capConnections(server *http.Server, listener net.Listener, log *slog.Logger) net.Listener {
	l := &cappedListener{Listener: listener, log: log, open: map[*clientConn]bool{}}
	server.Handler = trackRequests(server.Handler)
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		c := conn.(*clientConn)
		ctx, c.cancel = context.WithCancel(ctx)
		c.dropped = ctx.Done()
		return context.WithValue(ctx, clientConnKey{}, c)
	}
	server.ConnState = l.track
	return l
}

func (l *cappedListener) track(conn net.Conn, state http.ConnState) {
	c := conn.(*clientConn)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch state {
	case http.StateNew:
		l.open[c] = true
	case http.StateIdle:
		c.expectHeaders()
	case http.StateClosed:
		delete(l.open, c)
		close(c.ended)
	}
}

func (l *cappedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	for {
		slowest, full := l.slowest()
		switch {
		case !full:
			return &clientConn{Conn: conn, ended: make(chan struct{}), inHeaders: true}, nil
		case l.closed.Load():
			return nil, errors.Join(net.ErrClosed, conn.Close())
		case slowest == nil: // all are new, or being handled
			time.Sleep(connectionGrace / 10)
		default:
			l.drop(slowest)
		}
	}
}

func (l *cappedListener) Close() error {
	l.closed.Store(true)
	return l.Listener.Close()
}

// slowest returns the connection to drop if the cap is reached, or nil if none may be dropped.
func (l *cappedListener) slowest() (slowest *clientConn, full bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) < maxConnections {
		return nil, false
	}
	now := time.Now()
	var earliest time.Time
	for c := range l.open {
		since, droppable := c.droppable(now)
		if !droppable {
			continue
		}
		if slowest == nil || since.Before(earliest) {
			slowest = c
			earliest = since
		}
	}
	return slowest, true
}

// drop closes a connection and waits for its goroutine to let go of its memory.
// Without the wait, a busy machine would take in connections faster than it
// gets rid of them.
func (l *cappedListener) drop(c *clientConn) {
	if time.Since(l.warnedAt) > time.Minute {
		l.warnedAt = time.Now()
		l.log.Warn("Too many connections; dropping those that have been slow or idle the longest", "limit", maxConnections)
	}
	l.mu.Lock()
	delete(l.open, c)
	l.mu.Unlock()
	c.cancel()
	_ = c.Close() // it may be closed already
	select {
	case <-c.ended:
	case <-time.After(connectionGrace):
	}
}

type clientConnKey struct{}

// A clientConn knows whether pager is waiting for its client, and since when.
type clientConn struct {
	net.Conn
	cancel  context.CancelFunc // of its requests
	ended   chan struct{}      // closed once the server is done with it
	dropped <-chan struct{}    // closed once cancel has been called

	mu           sync.Mutex
	firstRead    time.Time
	waitingSince time.Time // the first read, or the latest write or change of handling
	handling     bool      // a handler has the whole request
	writing      bool
	inHeaders    bool
	headerLines  int
}

func (c *clientConn) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *clientConn) droppable(now time.Time) (waitingSince time.Time, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	isNew := c.firstRead.IsZero() || now.Sub(c.firstRead) < connectionGrace
	waitingForClient := !c.handling || c.writing
	return c.waitingSince, waitingForClient && !isNew
}

func (c *clientConn) expectHeaders() {
	c.update(func() {
		c.inHeaders = true
		c.headerLines = 0
	})
}

// setHandling also restarts the wait, since the client is not to blame for a handler's time.
func (c *clientConn) setHandling(handling bool) {
	c.update(func() {
		c.handling = handling
		c.waitingSince = time.Now()
	})
}

var errHeaderLines = errors.New("too many header lines")

func (c *clientConn) Read(p []byte) (int, error) {
	var tooMany bool
	c.update(func() {
		if c.firstRead.IsZero() {
			c.firstRead = time.Now()
			c.waitingSince = c.firstRead
		}
		tooMany = c.inHeaders && c.headerLines > maxHeaderLines
	})
	if tooMany {
		return 0, errHeaderLines
	}
	n, err := c.Conn.Read(p)
	c.update(func() { c.headerLines += bytes.Count(p[:n], []byte("\n")) })
	return n, err
}

func (c *clientConn) Write(p []byte) (int, error) {
	c.update(func() {
		c.writing = true
		c.waitingSince = time.Now()
	})
	defer c.update(func() { c.writing = false })
	return c.Conn.Write(p)
}

// CloseWrite is called by net/http when it refuses a request that it has not read whole.
// net/http would next sleep for half a second, so that the client sees the refusal. That
// sleep holds the request in memory, and dropping the connection cannot cut it short. So
// CloseWrite does the waiting itself, and then skips net/http's sleep with a panic that
// the server recovers from in silence.
func (c *clientConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok && tcp.CloseWrite() == nil {
		select {
		case <-c.dropped:
		case <-time.After(refusalLinger):
		}
	}
	panic(http.ErrAbortHandler)
}

// trackRequests marks a connection as being handled from the end of its
// request's body until the handler returns.
func trackRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := r.Context().Value(clientConnKey{}).(*clientConn)
		c.update(func() { c.inHeaders = false })
		defer c.setHandling(false)
		if r.Body == http.NoBody {
			c.setHandling(true)
		} else {
			r = r.WithContext(r.Context()) // a copy: the server goes on using the original's body
			r.Body = trackedBody{ReadCloser: r.Body, conn: c}
		}
		next.ServeHTTP(w, r)
	})
}

// A trackedBody tells its connection when it has been read to the end.
type trackedBody struct {
	io.ReadCloser
	conn *clientConn
}

func (b trackedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err == io.EOF {
		b.conn.setHandling(true)
	}
	return n, err
}
