package main

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/control"
)

// remote is the flag of the commands that are usually run on another machine.
type remote struct {
	URL string `help:"The pager's address (default: PAGER_URL, else the pager on this machine)."`
}

// getenv returns a variable without the spaces and newline that pasting leaves.
func (in invocation) getenv(name string) string {
	for _, entry := range slices.Backward(in.environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return config.Trim(value)
		}
	}
	return ""
}

// address returns the pager's URL, and its settings if it is the one on this machine.
func (r remote) address(in invocation) (url string, local *config.Config, err error) {
	if url = cmp.Or(config.Trim(r.URL), in.getenv("PAGER_URL")); url != "" {
		if !strings.Contains(url, "://") {
			return "", nil, usageError{errors.New("the pager's address must begin with https:// or http://")}
		}
		return url, nil, nil
	}
	if local, err = config.LoadLocal(in.config, in.environ); err != nil {
		return "", nil, err
	}
	if url = app.RunningURL(local); url == "" {
		return "", nil, errors.New(`no pager is running on this machine; start "pager serve", or name another with --url or PAGER_URL`)
	}
	return url, local, local.PrepareData()
}

func (in invocation) client() *http.Client {
	return &http.Client{Transport: in.transport, Timeout: 20 * time.Second}
}

func (r remote) control(in invocation) (control.Client, error) {
	url, local, err := r.address(in)
	if err != nil {
		return control.Client{}, err
	}
	secret := in.getenv("PAGER_CONTROL_SECRET")
	if secret == "" && local != nil {
		if whole, err := config.Load(in.config, in.environ); err == nil {
			secret = whole.Control.Secret.Reveal()
		}
	}
	if secret == "" {
		return control.Client{}, usageError{errors.New("set PAGER_CONTROL_SECRET to the pager's control.secret")}
	}
	return control.Client{URL: url, Secret: secret, HTTP: in.client()}, nil
}
