package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox"
)

func post(ctx context.Context, n *sandbox.Network, url string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader("body"))
	if err != nil {
		return "", err
	}
	req.Header.Set("X-Note", "note")
	resp, err := n.Client().Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return fmt.Sprint(resp.StatusCode, " ", string(body)), err
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.WriteHeader(http.StatusCreated)
	fmt.Fprintf(w, "%s %s %s %s %s", r.Method, r.Host, r.RequestURI, r.Header.Get("X-Note"), body)
}

func TestRequestsReachTheirHostWhileItIsUp(t *testing.T) {
	var n sandbox.Network
	n.Handle("a.test", http.HandlerFunc(echo))
	n.Handle("b.test", http.NotFoundHandler())
	n.Down("a.test")
	for _, url := range []string{"https://a.test/", "https://unknown.test/"} {
		if _, err := post(t.Context(), &n, url); !errors.Is(err, sandbox.ErrRefused) {
			t.Errorf("%s: got %v", url, err)
		}
	}
	n.Up("a.test")
	if got, err := post(t.Context(), &n, "https://a.test/x%2Fy?q=1"); got != "201 POST a.test /x%2Fy?q=1 note body" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAbortingHandlerBreaksTheConnection(t *testing.T) {
	var n sandbox.Network
	n.Handle("a.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	if _, err := post(t.Context(), &n, "https://a.test/"); !errors.Is(err, sandbox.ErrBroken) {
		t.Errorf("got %v", err)
	}
}

func TestDeadlineEndsTheRequestAndItsHandler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which fails if the handler is left waiting
		var n sandbox.Network
		n.Handle("a.test", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if _, err := post(ctx, &n, "https://a.test/"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
