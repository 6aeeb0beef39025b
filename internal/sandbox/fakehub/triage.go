package fakehub

import (
	"net/http"
	"slices"
	"strings"
)

// This file has the endpoints for labels, assignees and locks.

// AddLabels creates labels. So does putting one on an issue.
func (r *Repo) AddLabels(names ...string) {
	defer r.hub.lock()()
	for _, name := range names {
		addToSet(&r.labels, name)
	}
}

// listLabels lists them by name, and says nothing of how much each is used.
func listLabels(c *call) reply {
	names := slices.Clone(c.repo.labels)
	for _, issue := range c.repo.issues {
		for _, name := range issue.state.Labels {
			addToSet(&names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(lower(a), lower(b)) })
	return ok(mapSlice(paginate(c, names), c.repo.label))
}

type newLabels struct{ Labels []string }

// postLabels creates a label that the repository lacks.
func (i *Issue) postLabels(c *call, in newLabels) reply {
	if len(in.Labels) == 0 {
		return invalid("At least 1 label is required.")
	}
	for _, name := range in.Labels {
		i.addLabel(c.token.Login, name)
	}
	return ok(mapSlice(i.state.Labels, i.repo.label))
}

func (i *Issue) deleteLabel(c *call) reply {
	if !i.removeLabel(c.token.Login, c.PathValue("name")) {
		return refuse(http.StatusNotFound, "Label does not exist")
	}
	return ok(mapSlice(i.state.Labels, i.repo.label))
}

type newAssignees struct{ Assignees []string }

const maxAssignees = 10

// postAssignees silently ignores a caller who may not write, and an assignee who may not.
func (i *Issue) postAssignees(c *call, in newAssignees) reply {
	for _, login := range in.Assignees {
		allowed := c.access(i.repo) >= writeAccess && i.repo.access(login) >= writeAccess
		if allowed && len(i.state.Assignees) < maxAssignees {
			i.assign(c.token.Login, login)
		}
	}
	return created(i.json())
}

type newLock struct {
	Reason string `json:"lock_reason"`
}

func (i *Issue) putLock(c *call, in newLock) reply {
	if !oneOf(in.Reason, "", "off-topic", "too heated", "resolved", "spam") {
		return invalid("%s is not a possible lock_reason.", in.Reason)
	}
	if !i.state.Locked {
		i.state.Locked = true
		i.state.LockReason = in.Reason
		i.changed("locked", c.token.Login, nil)
	}
	return reply{status: http.StatusNoContent}
}
