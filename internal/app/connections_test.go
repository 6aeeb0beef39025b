package app

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// servePipes serves handler in a bubble, and returns a function that connects
// to it, sends a text and lets a millisecond pass.
func servePipes(t *testing.T, handler http.HandlerFunc) (connect func(sent string) net.Conn) {
	ctx, stop := context.WithCancel(t.Context())
	listener, served := make(pipeListener), make(chan error)
	go func() { served <- ServeListener(ctx, listener, handler, slog.New(slog.DiscardHandler)) }()
	t.Cleanup(func() {
		stop()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return func(sent string) net.Conn {
		client, conn := net.Pipe()
		t.Cleanup(func() { client.Close() })
		listener <- conn
		go send(client, sent)
		time.Sleep(time.Millisecond)
		return client
	}
}

// send ignores errors, since the server may close a connection before it has read everything.
func send(conn net.Conn, text string) { _, _ = io.WriteString(conn, text) }

// answerOn returns the status of the next answer, or 0 if the connection was closed.
func answerOn(conn net.Conn) int {
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0
	}
	defer res.Body.Close()
	return res.StatusCode
}

const (
	wholePost = "POST / HTTP/1.1\r\nHost: pager\r\nContent-Length: 2\r\n\r\n{}"
	wholeGet  = "GET / HTTP/1.1\r\nHost: pager\r\n\r\n"
)

func TestAtTheCapTheSlowestConnectionGoesAndWorkUnderWayStays(t *testing.T) {
	for name, slow := range map[string]string{
		"slow headers":  wholeGet[:20],
		"a slow body":   strings.TrimSuffix(wholePost, "}"),
		"never reading": wholeGet,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				connect := servePipes(t, func(w http.ResponseWriter, r *http.Request) {
					if body, _ := io.ReadAll(r.Body); string(body) == "{}" {
						time.Sleep(time.Second)
					} else if r.Method == http.MethodGet {
						_, _ = w.Write(make([]byte, 1<<16))
					}
				})
				working := connect(wholePost)
				slowest := connect(slow)
				next := connect(wholeGet[:20])
				for range maxConnections - 3 {
					connect("")
				}
				began := time.Now()
				status := answerOn(connect("HEAD" + wholeGet[3:]))
				if status != http.StatusOK || time.Since(began) > time.Millisecond {
					t.Errorf("the new connection got %d after %v", status, time.Since(began))
				}
				if status := answerOn(slowest); status != 0 || time.Since(began) > time.Millisecond {
					t.Errorf("the slowest connection got %d after %v, want it dropped at once", status, time.Since(began))
				}
				if _, err := io.WriteString(next, "H"); err != nil {
					t.Errorf("a second connection was dropped: %v", err)
				}
				if status := answerOn(working); status != http.StatusOK {
					t.Errorf("the request being worked on got %d", status)
				}
			})
		})
	}
}

func TestOnlyHeaderLinesAreCountedAndEachRequestAfresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		connect := servePipes(t, func(w http.ResponseWriter, r *http.Request) {
			if _, err := io.ReadAll(r.Body); err != nil {
				w.WriteHeader(http.StatusBadRequest)
			}
		})
		request := func(headers int) string {
			return "POST / HTTP/1.1\r\nHost: pager\r\nContent-Length: 9000\r\n" +
				strings.Repeat("Header: "+strings.Repeat("x", 50)+"\r\n", headers) + "\r\n" + strings.Repeat("\n", 9000)
		}
		conn := connect(request(150))
		first := answerOn(conn)
		go send(conn, request(150))
		if second := answerOn(conn); first != http.StatusOK || second != http.StatusOK {
			t.Errorf("two requests with 150 headers got %d and %d", first, second)
		}
		if status := answerOn(connect(request(500))); status != http.StatusBadRequest {
			t.Errorf("a request with 500 headers got %d", status)
		}
	})
}

// A pipeListener hands out connections in memory, which leave a bubble's clock running.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error { close(l); return nil }

func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
