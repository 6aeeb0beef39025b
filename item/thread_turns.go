package item

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// This file works out whose turn a thread is, from its facts alone. Each rule says who
// gets a turn, what begins it and what ends it. Start at [Thread.turns].
//
// The keys of turns are stored and are in seals, so their spelling must never change.

// lapseAfterClosing is how long an author or an assignee has a turn in a closed thread.
const lapseAfterClosing = 3 * 24 * time.Hour

// turns returns the thread's turns, from the least telling to the most.
func (t Thread) turns(routing Routing) []Turn {
	if t.isGone() {
		return nil
	}
	turns := slices.Concat(t.mergeTurns(), t.authorTurns(), t.answerTurns(routing))
	for _, person := range t.concerned() {
		turns = slices.Concat(turns,
			t.commentTurns(person), t.fixTurns(person), t.replyTurns(person), t.mentionTurns(person))
	}
	return append(turns, t.requestTurns()...)
}

// concerned returns the people who have taken part in the thread, or been addressed in it.
func (t Thread) concerned() []string {
	people := slices.Clone(t.People)
	for _, e := range t.Timeline {
		people = append(people, e.Owners...)
		people = append(people, e.addressees()...)
	}
	return slices.DeleteFunc(union(people, nil), func(login string) bool { return login == Anyone })
}

// newTurn returns a turn that is news while its key is unseen. name is what the person was
// addressed as: their login, or a team whose members then share the news.
func newTurn(person, name string, reason TurnReason, what string) Turn {
	turn := Turn{Person: person, Reason: reason, Key: name + " " + what}
	turn.part = part{key: turn.Key, news: NewsRequest, addressee: name}
	if name != person {
		turn.Key = person + " in " + turn.Key
	}
	return turn
}

// turnFor returns the one turn that some waiting entries give, or none if all are deleted.
//
// Its cause is the newest entry that is left. Its key, such as "ann mentioned[1893499201 70 0]",
// comes from the newest of all, so that a deletion is no news.
func (t Thread) turnFor(person string, reason TurnReason, waiting Timeline) []Turn {
	cause := waiting.newest(func(e Entry) bool { return !e.Deleted })
	if cause.Verb == "" {
		return nil
	}
	newest := waiting[0]
	name, word := person, string(reason)
	switch {
	case reason == TurnMention:
		name, word = t.openMention(newest, person), string(Mentioned)
		cause.Verb = Mentioned
	case newest.isRequest():
		name, word = strings.ToLower(newest.Target), string(newest.Verb)
	case reason == TurnComment && (newest.isReview() || newest.isOnLine()):
		word = string(Reviewed)
	}
	turn := newTurn(person, name, reason, fmt.Sprint(word, newest.version()))
	turn.Since = cause.At
	turn.Cause = t.withText(cause.Activity)
	turn.waiting = waiting
	return []Turn{turn}
}

// closedAt returns when the thread was last closed, or the zero time.
func (t Thread) closedAt() time.Time {
	closing := t.LastClosing()
	if t.Header.Ended == "" && closing.Verb == Answered {
		return time.Time{} // the answer has been unmarked
	}
	return laterTime(t.Header.EndedAt, closing.At)
}

// survivesClosing reports whether no closing has ended the turn that an entry gives. In
// a closed thread only a later comment gives one, such as "this still happens".
func (t Thread) survivesClosing(e Entry) bool {
	if t.Header.Ended == "" {
		return !e.At.Before(t.closedAt())
	}
	return (e.isRemark() || e.Verb == Mentioned) && e.At.After(t.closedAt())
}

// forMaintainers returns all that any maintainer could answer, whether or not one has.
func (t Thread) forMaintainers(routing Routing) Timeline {
	entries := t.Timeline.where(func(e Entry) bool {
		switch {
		case e.By.Bot:
			return routing.Explicit && e.Verb == Reopened
		case e.By.Maintainer:
			return false
		case e.isChange():
			return routing.Explicit || !t.Header.Draft
		default:
			return t.isRemark(e)
		}
	})
	if routing.Explicit {
		// A rule asks for this thread, so it counts even if a maintainer or a bot opened it.
		opening := Activity{Stamp: Stamp{At: t.Header.Created}, Verb: Opened, By: t.Header.Author}
		entries = append(entries, Entry{Activity: opening})
	}
	return entries
}

// isRemark is [Entry.isRemark], except for a review around nothing but thanks.
func (t Thread) isRemark(e Entry) bool {
	if !e.isReviewWrapper() {
		return e.isRemark()
	}
	comments := t.Timeline.where(func(c Entry) bool { return c.isOnLine() && c.Review == e.Review })
	return e.isRemark() && (len(comments) == 0 || slices.ContainsFunc(comments, Entry.isRemark))
}

// answerTurns is anyone's turn to answer an outsider, or a thread that a rule asks for. It
// ends when a maintainer answers in words. If a rule makes it urgent, only closing ends it.
func (t Thread) answerTurns(routing Routing) []Turn {
	answer := t.LastAnswer()
	outlastsAnswers := routing.Level == LevelUrgent && t.Header.Ended == ""
	waiting := t.forMaintainers(routing).where(func(e Entry) bool {
		return t.survivesClosing(e) && !t.isMarkedReadyAfter(e) && (outlastsAnswers || !answer.after(e.Stamp))
	})
	turns := t.turnFor(Anyone, TurnOutsider, waiting)
	for i, turn := range turns {
		turns[i].part = part{} // Need.newest stands for it
		if !turn.Cause.isByOutsider() || answer.after(turn.Cause.Stamp) {
			turns[i].Reason = TurnRule
		}
	}
	return turns
}

// isMarkedReadyAfter reports whether an entry is work on a draft that a maintainer other than
// its author has since marked ready. That must not give them a turn.
func (t Thread) isMarkedReadyAfter(work Entry) bool {
	return work.isChange() && t.Timeline.hasAfter(work.Stamp, func(e Entry) bool {
		return e.Verb == MarkedReady && e.By.isHumanMaintainer() && !t.isAuthor(e.By.Login)
	})
}

// mentionTurns is a person's turn after a mention of them or their team. It ends when
// one of those who were meant writes.
func (t Thread) mentionTurns(person string) []Turn {
	waiting := t.Timeline.where(func(e Entry) bool {
		return t.openMention(e, person) != "" && t.survivesClosing(e)
	})
	return t.turnFor(person, TurnMention, waiting)
}

// openMention returns the name by which an entry mentions a person, or "" if it does not
// or has been answered.
func (t Thread) openMention(e Entry, person string) string {
	if !e.mentionsAnyone() {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(e.To)) {
		meant := slices.DeleteFunc(slices.Clone(e.To[name]), e.isBy)
		if slices.Contains(meant, person) && !t.Timeline.wroteAfter(e.Stamp, meant...) {
			return name
		}
	}
	return ""
}

// requestTurns are the turns of those who are assigned, or asked for a review.
func (t Thread) requestTurns() []Turn {
	author := t.Header.Author.Login
	var turns []Turn
	for _, e := range slices.Backward(t.Timeline) {
		byUpdater := e.By.Bot && t.Header.Author.isUpdater() // the dependency update's card stands for those
		if !e.isRequest() || e.Withdrawn || byUpdater || t.Header.Ended != "" {
			continue
		}
		asked := slices.DeleteFunc(e.addressees(), func(login string) bool {
			wouldReviewOwnWork := e.Verb == AskedForReview && strings.EqualFold(login, author)
			return login != Anyone && (e.isBy(login) || wouldReviewOwnWork)
		})
		for _, person := range asked {
			switch {
			case e.Verb == Assigned && t.survivesClosing(e) && !t.Timeline.wroteAfter(e.Stamp, person):
				turns = append(turns, t.turnFor(person, TurnAssignment, Timeline{e})...)
			case e.Verb == AskedForReview && t.awaitsReview(e, asked):
				turns = append(turns, t.turnFor(person, TurnReview, Timeline{e})...)
			}
		}
	}
	return turns
}

// commentTurns is the turn of the author or an assignee after another human has commented
// or reviewed, or has closed their pull request. It ends when they write or push.
func (t Thread) commentTurns(person string) []Turn {
	closed := t.closedAt()
	waiting := t.Timeline.where(func(e Entry) bool {
		if !slices.Contains(e.Owners, person) || e.At.Before(closed) || !t.ownedSince(person, e.Stamp) {
			return false
		}
		closesPull := e.Verb == Closed && t.Header.Ended == Closed && t.Refs.Head != "" && !e.By.Bot
		return (closesPull || t.isRemark(e)) && !t.Timeline.wroteOrPushedAfter(e.Stamp, person)
	})
	waiting = waiting.asIfDeleted(t.isDismissed)
	if len(waiting) > 0 && waiting[0].Verb == Closed {
		return t.turnFor(person, TurnClosed, waiting)
	}
	return t.turnFor(person, TurnComment, waiting)
}

// lapseOf returns when a turn ends by itself, or the zero time.
func (t Thread) lapseOf(turn Turn) time.Time {
	isOwners := turn.Reason == TurnComment || turn.Reason == TurnClosed
	if !isOwners || t.Header.Ended == "" {
		return time.Time{}
	}
	return turn.Since.Add(lapseAfterClosing)
}

// ownedSince reports whether one of an entry's [Entry.Owners] has been one ever since.
// A dependency update is nobody's own.
func (t Thread) ownedSince(person string, stamp Stamp) bool {
	if t.isAuthor(person) {
		return true
	}
	reassigned := t.Timeline.hasAfter(stamp, func(e Entry) bool { return e.Verb == Assigned && strings.EqualFold(e.Target, person) })
	return !reassigned && !t.Header.Author.isUpdater()
}

func (t Thread) isAuthor(login string) bool { return strings.EqualFold(t.Header.Author.Login, login) }

func (t Thread) isDismissed(review Entry) bool {
	return review.isVerdict() && t.Timeline.hasAfter(review.Stamp, func(e Entry) bool {
		return e.Verb == ReviewDismissed && e.isBy(review.By.Login)
	})
}
