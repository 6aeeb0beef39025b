package github

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// A timestamp is a time in UTC. One that is null or unreadable is zero, and does
// not stop the rest of its payload from being read.
type timestamp struct{ time.Time }

func (ts *timestamp) UnmarshalJSON(data []byte) error {
	var t time.Time
	if t.UnmarshalJSON(data) == nil {
		ts.Time = t.UTC().Truncate(time.Second)
	}
	return nil
}

// newest returns the latest of the timestamps.
func newest(times ...timestamp) time.Time {
	return slices.MaxFunc(times, func(a, b timestamp) int { return a.Compare(b.Time) }).Time
}

// later returns the later of two times.
func later(a, b time.Time) time.Time { return newest(timestamp{a}, timestamp{b}) }

// A user is an account in JSON. A deleted account is null, and so has no login.
type user struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// actor returns the user as an actor with the given author_association, which may be empty.
func (u user) actor(association string) item.Actor {
	return item.Actor{
		Login:      cmp.Or(u.Login, "ghost"),
		Bot:        u.isBot(),
		Maintainer: association == "OWNER" || association == "MEMBER" || association == "COLLABORATOR",
	}
}

func (u user) isBot() bool { return u.Type == "Bot" || strings.HasSuffix(u.Login, "[bot]") }

type repository struct {
	ID            int64     `json:"id"`
	Node          string    `json:"node_id"`
	Name          string    `json:"full_name"`
	URL           string    `json:"html_url"`
	Private       bool      `json:"private"`
	DefaultBranch string    `json:"default_branch"`
	Updated       timestamp `json:"updated_at"`
	Fork          bool      `json:"fork"`
	Archived      bool      `json:"archived"`
	Discussions   bool      `json:"has_discussions"`
}

func (r repository) owner() string {
	owner, _, _ := strings.Cut(r.Name, "/")
	return owner
}

func (r repository) repo() item.Repo {
	return item.Repo{Stamp: item.Stamp{At: r.Updated.Time}, ID: r.ID, Name: r.Name, URL: r.URL, Private: r.Private}
}

// fromAPI marks signals as read from the API, rather than told by a webhook.
func fromAPI(signals ...item.Signal) []item.Signal {
	for i := range signals {
		signals[i].FromAPI = true
	}
	return signals
}
