package item

import (
	"slices"
	"strings"
	"time"
)

// A ThreadEvent is an activity as GitHub tells of it. Whom it concerns is not known yet:
// that depends on the team, and is worked out by [Item.Apply].
type ThreadEvent struct {
	Activity
	Mentions   []string // the logins and org/slug teams that its text mentions
	Assignees  []string // the logins of the thread's assignees, if it is a comment or a review
	Thanks     bool     // see [Entry]
	Command    bool     // likewise
	Withdrawn  bool     // the assignment or request was taken back
	Comment    int64    // the id of its comment or review, if it has one
	Content    Text     // what that comment or review says
	OnBehalfOf string   // whom its text names as its true author; see [ThreadEvent.Credited]
	ActionKey  string   // the [Action.Key] that pager hid in the text, if pager posted it
}

// Credited returns the event with OnBehalfOf as its author. Anyone can put that claim in
// a comment, so it is believed only from a maintainer or from pager's shared login.
func (e ThreadEvent) Credited(sharedLogin string) *ThreadEvent {
	trusted := e.By.isHumanMaintainer() || strings.EqualFold(e.By.Login, sharedLogin)
	if trusted && e.OnBehalfOf != "" {
		e.PostedAs = e.By.Login
		e.By = Actor{Login: e.OnBehalfOf, Maintainer: true}
	}
	return &e
}

// causes are the buttons whose action GitHub reports with a verb.
var causes = map[Verb][]Button{
	Closed:   {Close, Spam},
	Merged:   {Merge, MergeWhenGreen},
	Assigned: {Assign},
}

// CreditedToPress returns a closing, a merge or an assignment by pager's shared login as
// the doing of whoever pressed for it. Any other event it returns as it is.
func (e ThreadEvent) CreditedToPress(dialogue Dialogue, sharedLogin string, team Team) *ThreadEvent {
	if !e.isBy(sharedLogin) {
		return &e
	}
	actions := dialogue.underWay()
	if outcome := dialogue.Outcome; outcome != nil && outcome.Result != ResultNotDone {
		actions = append(actions, &outcome.Action)
	}
	for _, action := range actions {
		if presser, _ := team.FindByTelegramID(action.By.ID); e.isEffectOf(*action) && presser.GitHub != "" {
			e.By = Actor{Login: presser.GitHub, Maintainer: true}
			break
		}
	}
	return &e
}

func (e ThreadEvent) isEffectOf(action Action) bool {
	const clockSkew = time.Minute
	isStillWaiting := action.Button == MergeWhenGreen && !action.Sent
	inTime := e.At.After(action.At.Add(-clockSkew)) && e.At.Before(action.Until)
	return slices.Contains(causes[e.Verb], action.Button) && inTime && !isStillWaiting
}

// IsEmptyReview reports whether the event is the empty review that GitHub puts around
// comments on lines.
func (e ThreadEvent) IsEmptyReview() bool { return e.Verb == Reviewed && e.Text == "" }

// facts returns the event as facts to merge into its thread. author is the thread's.
func (e ThreadEvent) facts(author Actor, team Team) *Thread {
	if _, inTeam := team.Find(e.By.Login); inTeam {
		e.By.Maintainer = true
	}
	entry := Entry{Activity: e.Activity, To: e.addressees(team), Withdrawn: e.Withdrawn, Thanks: e.Thanks, Command: e.Command}
	entry.Text = "" // it is stored in Texts alone
	owners := e.owners(author, team)
	if entry.isRemark() || e.Verb == Closed {
		entry.Owners = owners
	}
	facts := &Thread{Texts: e.texts(len(owners) > 0)}
	if asksNobody := e.isRequest() && len(entry.To) == 0 && !e.Withdrawn; !asksNobody {
		facts.Timeline = Timeline{entry}
	}
	return facts
}

// addressees returns the event's [Entry.To].
func (e ThreadEvent) addressees(team Team) map[string][]string {
	names := e.Mentions
	if e.isRequest() {
		names = []string{e.Target}
	}
	var to map[string][]string
	for _, name := range names {
		logins, unknownTeam := team.Addressees(name)
		if unknownTeam && e.Verb == AskedForReview {
			logins = []string{Anyone}
		}
		if len(logins) > 0 {
			to = mergeMaps(to, map[string][]string{strings.ToLower(name): union(logins, nil)}, union)
		}
	}
	return to
}

// owners returns the event's [Entry.Owners].
func (e ThreadEvent) owners(author Actor, team Team) []string {
	others := slices.DeleteFunc(slices.Concat(e.Assignees, []string{author.Login}), e.isBy)
	return team.among(others)
}

// among returns those of the logins that are the team's, in lower case and sorted.
func (t Team) among(logins []string) []string {
	var found []string
	for _, login := range logins {
		if _, inTeam := t.Find(login); inTeam {
			found = append(found, strings.ToLower(login))
		}
	}
	return union(found, nil)
}

// texts returns the event's version of its comment. The body of an edit is left out if
// no card could quote it: it is a bot's, or a maintainer's that concerns nobody.
func (e ThreadEvent) texts(hasOwners bool) map[int64]Text {
	if e.Comment == 0 {
		return nil
	}
	mentions := len(e.Mentions) > 0 || strings.Contains(e.Text, "@")
	inReviewOrReply := e.Root != 0 || e.Review != 0
	concernsNobody := e.By.Maintainer && !mentions && !inReviewOrReply && !hasOwners

	text := e.Content
	isEdit := text.Seq == SeqChange
	if isEdit && (e.By.Bot || concernsNobody) {
		text = text.withoutBody(TextForgotten)
	}
	return map[int64]Text{e.Comment: text}
}
