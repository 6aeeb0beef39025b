package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	gogithub "github.com/google/go-github/v60/github"

	"github.com/pager/pager/item"
)

// An App is a GitHub App's credential.
type App struct {
	ID  int64
	Key string // PEM
	// Minting, if it is set, gives the context for the calls that find an
	// installation and mint its token, on behalf of a call with this one.
	Minting func(context.Context) context.Context
}

// app holds the installations that calls have needed so far.
type app struct {
	App
	mu        sync.Mutex
	installed map[string]*installation // by lower-case account: each has one at most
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
	c.app = &app{App: a, installed: map[string]*installation{}}
	c.token = func(context.Context) (string, error) {
		// GitHub takes ten minutes at most. This leaves a minute for either clock to be wrong.
		return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
			Issuer:   strconv.FormatInt(a.ID, 10),
			IssuedAt: jwt.NewNumericDate(time.Now().Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(time.Now().Add(9 * time.Minute)),
		}).SignedString(key)
	}
	return c, nil
}

// IsApp reports whether the credential is an App's.
func (c *Client) IsApp() bool { return c.app != nil }

// BotLogin returns the login under which an App writes, as in "pager[bot]".
func (c *Client) BotLogin(ctx context.Context) (string, error) {
	me, err := get[struct{ Slug string }](ctx, c, "app")
	return me.Slug + "[bot]", err
}

// AppHookURL returns where an App's webhooks go, or "" if it has none.
func (c *Client) AppHookURL(ctx context.Context) (string, error) {
	config, err := get[struct{ URL string }](ctx, c, "app/hook/config")
	if HasStatus(err, http.StatusNotFound) {
		return "", nil
	}
	return config.URL, err
}

// owner returns "repos/owner/name" or "orgs/name", or "" for a request that no
// installation could make.
func (r request) owner() string {
	path, _, _ := strings.Cut(r.path, "?")
	switch parts := strings.Split(path, "/"); {
	case r.about.Name != "":
		return in(r.about, "")
	case r.repo != "":
		return in(item.Repo{Name: r.repo}, "")
	case parts[0] == "repos":
		return strings.Join(parts[:3], "/")
	case parts[0] == "orgs":
		return strings.Join(parts[:2], "/")
	default:
		return ""
	}
}

// asInstallation tries once more if the installation or its token has gone, as
// after a reinstall. The first try has then had no effect.
func (c *Client) asInstallation(ctx context.Context, r request, out any) (res *gogithub.Response, err error) {
	for range 2 {
		inst, findErr := c.installationFor(ctx, r.owner())
		if findErr != nil {
			return nil, findErr
		}
		if res, err = c.as(ctx, inst.credential, r, out); !errors.Is(err, errUninstalled) && !HasStatus(err, http.StatusUnauthorized) {
			break
		}
		c.app.mu.Lock()
		delete(c.app.installed, inst.account)
		c.app.mu.Unlock()
	}
	return res, err
}

func (c *Client) installationFor(ctx context.Context, about string) (*installation, error) {
	c.app.mu.Lock()
	inst := c.app.installed[strings.ToLower(strings.Split(about, "/")[1])]
	c.app.mu.Unlock()
	if inst != nil {
		return inst, nil
	}
	var found installed
	_, err := c.send(c.app.Minting(ctx), request{method: http.MethodGet, path: about + "/installation"}, &found)
	if HasStatus(err, http.StatusNotFound) {
		return nil, &Error{Status: http.StatusNotFound, Message: "Not Found, or the App is not installed there"}
	}
	if err != nil {
		return nil, err
	}
	return c.installation(found), nil
}

// installedRepos lists the repositories of every installation, archives aside.
// An installation that fails costs only its own: the others' come with the error.
func (c *Client) installedRepos(ctx context.Context) (repos []item.Repo, failure error) {
	all, failure := list[installed](ctx, c, "app/installations")
	at := time.Now()
	for _, found := range all {
		inside := &Client{credential: c.installation(found).credential}
		for page, err := range pages[struct{ Repositories []repository }](ctx, inside, "installation/repositories") {
			if Refusal(err) == nil {
				failure = cmp.Or(failure, err)
			}
			for _, r := range page.Repositories {
				if !r.Archived {
					repos = append(repos, r.read(at))
				}
			}
		}
	}
	return repos, failure
}
