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

// A HookAt is a hook with its repository's present name.
type HookAt struct {
	Hook
	RepoName string
}

// Owner names whose hook it is.
func (h HookAt) Owner() string {
	if h.ID == AppHook {
		return "the App"
	}
	return h.Org + h.RepoName
}

func (h HookAt) path(format string, args ...any) address {
	if h.ID == AppHook {
		return outside("app/hook/deliveries"+format, args...)
	}
	rest := fmt.Sprintf("/hooks/%d/deliveries", h.ID) + fmt.Sprintf(format, args...)
	if h.Org != "" {
		return outside("orgs/%s%s", url.PathEscape(h.Org), rest)
	}
	return in(item.Repo{ID: h.Repo, Name: h.RepoName}, "%s", rest)
}

// An Attempt is one try of GitHub's to deliver a webhook.
type Attempt struct {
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
func (a Attempt) OK() bool { return a.Code >= 200 && a.Code < 300 }

// Useful reports whether pager would make anything of the webhook.
func (a Attempt) Useful() bool {
	_, used := findEvent(a.Event, a.Action)
	return used
}

// Attempts reads a page of a hook's attempts, the newest first. The first page's
// cursor is empty, and so is the one after the last.
func (c *Client) Attempts(ctx context.Context, hook HookAt, cursor string) (page []Attempt, next string, err error) {
	query := url.Values{"per_page": {"100"}}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	res, err := c.call(ctx, http.MethodGet, hook.path("?%s", query.Encode()), nil, &page)
	if err != nil {
		return nil, "", err
	}
	return page, res.Cursor, nil
}

// Redeliver asks GitHub to make an attempt again.
func (c *Client) Redeliver(ctx context.Context, hook HookAt, attempt int64) error {
	return c.write(ctx, http.MethodPost, hook.path("/%d/attempts", attempt), nil, nil)
}

// Fetch reads the webhook that an attempt carried.
func (c *Client) Fetch(ctx context.Context, hook HookAt, attempt int64) (Delivery, error) {
	got, err := get[struct {
		Attempt
		Request struct{ Payload json.RawMessage }
	}](ctx, c, hook.path("/%d", attempt))
	if err != nil {
		return Delivery{}, err
	}
	delivery, err := Parse(got.Event, got.Request.Payload)
	delivery.GUID = got.GUID
	return delivery, err
}
