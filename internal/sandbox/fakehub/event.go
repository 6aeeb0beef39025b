package fakehub

import "slices"

// event is something other than a comment that was done in an issue or a pull request.
type event struct {
	record
	issue  *Issue
	fields object
}

// logEvent adds a webhook's action to the repository's issue events, if it is one
// that GitHub lists there. A push is not.
func (i *Issue) logEvent(action, by string, extra object) {
	user := i.repo.hub.user(by)
	fields := object{"event": action, "actor": user}
	switch action {
	case "closed", "reopened", "ready_for_review", "labeled", "unlabeled":
		// These have no further fields.
	case "enqueued":
		fields["event"] = "added_to_merge_queue"
	case "dequeued":
		fields["event"] = "removed_from_merge_queue"
	case "assigned", "unassigned": // the actor is, oddly, the assignee
		fields.with(object{"actor": extra["assignee"], "assignee": extra["assignee"], "assigner": user})
	case "review_requested", "review_request_removed":
		fields.with(extra).with(object{"review_requester": user})
	default:
		changes, _ := extra["changes"].(object)
		title, renamed := changes["title"].(object)
		if !renamed {
			return
		}
		fields.with(object{"event": "renamed", "rename": object{"from": title["from"], "to": i.state.Title}})
	}
	rec := record{id: i.repo.hub.newID(), created: i.updated, updated: i.updated}
	i.repo.events = append(i.repo.events, &event{record: rec, issue: i, fields: fields})
}

// listEvents is newest first, and takes no "since".
func listEvents(c *call) reply {
	events := filter(c.repo.events, func(e *event) bool { return e.issue.visible() })
	slices.Reverse(events)
	return ok(mapSlice(paginate(c, events), func(e *event) object {
		return identity("E", e.id).with(e.fields).with(object{"created_at": e.created, "issue": e.issue.json()})
	}))
}

// listOwnEvents is oldest first, and leaves the issue out of each event.
func (i *Issue) listOwnEvents(c *call) reply {
	events := filter(i.repo.events, func(e *event) bool { return e.issue == i })
	return ok(mapSlice(paginate(c, events), func(e *event) object {
		return identity("E", e.id).with(e.fields).with(object{"created_at": e.created})
	}))
}
