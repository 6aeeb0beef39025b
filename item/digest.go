package item

import (
	"slices"
	"strings"
	"time"
)

// A DigestLine is news for one person that is not their turn, such as the merge of their
// pull request. It makes no card, and holds no text of the thread.
type DigestLine struct {
	Person string    `json:"person"` // their lower-case login
	Item   ID        `json:"item"`
	At     time.Time `json:"at"`
	Verb   Verb      `json:"verb"`
	By     string    `json:"by"`
}

// DigestLines returns the lines for what has happened in a thread since it was as before.
// A person gets one at most, for the newest activity that concerns them.
func (it Item) DigestLines(before Item, team Team, now time.Time) []DigestLine {
	if it.Thread == nil {
		return nil
	}
	var known Timeline
	if before.Thread != nil {
		known = before.Thread.Timeline
	}
	added := it.Thread.Timeline.where(func(e Entry) bool {
		_, wasKnown := slices.BinarySearchFunc(known, e, newestFirst)
		return !wasKnown && !e.Deleted
	})
	if it.IsOwned() {
		team = it.Owner.team(team)
	}
	var lines []DigestLine
	for _, person := range team {
		login := strings.ToLower(person.GitHub)
		e := added.newest(func(e Entry) bool { return !e.isBy(login) && it.isNewsTo(login, e) })
		line := DigestLine{Person: login, Item: it.ID, At: e.At, Verb: e.Verb, By: e.By.Login}
		if login != "" && e.Verb != "" && it.BelongsInDigest(line, now) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (it Item) isNewsTo(person string, e Entry) bool {
	t := it.Thread
	switch {
	case e.isClosing():
		return t.isAuthor(person)
	case e.Verb == Opened:
		return e.By.isHumanMaintainer() && !it.IsOwned()
	default:
		return t.isRemark(e) && (it.IsOwned() || t.isFollowedBy(person)) && !t.Timeline.wroteAfter(e.Stamp, person)
	}
}

// isFollowedBy reports whether a person has taken part in the thread, or been addressed in it.
func (t Thread) isFollowedBy(person string) bool { return slices.Contains(t.concerned(), person) }

// BelongsInDigest reports whether a line about the item is worth showing. It is not if a
// card tells the person as much, or a new thread has turned out to ask for somebody.
func (it Item) BelongsInDigest(line DigestLine, now time.Time) bool {
	need := it.Need(now)
	if need.Dropped || it.Thread.isGone() {
		return false
	}
	if line.Verb == Opened {
		return !need.Open && len(it.Thread.Reviewers.Names) == 0
	}
	return !slices.ContainsFunc(need.Turns, func(turn Turn) bool {
		return (turn.Person == line.Person || turn.Person == Anyone) && !turn.Since.Before(line.At)
	})
}

// AwaitedBy returns whom the author of an open pull request waits for, and since when if that
// is known: those whose turn it is, and any other people and teams who are asked for a review.
func (it Item) AwaitedBy(author string, now time.Time) (names []string, since time.Time) {
	need := it.Need(now)
	if need.Dropped {
		return nil, time.Time{}
	}
	for _, turn := range need.Turns {
		if turn.Person == author || turn.Person == Anyone {
			continue
		}
		names = append(names, turn.Person)
		if since.IsZero() || turn.Since.Before(since) {
			since = turn.Since
		}
	}
	for _, reviewer := range it.Thread.Reviewers.Names {
		names = append(names, strings.ToLower(reviewer))
	}
	slices.Sort(names)
	return slices.Compact(names), since
}
