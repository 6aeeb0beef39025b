package github

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/pager/pager/item"
)

type installationJSON struct {
	ID int64
}

// An installation is an App in one account. It has its own token and rate limits.
type installation struct {
	id         int64
	credential *credential
	// token holds one value, and is a lock that a context can interrupt: whoever
	// has taken the value out may renew it, and must put it back.
	token chan installationToken
}

type installationToken struct {
	value   string
	renewAt time.Time
}

// renewTokenAfter is a little under the hour that a token lasts. The expiry that GitHub
// gives is not used, since this machine's clock may differ from GitHub's.
const renewTokenAfter = 55 * time.Minute

var errUninstalled = &Error{Status: http.StatusNotFound, Message: "the App is no longer installed there"}

// installation returns the same value each time for an id, so that all calls share its
// token and its limits.
func (c *Client) installation(id int64) *installation {
	c.app.mu.Lock()
	defer c.app.mu.Unlock()
	if known := c.app.installations[id]; known != nil {
		return known
	}
	inst := &installation{id: id, token: make(chan installationToken, 1)}
	inst.token <- installationToken{}
	inst.credential = c.credential.forInstallation(id, func(ctx context.Context) (string, error) {
		return inst.currentToken(c.app.minting(ctx), c.credential)
	})
	c.app.installations[id] = inst
	return inst
}

// currentToken returns the installation's token. It mints a new one if that is due.
func (inst *installation) currentToken(ctx context.Context, app *credential) (string, error) {
	var token installationToken
	select {
	case token = <-inst.token:
		defer func() { inst.token <- token }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if time.Now().Before(token.renewAt) {
		return token.value, nil
	}
	var minted struct{ Token string }
	_, err := app.send(ctx, atRoot("app/installations/%d/access_tokens", inst.id).request(http.MethodPost), &minted)
	if HasStatus(err, http.StatusNotFound) {
		return "", errUninstalled
	}
	if err != nil {
		return "", err
	}
	token = installationToken{value: minted.Token, renewAt: time.Now().Add(renewTokenAfter)}
	return token.value, nil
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

// sendAsInstallation sends a request with the token of the installation that it belongs to.
//
// The remembered installation can be out of date, after a reinstall or a transfer of the
// repository. So after a refusal it looks the installation up again, and repeats the
// request if that finds another. A refused request has had no effect.
func (c *Client) sendAsInstallation(ctx context.Context, r request, out any) (*gogithub.Response, error) {
	known := c.app.recall(r.installedOn())
	var (
		res      *gogithub.Response
		knownErr error
	)
	if known != nil {
		res, knownErr = c.sendAs(ctx, known.credential, r, out)
		revoked := errors.Is(knownErr, errUninstalled) || HasStatus(knownErr, http.StatusUnauthorized)
		mayBeTransferred := HasStatus(knownErr, http.StatusForbidden, http.StatusNotFound) && !IsOff(knownErr)
		if revoked {
			c.app.forget(known)
		} else if !mayBeTransferred {
			return res, knownErr
		}
	}
	found, err := c.findInstallation(ctx, r)
	if err != nil {
		return nil, err
	}
	if found == known {
		return res, knownErr
	}
	return c.sendAs(ctx, found.credential, r, out)
}

// findInstallation asks GitHub which installation may make a request. It asks by the
// repository's id, and then by its name. A name that now belongs to another repository
// does no harm, since the request itself still goes by the id.
func (c *Client) findInstallation(ctx context.Context, r request) (*installation, error) {
	var found installationJSON
	lookUp := func(path string) error {
		_, err := c.credential.send(c.app.minting(ctx), request{method: http.MethodGet, path: path + "/installation"}, &found)
		return err
	}
	err := lookUp(r.installedOn())
	if r.repo.ID != 0 && HasStatus(err, http.StatusNotFound) {
		err = lookUp(repoPath(item.Repo{Name: r.repo.Name}))
	}
	if HasStatus(err, http.StatusNotFound) {
		return nil, &Error{Status: http.StatusNotFound, Message: "Not Found, or the App is not installed there"}
	}
	if err != nil {
		return nil, err
	}
	inst := c.installation(found.ID)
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
