package item

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// This file has those of the rules of thread_turns.go that only pull requests have.

// awaitsReview reports whether GitHub still lists a request for a review. A review by one
// of those asked takes it off the list, and a plain comment does not.
//
// To GitHub a comment on a line is a review. So it also drops the request when pager posts
// one for somebody else with the token of one of those asked. That does not count.
func (t Thread) awaitsReview(request Entry, asked []string) bool {
	reviewed := t.Timeline.hasAfter(request.Stamp, func(e Entry) bool {
		return (e.isReview() || e.isVerdict() || e.isOnLine()) && slices.ContainsFunc(asked, e.isBy)
	})
	// Within one second, the list may be from before the request.
	unlisted := t.Reviewers.At.After(request.At) && !t.Reviewers.has(request.Target)
	lentToken := t.Timeline.hasAfter(request.Stamp, func(e Entry) bool {
		return e.isOnLine() && e.PostedAs != "" && containsFold(asked, e.PostedAs)
	})
	return !reviewed && (!unlisted || lentToken)
}

// replyTurns is a reviewer's turn after an answer in a review thread in which they have
// written. It ends when they write, or the review thread is resolved.
func (t Thread) replyTurns(person string) []Turn {
	isResolved := func(e Entry) bool { return slices.Contains(t.Resolved.Roots, e.Root) }
	return t.turnFor(person, TurnReply, t.repliesTo(person).asIfDeleted(isResolved))
}

// repliesTo returns the replies that a reviewer has not answered, resolved ones too.
func (t Thread) repliesTo(person string) Timeline {
	if t.isAuthor(person) {
		return nil
	}
	return t.Timeline.where(func(reply Entry) bool {
		if !reply.isReplyOnLine() || !reply.isRemark() || reply.isBy(person) {
			return false
		}
		tookPart := slices.ContainsFunc(t.Timeline, func(e Entry) bool { return e.Root == reply.Root && e.isBy(person) })
		return tookPart && t.survivesClosing(reply) && !t.Timeline.wroteAfter(reply.Stamp, person)
	})
}

// fixTurns is the turn of a reviewer who asked for changes, once the author has pushed
// or written. It ends when they write, and comes only once for each such review.
func (t Thread) fixTurns(person string) []Turn {
	review := t.LastVerdictBy(person)
	if review.Verb != RequestedChanges || t.Header.Ended != "" {
		return nil
	}
	fixes := t.Timeline.where(func(e Entry) bool {
		byAuthor := t.isAuthor(e.By.Login) && !e.Deleted
		return byAuthor && e.after(review.Stamp) && (e.Verb == Pushed || t.isRemark(e))
	})
	if len(fixes) == 0 {
		return nil
	}
	first := fixes[len(fixes)-1]
	if t.Timeline.wroteAfter(first.Stamp, person) || !t.survivesClosing(first) {
		return nil
	}
	turn := newTurn(person, person, TurnFix, fmt.Sprint(TurnFix, review.version()))
	turn.Since = first.At
	turn.Cause = t.withText(fixes[0].Activity)
	turn.waiting = fixes
	return []Turn{turn}
}

// authorTurns are the turns that a pull request's state gives its author. Each ends when
// that is no longer so.
func (t Thread) authorTurns() []Turn {
	if !t.IsPersonsOpenPull() {
		return nil
	}
	author := strings.ToLower(t.Header.Author.Login)
	var turns []Turn
	add := func(reason TurnReason, since time.Time, key string) {
		if !since.IsZero() {
			turn := newTurn(author, author, reason, string(reason)+" "+key)
			turn.Since = since
			turns = append(turns, turn)
		}
	}
	if checks, known := t.HeadChecks(); known {
		add(TurnReady, checks.Since.Ready, checks.Head)
		add(TurnChecks, checks.Since.Failing, checks.Head)
	}
	add(TurnConflict, t.Checks.Since.Conflict, fmt.Sprint(t.Checks.Since.Conflict.Unix()))
	if dropped := t.droppedFromQueue(); dropped.Verb != "" && !dropped.isBy(author) {
		turns = append(turns, t.turnFor(author, TurnDequeued, Timeline{dropped})...)
	}
	return turns
}

// mergeTurns are anyone's turns that last until the pull request is dealt with, whatever is said.
func (t Thread) mergeTurns() []Turn {
	var turns []Turn
	if t.ReadyToMerge() && t.lastOutsiderChange().Verb != "" {
		approval := t.lastVerdict() // it is no news, since a maintainer gave it
		key := fmt.Sprint("approved ", approval.version())
		turns = append(turns, Turn{Person: Anyone, Reason: TurnApproved, Since: approval.At, Key: key})
	}
	if t.IsRelease() {
		turns = append(turns, anyonesTurn(TurnRelease, t.Header.Created, part{key: "release", news: NewsRequest}))
	}
	if held := t.HeldRuns(); len(held) > 0 {
		turns = append(turns, anyonesTurn(TurnHeldRuns, t.Runs[held[0]].At, part{key: "held " + t.Refs.Head, news: NewsMinor}))
	}
	return turns
}

func anyonesTurn(reason TurnReason, since time.Time, news part) Turn {
	return Turn{Person: Anyone, Reason: reason, Since: since, Key: news.key, part: news}
}
