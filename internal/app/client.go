package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// ErrNoServer says that there is no pager to ask. [Client.Call] then falls back on the store itself.
var ErrNoServer = errors.New("no pager is running here, or it is a standby")

// An APIError is an answer from pager's API other than 200 OK.
type APIError struct {
	StatusCode int
	Message    string
}

func (e *APIError) Error() string { return e.Message }

// A Client is how a command reaches the records. It calls the API of the pager that
// runs on the data folder or, if there is none, the same API on the store itself.
type Client struct {
	// Config needs only what [config.LoadLocal] gives.
	Config *config.Config
	// LoadConfig returns all the settings, for answers that depend on the rules. If
	// it fails, those answers do without.
	LoadConfig func() (*config.Config, error)
	Log        *slog.Logger
}

// Call makes a request to the API, and decodes its JSON answer into answer.
func (c Client) Call(ctx context.Context, method, path string, answer any) error {
	if err := c.prepare(); err != nil {
		return err
	}
	decode := func(body io.Reader) error { return json.NewDecoder(body).Decode(answer) }
	err := c.callServer(ctx, method, path, decode)
	if errors.Is(err, ErrNoServer) {
		return c.callStore(ctx, method, path, decode)
	}
	return err
}

// prepare fails if pager has never run, so that a command does not make an empty store.
func (c Client) prepare() error {
	if c.Config.Database == "" {
		if _, err := os.Stat(storePath(c.Config)); err != nil {
			return fmt.Errorf("there is no data in %s: pager has not run yet, or keeps it elsewhere (see PAGER_DATA)", c.Config.Data)
		}
	}
	return c.Config.PrepareData()
}

func (c Client) callServer(ctx context.Context, method, path string, read func(io.Reader) error) error {
	url := RunningURL(c.Config)
	if url == "" {
		return ErrNoServer
	}
	return c.send(ctx, localTransport(), method, url+path, read)
}

func (c Client) callStore(ctx context.Context, method, path string, read func(io.Reader) error) error {
	open := changeStore
	if method == http.MethodGet {
		open = readStore
	}
	db, err := open(ctx, c.Config)
	if err != nil {
		return err
	}
	defer db.Close()
	api := web.API{Records: records.New(db, c.Log), Engine: flow.New(db, flow.Config{Logger: c.Log}), Policy: c.policy}
	return c.send(ctx, inProcess{api.Handler(c.Config.Admin.Token.Reveal())}, method, "http://store"+path, read)
}

func (c Client) policy() item.Policy {
	cfg, err := c.LoadConfig()
	if err != nil {
		return item.Policy{}
	}
	return policyOf(cfg, "")
}

// send passes the body of a 200 OK to read, and makes an error of any other answer.
func (c Client) send(ctx context.Context, via http.RoundTripper, method, url string, read func(io.Reader) error) error {
	req, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.Config.Admin.Token.Reveal())
	res, err := via.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("ask the running pager: %w", err)
	}
	defer res.Body.Close()
	switch res.StatusCode {
	case http.StatusOK:
		return read(res.Body)
	case http.StatusServiceUnavailable:
		return ErrNoServer
	}
	text, _ := io.ReadAll(io.LimitReader(res.Body, 1000))
	return &APIError{StatusCode: res.StatusCode, Message: strings.TrimSpace(string(text))}
}

// inProcess is a transport that calls a handler, with no network between.
type inProcess struct{ handler http.Handler }

func (t inProcess) RoundTrip(req *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	t.handler.ServeHTTP(answer, req)
	return answer.Result(), nil
}
