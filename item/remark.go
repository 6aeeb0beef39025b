package item

import (
	"slices"
	"time"
)

// This file chooses what a card quotes of a thread, and what a comment replies to.

// QuotedRemarks is the most remarks that a card quotes.
const QuotedRemarks = 3

// A Remark is one thing that somebody has said: a comment, or a review with its comments on lines.
type Remark struct {
	// Activity is the comment, or the review with its verdict and summary.
	Activity
	// Comments is how many comments on lines a review has, and First is the one to quote.
	Comments int
	First    Activity
}

// Quoted returns the part of the remark that a reply answers: its own text if it has one, and
// otherwise a review's first comment.
func (r Remark) Quoted() Activity {
	if r.Text == "" && r.Comments > 0 {
		return r.First
	}
	return r.Activity
}

// Includes reports whether an activity is the remark, or a part of it.
func (r Remark) Includes(a Activity) bool {
	if r.Review != 0 {
		return r.Review == a.Review
	}
	return a.isComment() && r.Seq == a.Seq
}

// Remarks returns what has been said since a turn's person last acted, the newest first.
// Each remark has its text if that is stored.
func (t Thread) Remarks(turn Turn) []Remark {
	waiting := turn.waiting.where(func(e Entry) bool { return !e.Deleted && (e.isComment() || e.isReviewWrapper()) })
	var remarks []Remark
	for _, e := range waiting {
		isListed := slices.ContainsFunc(remarks, func(r Remark) bool { return r.Includes(e.Activity) })
		switch {
		case isListed:
		case e.Review == 0, e.Verb == Mentioned: // the latter is an edit
			remarks = append(remarks, Remark{Activity: t.withText(e.Activity)})
		default:
			remarks = append(remarks, t.review(waiting.where(func(part Entry) bool { return part.Review == e.Review })))
		}
	}
	return remarks
}

// review joins the waiting parts of one review, which are the newest first.
func (t Thread) review(parts Timeline) Remark {
	id := parts[0].Review
	review := t.Timeline.newest(func(e Entry) bool { return e.Review == id && e.isReview() && !t.isDismissed(e) }).Activity
	comments := t.Timeline.where(func(e Entry) bool { return e.Review == id && e.isOnLine() && !e.Deleted })
	first := parts[0].Activity
	for _, part := range parts.where(Entry.isOnLine) {
		first = part.Activity
	}

	// GitHub wraps a review around a lone comment too, and its webhook may be late.
	if !review.isComment() && len(comments) == 1 && first.isOnLine() {
		return Remark{Activity: t.withText(first)}
	}
	if review.Verb == "" {
		review = Activity{Stamp: Stamp{At: first.At}, Verb: Reviewed, By: first.By, URL: first.URL, Review: id}
	}
	remark := Remark{Activity: t.withText(review)}
	if first.isOnLine() {
		remark.Comments = len(comments)
		remark.First = t.withText(first)
	}
	return remark
}

// newestRemarks returns those of a turn's remarks that a card may quote.
func (t Thread) newestRemarks(turn Turn) []Remark {
	remarks := t.Remarks(turn)
	return remarks[:min(len(remarks), QuotedRemarks)]
}

// A Count is a number that may be only a lower bound, as when it comes from a bounded list.
type Count struct {
	N       int
	AtLeast bool
}

// Thanks counts the comments since a maintainer's last answer that say only thanks, "+1" or an emoji.
func (t Thread) Thanks() Count {
	answer := t.LastAnswer()
	thanks := t.Timeline.where(func(e Entry) bool { return e.Thanks && e.isComment() && e.after(answer.Stamp) })
	left := thanks.where(func(e Entry) bool { return !e.Deleted })
	return Count{N: len(left), AtLeast: thanks.fillsAQuota()}
}

// MayHaveMoreRemarks reports whether older remarks than those of [Thread.Remarks] may have been forgotten.
func (turn Turn) MayHaveMoreRemarks() bool {
	return turn.waiting.where(func(e Entry) bool { return e.isRemark() && !e.isOnLine() }).fillsAQuota()
}

func (tl Timeline) fillsAQuota() bool {
	byAuthor := map[string]int{}
	for _, e := range tl {
		byAuthor[e.By.Login]++
		if byAuthor[e.By.Login] >= keptPerAuthor {
			return true
		}
	}
	return len(tl) >= keptOfASort
}

// IsAboutDescription reports whether the thread's own text began a turn.
func (t Thread) IsAboutDescription(turn Turn) bool {
	isMentionInIt := turn.Reason == TurnMention && turn.Cause.Node == "" && turn.Cause.At.Equal(t.Header.Created)
	return isMentionInIt || turn.Cause.Verb == Opened
}

// quotedFor returns the newest activity, with its text, that gives a turn its words.
// Without a remark, that is the turn's cause.
func (t Thread) quotedFor(turn Turn) Activity {
	if remarks := t.Remarks(turn); len(remarks) > 0 {
		return remarks[0].Quoted()
	}
	return turn.Cause
}

// WordsOf returns the Markdown that began one of the thread's turns, or "" if no words did.
func (t Thread) WordsOf(turn Turn) string {
	if t.IsAboutDescription(turn) {
		return t.Header.Text
	}
	for _, remark := range t.Remarks(turn) {
		if remark.Includes(turn.Cause) {
			return remark.Quoted().Text
		}
	}
	return turn.Cause.Text
}

// Quoted returns the newest activity, with its text, that a thread's card quotes. A comment
// replies to it, even while every turn is snoozed. It is the zero Activity if nothing waits for an answer.
func (it Item) Quoted(now time.Time) Activity {
	if it.Thread == nil {
		return Activity{}
	}
	var newest Activity
	for _, turn := range it.ListedTurns(now) {
		quoted := it.Thread.quotedFor(turn)
		wantsAnswer := turn.Reason == TurnOutsider || turn.Reason == TurnRule // even with no words, as for a push
		isQuotable := wantsAnswer || quoted.Text != ""
		if isQuotable && (newest.Verb == "" || quoted.after(newest.Stamp)) {
			newest = quoted
		}
	}
	return newest
}

// AnsweredAt returns what a comment with the given [Activity.Root] answers: the newest waiting
// activity in that place. More may have been said elsewhere since the comment was begun.
func (it Item) AnsweredAt(root int64, now time.Time) Activity {
	if quoted := it.Quoted(now); quoted.Root == root {
		return quoted
	}
	var waiting Timeline
	for _, turn := range it.ListedTurns(now) {
		waiting = waiting.union(turn.waiting)
	}
	there := waiting.newest(func(e Entry) bool { return e.Root == root && e.isComment() && !e.Deleted })
	return it.Thread.withText(there.Activity)
}

// LineOf returns a comment of the review thread with the given root, which tells the file
// and the line. It returns the zero Activity if there is none.
func (t Thread) LineOf(root int64) Activity {
	return t.Timeline.newest(func(e Entry) bool { return e.isOnLine() && e.Root == root }).Activity
}
