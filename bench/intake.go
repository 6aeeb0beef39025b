package main

import (
	"context"
	"crypto/hmac"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
)

// webhooksTo returns the workload of sending webhooks to a server until each is acknowledged.
func (s *sender) webhooksTo(ctx context.Context, url string) workload {
	return func(size int) error {
		return inParallel(size, func(int) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return s.send(url)
		})
	}
}

func (f *floor) serveWebhook(w http.ResponseWriter, r *http.Request) {
	if err := f.storeWebhook(r); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

// storeWebhook is the least that a webhook handler can do: verify, decode, and
// store the body with an index by its random GUID.
func (f *floor) storeWebhook(r *http.Request) error {
	body := make([]byte, r.ContentLength)
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return err
	}
	if !hmac.Equal([]byte(sign(body)), []byte(r.Header.Get("X-Hub-Signature-256"))) {
		return errors.New("wrong signature")
	}
	if err := json.Unmarshal(body, new(struct{ Action string })); err != nil {
		return err
	}
	id := binary.BigEndian.AppendUint64(nil, f.last.Add(1))
	guid := []byte(r.Header.Get("X-GitHub-Delivery"))
	return f.write(put{bucket: "bodies", key: id, value: body}, put{bucket: "guids", key: guid, value: id})
}

// compareIntake measures webhooks acknowledged a second. pager has its default
// pacing, so meanwhile it is also folding the new items into a storm summary.
func compareIntake(ctx context.Context, o options) ([]target, error) {
	env := newStandIns()
	defer env.close()
	s, err := newSender(env, o.payload, 20<<10)
	if err != nil {
		return nil, err
	}
	p, err := env.servePager(ctx, o, "intake")
	if err != nil {
		return nil, err
	}
	defer p.stop()
	bare, err := openFloor(filepath.Join(o.dir, "floor.db"))
	if err != nil {
		return nil, err
	}
	defer bare.close()
	server := httptest.NewServer(http.HandlerFunc(bare.serveWebhook))
	defer server.Close()

	rates, err := medianRates(o, s.webhooksTo(ctx, p.url), s.webhooksTo(ctx, server.URL))
	if err != nil {
		return nil, err
	}
	fmt.Printf("\nWebhooks of 20 KB acknowledged a second, from %d senders\n  pager %.0f\n  floor %.0f\n", concurrency,
		rates[0], rates[1])
	return []target{atLeast("webhooks a second, against the floor", rates[0]/rates[1], 0.5)}, nil
}
