package main

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/pager/pager/internal/config"
)

// An invocation is what a command gets from the process, so that tests can give their own.
type invocation struct {
	ctx            context.Context // ends at SIGINT or SIGTERM
	environ        []string
	stdin          io.Reader
	stdout, stderr io.Writer
	transport      http.RoundTripper // to another pager; nil is the default
	configPath     string            // the --config flag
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

// loadConfig loads and checks all the settings.
func (in invocation) loadConfig() (*config.Config, error) {
	return config.Load(in.configPath, in.environ)
}

// loadLocalConfig loads only the settings that say where the data is, and how to reach the server.
func (in invocation) loadLocalConfig() (*config.Config, error) {
	return config.LoadLocal(in.configPath, in.environ)
}

func (in invocation) logger() *slog.Logger { return slog.New(slog.NewTextHandler(in.stderr, nil)) }
