package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// addressFile holds the address that a running pager listens on. Commands read
// it rather than the settings, so that the admin token goes to no other program
// that happens to have the port.
func addressFile(cfg *config.Config) string { return filepath.Join(cfg.Data, "address") }

// ask calls the API of the running pager or, if there is none, the same API on
// the store itself.
func ask[T any](in invocation, method, path string) (answer T, err error) {
	cfg, err := config.LoadLocal(in.config, in.environ)
	if err != nil {
		return answer, err
	}
	if _, err := os.Stat(storePath(cfg)); err != nil {
		return answer, fmt.Errorf("there is no data in %s: pager has not run yet, or keeps it elsewhere (see PAGER_DATA)", cfg.Data)
	}
	if err := cfg.PrepareData(); err != nil {
		return answer, err
	}
	if address, err := os.ReadFile(addressFile(cfg)); err == nil {
		direct := &http.Transport{DisableKeepAlives: true} // no proxy
		answer, err = call[T](in, direct, cfg, method, "http://"+string(address)+path)
		if failed, ok := errors.AsType[*net.OpError](err); !ok || failed.Op != "dial" {
			return answer, err
		}
	}

	db, err := openStore(cfg)
	if err != nil {
		return answer, err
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
	return call[T](in, &local, cfg, method, "http://store"+path)
}

func call[T any](in invocation, via http.RoundTripper, cfg *config.Config, method, url string) (answer T, err error) {
	req, err := http.NewRequestWithContext(in.ctx, method, url, nil)
	if err != nil {
		return answer, err
	}
	req.Header.Set("Authorization", "Bearer "+cfg.Admin.Token.Reveal())
	res, err := via.RoundTrip(req)
	if err != nil {
		return answer, fmt.Errorf("ask the running pager: %w", err)
	}
	defer res.Body.Close()
	if res.StatusCode == http.StatusOK {
		return answer, json.NewDecoder(res.Body).Decode(&answer)
	}
	text, _ := io.ReadAll(io.LimitReader(res.Body, 1000))
	if err = errors.New(printable(strings.TrimSpace(string(text)))); res.StatusCode == http.StatusBadRequest {
		err = usageError{err}
	}
	return answer, err
}
