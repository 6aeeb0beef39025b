package item

import (
	"fmt"
	"maps"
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

// Gone returns the signal that ends what the item has in a repository, for when
// GitHub no longer has that, and so can say nothing of it. Whatever GitHub does
// say later outranks it.
func (it Item) Gone(repo Repo, how Verb, now time.Time) Signal {
	s, seq := Signal{Kind: it.Kind, Repo: repo, Facts: it.Facts, Asked: true}, SeqRead(now)
	switch {
	case it.Thread != nil:
		s.Thread = &Thread{Number: it.Thread.Number, Page: it.Thread.Page}
		s.Thread.Page.Ended, s.Thread.Page.Seq = how, seq
	case it.Workflow != nil:
		end := it.Workflow.Red // a run that is neither red nor green takes the place of a pass
		end.Result, end.At = Undecided, laterTime(end.At.Add(time.Second), now.UTC())
		s.Workflow = &Workflow{ID: it.Workflow.ID, Branch: it.Workflow.Branch, Green: end}
	case it.Deployment != nil:
		s.Deployment = new(*it.Deployment)
		s.Deployment.End = Review{Attempt: it.Deployment.Wait.Attempt, At: it.Deployment.Wait.At}
	case it.Advisory != nil:
		s.Advisory = new(*it.Advisory)
		s.Advisory.State.Ended, s.Advisory.State.Seq = string(how), seq
	case it.Alerts != nil:
		s.Alerts = &Alerts{}
		for _, a := range it.Alerts.Open() {
			a.Open, a.Seq = false, seq
			(*s.Alerts)[a.Key()] = a
		}
	case it.Dependency != nil:
		s.Dependency = &Dependency{Group: it.Dependency.Group, Bumps: maps.Clone(it.Dependency.Bumps)}
		for _, b := range it.Dependency.Open() {
			if b.Repo.ID == repo.ID {
				b.Ended, b.Seq = how, seq
				s.Dependency.Bumps[b.Key()] = b
			}
		}
	}
	return s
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
		return !need.Over && !it.Deployment.Wait.Certain
	default:
		return false
	}
}

// Anchor is what a message that does not name the item may know it by: a pull
// request's head commit, or the run of a workflow or deployment.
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
	default:
		return ""
	}
}

// HeadAnchor is the anchor of the pull requests whose head is the commit.
func HeadAnchor(repo int64, commit string) string { return fmt.Sprintf("%d@%s;", repo, commit) }

// RunAnchor is the anchor of the items that are about a workflow run.
func RunAnchor(repo, run int64) string { return fmt.Sprintf("%d/%d;", repo, run) }
