package fakehub

import "slices"

// The values of X-GitHub-Hook-Installation-Target-Type.
const (
	repoTarget = "repository"
	orgTarget  = "organization"
	appTarget  = "integration"
)

// Mode is what a hook does with new webhooks and with redeliveries.
type Mode int

// The modes.
const (
	Deliver Mode = iota // post them at once
	Hold                // keep them, unrecorded, for [Hook.Release] or [Hook.TakeHeld]
	Drop                // record them as "failed to connect"
)

// Hook is a webhook subscription. Only an [Owner] sees it in the API; for a
// token that may not list it, see [Token].Lacks.
type Hook struct {
	hub *Hub
	record
	config     HookConfig
	targetType string
	targetID   int64
	repo       *Repo  // of a repository's hook
	org        string // of an organisation's hook
	app        *App   // of an App's hook, unless [Hub.AddAppHook] made it
	inactive   bool
	mode       Mode
	held       []Webhook
	deliveries []*delivery
}

// queuedWebhook is a webhook waiting for the lock to be released.
type queuedWebhook struct {
	hook    *Hook
	webhook Webhook
}

// AddHook subscribes to the repository's events and sends the ping.
func (r *Repo) AddHook(c HookConfig) *Hook {
	defer r.hub.lock()()
	return r.hub.addHook(r.newHook(c))
}

func (r *Repo) newHook(c HookConfig) *Hook {
	return &Hook{config: c, targetType: repoTarget, targetID: r.id, repo: r}
}

// Hooks returns the repository's own hooks, oldest first.
func (r *Repo) Hooks() []*Hook {
	defer r.hub.lock()()
	return filter(r.hub.hooks, func(k *Hook) bool { return k.repo == r })
}

// AddOrgHook subscribes to the events of an organisation's repositories and
// sends the ping.
func (h *Hub) AddOrgHook(org string, c HookConfig) *Hook {
	defer h.lock()()
	h.orgs[lower(org)] = true
	return h.addHook(h.newOrgHook(org, c))
}

func (h *Hub) newOrgHook(org string, c HookConfig) *Hook {
	return &Hook{config: c, targetType: orgTarget, targetID: h.idOf("user", org), org: org}
}

// AddAppHook subscribes to every repository as an App would, and sends the
// ping. Its payloads carry "installation", and it alone gets deployment_review
// and repository_dispatch. For an App with an API too, see [Hub.AddApp].
func (h *Hub) AddAppHook(c HookConfig) *Hook {
	defer h.lock()()
	return h.addHook(&Hook{config: c, targetType: appTarget, targetID: h.newID()})
}

func (h *Hub) addHook(k *Hook) *Hook {
	k.hub = h
	k.record = record{id: h.newID(), created: now(), updated: now()}
	if len(k.config.Events) == 0 {
		k.config.Events = []string{"*"}
	}
	h.hooks = append(h.hooks, k)
	k.ping()
	return k
}

func (k *Hook) ping() {
	ping := object{"zen": "Answer what you are asked.", "hook_id": k.id, "hook": k.json()}
	switch k.targetType {
	case repoTarget:
		ping.with(object{"repository": k.repo.jsonWithProperties(), "sender": k.hub.user(k.repo.owner)})
	case orgTarget:
		ping.with(object{"organization": k.hub.organization(k.org), "sender": k.hub.user(k.org)})
	}
	k.queue(Webhook{Event: "ping", GUID: newGUID(), Payload: encode(ping)})
}

// Config returns where and how the hook delivers, with its secret.
func (k *Hook) Config() HookConfig {
	defer k.hub.lock()()
	return k.config
}

// SetActive turns the hook on or off. One that is off is sent only pings.
func (k *Hook) SetActive(active bool) {
	defer k.hub.lock()()
	k.inactive = !active
}

// ID returns the hook's id, as in X-GitHub-Hook-ID.
func (k *Hook) ID() int64 { return k.id }

// SetMode changes what happens to webhooks from now on. Held ones stay held.
func (k *Hook) SetMode(m Mode) {
	defer k.hub.lock()()
	k.mode = m
}

// TakeHeld removes and returns the held webhooks, oldest first, for a test to
// [Hook.Send] in any order or to forget.
func (k *Hook) TakeHeld() []Webhook {
	defer k.hub.lock()()
	held := k.held
	k.held = nil
	return held
}

// Release returns to [Deliver] and sends the held webhooks in order.
func (k *Hook) Release() {
	k.SetMode(Deliver)
	for _, w := range k.TakeHeld() {
		k.Send(w)
	}
}

func (k *Hook) wants(r *Repo, event string) bool {
	subscribed := slices.Contains(k.config.Events, event) || slices.Contains(k.config.Events, "*")
	if k.inactive || !subscribed {
		return false
	}
	if k.targetType == appTarget {
		return k.app == nil || k.app.installedOn(r) != nil
	}
	coversRepo := k.repo == r || lower(k.org) == lower(r.owner)
	return coversRepo && !appsOnly(event)
}

func (k *Hook) queue(w Webhook) {
	switch k.mode {
	case Deliver:
		k.hub.outbox = append(k.hub.outbox, queuedWebhook{hook: k, webhook: w})
	case Hold:
		k.held = append(k.held, w)
	case Drop:
		k.recordDelivery(unreachable(w))
	}
}

func (k *Hook) json() object {
	config := object{"url": k.config.URL, "content_type": ifElse(k.config.Form, "form", "json"), "insecure_ssl": "0"}
	if k.config.Secret != "" {
		config["secret"] = "********"
	}
	body := object{
		"id": k.id, "type": "App", "name": "web", "active": !k.inactive, "events": k.config.Events, "config": config,
		"created_at": k.created, "updated_at": k.updated,
	}
	switch k.targetType {
	case repoTarget:
		body.with(object{"type": "Repository", "url": k.repo.apiURL("hooks", k.id), "last_response": k.lastResponse()})
	case orgTarget:
		body.with(object{"type": "Organization", "url": joinURL(APIURL, []any{"orgs", k.org, "hooks", k.id})})
	}
	return body
}

func (k *Hook) lastResponse() object {
	if len(k.deliveries) == 0 {
		return object{"code": nil, "status": "unused", "message": nil}
	}
	last := k.deliveries[len(k.deliveries)-1]
	return object{"code": last.Code, "status": ifElse(last.OK(), "active", "misconfigured"), "message": last.Status}
}
