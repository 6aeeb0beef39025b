package fakehub

import (
	"encoding/json"
	"net/http"
	"slices"
	"unicode/utf8"
)

// Dispatch is a repository dispatch that was accepted.
type Dispatch struct {
	By, EventType string
	Payload       json.RawMessage // client_payload, as sent
}

// Dispatches returns the repository's dispatches, oldest first. Each also sent a
// repository_dispatch webhook, which only an App's hook gets.
func (r *Repo) Dispatches() []Dispatch {
	defer r.hub.lock()()
	return slices.Clone(r.dispatches)
}

type newDispatch struct {
	EventType string          `json:"event_type"`
	Payload   json.RawMessage `json:"client_payload"`
}

func postDispatch(c *call) reply {
	return decodeBody(c, func(in newDispatch) reply {
		var keys map[string]json.RawMessage
		n := utf8.RuneCountInString(in.EventType)
		switch {
		case n < 1 || n > 100:
			return invalid("event_type must have 1 to 100 characters.")
		case in.Payload != nil && (json.Unmarshal(in.Payload, &keys) != nil || keys == nil):
			return invalid("client_payload is not an object.")
		case len(keys) > 10:
			return invalid("No more than 10 properties are allowed; %d were supplied.", len(keys))
		case len(in.Payload) >= 64<<10:
			return refuse(http.StatusUnprocessableEntity, "client_payload is too large.")
		}
		r, by := c.repo, c.token.Login
		r.dispatches = append(r.dispatches, Dispatch{By: by, EventType: in.EventType, Payload: in.Payload})
		r.emit("repository_dispatch", in.EventType, by, object{"branch": r.defaultBranch(), "client_payload": keys})
		return reply{status: http.StatusNoContent}
	})
}
