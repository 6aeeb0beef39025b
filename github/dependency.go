package github

import (
	"regexp"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// updateTitle finds the package and version in Dependabot's "Bump x from 1 to 2"
// and "Update x requirement from 1 to 2", and in Renovate's "Update dependency
// x to v2", after any commit prefix.
var updateTitle = regexp.MustCompile(
	`(?i)\b(?:bump|update) (?:dependency |module )?(\S+)(?: action| digest| docker tag| requirement)?(?: from \S+)? to v?(\S+)`)

// updateSignal returns the signal that puts a bot's pull request into the dependency
// update which the title names. If the title names no single package and version, the
// pull request is an update of its own.
func (t *thread) updateSignal(repo item.Repo, title string, seq int64) item.Signal {
	pull := item.UpdatePull{
		Stamp: item.Stamp{At: t.Updated.Time, Seq: seq},
		Repo:  repo, Number: t.Number, Name: truncate.Runes(title, maxTitle), Bot: t.User.Login,
		Head: t.Head.SHA, Base: t.Base.Ref, URL: t.URL, Ended: t.ended(),
	}
	if pull.Ended != "" {
		pull.Seq = max(seq, item.SeqEnd)
	}
	group := pull.Key()
	if match := updateTitle.FindStringSubmatch(pull.Name); match != nil {
		pull.Name = match[1] + " " + match[2]
		group = pull.Name
	}
	return item.Signal{Kind: item.KindDependency, Repo: repo, Facts: item.Facts{
		Dependency: &item.Dependency{Group: group, Pulls: map[string]item.UpdatePull{pull.Key(): pull}},
	}}
}
