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
	mode       Mode
	held       []Webhook
	deliveries []*delivery
}

// posting is a webhook waiting for the lock to be released.
type posting struct {
	hook    *Hook
	webhook Webhook
}

// AddHook subscribes to the repository's events and sends the ping.
func (r *Repo) AddHook(c HookConfig) *Hook {
	defer r.hub.lock()()
	k := &Hook{config: c, targetType: repoTarget, targetID: r.id, repo: r}
	return r.hub.addHook(k, object{"repository": r.withProperties(), "sender": r.hub.user(r.owner)})
}

// AddOrgHook subscribes to the events of an organisation's repositories and
// sends the ping.
func (h *Hub) AddOrgHook(org string, c HookConfig) *Hook {
	defer h.lock()()
	h.orgs[fold(org)] = true
	k := &Hook{config: c, targetType: orgTarget, targetID: h.idOf("user", org), org: org}
	return h.addHook(k, object{"organization": h.organization(org), "sender": h.user(org)})
}

// AddAppHook subscribes to every repository as an App would, and sends the
// ping. Its payloads carry "installation", and it alone gets deployment_review
// and repository_dispatch. An App's own API (JWTs, installation tokens,
// /app/hook) is not served.
func (h *Hub) AddAppHook(c HookConfig) *Hook {
	defer h.lock()()
	return h.addHook(&Hook{config: c, targetType: appTarget, targetID: h.newID()}, object{})
}

func (h *Hub) addHook(k *Hook, ping object) *Hook {
	k.hub, k.record = h, record{h.newID(), now(), now()}
	if len(k.config.Events) == 0 {
		k.config.Events = []string{"*"}
	}
	h.hooks = append(h.hooks, k)
	ping.with(object{"zen": "Answer what you are asked.", "hook_id": k.id, "hook": k.json()})
	k.queue(Webhook{"ping", newGUID(), encode(ping)})
	return k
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
	if k.targetType == appTarget {
		return subscribed
	}
	return subscribed && !oneOf(event, "deployment_review", "repository_dispatch") && (k.repo == r || fold(k.org) == fold(r.owner))
}

func (k *Hook) queue(w Webhook) {
	switch k.mode {
	case Deliver:
		k.hub.outbox = append(k.hub.outbox, posting{k, w})
	case Hold:
		k.held = append(k.held, w)
	case Drop:
		k.note(unreachable(w))
	}
}

func (k *Hook) json() object {
	config := object{"url": k.config.URL, "content_type": choose(k.config.Form, "form", "json"), "insecure_ssl": "0"}
	if k.config.Secret != "" {
		config["secret"] = "********"
	}
	body := object{
		"id": k.id, "type": "App", "name": "web", "active": true, "events": k.config.Events, "config": config,
		"created_at": k.created, "updated_at": k.updated,
	}
	switch k.targetType {
	case repoTarget:
		body.with(object{"type": "Repository", "url": k.repo.apiURL("hooks", k.id), "last_response": k.lastResponse()})
	case orgTarget:
		body.with(object{"type": "Organization", "url": join(APIURL, []any{"orgs", k.org, "hooks", k.id})})
	}
	return body
}

func (k *Hook) lastResponse() object {
	if len(k.deliveries) == 0 {
		return object{"code": nil, "status": "unused", "message": nil}
	}
	last := k.deliveries[len(k.deliveries)-1]
	return object{"code": last.Code, "status": choose(last.OK(), "active", "misconfigured"), "message": last.Status}
}

// hooks are those of the repository or organisation in the path.
func (c *call) hooks() []*Hook {
	return where(c.hub.hooks, func(k *Hook) bool { return k.repo == c.repo && fold(k.org) == fold(c.PathValue("org")) })
}

func hookOf(c *call) *Hook {
	return find(c.hooks(), func(k *Hook) bool { return text(k.id) == c.PathValue("hook") })
}

func listHooks(c *call) reply { return ok(each(page(c, c.hooks()), (*Hook).json)) }

func (k *Hook) get(*call) reply { return ok(k.json()) }
