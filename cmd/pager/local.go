package main

import (
	"errors"
	"net/http"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/terminal"
)

// localClient returns a client for the records that the settings name.
func (in invocation) localClient() (app.Client, error) {
	cfg, err := in.loadLocalConfig()
	if err != nil {
		return app.Client{}, err
	}
	return app.Client{Config: cfg, LoadConfig: in.loadConfig, Log: in.logger()}, nil
}

// callAPI returns the answer of pager's API. A request that it finds bad is a usage error.
func callAPI[T any](in invocation, method, path string) (T, error) {
	var answer T
	client, err := in.localClient()
	if err != nil {
		return answer, err
	}
	err = client.Call(in.ctx, method, path, &answer)
	refusal, refused := errors.AsType[*app.APIError](err)
	if !refused {
		return answer, err
	}
	err = errors.New(terminal.Printable(refusal.Message))
	if refusal.StatusCode == http.StatusBadRequest {
		return answer, usageError{err}
	}
	return answer, err
}
