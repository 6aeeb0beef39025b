package github

import (
	"strings"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// pullFields are the fields that only a pull request has.
type pullFields struct {
	Head, Base struct {
		Ref  string `json:"ref"`
		SHA  string `json:"sha"`
		Repo struct {
			ID int64 `json:"id"`
		} `json:"repo"` // null once a fork is deleted
	}
	Merged     bool      `json:"merged"`
	MergedAt   timestamp `json:"merged_at"`
	MergeState string    `json:"mergeable_state"`
	Stack      *struct {
		Base struct {
			Ref string `json:"ref"`
		} `json:"base"`
	} `json:"stack"` // null unless it is in one
	Files     *int `json:"changed_files"` // missing from reviews' payloads
	Additions int  `json:"additions"`
	Deletions int  `json:"deletions"`

	Reviewers    []user `json:"requested_reviewers"`
	Teams        []team `json:"requested_teams"`
	LineComments *int   `json:"review_comments"` // how many
}

type team struct {
	Slug string `json:"slug"`
}

func (f pullFields) fork() bool { return f.Head.Repo.ID != f.Base.Repo.ID }

func (f pullFields) pull(stamp item.Stamp) (pull item.Pull) {
	if f.Head.SHA != "" {
		pull.Refs = item.PullRefs{Stamp: stamp, Head: f.Head.SHA, Base: f.Base.Ref, Fork: f.fork()}
	}
	if f.Reviewers != nil {
		pull.Reviewers = item.Reviewers{Stamp: stamp, Names: f.requested()}
	}
	if f.Files != nil {
		pull.Size = item.Size{Stamp: stamp, Files: *f.Files, Added: f.Additions, Removed: f.Deletions}
	}
	return pull
}

// requested returns [item.Reviewers.Names].
func (f pullFields) requested() (names []string) {
	for _, reviewer := range f.Reviewers {
		names = append(names, reviewer.Login)
	}
	for _, team := range f.Teams {
		names = append(names, "/"+team.Slug)
	}
	return names
}

// pullSignals translates a pull_request event. It also gives a signal for the dependency
// update that the pull request is in if its author is an updater, which only the settings tell.
func (p *payload) pullSignals() []item.Signal {
	signals := p.threadSignals()
	if p.Pull == nil {
		return signals
	}
	updates := p.Pull.updateSignals(p.Repository.repo(), p.Pull.Title, p.seq())
	if p.Changes.Title != nil {
		// A bot moves its pull request to a newer version by changing the title. The pull
		// request then leaves the update that it was in.
		for _, previous := range p.Pull.updateSignals(p.Repository.repo(), p.Changes.Title.From, p.seq()) {
			if previous.ID() != updates[0].ID() {
				previous.Dependency = previous.Dependency.Leaving()
				signals = append(signals, previous)
			}
		}
	}
	return append(signals, updates...)
}

func (p *payload) submittedReviewSignals() []item.Signal {
	if p.Pull == nil {
		return nil
	}
	s := p.Pull.signal(item.KindPull, p.Repository.repo(), item.SeqChange)
	s.Event = p.Review.event(p.Review.reviewVerb(), p.Review.Submitted)
	s.Event.Assignees = p.Pull.assignees()
	if s.Event.IsEmptyReview() {
		s.Event.Seq = item.SeqChange // it only wraps review comments, so sort it before them
	}
	return []item.Signal{s}
}

// reviewVerb translates a review's state, which is lower case in webhooks and upper case in REST.
func (c comment) reviewVerb() item.Verb {
	switch strings.ToLower(c.State) {
	case "approved":
		return item.Approved
	case "changes_requested":
		return item.RequestedChanges
	case "dismissed":
		return item.ReviewDismissed
	default:
		return item.Reviewed
	}
}

// checksChangedSignal tells the pull requests at a commit that their checks have changed.
func checksChangedSignal(repo item.Repo, commit string, runs map[int64]item.ForkRun) item.Signal {
	return item.Signal{
		Kind: item.KindPull, Repo: repo, LookupKey: item.CommitLookupKey(repo.ID, truncate.Runes(commit, 64)),
		Facts: item.Facts{Thread: &item.Thread{Pull: item.Pull{Runs: runs}}},
	}
}
