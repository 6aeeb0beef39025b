package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/pager/pager/item"
)

// An App is a GitHub App's credential.
type App struct {
	ID  int64
	Key string // PEM
	// Minting, if it is set, derives the context for the extra calls that an App needs:
	// to find an installation, and to mint its token. It gets the context of the call
	// that needs them.
	Minting func(context.Context) context.Context
}

// appState holds the installations of an App that calls have needed so far.
type appState struct {
	minting func(context.Context) context.Context // see [App.Minting]

	mu            sync.Mutex
	installations map[int64]*installation  // by id
	installedOn   map[string]*installation // by [request.installedOn]
}

// NewApp returns a client that acts, in each repository, as the App's
// installation there. It makes no call.
func NewApp(apiURL string, a App, transport http.RoundTripper) (*Client, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(a.Key))
	if err != nil {
		return nil, fmt.Errorf("the App's private key: %w", err)
	}
	c, err := New(apiURL, "", transport)
	if err != nil {
		return nil, err
	}
	if a.Minting == nil {
		a.Minting = func(ctx context.Context) context.Context { return ctx }
	}
	c.app = &appState{minting: a.Minting, installations: map[int64]*installation{}, installedOn: map[string]*installation{}}
	c.credential.token = func(context.Context) (string, error) {
		// GitHub accepts a JWT that lasts ten minutes at most. These times allow for a
		// clock that is a minute ahead or behind.
		return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
			Issuer:    strconv.FormatInt(a.ID, 10),
			IssuedAt:  jwt.NewNumericDate(time.Now().Add(-time.Minute)),
			ExpiresAt: jwt.NewNumericDate(time.Now().Add(9 * time.Minute)),
		}).SignedString(key)
	}
	return c, nil
}

// IsApp reports whether the credential is an App's.
func (c *Client) IsApp() bool { return c.app != nil }

// BotLogin returns the login under which an App writes, as in "pager[bot]".
func (c *Client) BotLogin(ctx context.Context) (string, error) {
	me, err := get[struct{ Slug string }](ctx, c, atRoot("app"))
	return me.Slug + "[bot]", err
}

// AppHookURL returns where an App's webhooks go, or "" if it has none.
func (c *Client) AppHookURL(ctx context.Context) (string, error) {
	config, err := get[struct{ URL string }](ctx, c, atRoot("app/hook/config"))
	if HasStatus(err, http.StatusNotFound) {
		return "", nil
	}
	return config.URL, err
}

// installedRepos lists the repositories of every installation, except archived ones.
// If an installation fails, it returns the others' repositories with the first failure.
// A refusal, as of a suspended installation, is no failure.
func (c *Client) installedRepos(ctx context.Context) (repos []item.Repo, firstErr error) {
	all, err := list[installationJSON](ctx, c, atRoot("app/installations"))
	if err != nil {
		return nil, err
	}
	type repoPage struct{ Repositories []repository }
	at := time.Now()
	for _, found := range all {
		inst := c.installation(found.ID)
		client := &Client{credential: inst.credential}
		for page, err := range pages[repoPage](ctx, client, atRoot("installation/repositories")) {
			if Refusal(err) == nil {
				firstErr = cmp.Or(firstErr, err)
			}
			for _, r := range page.Repositories {
				c.app.remember(repoPath(r.repo()), inst)
				c.nodeIDs.remember(r)
				if !r.Archived {
					repos = append(repos, r.readAt(at))
				}
			}
		}
	}
	return repos, firstErr
}
