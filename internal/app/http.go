package app

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// drainTime is how long requests under way get once pager is told to stop.
const drainTime = 5 * time.Second

// NewTransport returns the transport for calls to GitHub and Telegram.
func NewTransport() http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16
	// All calls to a host share one HTTP/2 connection. Pings find out when it is dead.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 20 * time.Second}
	return transport
}

// ServeListener answers HTTP requests until ctx ends, and then lets those under way finish.
func ServeListener(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	listener = capConnections(server, listener, log)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		return server.Close() // what was not acknowledged will be redelivered
	}
	return nil
}
