package fakehub

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// SubmitManifest plays the browser's part in the manifest flow: it registers the
// App that the JSON describes, and returns the code that GitHub would add to the
// redirect_url. The code can be converted once, within an hour.
func (h *Hub) SubmitManifest(manifest string) (code string, err error) {
	var m struct {
		Name, URL string
		Hook      struct {
			URL    string
			Active *bool
		} `json:"hook_attributes"`
		Events []string `json:"default_events"`
	}
	if err := json.Unmarshal([]byte(manifest), &m); err != nil {
		return "", fmt.Errorf("invalid GitHub App configuration: %w", err)
	}
	if m.URL == "" {
		return "", errors.New(`invalid GitHub App configuration: "url" wasn't supplied`)
	}
	defer h.lock()()
	a := h.addApp(strings.ReplaceAll(lower(cmp.Or(m.Name, "app")), " ", "-"))
	a.code = randomHex(40)
	if m.Hook.URL != "" {
		hook := a.addHook(HookConfig{URL: m.Hook.URL, Secret: randomHex(40), Events: m.Events})
		hook.inactive = m.Hook.Active != nil && !*m.Hook.Active
	}
	return a.code, nil
}

func postConversion(c *call) reply {
	a := find(c.hub.apps, func(a *App) bool { return a.code == c.PathValue("code") && time.Since(a.created) <= time.Hour })
	if a == nil {
		return notFound()
	}
	a.code = ""
	return created(a.ownJSON().with(object{
		"pem": a.Key(), "webhook_secret": orNull(cmp.Or(a.hook, &Hook{}).config.Secret),
		"client_id": "Iv1." + randomHex(16), "client_secret": randomHex(40),
	}))
}

// SetOwner names the account that the App is registered under.
func (a *App) SetOwner(login string) {
	defer a.hub.lock()()
	a.hub.appOwners[a] = login
}

// ownJSON is the App as it is shown to itself. Nothing says whether it is private.
func (a *App) ownJSON() object {
	events := []string{}
	if a.hook != nil {
		events = a.hook.config.Events
	}
	return a.json().with(object{"owner": a.hub.user(a.hub.appOwners[a]), "events": events})
}
