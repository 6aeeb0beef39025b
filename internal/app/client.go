package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// errNoServer sends a command to the store itself.
var errNoServer = errors.New("no pager is running here, or it is a standby")

// loadForCommand returns the settings of a command that needs the records.
func loadForCommand(in invocation) (*config.Config, error) {
	cfg, err := config.LoadLocal(in.config, in.environ)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(storePath(cfg)); err != nil && cfg.Database == "" {
		return nil, fmt.Errorf("there is no data in %s: pager has not run yet, or keeps it elsewhere (see PAGER_DATA)", cfg.Data)
	}
	return cfg, cfg.PrepareData()
}

// ask calls the API of the running pager or, if there is none, the same API on
// the store itself.
func ask[T any](in invocation, method, path string) (answer T, err error) {
	cfg, err := loadForCommand(in)
	if err != nil {
		return answer, err
	}
	decode := func(body io.Reader) error { return json.NewDecoder(body).Decode(&answer) }
	if err = askServer(in, cfg, method, path, decode); errors.Is(err, errNoServer) {
		err = askStore(in, cfg, method, path, decode)
	}
	return answer, err
}

func askServer(in invocation, cfg *config.Config, method, path string, read func(io.Reader) error) error {
	url := runningURL(cfg)
	if url == "" {
		return errNoServer
	}
	return call(in, direct(), cfg, method, url+path, read)
}

func askStore(in invocation, cfg *config.Config, method, path string, read func(io.Reader) error) error {
	open := openStore
	if method == http.MethodGet {
		open = readStore
	}
	db, err := open(in.ctx, cfg)
	if err != nil {
		return err
	}
	defer db.Close()
	log := slog.New(slog.NewTextHandler(in.stderr, nil))
	api := web.API{Records: records.New(db, log), Engine: flow.New(db, flow.Config{Logger: log}), Policy: func() item.Policy {
		if whole, err := config.Load(in.config, in.environ); err == nil {
			return policyOf(whole, "")
		}
		return item.Policy{} // the answers then know nothing of github.repos
	}}
	var local sandbox.Network
	local.Handle("store", api.Handler(cfg.Admin.Token.Reveal()))
	return call(in, &local, cfg, method, "http://store"+path, read)
}

// call has read take the body of a good answer, and makes an error of any other.
func call(in invocation, via http.RoundTripper, cfg *config.Config, method, url string, read func(io.Reader) error) error {
	req, err := http.NewRequestWithContext(in.ctx, method, url, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+cfg.Admin.Token.Reveal())
	res, err := via.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("ask the running pager: %w", err)
	}
	defer res.Body.Close()
	switch res.StatusCode {
	case http.StatusOK:
		return read(res.Body)
	case http.StatusServiceUnavailable:
		return errNoServer
	}
	text, _ := io.ReadAll(io.LimitReader(res.Body, 1000))
	if err = errors.New(printable(strings.TrimSpace(string(text)))); res.StatusCode == http.StatusBadRequest {
		err = usageError{err}
	}
	return err
}
