package fakehub

import (
	"net/http"
	"slices"
	"strings"
)

// hooks are those of the repository or organisation in the path.
func (c *call) hooks() []*Hook {
	return filter(c.hub.hooks, func(k *Hook) bool { return k.repo == c.repo && lower(k.org) == lower(c.PathValue("org")) })
}

func hookOf(c *call) *Hook {
	if c.app != nil {
		return c.app.hook
	}
	return find(c.hooks(), func(k *Hook) bool { return toString(k.id) == c.PathValue("hook") })
}

func listHooks(c *call) reply { return ok(mapSlice(paginate(c, c.hooks()), (*Hook).json)) }

func (k *Hook) get(*call) reply { return ok(k.json()) }

// appsOnly reports whether only an App's hook can get an event.
func appsOnly(event string) bool { return oneOf(event, "deployment_review", "repository_dispatch") }

type hookRequest struct {
	Name   string
	Active *bool
	Events []string
	Config *struct {
		URL, Secret string
		ContentType string `json:"content_type"`
	}
}

// validate says why GitHub would not take the request, or is empty.
func (in hookRequest) validate(c *call) string {
	i := slices.IndexFunc(in.Events, appsOnly)
	switch {
	case slices.ContainsFunc(in.Events, c.lacksEvent):
		return "Invalid event name"
	case c.repo != nil && slices.Contains(in.Events, "membership"):
		return "These events are not allowed for this hook: membership"
	case i >= 0:
		return "These events are not allowed for this hook: " + in.Events[i]
	case in.Config != nil && !strings.HasPrefix(in.Config.URL, "http://") && !strings.HasPrefix(in.Config.URL, "https://"):
		return "url is missing a scheme"
	}
	return ""
}

// apply replaces the whole config if there is one, so a secret that is left out is removed.
func (in hookRequest) apply(k *Hook) {
	if in.Config != nil {
		k.config.URL = in.Config.URL
		k.config.Secret = in.Config.Secret
		k.config.Form = in.Config.ContentType != "json"
	}
	if in.Events != nil {
		k.config.Events = in.Events
	}
	if in.Active != nil {
		k.inactive = !*in.Active
	}
}

func postHook(c *call) reply {
	return decodeBody(c, func(in hookRequest) reply {
		nameIsImplied := in.Name == "" && c.repo != nil // an organisation's hook must give it
		validName := in.Name == "web" || nameIsImplied
		switch {
		case in.Config == nil || !validName:
			return invalid("A hook needs a config, and its name must be web.")
		case in.validate(c) != "":
			return validationFailed("Hook", "config", in.validate(c))
		case find(c.hooks(), func(k *Hook) bool { return k.config.URL == in.Config.URL }) != nil:
			return validationFailed("Hook", "config", "Hook already exists on this repository")
		}
		k := c.newHook(HookConfig{Events: []string{"push"}})
		in.apply(k)
		return created(c.hub.addHook(k).json())
	})
}

func (c *call) newHook(config HookConfig) *Hook {
	if c.repo != nil {
		return c.repo.newHook(config)
	}
	return c.hub.newOrgHook(c.PathValue("org"), config)
}

func (k *Hook) patch(c *call, in hookRequest) reply {
	if why := in.validate(c); why != "" {
		return validationFailed("Hook", "config", why)
	}
	in.apply(k)
	k.updated = now()
	return k.get(c)
}

func (k *Hook) postPing(*call) reply {
	k.ping()
	return reply{status: http.StatusNoContent}
}
