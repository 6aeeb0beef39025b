package fakehub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"
)

const (
	deliveryTimeout   = 10 * time.Second
	deliveryRetention = 72 * time.Hour
	firstDeliveryID   = 3_800_000_000_000_000_000 // too long for a float64
)

// Delivery is one attempt to deliver a webhook.
type Delivery struct {
	Webhook
	ID         int64
	At         time.Time
	Redelivery bool   // the hook has tried this GUID before
	Status     string // "OK", "failed to connect", "timed out" or "Invalid HTTP Response: 503"
	Code       int    // the receiver's status, or what GitHub records in its place
	Response   string // the receiver's body
}

// OK reports whether the receiver answered 2xx in time.
func (d Delivery) OK() bool { return d.Status == "OK" }

// delivery is a row of a hook's log.
type delivery struct {
	Delivery
	record
	hook          *Hook
	duration      time.Duration
	headers       http.Header // of the request
	payloadFields struct {
		Action       *string
		Repository   struct{ ID *int64 }
		Installation struct{ ID *int64 }
	}
}

// Deliveries returns every attempt so far, oldest first, the ping included. The
// API shows only those of the last three days.
func (k *Hook) Deliveries() []Delivery {
	defer k.hub.lock()()
	return mapSlice(k.deliveries, func(d *delivery) Delivery { return d.Delivery })
}

// Send signs and posts any webhook now, whatever the hook's mode and events,
// and records the attempt. The receiver has ten seconds.
func (k *Hook) Send(w Webhook) Delivery {
	w.GUID = cmp.Or(w.GUID, newGUID())
	start := time.Now()
	d := k.post(w)
	d.duration = time.Since(start)
	defer k.hub.lock()()
	if d.Status == timedOut && k.hub.quirks.TimeoutHasNoCode {
		d.Code = 0
	}
	k.recordDelivery(d)
	return d.Delivery
}

const timedOut = "timed out"

func unreachable(w Webhook) *delivery {
	return &delivery{Delivery: Delivery{Webhook: w, Status: "failed to connect", Code: http.StatusBadGateway}}
}

// post makes one attempt. It must be called without the lock.
func (k *Hook) post(w Webhook) *delivery {
	d := unreachable(w)
	ctx, cancel := context.WithTimeout(context.Background(), deliveryTimeout)
	defer cancel()
	req, err := k.config.Request(ctx, w)
	if err != nil {
		return d
	}
	req.Header.Set("X-GitHub-Hook-ID", toString(k.id))
	req.Header.Set("X-GitHub-Hook-Installation-Target-Type", k.targetType)
	req.Header.Set("X-GitHub-Hook-Installation-Target-ID", toString(k.targetID))
	d.headers = req.Header.Clone()

	client := *k.hub.client
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	resp, err := client.Do(req)
	if err == nil {
		defer resp.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(resp.Body, 4096)) // the status is what counts
		d.Code = resp.StatusCode
		d.Response = string(body)
		d.Status = ifElse(d.Code/100 == 2, "OK", "Invalid HTTP Response: "+toString(d.Code))
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		d.Status = timedOut
		d.Code = http.StatusGatewayTimeout
	}
	return d
}

func (k *Hook) recordDelivery(d *delivery) {
	d.hook = k
	d.ID = firstDeliveryID + k.hub.newID()
	d.At = now()
	d.id = d.ID
	d.Redelivery = slices.ContainsFunc(k.deliveries, func(old *delivery) bool { return old.GUID == d.GUID })
	_ = json.Unmarshal(d.Payload, &d.payloadFields) // an unreadable payload leaves them null
	k.deliveries = append(k.deliveries, d)
}

func (k *Hook) retained() []*delivery {
	return filter(k.deliveries, func(d *delivery) bool { return time.Since(d.At) <= deliveryRetention })
}

func (d *delivery) json() object {
	return object{
		"id": d.ID, "guid": d.GUID, "delivered_at": d.At, "redelivery": d.Redelivery, "duration": d.duration.Seconds(),
		"status": d.Status, "status_code": d.Code, "event": d.Event, "action": d.payloadFields.Action,
		"installation_id": d.payloadFields.Installation.ID, "repository_id": d.payloadFields.Repository.ID, "throttled_at": nil,
	}
}

// outcome is the value of the status filter that selects d. A delivery without a
// status code has none.
func (d *delivery) outcome() string {
	switch {
	case d.Code >= 400:
		return "failure"
	case d.Code >= 200:
		return "success"
	default:
		return ""
	}
}

func (k *Hook) listDeliveries(c *call) reply {
	rows := filter(k.retained(), func(d *delivery) bool {
		return c.matchesFilter("status", d.outcome())
	})
	slices.Reverse(rows)
	return cursorPage(c, "cursor", rows, (*delivery).json)
}

func deliveryOf(c *call) *delivery {
	k := hookOf(c)
	if k == nil {
		return nil
	}
	return find(k.retained(), func(d *delivery) bool { return toString(d.ID) == c.PathValue("id") })
}

func (d *delivery) get(*call) reply {
	headers := object{"X-GitHub-Event": d.Event, "X-GitHub-Delivery": d.GUID}
	for name := range d.headers {
		if !oneOf(name, "X-Github-Event", "X-Github-Delivery") {
			headers[name] = d.headers.Get(name)
		}
	}
	return ok(d.json().with(object{
		"url":      d.hook.config.URL,
		"request":  object{"headers": headers, "payload": ifElse(json.Valid(d.Payload), json.RawMessage(d.Payload), nil)},
		"response": object{"headers": object{}, "payload": d.Response},
	}))
}

func (d *delivery) redeliver(*call) reply {
	d.hook.queue(d.Webhook)
	return reply{status: http.StatusAccepted, body: object{}}
}
