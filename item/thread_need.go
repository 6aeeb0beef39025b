package item

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// This file makes a thread's [Need] from its turns, and answers what others ask about them.

// need lets the last turn give the reason.
func (t Thread) need(it Item, now time.Time) Need {
	var need Need
	turns := t.turns(it.Routing)
	if it.ActiveAutoMerge(now) != nil { // nobody has to press Merge
		turns = slices.DeleteFunc(turns, func(turn Turn) bool { return turn.Reason == TurnReady })
	}
	if it.DroppedFromQueue() {
		dropped := t.droppedFromQueue()
		news := part{key: fmt.Sprint("dequeued ", dropped.version()), news: NewsRequest}
		turns = append(turns, anyonesTurn(TurnDequeued, dropped.At, news))
	}
	for _, turn := range turns {
		if it.IsOwned() && turn.Person != it.Owner.Login {
			continue
		}
		if lapse := t.lapseOf(turn); !lapse.IsZero() {
			if !lapse.After(now) {
				continue
			}
			need.Next = need.Next.Earlier(Wake{At: lapse, Step: StepLater})
		}
		need.addTurn(turn, it.Routing)
	}
	if entries := t.forMaintainers(it.Routing); len(entries) > 0 && !it.IsOwned() {
		need.newest = entries[0].version()
	}
	need.newestNews = NewsRequest

	need.OnlyMergeLeft = len(need.Turns) == 1 && need.Turns[0].Reason == TurnApproved
	if !need.Open {
		need.Ended = t.Header.Ended != ""
		need.Reason = t.whyQuiet()
	}
	return need
}

// addTurn opens the need for a turn.
func (n *Need) addTurn(turn Turn, routing Routing) {
	n.openFor(turn.asReason())
	n.Turns = append(n.Turns, turn)
	if turn.part.key != "" && !slices.Contains(n.parts, turn.part) {
		n.parts = append(n.parts, turn.part)
	}
	// A monitor reopens its issue for each new outage.
	reopenedByBot := turn.Cause.Verb == Reopened && turn.Cause.By.Bot
	if reopenedByBot && routing.Level == LevelUrgent {
		n.addPart(fmt.Sprint("reopened ", turn.Cause.At.Unix()), NewsAlarm)
	}
}

func (turn Turn) asReason() Reason {
	switch turn.Reason {
	case TurnOutsider, TurnRule:
		return Reason{Code: ReasonUnanswered, By: turn.Cause.By.Login, Verb: turn.Cause.Verb}
	case TurnApproved, TurnReady:
		return Because(ReasonApproved)
	case TurnRelease:
		return Because(ReasonRelease)
	case TurnHeldRuns:
		return Because(ReasonHeldRuns)
	case TurnDequeued:
		return Because(ReasonDequeued)
	case TurnChecks:
		return Because(ReasonOwnChecksFail)
	case TurnConflict:
		return Because(ReasonConflicts)
	default:
		return Reason{Code: ReasonRequest, By: turn.Cause.By.Login, To: cmp.Or(turn.Cause.Target, turn.Person)}
	}
}

func (t Thread) whyQuiet() Reason {
	switch {
	case t.Header.Ended != "":
		return Reason{Code: ReasonEnded, Verb: t.Header.Ended}
	case t.LastAnswer().Verb != "":
		return Because(ReasonMaintainerReplied)
	case t.Header.Draft:
		return Because(ReasonDraft)
	case t.Header.Author.Bot:
		return Because(ReasonOpenedByBot)
	default:
		return Because(ReasonNobodyAsked)
	}
}

// ForMaintainers returns the activity that waits for any maintainer's answer, if there is one.
func (t Thread) ForMaintainers(routing Routing) (newest Activity, unanswered bool) {
	turns := t.answerTurns(routing)
	if len(turns) == 0 || t.isGone() {
		return Activity{}, false
	}
	return turns[0].Cause, true
}

// Addressees returns the sorted lower-case logins of the people whose turn waits at now.
func (it Item) Addressees(now time.Time) []string {
	var logins []string
	for _, turn := range it.Turns(now) {
		if turn.Person != Anyone {
			logins = append(logins, turn.Person)
		}
	}
	return union(logins, nil)
}

// LastAnswer returns a maintainer's newest comment or review, or the zero Activity.
// A command to a bot does not count.
func (t Thread) LastAnswer() Activity { return t.Timeline.newest(Entry.isAnswer).Activity }

// LastClosing returns the newest closing, or the zero Activity.
func (t Thread) LastClosing() Activity { return t.Timeline.newest(Entry.isClosing).Activity }

// lastWrote returns when a maintainer last commented or reviewed.
func (t Thread) lastWrote(login string) time.Time {
	return t.Timeline.newest(func(e Entry) bool { return e.isWriting() && e.isBy(login) }).At
}

// LastVerdictBy returns a login's newest approval or objection, or its dismissal.
func (t Thread) LastVerdictBy(login string) Activity {
	return t.Timeline.newest(func(e Entry) bool { return e.isVerdict() && e.isBy(login) }).Activity
}

// withPeople returns the thread with its [Thread.People] as the team is now.
func (t Thread) withPeople(team Team) *Thread {
	logins := []string{t.Header.Author.Login}
	for _, e := range t.Timeline {
		logins = append(logins, e.By.Login)
	}
	t.People = team.among(logins)
	return &t
}

// IsPersonsOpenPull reports whether the thread is an open pull request by one of the team,
// and no draft. Its checks and conflicts matter even while nobody has a turn.
func (t Thread) IsPersonsOpenPull() bool {
	isOpenPull := t.Refs.Head != "" && t.Header.Ended == "" && !t.Header.Draft
	return isOpenPull && slices.Contains(t.People, strings.ToLower(t.Header.Author.Login))
}

// HasReviewReplies reports whether a turn depends on which review threads are resolved.
func (t Thread) HasReviewReplies() bool {
	return slices.ContainsFunc(t.People, func(person string) bool { return len(t.repliesTo(person)) > 0 })
}
