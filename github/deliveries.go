package github

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/pager/pager/item"
)

// AppHook stands for the id of an App's one hook, which its API never names.
const AppHook = -1

// A Hook is a webhook of a repository, of an organisation or of the App.
type Hook struct {
	ID   int64  `json:"id"`
	Repo int64  `json:"repo,omitempty"`
	Org  string `json:"org,omitempty"`
}

// A NamedHook is a hook with its repository's present name.
type NamedHook struct {
	Hook
	RepoName string
}

// Owner names whose hook it is.
func (h NamedHook) Owner() string {
	if h.ID == AppHook {
		return "the App"
	}
	return h.Org + h.RepoName
}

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

// An DeliveryAttempt is one try of GitHub's to deliver a webhook.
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

// IsUsed reports whether pager would make anything of the webhook.
func (a DeliveryAttempt) IsUsed() bool {
	_, used := findEvent(a.Event, a.Action)
	return used
}

// DeliveryAttempts reads a page of a hook's attempts, the newest first. The first page's
// cursor is empty, and so is the one after the last.
func (c *Client) DeliveryAttempts(ctx context.Context, hook NamedHook, cursor string) (page []DeliveryAttempt, next string, err error) {
	query := url.Values{"per_page": {"100"}}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	res, err := c.call(ctx, http.MethodGet, hook.deliveries("?%s", query.Encode()), nil, &page)
	if err != nil {
		return nil, "", err
	}
	return page, res.Cursor, nil
}

// Redeliver asks GitHub to make an attempt again.
func (c *Client) Redeliver(ctx context.Context, hook NamedHook, attempt int64) error {
	return c.write(ctx, http.MethodPost, hook.deliveries("/%d/attempts", attempt), nil, nil)
}

// FetchDelivery reads the webhook that an attempt carried.
func (c *Client) FetchDelivery(ctx context.Context, hook NamedHook, attempt int64) (Delivery, error) {
	got, err := get[struct {
		DeliveryAttempt
		Request struct{ Payload json.RawMessage }
	}](ctx, c, hook.deliveries("/%d", attempt))
	if err != nil {
		return Delivery{}, err
	}
	delivery, err := Parse(got.Event, got.Request.Payload)
	delivery.GUID = got.GUID
	return delivery, err
}
