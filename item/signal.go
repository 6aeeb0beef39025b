package item

import (
	"fmt"
	"time"
)

// A Signal is something that GitHub said about one subject, by webhook or when
// asked. Its facts are partial: only what that message told.
type Signal struct {
	Kind Kind
	Repo Repo
	Facts
	// Deed is what someone did in a thread. What it means depends on who they are.
	Deed *Deed
	// Anchor is set when the message does not say which item it is about. The
	// signal is then for each stored item of its kind with that [Item.Anchor].
	Anchor string
	// Asked is set on GitHub's answer to a question of ours.
	Asked bool
}

// ID returns the id of the item that the signal is about. It means nothing for
// a signal with an anchor.
func (s Signal) ID() ID { return newID(s.Kind, s.subject().key(s.Repo)) }

// Apply returns the item with the signal taken in. The zero Item is the one
// about which nothing is known yet.
func (it Item) Apply(s Signal, team Team) Item {
	if it.ID == "" {
		it.ID, it.Kind = s.ID(), s.Kind
	}
	it.Repo = it.Repo.Merge(s.Repo)
	it.Facts = it.merge(s.Facts)
	if s.Deed != nil {
		it.Facts = it.merge(Facts{Thread: s.Deed.facts(*s.Thread, s.Repo, team)})
	}
	return it
}

// Contradicts reports whether the signal disagrees with the item in a way that
// time cannot settle, so that only GitHub can say which is right.
func (it Item) Contradicts(s Signal) bool {
	switch {
	case s.Asked:
		return false
	case it.Thread != nil:
		return it.Thread.contradicts(*s.Thread)
	case it.Deployment != nil:
		return it.Deployment.contradicts(*s.Deployment)
	case it.Alerts != nil:
		return it.Alerts.contradicts(*s.Alerts)
	case it.Dependency != nil:
		return it.Dependency.contradicts(*s.Dependency)
	default:
		return false
	}
}

// WantsDetails reports whether the item's card would show more if GitHub were
// asked, or GitHub may know of a need that no webhook has told.
func (it Item) WantsDetails(now time.Time) bool {
	need := it.Need(now)
	switch {
	case it.Verdict.Level == LevelDrop:
		return false
	case it.Kind == KindPull:
		return need.Open || it.Thread.Code.Fork && !need.Over
	case it.Kind == KindWorkflow:
		return (need.Open || !need.Next.At.IsZero()) && it.Workflow.FailedJobs() == nil
	case it.Kind == KindDeployment:
		return !need.Over && it.Deployment.inDoubt()
	default:
		return false
	}
}

// Anchor is what a message that does not name the item may know it by: a pull
// request's head commit, the run of a workflow or deployment, or an update's group.
func (it Item) Anchor() string {
	switch {
	case it.Kind == KindPull && it.Thread.Code.Head != "":
		return HeadAnchor(it.Repo.ID, it.Thread.Code.Head)
	case it.Kind == KindWorkflow && it.Workflow.IsRed():
		return RunAnchor(it.Repo.ID, it.Workflow.Red.ID)
	case it.Kind == KindWorkflow:
		return RunAnchor(it.Repo.ID, it.Workflow.Newest.ID)
	case it.Kind == KindDeployment:
		return RunAnchor(it.Repo.ID, it.Deployment.Run.ID)
	case it.Kind == KindDependency:
		return it.Dependency.Anchor()
	default:
		return ""
	}
}

// HeadAnchor is the anchor of the pull requests whose head is the commit.
func HeadAnchor(repo int64, commit string) string { return fmt.Sprintf("%d@%s;", repo, commit) }

// RunAnchor is the anchor of the items that are about a workflow run.
func RunAnchor(repo, run int64) string { return fmt.Sprintf("%d/%d;", repo, run) }
