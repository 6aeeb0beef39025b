package fakehub

import "slices"

// event is something other than a comment that was done in an issue or a pull request.
type event struct {
	record
	issue  *Issue
	fields object
}

// logEvent adds to the repository's issue events what a webhook is about to tell,
// if it is of a kind that GitHub lists. A push is not.
func (i *Issue) logEvent(action, by string, extra object) {
	user := i.repo.hub.user(by)
	fields := object{"event": action, "actor": user}
	switch changes, _ := extra["changes"].(object); action {
	case "closed", "reopened", "ready_for_review", "labeled", "unlabeled":
	case "assigned", "unassigned": // the actor is, oddly, the assignee
		fields.with(object{"actor": extra["assignee"], "assignee": extra["assignee"], "assigner": user})
	case "review_requested", "review_request_removed":
		fields.with(extra).with(object{"review_requester": user})
	default:
		title, renamed := changes["title"].(object)
		if !renamed {
			return
		}
		fields.with(object{"event": "renamed", "rename": object{"from": title["from"], "to": i.state.Title}})
	}
	i.repo.events = append(i.repo.events, &event{record{i.repo.hub.newID(), i.updated, i.updated}, i, fields})
}

// listEvents is newest first, and takes no "since".
func listEvents(c *call) reply {
	events := filter(c.repo.events, func(e *event) bool { return e.issue.visible() })
	slices.Reverse(events)
	return ok(mapSlice(paginate(c, events), func(e *event) object {
		return identity("E", e.id).with(e.fields).with(object{"created_at": e.created, "issue": e.issue.json()})
	}))
}
