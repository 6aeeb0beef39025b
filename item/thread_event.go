package item

import (
	"slices"
	"strings"
)

// A ThreadEvent is an activity as GitHub tells of it. Whom it concerns is not known yet:
// that depends on the team, and is worked out by [Item.Apply].
type ThreadEvent struct {
	Activity
	Mentions   []string // the logins and org/slug teams that its text mentions
	Target     string   // who was assigned or asked for a review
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
		e.By = Actor{Login: e.OnBehalfOf, Maintainer: true}
	}
	return &e
}

// IsEmptyReview reports whether the event is the empty review that GitHub puts around
// comments on lines.
func (e ThreadEvent) IsEmptyReview() bool { return e.Verb == Reviewed && e.Text == "" }

// facts returns what the event means to the team, as facts to merge into its thread.
// thread is the thread as the event's own message showed it.
func (e ThreadEvent) facts(thread Thread, repo Repo, team Team) *Thread {
	if _, inTeam := team.Find(e.By.Login); inTeam {
		e.By.Maintainer = true
	}
	facts := &Thread{Texts: e.texts()}
	e.Text = "" // it is stored in Texts alone
	facts.Requests = e.requests(thread, repo, team)

	switch e.Verb {
	case Dequeued:
		facts.Dequeued = e.Stamp
		return facts
	case Closed, Merged, Answered, Deleted, Moved:
		facts.Closing = e.Activity
		return facts
	case Mentioned, Assigned, AskedForReview:
		return facts // these are only requests
	case Approved, RequestedChanges, ReviewDismissed:
		if e.By.isHumanMaintainer() {
			facts.Review = Activity{Stamp: e.Stamp, Verb: e.Verb}
		} else if e.Verb == ReviewDismissed {
			return facts
		}
	}

	isChange := e.submitsWork(thread.Header.Author)
	switch {
	case e.By.Bot:
		if e.Verb == Reopened {
			facts.BotReopening = e.Activity
		}
	case e.By.Maintainer:
		// This is kept for any maintainer, since one who was asked may have left the team.
		facts.LastActive = map[string]Stamp{strings.ToLower(e.By.Login): e.Stamp}
		if !isChange { // a maintainer's own push answers nobody
			facts.MaintainerReply = e.Activity
		}
	case isChange, e.Verb == Reopened:
		facts.OutsiderChange = e.Activity
	default:
		facts.OutsiderComment = e.Activity
	}
	return facts
}

// submitsWork reports whether the event puts something up for others to look at.
func (e ThreadEvent) submitsWork(author Actor) bool {
	if e.Verb == MarkedReady {
		return strings.EqualFold(e.By.Login, author.Login)
	}
	return e.Verb == Opened || e.Verb == Pushed
}

// texts returns the event's version of its comment. The body of an edit is left out if
// no card could quote it: it is a bot's, or a maintainer's that addresses nobody.
func (e ThreadEvent) texts() map[int64]Text {
	if e.Comment == 0 {
		return nil
	}
	mentions := len(e.Mentions) > 0 || strings.Contains(e.Text, "@")
	inReviewOrReply := e.Root != 0 || e.Review != 0
	addressesNobody := e.By.Maintainer && !mentions && !inReviewOrReply

	text := e.Content
	isEdit := text.Seq == SeqChange
	if isEdit && (e.By.Bot || addressesNobody) {
		text = text.withoutBody(TextForgotten)
	}
	return map[int64]Text{e.Comment: text}
}

// requests returns the requests that the event makes of the team or withdraws, by key.
func (e ThreadEvent) requests(thread Thread, repo Repo, team Team) map[string]Request {
	requests := map[string]Request{}
	author := thread.Header.Author
	add := func(name string, verb Verb) {
		request := Request{Activity: e.Activity, Name: name, Withdrawn: e.Withdrawn}
		request.Verb = verb
		request.To = slices.DeleteFunc(team.addressed(name, repo), func(login string) bool {
			asksThemselves := strings.EqualFold(login, e.By.Login) && !e.Withdrawn
			wouldReviewOwnWork := verb == AskedForReview && strings.EqualFold(login, author.Login)
			return asksThemselves || wouldReviewOwnWork
		})
		if len(request.To) > 0 || e.Withdrawn {
			requests[request.key()] = request
		}
	}

	// A bot may assign people's work, or ask for a review of it. It may not do so for a bot's.
	botAsksForBot := e.By.Bot && author.Bot && !e.Withdrawn
	if e.Target != "" && !botAsksForBot {
		add(e.Target, e.Verb)
	}
	if e.By.Bot {
		return requests
	}
	for _, name := range e.Mentions {
		add(name, Mentioned)
	}

	// A review asks the pull request's author for an answer.
	isLineComment := e.Verb == Commented && e.Root != 0 && thread.Refs.Head != ""
	switch {
	case e.isReview():
		add(author.Login, e.Verb)
	case isLineComment:
		add(author.Login, Reviewed)
	case e.Verb == ReviewDismissed:
		e.Withdrawn = true
		add(author.Login, Reviewed)
	}
	return requests
}
