package intake

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// prepareRun completes what a webhook or a poll says about one run.
func (b batch) prepareRun(s item.Signal, repoNames []string) (item.Signal, error) {
	w := *s.Workflow
	run := w.Newest
	if s.FromAPI || run.ID == 0 {
		return b.withoutOutsideAuthors(s), nil
	}
	if _, ofTeam := b.policy.Team.Find(run.Actor.Login); ofTeam {
		run.Person = strings.ToLower(run.Actor.Login)
	}
	facts, err := b.factsOfRun(s, run, repoNames)
	if err != nil {
		return s, err
	}
	facts.Jobs = w.Jobs
	return facts.Signal(s.Repo), nil
}

// withoutOutsideAuthors keeps a failure from being the turn of someone who is not of the team.
func (b batch) withoutOutsideAuthors(s item.Signal) item.Signal {
	w := *s.Workflow
	w.Streak = slices.Clone(w.Streak)
	for i, red := range w.Streak {
		if _, ofTeam := b.policy.Team.Find(red.Author); !ofTeam {
			w.Streak[i].Author = ""
		}
	}
	s.Workflow = &w
	return s
}

// factsOfRun returns the facts of a run, with any inquiry that the records call for.
func (b batch) factsOfRun(s item.Signal, run item.Run, repoNames []string) (*item.Workflow, error) {
	w := s.Workflow
	if run.MayBeForTag() {
		tags, err := b.storedWorkflow((&item.Workflow{ID: w.ID, Branch: item.AllTags}).Signal(s.Repo))
		if err != nil {
			return nil, err
		}
		if tags.IsRed() && tags.Red.Tag == w.Branch { // as for a rerun
			run.Tag = w.Branch
			return tags.After(run), nil
		}
		if tags.IsRed() && run.Result == item.Passed { // it ends that streak, if it is for a tag
			facts := w.After(run)
			facts.Inquiries = []item.Inquiry{{Run: run}}
			return facts, nil
		}
	}
	mayBeRejected, err := b.mayBeRejected(s, run, repoNames)
	if mayBeRejected {
		return w.Asking(run), err
	}
	return w.After(run), err
}

// mayBeRejected reports whether a run's failure may be only the rejection of a deployment.
// Webhooks tell of every wait for a review, but polls can miss a short one. They are in
// no hurry, so GitHub is asked about every urgent failure that they find.
func (b batch) mayBeRejected(s item.Signal, run item.Run, repoNames []string) (bool, error) {
	if s.Kind != item.KindWorkflow || run.Result != item.Failed {
		return false, nil
	}
	stored, err := b.storedWorkflow(s)
	isKnown := stored.Red.ID == run.ID && stored.Red.Attempt == run.Attempt
	if err != nil || isKnown {
		return false, err
	}
	polled := b.source == item.SourcePoll || b.source == item.SourceFirstPoll
	if polled && b.isUrgent(s, repoNames) {
		return true, nil
	}
	// Besides its workflow, only the deployments that waited in a run have its lookup key.
	ids, err := b.records.FindByLookupKey(b.tx, item.RunLookupKey(s.Repo.ID, run.ID))
	return slices.ContainsFunc(ids, func(id item.ID) bool { return id != s.ID() }), err
}

// isUrgent reports whether a signal by itself makes an urgent item, which no summary would hold.
func (b batch) isUrgent(s item.Signal, repoNames []string) bool {
	it := item.Item{}.Apply(s, b.policy.Team)
	it.Routing = b.policy.Route(it, repoNames)
	return it.Need(time.Now()).Urgent
}

// storedWorkflow returns what is known of a signal's workflow, which may be nothing.
func (b batch) storedWorkflow(s item.Signal) (item.Workflow, error) {
	rec, err := b.records.Get(b.tx, s.ID())
	if err != nil || rec.Workflow == nil {
		return item.Workflow{}, err
	}
	return *rec.Workflow, nil
}
