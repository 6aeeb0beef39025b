package main

import (
	"context"
	"crypto/hmac"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
)

// A door is a server that takes webhooks, as a system whose runs end when they are acknowledged.
type door struct {
	sender *sender
	url    string
}

func (d door) start(context.Context) (func() error, error) {
	return func() error { return nil }, d.sender.send(d.url)
}

func (door) close() error { return nil }

// serveWebhook is the least that a door can do: verify, decode, and store the body
// with an index by its random GUID.
func (f *floor) serveWebhook(w http.ResponseWriter, r *http.Request) {
	body := make([]byte, r.ContentLength)
	id := binary.BigEndian.AppendUint64(nil, f.last.Add(1))
	if _, err := io.ReadFull(r.Body, body); err != nil ||
		!hmac.Equal([]byte(sign(body)), []byte(r.Header.Get("X-Hub-Signature-256"))) ||
		json.Unmarshal(body, new(struct{ Action string })) != nil ||
		f.write(put{"bodies", id, body}, put{"guids", []byte(r.Header.Get("X-GitHub-Delivery")), id}) != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
}

// compareIntake measures a pager with its default pacing, so it is also folding
// what it takes in into a summary.
func compareIntake(ctx context.Context, o options) ([]target, error) {
	w := newWorld()
	defer w.close()
	s, err := newSender(w, o.payload, 20<<10)
	if err != nil {
		return nil, err
	}
	p, err := w.servePager(ctx, o, "intake")
	if err != nil {
		return nil, err
	}
	defer p.stop()
	bare, err := openFloor(ctx, o.dir+"/intake")
	if err != nil {
		return nil, err
	}
	defer bare.close()
	server := httptest.NewServer(http.HandlerFunc(bare.(*floor).serveWebhook))
	defer server.Close()

	rates, err := medianRates(ctx, o, door{s, p.url}, door{s, server.URL})
	if err != nil {
		return nil, err
	}
	fmt.Printf("\nWebhooks of 20 KB acknowledged a second, from %d senders\n  pager %.0f\n  floor %.0f\n", starters, rates[0], rates[1])
	return []target{{"webhooks a second, against the floor", rates[0] / rates[1], 0.5, true}}, nil
}
