package item

import (
	"cmp"
	"slices"
	"strings"
)

// A Timeline is what has been said and done in a thread, the newest first. It holds only
// facts: thread_turns.go says whose turn they make it.
type Timeline []Entry

// An Entry is one activity in a [Timeline].
type Entry struct {
	Activity
	// To has the lower-case names that it mentions, or its Target, each with the people
	// whom that name meant at the time. A name that meant nobody is left out.
	To map[string][]string `json:"to,omitempty"`
	// Owners are the people who were the thread's author or assignees at the time, apart
	// from whoever acted.
	Owners []string `json:"owners,omitempty"`

	Withdrawn bool `json:"withdrawn,omitempty"` // it takes back an assignment or a request for a review
	Thanks    bool `json:"thanks,omitempty"`    // it says only thanks, "+1" or an emoji
	Command   bool `json:"command,omitempty"`   // it is only a command to a bot
	Deleted   bool `json:"deleted,omitempty"`
}

// addressees returns all the people in [Entry.To].
func (e Entry) addressees() []string {
	var all []string
	for _, logins := range e.To {
		all = union(all, logins)
	}
	return all
}

// mentionsAnyone reports whether the entry's text calls for one of the people.
func (e Entry) mentionsAnyone() bool {
	return len(e.To) > 0 && !e.isRequest() && !e.Thanks && !e.By.Bot
}

// isAnswer reports whether a maintainer has answered in words.
func (e Entry) isAnswer() bool { return e.isWriting() && e.By.isHumanMaintainer() && !e.Command }

// isRemark reports whether a human has said something that may need an answer.
func (e Entry) isRemark() bool {
	return (e.Verb == Commented || e.isReview()) && !e.By.Bot && !e.Thanks
}

// where returns the entries that pass a test.
func (tl Timeline) where(test func(Entry) bool) Timeline {
	var found Timeline
	for _, e := range tl {
		if test(e) {
			found = append(found, e)
		}
	}
	return found
}

// union returns the entries of two parts of one timeline, each once.
func (tl Timeline) union(other Timeline) Timeline {
	all := slices.Concat(tl, other)
	slices.SortStableFunc(all, newestFirst)
	return slices.CompactFunc(all, func(a, b Entry) bool { return newestFirst(a, b) == 0 })
}

// asIfDeleted returns the timeline with the entries that pass a test marked as deleted. They
// then give no turn, and the older ones that they uncover are no news.
func (tl Timeline) asIfDeleted(test func(Entry) bool) Timeline {
	marked := slices.Clone(tl)
	for i, e := range marked {
		marked[i].Deleted = e.Deleted || test(e)
	}
	return marked
}

// newest returns the newest entry that passes a test, or the zero Entry.
func (tl Timeline) newest(test func(Entry) bool) Entry {
	if i := slices.IndexFunc(tl, test); i >= 0 {
		return tl[i]
	}
	return Entry{}
}

// hasAfter reports whether an entry that is newer than a stamp passes a test.
func (tl Timeline) hasAfter(stamp Stamp, test func(Entry) bool) bool {
	return slices.ContainsFunc(tl, func(e Entry) bool { return e.after(stamp) && test(e) })
}

// wroteAfter reports whether any of the logins has commented or reviewed since a stamp.
func (tl Timeline) wroteAfter(stamp Stamp, logins ...string) bool {
	return tl.hasAfter(stamp, func(e Entry) bool { return e.isWriting() && slices.ContainsFunc(logins, e.isBy) })
}

// wroteOrPushedAfter is like wroteAfter, and also counts a push.
func (tl Timeline) wroteOrPushedAfter(stamp Stamp, login string) bool {
	return tl.hasAfter(stamp, func(e Entry) bool { return e.isBy(login) && (e.isWriting() || e.Verb == Pushed) })
}

// merge returns the entries of both timelines, each once, as far as they fit their quotas.
// texts tell which comments have been deleted.
func (tl Timeline) merge(other Timeline, texts map[int64]Text) Timeline {
	all := slices.Concat(tl, other)
	slices.SortFunc(all, newestFirst)
	var merged Timeline
	for _, e := range all {
		e.Deleted = e.Deleted || isDeleted(e.Activity, texts)
		if last := len(merged) - 1; last >= 0 && newestFirst(merged[last], e) == 0 {
			merged[last] = merged[last].merge(e)
		} else {
			merged = append(merged, e)
		}
	}
	return merged.withinQuotas()
}

// newestFirst returns zero only for two copies of one entry.
func newestFirst(a, b Entry) int {
	if order := b.version().compare(a.version()); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(b.Review, a.Review),
		cmp.Compare(a.Verb, b.Verb),
		cmp.Compare(strings.ToLower(a.Target), strings.ToLower(b.Target)),
		cmp.Compare(a.By.Login, b.By.Login),
	)
}

// merge joins two copies of one entry. They differ if the text or the team has changed
// between a webhook and a poll.
func (e Entry) merge(o Entry) Entry {
	return Entry{
		Activity:  latest(e.Activity, o.Activity),
		To:        mergeMaps(e.To, o.To, union),
		Owners:    union(e.Owners, o.Owners),
		Withdrawn: e.Withdrawn || o.Withdrawn,
		Thanks:    e.Thanks && o.Thanks,
		Command:   e.Command && o.Command,
		Deleted:   e.Deleted || o.Deleted,
	}
}

// union returns the logins of two lists, sorted, each once.
func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// isDeleted reports whether a thread's texts show that an activity was deleted. The review
// around comments on lines counts as deleted once any of them is. Those that remain have
// entries of their own.
func isDeleted(a Activity, texts map[int64]Text) bool {
	if a.isComment() {
		return texts[a.Seq].State == TextDeleted
	}
	if !a.isReviewWrapper() {
		return false
	}
	for _, text := range texts {
		if text.Review == a.Review {
			return true
		}
	}
	return false
}
