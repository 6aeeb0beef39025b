package github

import (
	"regexp"

	"github.com/pager/pager/item"
)

// updateTitle finds the package and version in Dependabot's "Bump x from 1 to 2"
// and "Update x requirement from 1 to 2", and in Renovate's "Update dependency
// x to v2", after any commit prefix.
var updateTitle = regexp.MustCompile(
	`(?i)\b(?:bump|update) (?:dependency |module )?(\S+)(?: action| digest| docker tag| requirement)?(?: from \S+)? to v?(\S+)`)

// updateSignal returns what a bot's pull request says about the update with that title.
// One that updates a group of packages is an update of its own.
func (t *thread) updateSignal(repo item.Repo, title string, seq int64) item.Signal {
	b := item.UpdatePull{
		Stamp: item.Stamp{At: t.Updated.Time, Seq: seq},
		Repo:  repo, Number: t.Number, Name: cut(title, maxTitle), Bot: t.User.Login,
		Head: t.Head.SHA, Base: t.Base.Ref, URL: t.URL, Ended: t.ended(),
	}
	if b.Ended != "" {
		b.Seq = max(seq, item.SeqEnd)
	}
	group := b.Key()
	if match := updateTitle.FindStringSubmatch(b.Name); match != nil {
		b.Name = match[1] + " " + match[2]
		group = b.Name
	}
	return item.Signal{Kind: item.KindDependency, Repo: repo, Facts: item.Facts{
		Dependency: &item.Dependency{Group: group, Pulls: map[string]item.UpdatePull{b.Key(): b}},
	}}
}
