package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/pager/pager/item"
)

// AppHook is the id that pager gives to an App's webhook. An App has only one, and its
// API gives no id for it.
const AppHook = -1

// A Hook is a webhook of a repository, of an organisation or of the App.
type Hook struct {
	ID   int64  `json:"id"`
	Repo int64  `json:"repo,omitempty"`
	Org  string `json:"org,omitempty"`
}

// A NamedHook is a hook with the present name of its repository, if it has one.
type NamedHook struct {
	Hook
	RepoName string
}

// Owner returns the name of the repository or the organisation that has the hook, or "the App".
func (h NamedHook) Owner() string {
	if h.ID == AppHook {
		return "the App"
	}
	return cmp.Or(h.Org, h.RepoName)
}

// deliveries returns the endpoint of the hook's deliveries, with a suffix.
func (h NamedHook) deliveries(format string, args ...any) endpoint {
	if h.ID == AppHook {
		return atRoot("app/hook/deliveries"+format, args...)
	}
	rest := fmt.Sprintf("/hooks/%d/deliveries", h.ID) + fmt.Sprintf(format, args...)
	if h.Org != "" {
		return atRoot("orgs/%s%s", url.PathEscape(h.Org), rest)
	}
	return inRepo(item.Repo{ID: h.Repo, Name: h.RepoName}, "%s", rest)
}

// A DeliveryAttempt is one try by GitHub to deliver a webhook. All the attempts for one
// webhook share its GUID.
type DeliveryAttempt struct {
	ID     int64     `json:"id"`
	GUID   string    `json:"guid"`
	At     time.Time `json:"delivered_at"`
	Status string    `json:"status"`
	Code   int       `json:"status_code"`
	Event  string    `json:"event"`
	Action string    `json:"action"`
	Repo   int64     `json:"repository_id"`
}

// OK reports whether the attempt was acknowledged.
func (a DeliveryAttempt) OK() bool { return a.Code >= 200 && a.Code < 300 }

// IsUsed reports whether pager uses webhooks of this event and action.
func (a DeliveryAttempt) IsUsed() bool {
	_, used := findEvent(a.Event, a.Action)
	return used
}

// DeliveryAttempts reads one page of a hook's attempts, newest first. Pass an empty cursor
// for the first page. next is empty after the last.
func (c *Client) DeliveryAttempts(ctx context.Context, hook NamedHook, cursor string) (
	page []DeliveryAttempt, next string, err error,
) {
	query := url.Values{"per_page": {"100"}}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	res, err := c.do(ctx, hook.deliveries("?%s", query.Encode()).request(http.MethodGet), &page)
	if err != nil {
		return nil, "", err
	}
	return page, res.Cursor, nil
}

// Redeliver asks GitHub to deliver an attempt's webhook again.
func (c *Client) Redeliver(ctx context.Context, hook NamedHook, attempt int64) error {
	return c.write(ctx, http.MethodPost, hook.deliveries("/%d/attempts", attempt), nil, nil)
}

// FetchDelivery reads the webhook that an attempt carried.
func (c *Client) FetchDelivery(ctx context.Context, hook NamedHook, attempt int64) (Delivery, error) {
	type withPayload struct {
		DeliveryAttempt
		Request struct{ Payload json.RawMessage }
	}
	got, err := get[withPayload](ctx, c, hook.deliveries("/%d", attempt))
	if err != nil {
		return Delivery{}, err
	}
	delivery, err := Parse(got.Event, got.Request.Payload)
	delivery.GUID = got.GUID
	return delivery, err
}
