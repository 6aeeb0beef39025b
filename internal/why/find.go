package why

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// find returns the ids that an address in a repository may stand for, each once.
// Some may name no item.
func (q query) find(repo int64, a address) ([]item.ID, error) {
	switch a.kind {
	case threadPage:
		return []item.ID{
			item.ThreadID(item.KindIssue, repo, int(a.number)),
			item.ThreadID(item.KindPull, repo, int(a.number)),
			item.ThreadID(item.KindDiscussion, repo, int(a.number)),
		}, nil
	case advisoryPage:
		return []item.ID{item.AdvisoryID(a.key)}, nil
	case alertsPage:
		return []item.ID{item.AlertsID(repo)}, nil
	}
	ids, err := q.findByLookupKey(repo, a)
	if err != nil {
		return nil, err
	}
	// Lookup keys do not cover a fork's runs, a workflow's earlier failures or its commit,
	// so search the repository's unsettled items too.
	others, err := q.unsettled(repo, a.matches)
	for _, id := range others {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (q query) findByLookupKey(repo int64, a address) ([]item.ID, error) {
	switch a.kind {
	case runPage:
		return q.records.FindByLookupKey(q.tx, item.RunLookupKey(repo, a.number))
	case commitPage: // without the final semicolon, the key is a prefix, so a short SHA matches too
		return q.records.FindByLookupKey(q.tx, strings.TrimSuffix(item.CommitLookupKey(repo, a.key), ";"))
	}
	return nil, nil
}

// unsettled returns the items that still wait in a repository and that match.
func (q query) unsettled(repo int64, match func(item.Item) bool) ([]item.ID, error) {
	waiting, err := q.records.Unsettled(q.tx, repo)
	var ids []item.ID
	for _, rec := range waiting {
		if match(rec.Item) {
			ids = append(ids, rec.ID)
		}
	}
	return ids, err
}

// matches reports whether an item is about the run, job, workflow or commit at the address.
func (a address) matches(it item.Item) bool {
	switch a.kind {
	case runPage:
		return hasRun(it, a.number)
	case jobPage:
		return it.Workflow != nil && slices.ContainsFunc(it.Workflow.Jobs.Failed, func(job item.Job) bool {
			return strings.HasSuffix(job.URL, fmt.Sprint("/", a.number))
		})
	case workflowPage:
		return it.Kind == item.KindWorkflow && (a.number == 0 || a.number == it.Workflow.ID)
	case deploymentsPage:
		return it.Deployment != nil || (it.Workflow != nil && it.Workflow.Environment != "")
	case commitPage:
		return slices.ContainsFunc(runsOf(it), func(run item.Run) bool { return strings.HasPrefix(run.Commit, a.key) })
	}
	return false
}

// hasRun reports whether an item knows the workflow run with the given id.
func hasRun(it item.Item, id int64) bool {
	if it.Thread != nil {
		_, ofFork := it.Thread.Runs[id]
		return ofFork
	}
	isAttemptOfRun := func(attempt item.RedAttempt) bool { return attempt.RunID() == id }
	if it.Workflow != nil && slices.ContainsFunc(it.Workflow.Streak, isAttemptOfRun) {
		return true
	}
	return slices.ContainsFunc(runsOf(it), func(run item.Run) bool { return run.ID == id })
}

func runsOf(it item.Item) []item.Run {
	switch {
	case it.Workflow != nil:
		return []item.Run{it.Workflow.Newest, it.Workflow.Red}
	case it.Deployment != nil:
		return []item.Run{it.Deployment.Run}
	}
	return nil
}

// updatesOf returns the dependency updates that list a bot's open pull request.
func (q query) updatesOf(rec records.Record) ([]item.ID, error) {
	if !rec.IsUpdatersPull() {
		return nil, nil
	}
	key := item.UpdatePull{Repo: rec.Repo, Number: rec.Thread.Number}.Key()
	isThisPull := func(pull item.UpdatePull) bool { return pull.Key() == key }
	return q.unsettled(rec.Repo.ID, func(it item.Item) bool {
		return it.Dependency != nil && slices.ContainsFunc(it.Dependency.Open(), isThisPull)
	})
}
