package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// installed is an installation on the wire.
type installed struct {
	ID      int64
	Account user
}

// An installation is an App in one account, with a token that lasts an hour.
type installation struct {
	*credential
	id      int64
	account string
	minted  chan minted // holds the token, except while someone is renewing it
}

type minted struct {
	token string
	renew time.Time
}

// tokenLife is counted on this machine's clock, which need not agree with GitHub's.
const tokenLife = 55 * time.Minute

var errUninstalled = &Error{Status: http.StatusNotFound, Message: "the App is no longer installed there"}

// installation returns the one value for an installation, so that all calls
// share its token and its limits.
func (c *Client) installation(found installed) *installation {
	c.app.mu.Lock()
	defer c.app.mu.Unlock()
	account := strings.ToLower(found.Account.Login)
	if known := c.app.installed[account]; known != nil && known.id == found.ID {
		return known
	}
	inst := &installation{id: found.ID, account: account, minted: make(chan minted, 1)}
	inst.minted <- minted{}
	inst.credential = newCredential(c.api.BaseURL, c.api.Client(), func(ctx context.Context) (string, error) {
		return inst.currentToken(c.app.Minting(ctx), c.credential)
	})
	c.app.installed[account] = inst
	return inst
}

func (inst *installation) currentToken(ctx context.Context, app *credential) (string, error) {
	var m minted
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
	m = minted{fresh.Token, time.Now().Add(tokenLife)}
	return m.token, nil
}
