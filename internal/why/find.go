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
func (q inquiry) find(repo int64, a address) ([]item.ID, error) {
	switch a.page {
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
	ids, err := q.anchored(repo, a)
	if err != nil {
		return nil, err
	}
	// No index has a fork's runs, a streak's older runs or a workflow's commit.
	others, err := q.unsettled(repo, a.concerns)
	for _, id := range others {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (q inquiry) anchored(repo int64, a address) ([]item.ID, error) {
	switch a.page {
	case runPage:
		return q.records.FindByLookupKey(q.tx, item.RunLookupKey(repo, a.number))
	case commitPage: // without its end mark, an anchor finds a shortened commit too
		return q.records.FindByLookupKey(q.tx, strings.TrimSuffix(item.CommitLookupKey(repo, a.key), ";"))
	}
	return nil, nil
}

// unsettled returns the items that still wait in a repository and that match.
func (q inquiry) unsettled(repo int64, match func(item.Item) bool) ([]item.ID, error) {
	waiting, err := q.records.Unsettled(q.tx, repo)
	var ids []item.ID
	for _, rec := range waiting {
		if match(rec.Item) {
			ids = append(ids, rec.ID)
		}
	}
	return ids, err
}

// concerns reports whether an item is about the run, job, workflow or commit at the address.
func (a address) concerns(it item.Item) bool {
	switch a.page {
	case runPage:
		return hasRun(it, a.number)
	case jobPage:
		return it.Workflow != nil && slices.ContainsFunc(it.Workflow.Jobs.Failed, func(job item.Job) bool {
			return strings.HasSuffix(job.URL, fmt.Sprint("/", a.number))
		})
	case workflowPage:
		return it.Workflow != nil && (a.number == 0 || a.number == it.Workflow.ID)
	case deploymentsPage:
		return it.Deployment != nil
	case commitPage:
		return slices.ContainsFunc(runsOf(it), func(run item.Run) bool { return strings.HasPrefix(run.Commit, a.key) })
	}
	return false
}

func hasRun(it item.Item, id int64) bool {
	if it.Thread != nil {
		_, ofFork := it.Thread.Runs[id]
		return ofFork
	}
	if it.Workflow != nil && slices.ContainsFunc(it.Workflow.Streak, func(f item.RedAttempt) bool { return f.Run[runIDInRank] == id }) {
		return true
	}
	return slices.ContainsFunc(runsOf(it), func(run item.Run) bool { return run.ID == id })
}

// runIDInRank is where the rank of a run holds its id.
const runIDInRank = 1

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
func (q inquiry) updatesOf(rec records.Record) ([]item.ID, error) {
	if !rec.IsUpdatersPull() {
		return nil, nil
	}
	key := item.UpdatePull{Repo: rec.Repo, Number: rec.Thread.Number}.Key()
	return q.unsettled(rec.Repo.ID, func(it item.Item) bool {
		return it.Dependency != nil && slices.ContainsFunc(it.Dependency.Open(), func(b item.UpdatePull) bool { return b.Key() == key })
	})
}
