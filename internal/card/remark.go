package card

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file quotes what people have said in a thread.

// A quoteSize is how much room a quote gets.
type quoteSize struct {
	characters int
	rows       int // on a phone; the rest shows when it is tapped
}

// These keep a card to about 15 lines, and within a message together with all else that it may hold.
var (
	onlyQuote    = quoteSize{characters: 1000, rows: 8}
	oneOfSeveral = quoteSize{characters: 250, rows: 3}
	oneOfTwo     = quoteSize{characters: 500, rows: 5}
)

func (size quoteSize) quote(markdown string) telegram.HTML {
	return telegram.QuoteMarkdown(markdown, size.characters, size.rows)
}

// A quoter writes the quotes of one card, each only once.
type quoter struct {
	view
	chosen []item.Remark // those that are still to be written
	all    []item.Remark // those of the turns so far, written or not
	size   quoteSize

	descriptionPlace descriptionPlace
}

// A descriptionPlace is where a card has its thread's own text.
type descriptionPlace int

const (
	descriptionNowhere descriptionPlace = iota
	descriptionUnderTitle
	descriptionUnderTurn // below "octocat opened it"
)

// newQuoter chooses what to quote for some turns: the newest remark of each, and then the
// newest of the rest.
func (v view) newQuoter(turns []item.Turn) *quoter {
	q := &quoter{view: v}
	t := v.item.Thread
	if t == nil {
		return q
	}
	var newestOfEach, others []item.Remark
	for _, turn := range turns {
		if remarks := t.Remarks(turn); len(remarks) > 0 {
			newestOfEach = append(newestOfEach, remarks[0])
			others = append(others, remarks[1:]...)
		}
	}
	for _, remark := range slices.Concat(byNewest(newestOfEach), byNewest(others)) {
		if len(q.chosen) < item.QuotedRemarks && indexOf(q.chosen, remark) < 0 {
			q.chosen = append(q.chosen, remark)
		}
	}
	q.descriptionPlace = placeOfDescription(t, turns)
	q.size = sizeFor(q.chosen, q.descriptionPlace == descriptionUnderTurn)
	return q
}

func byNewest(remarks []item.Remark) []item.Remark {
	return slices.SortedStableFunc(slices.Values(remarks), func(a, b item.Remark) int { return b.At.Compare(a.At) })
}

func indexOf(remarks []item.Remark, remark item.Remark) int {
	return slices.IndexFunc(remarks, func(other item.Remark) bool { return other.Includes(remark.Activity) })
}

// placeOfDescription keeps the description on the card, unless its readers know it already.
func placeOfDescription(t *item.Thread, turns []item.Turn) descriptionPlace {
	isKnown := func(turn item.Turn) bool {
		hasReviewed := turn.Reason == item.TurnFix || turn.Reason == item.TurnReply || turn.Reason == item.TurnApproved
		return hasReviewed || strings.EqualFold(turn.Person, t.Header.Author.Login)
	}
	switch {
	case t.Header.Text == "":
		return descriptionNowhere
	case slices.ContainsFunc(turns, t.IsAboutDescription):
		return descriptionUnderTurn
	case slices.ContainsFunc(turns, func(turn item.Turn) bool { return !isKnown(turn) }):
		return descriptionUnderTitle
	default:
		return descriptionNowhere
	}
}

func sizeFor(remarks []item.Remark, withDescription bool) quoteSize {
	quotes := len(remarks)
	if withDescription {
		quotes++
	}
	if slices.ContainsFunc(remarks, func(r item.Remark) bool { return r.Text != "" && r.Comments > 0 }) {
		quotes++
	}
	switch quotes {
	case 0, 1:
		return onlyQuote
	case 2:
		return oneOfTwo
	default:
		return oneOfSeveral
	}
}

// underTitle returns the description, if that is its place. It gives way to newer words.
func (q *quoter) underTitle() telegram.HTML {
	switch {
	case q.descriptionPlace != descriptionUnderTitle:
		return ""
	case len(q.chosen) > 0:
		return oneOfSeveral.quote(q.item.Thread.Header.Text)
	default:
		return onlyQuote.quote(q.item.Thread.Header.Text)
	}
}

// linesFor says why it is somebody's turn, with what has been said, the oldest first.
// Each quote follows a line that names its author.
func (q *quoter) linesFor(turn item.Turn, why telegram.HTML) []telegram.HTML {
	t := q.item.Thread
	if t == nil {
		return []telegram.HTML{why}
	}
	if t.IsAboutDescription(turn) && q.descriptionPlace == descriptionUnderTurn {
		q.descriptionPlace = descriptionNowhere
		return []telegram.HTML{why, q.size.quote(t.Header.Text)}
	}

	var lines []telegram.HTML
	earlier := item.Count{AtLeast: turn.MayHaveMoreRemarks()}
	for _, remark := range slices.Backward(t.Remarks(turn)) {
		isNew := indexOf(q.all, remark) < 0
		q.all = append(q.all, remark)
		if isNew && indexOf(q.chosen, remark) < 0 {
			earlier.N++
		} else if isNew {
			heading := remarkLine(q.item.Repo, remark)
			if remark.Includes(turn.Cause) {
				heading, why = why, ""
			}
			lines = append(lines, heading, remarkQuotes(remark, q.size))
		}
	}
	return slices.Concat([]telegram.HTML{earlierLine(earlier)}, lines, []telegram.HTML{why})
}

func earlierLine(earlier item.Count) telegram.HTML {
	switch {
	case earlier.N == 0:
		return ""
	case earlier == item.Count{N: 1}:
		return "1 earlier comment"
	default:
		return number(earlier) + " earlier comments"
	}
}

func thanksLine(thanks item.Count) telegram.HTML {
	if thanks.N == 0 {
		return ""
	}
	return "👍 " + number(thanks) + " × “+1” or thanks"
}

// remarkLine says who did what, as in "octocat asked for changes · 3 comments".
func remarkLine(repo item.Repo, remark item.Remark) telegram.HTML {
	line := activityLine(repo, remark.Activity)
	if remark.Comments > 0 {
		line += " · " + count(remark.Comments, "comment", "comments")
	}
	return line
}

// remarkQuotes quotes a comment, or a review's summary and its first comment.
func remarkQuotes(remark item.Remark, size quoteSize) telegram.HTML {
	return telegram.Join("\n",
		fileAndLine(remark.Activity), size.quote(remark.Text), fileAndLine(remark.First), size.quote(remark.First.Text))
}

// fileAndLine returns "cart/cart.go:12" for a comment on a line, and nothing for any other.
func fileAndLine(comment item.Activity) telegram.HTML {
	const maxLength = 30
	place := comment.Path
	if len(place) > maxLength {
		place = "…/" + telegram.Cut(path.Base(place), 2*maxLength)
	}
	if comment.Line != 0 {
		place += fmt.Sprint(":", comment.Line)
	}
	return telegram.Code(place)
}
