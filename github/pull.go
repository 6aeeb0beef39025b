package github

import (
	"context"
	"net/http"
	"time"

	"github.com/pager/pager/item"
)

// A Pull is a pull request as GitHub has it now.
type Pull struct {
	*item.Thread
	State   string        // its mergeable_state, such as "clean", "blocked" or "unknown"
	Signals []item.Signal // all that the response says; the first one's Thread is the field above

	stackBase string // the branch under its stack, if it is in one
	etag      string
}

// Pull reads a pull request.
func (c *Client) Pull(ctx context.Context, repo item.Repo, number int) (Pull, error) {
	at := time.Now()
	var t thread
	res, err := c.do(ctx, inRepo(repo, "/pulls/%d", number).request(http.MethodGet), &t)
	if err != nil {
		return Pull{}, err
	}
	signals := t.signalsAsPull(repo, at)
	pull := Pull{Thread: signals[0].Thread, State: t.MergeState, Signals: fromAPI(signals...), etag: res.Header.Get("ETag")}
	if t.Stack != nil {
		pull.stackBase = t.Stack.Base.Ref
	}
	return pull, nil
}

// clean reports whether GitHub says that no check fails or is pending, and no rule is broken.
func (p Pull) clean() bool { return p.State == "clean" || p.State == "has_hooks" }

func (p Pull) blockedByRule() bool { return p.State == "blocked" || p.State == "behind" }

// blockers returns the obstacles to a merge that the pull request itself shows.
//
// A pull request is stacked if open ones lie below it. Merged ones stay in the stack, so
// its position does not tell. The lowest open one is the one that has the stack's base.
func (p Pull) blockers() item.Blockers {
	return item.Blockers{
		Conflicts: p.State == "dirty", Behind: p.State == "behind", OtherRule: p.State == "blocked",
		Stacked: p.stackBase != "" && p.stackBase != p.Refs.Base,
	}
}

// signalsAsPull returns the signals of a pull request that was read at the given time.
// As in [payload.pullSignals], the second is for the dependency update that it may be in.
func (t *thread) signalsAsPull(repo item.Repo, at time.Time) []item.Signal {
	seq := item.SeqRead(at)
	return append([]item.Signal{t.signal(item.KindPull, repo, seq)}, t.updateSignals(repo, t.Title, seq)...)
}
