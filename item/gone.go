package item

import (
	"maps"
	"time"
)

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
		s.Dependency = &Dependency{Group: it.Dependency.Group, Apart: it.Dependency.Apart, Bumps: maps.Clone(it.Dependency.Bumps)}
		for _, b := range it.Dependency.Open() {
			if b.Repo.ID == repo.ID {
				b.Ended, b.Seq = how, seq
				s.Dependency.Bumps[b.Key()] = b
			}
		}
	}
	return s
}
