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

	"github.com/pager/pager/internal/backoff"
)

const (
	// While the pager is unreachable, a request is tried again after 1, 2 and 4 seconds.
	sendTries      = 4
	firstSendDelay = time.Second
	maxSendDelay   = 4 * time.Second

	maxResponse = 1 << 20
)

// A Client signs and sends requests to a pager's /control endpoint.
type Client struct {
	URL    string // the pager's address, with or without /control
	Secret string
	HTTP   *http.Client
}

// ErrRefused means that the pager itself refused a request, and said why.
var ErrRefused = errors.New("pager refused")

// errUnreachable means that there was no answer, or one that says to try again.
var errUnreachable = errors.New("pager cannot be reached")

// Send sends a request, and returns the response as a [Receipt] or an [Answer]. While the
// pager is unreachable, it tries again for a few seconds. Each try has the same
// signature, so the request takes effect only once.
func Send[Response any](ctx context.Context, c Client, req Request) (Response, error) {
	var response Response
	req.Nonce = rand.Text()
	body, err := json.Marshal(req)
	if err != nil {
		return response, err
	}
	responseBody, err := c.postWithRetries(ctx, body)
	if err != nil {
		return response, err
	}
	err = json.Unmarshal(responseBody, &response)
	return response, err
}

func (c Client) postWithRetries(ctx context.Context, body []byte) ([]byte, error) {
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	for try := 1; ; try++ {
		response, err := c.post(ctx, timestamp, body)
		if !errors.Is(err, errUnreachable) || try == sendTries {
			return response, err
		}
		if backoff.Sleep(ctx, backoff.Delay(firstSendDelay, maxSendDelay, try)) != nil {
			return nil, err // it says more than the context's error
		}
	}
}

// post makes one try, and returns the body of a response that accepts the request.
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
	response, err := io.ReadAll(io.LimitReader(res.Body, maxResponse))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	if res.StatusCode >= http.StatusInternalServerError || res.StatusCode == http.StatusTooManyRequests {
		return nil, fmt.Errorf("%w: %s", errUnreachable, res.Status)
	}

	var receipt Receipt
	err = json.Unmarshal(response, &receipt)
	switch {
	case err == nil && receipt.OK:
		return response, nil
	case err == nil && receipt.Error != "":
		return nil, fmt.Errorf("%w: %s", ErrRefused, receipt.Error)
	default:
		return nil, fmt.Errorf("%s answered %s, and not as pager does; check the address", url, res.Status)
	}
}
