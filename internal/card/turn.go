package card

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file says whose turn it is, why, and since when.

const (
	listedTurns  = 8
	listedPeople = 6
)

// turnReasons has the words for each reason. {by} stands for whoever caused the turn, and
// {did} for what they did, as in "octocat commented".
var turnReasons = map[item.TurnReason]telegram.HTML{
	item.TurnOutsider:   "{did}",
	item.TurnRule:       "{did}",
	item.TurnHeldRuns:   "Its runs wait for approval",
	item.TurnRelease:    "Merging this makes a release",
	item.TurnApproved:   "Approved, and not merged yet",
	item.TurnMention:    "Mentioned by {by}",
	item.TurnAssignment: "Assigned by {by}",
	item.TurnReview:     "{by} asked for a review",
	item.TurnComment:    "{did}",
	item.TurnReply:      "{by} replied in a review thread",
	item.TurnClosed:     "{by} closed it without merging",
	item.TurnBroke:      "Their commit turned it red",
	item.TurnDeployment: "Required as a reviewer",
	item.TurnFix:        "{did} after the review",
	item.TurnChecks:     "Its checks fail",
	item.TurnConflict:   "It has a conflict",
	item.TurnReady:      "Approved and ready to merge",
	item.TurnDequeued:   "The merge queue has dropped it",
	item.TurnLater:      "Put off with Later",
	item.TurnOther:      "It needs someone",
}

// TurnLine says why it is somebody's turn in an item, as in "octocat asked for a review".
func TurnLine(it item.Item, turn item.Turn) telegram.HTML {
	by := telegram.HTML("someone")
	if turn.Cause.By.Login != "" {
		by = telegram.Bold(name(turn.Cause.By.Login))
	}
	cause := causeOf(it, turn)
	did := remarkLine(it.Repo, cause)
	template := string(turnReasons[turn.Reason])
	line := telegram.HTML(strings.NewReplacer("{by}", string(by), "{did}", string(did)).Replace(template))
	saysMore := cause.Comments > 0 || cause.Verb == item.Approved || cause.Verb == item.RequestedChanges
	if turn.Reason == item.TurnMention && saysMore {
		line += "\n" + did
	}
	return line
}

// causeOf returns what began a turn. If that is part of a review, it returns the whole review.
func causeOf(it item.Item, turn item.Turn) item.Remark {
	if it.Thread != nil {
		for _, remark := range it.Thread.Remarks(turn) {
			if remark.Includes(turn.Cause) {
				return remark
			}
		}
	}
	return item.Remark{Activity: turn.Cause}
}

// TurnReason is [TurnLine] as plain text.
func TurnReason(turn item.Turn) string { return TurnLine(item.Item{}, turn).Visible() }

// Whose returns a turn's person as plain text: their login, or "anyone".
func Whose(person string) string {
	if person == item.Anyone {
		return "anyone"
	}
	return person
}

// A turnGroup is the turns that read the same, such as those of a team that is asked for a review.
type turnGroup struct {
	first  item.Turn
	why    telegram.HTML
	people []string // empty for anyone's turn
}

// turnsToList returns the turns that wait, apart from those that say only that the item is
// open. Anyone's turn is listed all the same beside a person's, which would seem to be the only one.
func (v view) turnsToList() []item.Turn {
	turns := v.item.Turns(v.now)
	isBare := func(turn item.Turn) bool { return turn.Reason == item.TurnOther }
	personal := slices.IndexFunc(turns, func(turn item.Turn) bool { return turn.Person != item.Anyone && !isBare(turn) })
	switch {
	case personal < 0:
		return slices.DeleteFunc(turns, isBare)
	case len(v.policy.Team) == 1:
		person := turns[personal].Person
		return allAs(person, slices.DeleteFunc(turns, isBare))
	default:
		return turns
	}
}

// allAs gives a sole user anyone's turns, so that all theirs are under one heading. It leaves
// out one that only repeats a comment in their own thread.
func allAs(person string, turns []item.Turn) (all []item.Turn) {
	for _, turn := range turns {
		isRepeat := turn.Person == item.Anyone && slices.ContainsFunc(turns, func(own item.Turn) bool {
			return own.Reason == item.TurnComment && own.Cause.Stamp == turn.Cause.Stamp
		})
		if !isRepeat {
			turn.Person = person
			all = append(all, turn)
		}
	}
	return all
}

// turnGroups groups the turns that read the same.
func (v view) turnGroups(turns []item.Turn) []turnGroup {
	var groups []turnGroup
	for _, turn := range turns {
		why := TurnLine(v.item, turn)
		if turn.Person == item.Anyone {
			groups = append(groups, turnGroup{first: turn, why: why})
			continue
		}
		i := slices.IndexFunc(groups, func(g turnGroup) bool {
			return len(g.people) > 0 && g.why == why && g.first.Since.Equal(turn.Since)
		})
		if i < 0 {
			groups = append(groups, turnGroup{first: turn, why: why})
			i = len(groups) - 1
		}
		groups[i].people = append(groups[i].people, turn.Person)
	}
	return groups
}

// turnLines says whose turn it is, and below that why:
//
//	👉 ann's turn since 2 Jan 15:04
//	octocat asked for a review
//	Mentioned by octocat
//
// It also returns a thread's description, if that belongs under the title.
func (v view) turnLines() (underTitle telegram.HTML, lines []telegram.HTML) {
	turns := v.turnsToList()
	groups := v.turnGroups(turns)
	quotes := v.newQuoter(turns)
	for listed := groups[:min(len(groups), listedTurns)]; len(listed) > 0; {
		people := listed[0].people
		var since time.Time
		var reasons []telegram.HTML
		var others []turnGroup
		for _, group := range listed {
			if !slices.Equal(group.people, people) {
				others = append(others, group)
				continue
			}
			if group.first.Reason != item.TurnOther {
				reasons = append(reasons, quotes.linesFor(group.first, group.why)...)
			}
			if v.item.Workflow == nil { // a red card says itself since when
				since = earlier(since, group.first.Since)
			}
		}
		lines = append(lines, "👉 "+v.whoseTurn(people)+v.since(since))
		lines = append(lines, reasons...)
		listed = others
	}
	return quotes.underTitle(), append(lines, andMore(listedTurns, len(groups)))
}

// earlier returns the earlier of two times, of which either may be unknown.
func earlier(a, b time.Time) time.Time {
	switch {
	case b.IsZero():
		return a
	case a.IsZero(), b.Before(a):
		return b
	default:
		return a
	}
}

// since leaves out the weekday, so that the line fits on a phone.
func (v view) since(t time.Time) telegram.HTML {
	if t.IsZero() {
		return ""
	}
	return " since " + telegram.Time(t.In(v.policy.Zone), telegram.DateAndTime)
}

// whoseTurn returns, for example, "ann's and bob's turn". Without people it is anyone's.
func (v view) whoseTurn(people []string) telegram.HTML {
	switch {
	case len(people) == 0 && len(v.policy.Team) == 1:
		return "Your turn"
	case len(people) == 0:
		return "Anyone's turn"
	}
	var owners []telegram.HTML
	for _, login := range people[:min(len(people), listedPeople)] {
		owners = append(owners, v.mentionOf(login)+"'s")
	}
	if unlisted := len(people) - len(owners); unlisted > 0 {
		owners = append(owners, count(unlisted, "other's", "others'"))
	}
	last := len(owners) - 1
	return telegram.Join(" and ", telegram.Join(", ", owners[:last]...), owners[last]) + " turn"
}

// mention returns Telegram mentions, which notify people, for the first few logins.
func (v view) mention(logins []string) telegram.HTML {
	var people []telegram.HTML
	for _, login := range logins[:min(len(logins), listedPeople)] {
		people = append(people, v.mentionOf(login))
	}
	return telegram.Join(", ", people...)
}

// mentionOf mentions a person, or only names them if they are away or have left the team.
func (v view) mentionOf(login string) telegram.HTML {
	p, onTeam := v.policy.Team.Find(login)
	if _, away := v.policy.AbsenceOf(p.Telegram, v.now); onTeam && !away {
		return telegram.Mention(p.Telegram, p.GitHub)
	}
	return name(login)
}
