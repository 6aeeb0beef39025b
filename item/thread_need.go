package item

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// This file decides whether a thread needs a person. Two sorts of things wait in one:
//
//   - An outsider's opening, push or comment waits until any maintainer replies.
//   - A [Request] waits until one of the people whom it addresses is active in the thread.
//
// A pull request may also wait to be merged, or for its runs to be approved.

// ForMaintainers returns the newest activity that any maintainer may answer, and whether
// it is still unanswered.
func (t Thread) ForMaintainers(routing Routing) (newest Activity, unanswered bool) {
	newest = t.OutsiderComment
	if !t.Header.Draft || routing.Explicit {
		newest = latest(newest, t.OutsiderChange)
	}
	if routing.Explicit {
		// A rule asks for this thread, so it counts even if a maintainer or a bot opened it.
		opening := Activity{Stamp: Stamp{At: t.Header.Created}, Verb: Opened, By: t.Header.Author}
		newest = latest(newest, opening)
		newest = latest(newest, t.BotReopening)
	}
	return newest, newest.Verb != "" && t.awaitsMaintainer(newest)
}

func (t Thread) awaitsMaintainer(a Activity) bool {
	return t.survivesClosing(a) && !t.MaintainerReply.after(a.Stamp)
}

// OpenRequests returns the requests that have no answer yet, in a fixed order.
func (t Thread) OpenRequests() []Request {
	var open []Request
	for _, key := range slices.Sorted(maps.Keys(t.Requests)) {
		request := t.Requests[key]
		if !request.Withdrawn && !t.answered(request) && t.survivesClosing(request.Activity) {
			open = append(open, request)
		}
	}
	return open
}

func (t Thread) answered(r Request) bool {
	return slices.ContainsFunc(r.To, func(login string) bool { return t.LastActive[login].after(r.Stamp) })
}

// Addressees returns the sorted lower-case logins of those whom the open requests address.
func (t Thread) Addressees() []string {
	var logins []string
	for _, request := range t.OpenRequests() {
		logins = append(logins, request.To...)
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}

// Quoted returns the newest unanswered activity, with its text. The card quotes it, and
// a comment replies to it. It is the zero Activity if nothing is unanswered.
func (t Thread) Quoted(routing Routing) Activity {
	quoted, unanswered := t.ForMaintainers(routing)
	if !unanswered {
		quoted = Activity{}
	}
	for _, request := range t.OpenRequests() {
		if request.after(quoted.Stamp) && t.withText(request.Activity).Text != "" {
			quoted = request.Activity
		}
	}
	return t.withText(quoted)
}

// survivesClosing reports whether an activity can still need an answer, given how the
// thread has ended. In a closed thread only a later comment can, such as "this still happens".
func (t Thread) survivesClosing(a Activity) bool {
	switch t.Header.Ended {
	case "":
		return true
	case Deleted, Moved:
		return false
	default:
		isRemark := a.Verb == Commented || a.Verb == Mentioned
		closed := laterTime(t.Header.EndedAt, t.Closing.At)
		return isRemark && a.At.After(closed)
	}
}

// need goes through the reasons from the least important to the most, since the last
// one is shown. The spelling of the parts' keys must never change: see [part].
func (t Thread) need(it Item, _ time.Time) Need {
	newest, unanswered := t.ForMaintainers(it.Routing)
	need := Need{newest: newest.version(), newestNews: NewsRequest}

	if t.ReadyToMerge() && t.OutsiderChange.Verb != "" {
		need.openFor(Because(ReasonApproved))
	}
	if it.DroppedFromQueue() {
		need.openFor(Because(ReasonDequeued))
		need.addPart(fmt.Sprint("dequeued ", t.Dequeued.version()), NewsRequest)
	}
	if t.IsRelease() {
		need.openFor(Because(ReasonRelease))
		need.addPart("release", NewsRequest)
	}
	if len(t.HeldRuns()) > 0 {
		need.openFor(Because(ReasonHeldRuns))
		need.addPart("held "+t.Refs.Head, NewsMinor)
	}
	if unanswered {
		need.openFor(Reason{Code: ReasonUnanswered, By: newest.By.Login, Verb: newest.Verb})
		need.Turns = append(need.Turns, Turn{
			Person: Anyone, Reason: TurnOutsider, Since: newest.At, Cause: t.withText(newest),
			Key: fmt.Sprint(TurnOutsider, newest.version()),
		})
		// A monitor reopens its issue for each new outage.
		reopenedByBot := newest.Verb == Reopened && newest.By.Bot
		if reopenedByBot && it.Routing.Level == LevelUrgent {
			need.addPart(fmt.Sprint("reopened ", newest.At.Unix()), NewsAlarm)
		}
	}
	for _, request := range t.OpenRequests() {
		need.openFor(Reason{Code: ReasonRequest, By: request.By.Login, To: request.Name})
		need.parts = append(need.parts, t.partsOf(request)...)
		need.Turns = append(need.Turns, t.turnsOf(request)...)
	}

	need.OnlyMergeLeft = need.Open && !unanswered && len(need.parts) == 0
	if !need.Open {
		need.Ended = t.Header.Ended != ""
		need.Reason = t.whyQuiet()
	}
	return need
}

func (t Thread) turnsOf(request Request) []Turn {
	reasons := map[Verb]TurnReason{Mentioned: TurnMention, Assigned: TurnAssignment, AskedForReview: TurnReview}
	var turns []Turn
	for _, login := range request.To {
		turns = append(turns, Turn{
			Person: login, Reason: cmp.Or(reasons[request.Verb], TurnComment), Since: request.At,
			Cause: t.withText(request.Activity), Key: fmt.Sprint(login, " ", request.key(), request.version()),
		})
	}
	return turns
}

// partsOf returns the parts for an open request and the unanswered ones before it. Those
// are seen together with it, so that they are no news if it is deleted.
func (t Thread) partsOf(request Request) []part {
	key := func(r Request) string { return fmt.Sprint(r.key(), r.version()) }
	parts := []part{{key: key(request), news: NewsRequest, addressee: strings.ToLower(request.Name)}}
	for _, earlier := range t.EarlierRequests[request.key()] {
		if !earlier.Deleted && !t.answered(earlier) {
			parts = append(parts, part{key: key(earlier), news: NewsMinor})
		}
	}
	return parts
}

func (t Thread) whyQuiet() Reason {
	switch {
	case t.Header.Ended != "":
		return Reason{Code: ReasonEnded, Verb: t.Header.Ended}
	case t.MaintainerReply.Verb != "":
		return Because(ReasonMaintainerReplied)
	case t.Header.Draft:
		return Because(ReasonDraft)
	case t.Header.Author.Bot:
		return Because(ReasonOpenedByBot)
	default:
		return Because(ReasonNobodyAsked)
	}
}
