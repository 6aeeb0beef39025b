package control

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A Client signs and sends requests to a pager's door.
type Client struct {
	URL    string // of the pager, with or without /control
	Secret string
	HTTP   *http.Client
}

// ErrRefused means that the pager itself turned a request away.
var ErrRefused = errors.New("pager refused")

// errUnreachable means that there was no answer, or one that says to try again.
var errUnreachable = errors.New("pager cannot be reached")

// Send returns the answer to a request. While the pager is unreachable it tries
// again for a few seconds, with the same signature, so the request counts once.
func Send[Answer any](ctx context.Context, c Client, req Request) (answer Answer, err error) {
	req.Nonce = rand.Text()
	body, err := json.Marshal(req)
	if err != nil {
		return answer, err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	for _, wait := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 0} {
		var text []byte
		if text, err = c.post(ctx, timestamp, body); err == nil {
			return answer, json.Unmarshal(text, &answer)
		}
		if !errors.Is(err, errUnreachable) {
			break
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return answer, err
		}
	}
	return answer, err
}

func (c Client) post(ctx context.Context, timestamp string, body []byte) ([]byte, error) {
	url := strings.TrimSuffix(strings.TrimRight(c.URL, "/"), "/control") + "/control"
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set(TimestampHeader, timestamp)
	req.Header.Set(SignatureHeader, Sign(c.Secret, timestamp, body))
	res, err := c.HTTP.Do(req)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	defer res.Body.Close()
	text, err := io.ReadAll(io.LimitReader(res.Body, 1<<20))
	var receipt Receipt
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errUnreachable, err)
	case res.StatusCode >= http.StatusInternalServerError || res.StatusCode == http.StatusTooManyRequests:
		return nil, fmt.Errorf("%w: %s", errUnreachable, res.Status)
	case json.Unmarshal(text, &receipt) != nil || !receipt.OK && receipt.Error == "":
		return nil, fmt.Errorf("%s answered %s, and not as pager does; check the address", url, res.Status)
	case !receipt.OK:
		return nil, fmt.Errorf("%w: %s", ErrRefused, receipt.Error)
	default:
		return text, nil
	}
}
