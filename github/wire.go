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

func (m *timestamp) UnmarshalJSON(data []byte) error {
	var t time.Time
	if t.UnmarshalJSON(data) == nil {
		m.Time = t.UTC().Truncate(time.Second)
	}
	return nil
}

// newest returns the latest of the moments.
func newest(moments ...timestamp) time.Time {
	return slices.MaxFunc(moments, func(a, b timestamp) int { return a.Compare(b.Time) }).Time
}

type user struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// actor returns the user with their author_association. A deleted account is null.
func (u user) actor(association string) item.Actor {
	return item.Actor{
		Login:      cmp.Or(u.Login, "ghost"),
		Bot:        u.Type == "Bot" || strings.HasSuffix(u.Login, "[bot]"),
		Maintainer: association == "OWNER" || association == "MEMBER" || association == "COLLABORATOR",
	}
}

type repository struct {
	ID            int64     `json:"id"`
	Name          string    `json:"full_name"`
	URL           string    `json:"html_url"`
	Private       bool      `json:"private"`
	DefaultBranch string    `json:"default_branch"`
	Updated       timestamp `json:"updated_at"`
	Fork          bool      `json:"fork"`
	Archived      bool      `json:"archived"`
	Discussions   bool      `json:"has_discussions"`
}

func (r repository) repo() item.Repo {
	return item.Repo{Stamp: item.Stamp{At: r.Updated.Time}, ID: r.ID, Name: r.Name, URL: r.URL, Private: r.Private}
}

// fromAPI marks signals as GitHub's answer to a question of ours.
func fromAPI(signals ...item.Signal) []item.Signal {
	for i := range signals {
		signals[i].FromAPI = true
	}
	return signals
}
