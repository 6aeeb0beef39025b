package github

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/pager/pager/item"
)

// installationJSON is an installation on the wire.
type installationJSON struct {
	ID int64
}

// An installation is an App in one account, with a token that lasts an hour.
type installation struct {
	*credential
	id     int64
	minted chan installationToken // holds the token, except while someone is renewing it
}

type installationToken struct {
	token string
	renew time.Time
}

// tokenLife is counted on this machine's clock, which need not agree with GitHub's.
const tokenLife = 55 * time.Minute

var errUninstalled = &Error{Status: http.StatusNotFound, Message: "the App is no longer installed there"}

// installation returns the one value for an installation, so that all calls
// share its token and its limits.
func (c *Client) installation(found installationJSON) *installation {
	c.app.mu.Lock()
	defer c.app.mu.Unlock()
	if known := c.app.installations[found.ID]; known != nil {
		return known
	}
	inst := &installation{id: found.ID, minted: make(chan installationToken, 1)}
	inst.minted <- installationToken{}
	inst.credential = c.forInstallation(found.ID, func(ctx context.Context) (string, error) {
		return inst.currentToken(c.app.Minting(ctx), c.credential)
	})
	c.app.installations[inst.id] = inst
	return inst
}

func (inst *installation) currentToken(ctx context.Context, app *credential) (string, error) {
	var m installationToken
	select {
	case m = <-inst.minted:
		defer func() { inst.minted <- m }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if time.Now().Before(m.renew) {
		return m.token, nil
	}
	var fresh struct{ Token string }
	_, err := app.send(ctx, request{method: http.MethodPost, path: fmt.Sprintf("app/installations/%d/access_tokens", inst.id)}, &fresh)
	switch {
	case HasStatus(err, http.StatusNotFound):
		return "", errUninstalled
	case err != nil:
		return "", err
	}
	m = installationToken{fresh.Token, time.Now().Add(tokenLife)}
	return m.token, nil
}

// installedOn returns the path of the repository or the organisation whose
// installation makes the request, or "" for one that the App makes itself.
func (r request) installedOn() string {
	if r.repo.ID != 0 || r.repo.Name != "" {
		return repoPath(r.repo)
	}
	if rest, inOrg := strings.CutPrefix(r.path, "orgs/"); inOrg {
		org, _, _ := strings.Cut(rest, "/")
		return "orgs/" + org
	}
	return ""
}

// sendAsInstallation tries once more if the installation or its token has gone, as
// after a reinstall, or if the repository has been transferred to another
// installation. The first try has then had no effect.
func (c *Client) sendAsInstallation(ctx context.Context, r request, out any) (*gogithub.Response, error) {
	known := c.app.recall(r.installedOn())
	var (
		res     *gogithub.Response
		refusal error
	)
	if known != nil {
		res, refusal = c.sendAs(ctx, known.credential, r, out)
		switch {
		case errors.Is(refusal, errUninstalled) || HasStatus(refusal, http.StatusUnauthorized):
			c.app.forget(known)
		case !HasStatus(refusal, http.StatusForbidden, http.StatusNotFound) || IsOff(refusal):
			return res, refusal
		}
	}
	found, err := c.findInstallation(ctx, r)
	if err != nil {
		return nil, err
	}
	if found == known {
		return res, refusal
	}
	return c.sendAs(ctx, found.credential, r, out)
}

// findInstallation asks GitHub which installation may make a request. One that is
// found by a name can do no harm, since the request itself still goes by the id.
func (c *Client) findInstallation(ctx context.Context, r request) (*installation, error) {
	var found installationJSON
	ask := func(path string) error {
		_, err := c.send(c.app.Minting(ctx), request{method: http.MethodGet, path: path + "/installation"}, &found)
		return err
	}
	err := ask(r.installedOn())
	if r.repo.ID != 0 && HasStatus(err, http.StatusNotFound) {
		err = ask(repoPath(item.Repo{Name: r.repo.Name}))
	}
	if HasStatus(err, http.StatusNotFound) {
		return nil, &Error{Status: http.StatusNotFound, Message: "Not Found, or the App is not installed there"}
	}
	if err != nil {
		return nil, err
	}
	inst := c.installation(found)
	c.app.remember(r.installedOn(), inst)
	return inst, nil
}

func (a *appState) recall(path string) *installation {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.installedOn[path]
}

func (a *appState) remember(path string, inst *installation) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.installedOn[path] = inst
}

// forget drops an installation with its token.
func (a *appState) forget(inst *installation) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.installations, func(_ int64, other *installation) bool { return other == inst })
	maps.DeleteFunc(a.installedOn, func(_ string, other *installation) bool { return other == inst })
}
