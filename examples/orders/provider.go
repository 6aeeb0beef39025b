package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/pager/pager/flow"
)

// A provider is the outside service that screens cards, takes payments and ships items.
type provider struct{ url string }

// A call is the body of a request to the provider. Each action uses some of the fields.
type call struct {
	Card    string    `json:"card,omitempty"`
	Payment string    `json:"payment,omitempty"`
	Cents   int       `json:"cents,omitempty"`
	Item    string    `json:"item,omitempty"`
	Until   time.Time `json:"until,omitzero"`
}

// do posts a call to /<action>, and returns the id of what that made.
func (p provider) do(ctx context.Context, action, idempotencyKey string, c call) (id string, err error) {
	if p.url == "" {
		slog.Info("call to the provider", "action", action, "key", idempotencyKey)
		return action + "-" + idempotencyKey, nil
	}
	body, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url+"/"+action, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	req.Header.Set("Idempotency-Key", idempotencyKey)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(res.Body, 1000))
	switch {
	case err != nil:
		return "", err
	case res.StatusCode == http.StatusOK:
		return string(answer), nil
	case res.StatusCode == http.StatusUnprocessableEntity: // a declined card, or an item that is out of stock
		return "", flow.NoRetry(fmt.Errorf("the provider refused to %s: %s", action, answer))
	}
	return "", fmt.Errorf("%s: the provider answered %s", action, res.Status)
}
