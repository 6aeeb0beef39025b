package github

import (
	"context"
	"regexp"
	"strings"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// updateSignals returns the signals that put a bot's pull request into the dependency update
// which the title names. If the title names no single package and version, the pull request
// is an update of its own. The first signal is for that update.
func (t *thread) updateSignals(repo item.Repo, title string, seq int64) []item.Signal {
	title = truncate.Runes(title, maxTitle)
	pull := item.UpdatePull{
		Stamp: item.Stamp{At: t.Updated.Time, Seq: seq},
		Repo:  repo, Number: t.Number, Name: title, Bot: t.User.Login, ByRenovate: t.isByRenovate(),
		Head: t.Head.SHA, Base: t.Base.Ref, URL: t.URL, Ended: t.ended(),
	}
	if pull.Ended != "" {
		pull.Seq = max(seq, item.SeqEnd)
	}
	group := pull.Key()
	update := parseUpdate(title, t.Body)
	if update.name != "" {
		pull.Name = update.name
		group = update.name
	}
	pull.Change = update.change
	signals := []item.Signal{updateSignal(group, pull)}

	if earlier := format1Group(title, pull); !strings.EqualFold(earlier, group) {
		leaving := updateSignal(earlier, pull)
		leaving.Dependency = leaving.Dependency.Leaving()
		leaving.LookupKey = item.Subject{Facts: leaving.Facts}.LookupKey() // only if it is stored
		signals = append(signals, leaving)
	}
	return signals
}

func updateSignal(group string, pull item.UpdatePull) item.Signal {
	return item.Signal{Kind: item.KindDependency, Repo: pull.Repo, Facts: item.Facts{
		Dependency: &item.Dependency{Group: group, Pulls: map[string]item.UpdatePull{pull.Key(): pull}},
	}}
}

var format1Title = regexp.MustCompile(
	`(?i)\b(?:bump|update) (?:dependency |module )?(\S+)(?: action| digest| docker tag| requirement)?(?: from \S+)? to v?(\S+)`)

// format1Group returns the group that the first release gave a pull request. If that is not
// its group now, it must leave the stored one, which would otherwise never hear of its end.
func format1Group(title string, pull item.UpdatePull) string {
	if match := format1Title.FindStringSubmatch(title); match != nil {
		return match[1] + " " + match[2]
	}
	return pull.Key()
}

// isByRenovate reports whether Renovate opened a pull request, under whatever login it runs.
// Anyone can copy its mark, so that counts only from someone who can write to the repository.
func (t *thread) isByRenovate() bool {
	isOnOwnBranch := t.Head.SHA != "" && !t.fork()
	canWrite := t.User.isBot() || t.User.actor(t.Association).Maintainer || isOnOwnBranch
	isPull := t.Head.SHA != "" || t.AsPull != nil
	return isPull && canWrite && strings.Contains(t.Body, "<!--renovate-debug:")
}

// UpdateChecks reads the checks of a pull request of a dependency update, and returns them
// for its own item and for the update. Bots open many at once, so it is paced as polling is.
//
// If the pull request has changed, it returns nothing: a webhook or a poll will tell of that.
func (c *Client) UpdateChecks(ctx context.Context, it item.Item) ([]item.Signal, error) {
	c = c.pacedFor(polling)
	pull, err := c.Pull(ctx, it.Repo, it.Thread.Number)
	if err != nil {
		return nil, err
	}
	if pull.Header.Ended != "" || pull.Header.Title != it.Thread.Header.Title || pull.Refs.Head != it.Thread.Refs.Head {
		return nil, nil
	}
	checks, readErr := c.Checks(ctx, it.Repo, pull)
	signals, err := c.withCurrentRepos(ctx, []item.Signal{checksSignal(it, checks), pull.updateWith(checks)})
	return signals, preferRetryable(readErr, err)
}

// updateWith adds checks to the signal for the pull request's dependency update, and returns that.
func (p Pull) updateWith(checks item.Checks) item.Signal {
	signal := p.Signals[1]
	update := signal.Dependency.First()
	update.Checks = item.UpdateChecks{Stamp: checks.Stamp, Head: checks.Head, State: checks.State()}
	signal.Dependency.Pulls[update.Key()] = update
	return signal
}
