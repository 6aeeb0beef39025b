package flow

import (
	"slices"
	"strings"

	"github.com/pager/pager/records/store"
)

// This file builds and parses the sort keys of the indexes. They are stored, so their
// layout must not change.

// lengthPrefixed puts the length of s before it, in two bytes. No result is a prefix
// of another, so a range over the prefix for "a" does not also find "ab".
func lengthPrefixed(s string) string {
	return string([]byte{byte(len(s) >> 8), byte(len(s))}) + s
}

// cutLengthPrefixed undoes lengthPrefixed at the start of s. It accepts damaged input.
func cutLengthPrefixed(s string) (first, rest string) {
	if len(s) < 2 {
		return "", ""
	}
	length := int(s[0])<<8 + int(s[1])
	end := min(2+length, len(s))
	return s[2:end], s[end:]
}

// statusPrefix returns the prefix that the runs of one key, flow and status share in
// runsByKey. With an empty key it returns their prefix in runsByStatus. In both
// indexes the run's id follows the prefix.
func statusPrefix(key, flow string, status Status) string {
	return lengthPrefixed(key) + lengthPrefixed(flow) + status.sortKey()
}

// keyAndFlowOf parses a string that begins with a status prefix.
func keyAndFlowOf(sortKey string) (key, flow string) {
	key, rest := cutLengthPrefixed(sortKey)
	flow, _ = cutLengthPrefixed(rest)
	return key, flow
}

// statusOf parses a string that begins with a status prefix. It returns "" if the
// string is damaged.
func statusOf(sortKey string) Status {
	key, flow := keyAndFlowOf(sortKey)
	for _, status := range Statuses() {
		if strings.HasPrefix(sortKey, statusPrefix(key, flow, status)) {
			return status
		}
	}
	return ""
}

// statusOrder is the order of the statuses in the indexes.
//
// Queued, Working and Sleeping are adjacent, so that one span covers them. They come
// right after the newest runs that succeeded, so that the index entry of a short run
// stays within one page of the database.
var statusOrder = [...]Status{Succeeded, Queued, Working, Sleeping, Stopping, Failed, Stopped}

// index returns the position of the status in statusOrder, or -1.
func (s Status) index() int { return slices.Index(statusOrder[:], s) }

// sortKey returns the one letter that stands for the status in a status prefix.
func (s Status) sortKey() string { return string(rune('a' + s.index())) }

// underWaySpan returns the span of runsByKey that lists the queued, working and
// sleeping runs of a flow and key.
func underWaySpan(flow, key string) store.Span {
	return store.Span{From: statusPrefix(key, flow, Queued), To: statusPrefix(key, flow, Stopping)}
}

// queueKey identifies the queue in which the run waits at a stage. A flow has one
// queue for slots. At the other stages there is a queue for each key.
func (r *runRecord) queueKey(s stage) string {
	switch {
	case s == stageSlot:
		return slotQueueKey(r.Flow)
	case s == stagePerKey && r.Rules.Group != "":
		// No flow has an empty name, so a group's queue cannot be taken for a flow's.
		return joinQueueKey(s, lengthPrefixed("")+lengthPrefixed(r.Rules.Group)+r.Key)
	}
	return joinQueueKey(s, lengthPrefixed(r.Flow)+r.Key)
}

func slotQueueKey(flow string) string { return joinQueueKey(stageSlot, flow) }

func joinQueueKey(s stage, owner string) string { return lengthPrefixed(string(rune(s)) + owner) }

// queuePosition returns the run's sort key in runsByQueue. Within a queue, runs sort
// by priority, highest first, and then by arrival.
func (r *runRecord) queuePosition() string {
	priority := r.Rules.Priority
	if r.Stage == stageSlot && r.Rules.Turns {
		priority = 0 // with Turns, priority orders only the runs of one key
	}
	return r.queueKey(r.Stage) + store.IntKey(^int64(priority)) + store.IntKey(r.QueueSequence)
}
