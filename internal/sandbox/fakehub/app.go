package fakehub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// App is a GitHub App.
type App struct {
	hub *Hub
	record
	slug string
	key  *rsa.PrivateKey
	hook *Hook
	code string // of its manifest, until that is converted

	installations []*Installation
}

// AddApp registers an App, which has no hook and is installed nowhere.
func (h *Hub) AddApp(slug string) *App {
	defer h.lock()()
	return h.addApp(slug)
}

func (h *Hub) addApp(slug string) *App {
	key, err := rsa.GenerateKey(rand.Reader, 1024) // GitHub's are longer, and take longer to make
	if err != nil {
		panic("fakehub: " + err.Error())
	}
	a := &App{hub: h, record: record{id: h.newID(), created: now(), updated: now()}, slug: slug, key: key}
	h.apps = append(h.apps, a)
	return a
}

// Apps returns every App, oldest first.
func (h *Hub) Apps() []*App {
	defer h.lock()()
	return slices.Clone(h.apps)
}

// ID returns the App's id.
func (a *App) ID() int64 { return a.id }

// Login returns the login of the App's bot.
func (a *App) Login() string { return a.slug + "[bot]" }

// Key returns the App's private key, in PEM.
func (a *App) Key() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(a.key)}))
}

// Hook returns the App's hook, or nil.
func (a *App) Hook() *Hook {
	defer a.hub.lock()()
	return a.hook
}

// AddHook subscribes to the repositories that the App is installed on, and sends the ping.
func (a *App) AddHook(c HookConfig) *Hook {
	defer a.hub.lock()()
	return a.addHook(c)
}

func (a *App) addHook(c HookConfig) *Hook {
	a.hook = a.hub.addHook(&Hook{config: c, targetType: appTarget, targetID: a.id, app: a})
	return a.hook
}

func (a *App) json() object {
	return a.record.json("A").with(object{"slug": a.slug, "name": a.slug, "html_url": WebURL + "/apps/" + a.slug})
}

// requireJWT admits an App by a token that it signed with RS256, that was issued in
// the past and that lasts for ten more minutes at most.
func requireJWT(c *call) string {
	var claims jwt.RegisteredClaims
	issuerKey := func(*jwt.Token) (any, error) {
		c.app = find(c.hub.apps, func(a *App) bool { return toString(a.id) == claims.Issuer })
		if c.app == nil {
			return nil, jwt.ErrTokenInvalidIssuer
		}
		return &c.app.key.PublicKey, nil
	}
	token := strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ")
	_, err := jwt.ParseWithClaims(token, &claims, issuerKey,
		jwt.WithValidMethods([]string{"RS256"}), jwt.WithIssuedAt(), jwt.WithExpirationRequired())
	switch {
	case err != nil || claims.IssuedAt == nil:
		return "A JSON web token could not be decoded"
	case time.Until(claims.ExpiresAt.Time) > 10*time.Minute:
		return "'Expiration time' claim ('exp') is too far in the future"
	}
	c.token.Login = c.app.Login()
	return ""
}
