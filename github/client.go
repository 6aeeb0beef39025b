// Package github is pager's side of GitHub. It receives webhooks, makes REST and GraphQL
// calls, and translates what both say into [item.Signal] values. It stores nothing, and
// promises no stable API.
//
// Where to start:
//
//   - Webhooks: [WebhookHandler] verifies a request, and [Parse] turns its payload into
//     signals. payload.go has the table of events.
//   - Polling: [Client.Poll] reads one of the [Feeds] of a repository. The poll_*.go
//     files build the payloads that webhooks would have carried. [Client.Hints] tells
//     which of many repositories to poll first.
//   - Reading one item: [Client.Read] and [Client.Details].
//   - Actions, such as [Client.Merge] and [Client.Comment], have a file each.
//   - Errors: see [Error], [Refusal] and [RetryAt].
//
// The package decodes JSON into small structs of its own. go-github's types fail on
// some valid payloads, such as a repository with a list among its custom properties.
// They would also carry leaked secrets and the text of vulnerabilities into memory and logs.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/pager/pager/item"
)

// A Client calls GitHub with one credential. It is safe for concurrent use. It never
// retries a call that may have had an effect. A call that GitHub answers with an error
// returns an [*Error].
type Client struct {
	credential    *credential
	app           *appState    // nil for a personal token
	idRoutesWork  *atomic.Bool // some call to /repositories/{id} has succeeded
	nodeIDs       *nodeIDs
	writeDeadline time.Time // zero for none
	pace          pace
}

// New returns a client for the API at apiURL. It makes no call.
func New(apiURL, token string, transport http.RoundTripper) (*Client, error) {
	base, err := url.Parse(strings.TrimSuffix(apiURL, "/") + "/")
	if err != nil {
		return nil, fmt.Errorf("GitHub's API URL: %w", err)
	}
	web := &http.Client{Transport: transport, CheckRedirect: checkRedirect}
	fixedToken := func(context.Context) (string, error) { return token, nil }
	return &Client{
		credential: newCredential(base, web, fixedToken), idRoutesWork: &atomic.Bool{},
		nodeIDs: &nodeIDs{byRepo: map[int64]string{}},
	}, nil
}

// ErrLapsed is returned for a write that was not sent because its deadline had passed.
var ErrLapsed = errors.New("the time for it has passed")

// WithWriteDeadline returns a client that reads as c does, but sends no write after the
// deadline. Such a write returns [ErrLapsed].
func (c *Client) WithWriteDeadline(deadline time.Time) *Client {
	limited := *c
	limited.writeDeadline = deadline
	return &limited
}

// A request is one call to the API.
type request struct {
	method, path  string
	body          any       // nil for none
	etag          string    // if GitHub still has this ETag, the call returns errUnchanged
	modifiedSince string    // likewise for a Last-Modified
	repo          item.Repo // the repository that the call is about, if any
	readOnly      bool      // set for a POST that changes nothing, such as a GraphQL query
}

func (r request) writes() bool { return r.method != http.MethodGet && !r.readOnly }

func (r request) isGraphQL() bool { return r.path == graphQLPath }

// get reads an endpoint and decodes the response.
func get[T any](ctx context.Context, c *Client, from endpoint) (T, error) {
	var out T
	_, err := c.do(ctx, from.request(http.MethodGet), &out)
	return out, err
}

// write sends body and decodes the response into out. Either may be nil.
func (c *Client) write(ctx context.Context, method string, to endpoint, body, out any) error {
	r := to.request(method)
	r.body = body
	_, err := c.do(ctx, r, out)
	return err
}

// do sends a request, and decodes the response into out unless that is nil. The request
// passes through these steps: doByID picks the route, sendAuthorized picks the
// credential, sendAs waits for a limiter, and [credential.send] does the HTTP.
func (c *Client) do(ctx context.Context, r request, out any) (*gogithub.Response, error) {
	subpath, isInRepo := strings.CutPrefix(r.path, repoPath(r.repo))
	if !isInRepo || r.repo.ID == 0 {
		return c.sendAuthorized(ctx, r, out)
	}
	res, err := c.doByID(ctx, r, subpath, out)
	if isMoved(err) {
		return res, errMoved
	}
	return res, err
}

// sendAuthorized sends a request with the credential that may make it.
func (c *Client) sendAuthorized(ctx context.Context, r request, out any) (*gogithub.Response, error) {
	if c.IsApp() && r.installedOn() != "" {
		return c.sendAsInstallation(ctx, r, out)
	}
	return c.sendAs(ctx, c.credential, r, out)
}

// sendAs waits until a credential's limiter allows a request, and sends it.
func (c *Client) sendAs(ctx context.Context, cred *credential, r request, out any) (*gogithub.Response, error) {
	switch {
	case r.writes():
		if err := cred.writes.Wait(ctx); err != nil {
			return nil, err
		}
		if !c.writeDeadline.IsZero() && time.Now().After(c.writeDeadline) {
			return nil, ErrLapsed
		}
	case c.pace != unpaced:
		if err := cred.waitToRead(ctx, c.pace, r); err != nil {
			return nil, err
		}
	}
	return cred.send(ctx, r, out)
}

// Login returns the login of the credential's user. An App has no user: Login then only
// checks that GitHub accepts its key, and returns "".
func (c *Client) Login(ctx context.Context) (string, error) {
	if c.IsApp() {
		_, err := c.BotLogin(ctx)
		return "", err
	}
	me, err := get[user](ctx, c, atRoot("user"))
	return me.Login, err
}
