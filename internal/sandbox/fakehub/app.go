package fakehub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
)

// App is a GitHub App.
type App struct {
	hub *Hub
	record
	slug string
	key  *rsa.PrivateKey
	hook *Hook
	code string // of its manifest, until that is converted
}

func (h *Hub) addApp(slug string) *App {
	key, err := rsa.GenerateKey(rand.Reader, 1024) // GitHub's are longer, and take longer to make
	if err != nil {
		panic("fakehub: " + err.Error())
	}
	a := &App{hub: h, record: record{h.newID(), now(), now()}, slug: slug, key: key}
	h.apps = append(h.apps, a)
	return a
}

// Apps returns every App, oldest first.
func (h *Hub) Apps() []*App {
	defer h.lock()()
	return where(h.apps, func(*App) bool { return true })
}

// ID returns the App's id.
func (a *App) ID() int64 { return a.id }

// Key returns the App's private key, in PEM.
func (a *App) Key() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(a.key)}))
}

// Hook returns the App's hook, or nil.
func (a *App) Hook() *Hook {
	defer a.hub.lock()()
	return a.hook
}

func (a *App) addHook(c HookConfig) *Hook {
	a.hook = a.hub.addHook(&Hook{config: c, targetType: appTarget, targetID: a.id})
	return a.hook
}

func (a *App) json() object {
	return a.record.json("A").with(object{"slug": a.slug, "name": a.slug, "html_url": WebURL + "/apps/" + a.slug})
}
