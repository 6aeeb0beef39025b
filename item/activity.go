package item

import (
	"slices"
	"strings"
)

// A Verb is the code of something done on GitHub. Package card puts it into words.
type Verb string

// The verbs.
const (
	Opened           Verb = "opened"
	Reopened         Verb = "reopened"
	MarkedReady      Verb = "marked_ready"
	Pushed           Verb = "pushed"
	Commented        Verb = "commented"
	Reviewed         Verb = "reviewed"
	Approved         Verb = "approved"
	RequestedChanges Verb = "requested_changes"
	ReviewDismissed  Verb = "review_dismissed"
	Dequeued         Verb = "dequeued"
	Mentioned        Verb = "mentioned"
	Assigned         Verb = "assigned"
	AskedForReview   Verb = "asked_for_review"

	Closed   Verb = "closed"
	Merged   Verb = "merged"
	Answered Verb = "answered"
	Deleted  Verb = "deleted"
	Moved    Verb = "moved"

	Published Verb = "published" // of an advisory
	Withdrawn Verb = "withdrawn" // likewise
)

// A Activity is one thing that someone said or did in a thread.
type Activity struct {
	Stamp
	Verb Verb   `json:"verb"`
	By   Actor  `json:"by"`
	Text string `json:"text,omitempty"` // the start of its Markdown; it is stored in [Thread.Texts], not here
	URL  string `json:"url,omitempty"`
	Node string `json:"node,omitempty"` // a comment's id in the GraphQL API
	// Root is the first comment of the review or discussion thread that the word
	// is in, where a reply belongs. It is zero in the main conversation.
	Root int64 `json:"root,omitempty"`
	// Review is the id of the review that the word is, or that it is in.
	Review int64 `json:"review,omitempty"`
	// Deleted is set only in [Thread.EarlierComments] and [Thread.EarlierRequests].
	Deleted bool `json:"deleted,omitempty"`
}

// isComment reports whether the word is a comment or a review with an id of its
// own, which is then its [Stamp.Seq].
func (w Activity) isComment() bool { return w.Node != "" && w.Seq > SeqChange }

// A ThreadEvent is a word as GitHub tells it, before it is known whom it concerns.
type ThreadEvent struct {
	Activity
	Mentions   []string // the logins and org/slug teams that its text mentions
	Target     string   // who was assigned or asked for a review
	Withdrawn  bool     // the assignment or request was taken back
	Comment    int64    // the id of its comment or review, if it has one
	Content    Text     // what that says
	OnBehalfOf string   // whom its text names as its true author; see [ThreadEvent.Credited]
	ActionKey  string   // the key in the mark that pager hides in its comments, if its text has one
}

// Credited returns the deed as its true author's, if it was posted for someone by
// a maintainer or with pager's shared credential, whose login is given. Nobody else is believed.
func (d ThreadEvent) Credited(shared string) *ThreadEvent {
	if trusted := d.By.Maintainer && !d.By.Bot || strings.EqualFold(d.By.Login, shared); trusted && d.OnBehalfOf != "" {
		d.By = Actor{Login: d.OnBehalfOf, Maintainer: true}
	}
	return &d
}

// IsEmptyReview reports whether the deed is the empty review that GitHub puts around
// comments on lines.
func (d ThreadEvent) IsEmptyReview() bool { return d.Verb == Reviewed && d.Text == "" }

// An Request is a word that waits for particular people to answer.
type Request struct {
	Activity
	Name      string   `json:"name"` // the login or team that was addressed
	To        []string `json:"to"`   // the lower-case logins of those who can answer
	Withdrawn bool     `json:"withdrawn,omitempty"`
}

// key is shared by the asks that replace each other.
func (a Request) key() string {
	how := a.Verb
	if a.isReview() {
		how = Reviewed
	}
	return strings.ToLower(a.Name) + " " + string(how)
}

// IsInReview reports whether the word is a review, or is said in one. Format 1
// did not store [Activity.Review], and there only the link tells.
func (w Activity) IsInReview() bool {
	return w.Review != 0 || strings.Contains(w.URL, "#pullrequestreview-")
}

func (w Activity) isReview() bool {
	return w.Verb == Reviewed || w.Verb == Approved || w.Verb == RequestedChanges
}

// facts works out what the deed means to the team, in the thread as the deed's
// own message showed it.
func (d ThreadEvent) facts(in Thread, repo Repo, team Team) *Thread {
	_, ours := team.Find(d.By.Login)
	d.By.Maintainer = d.By.Maintainer || ours

	texts := d.texts()
	d.Text = ""
	t := &Thread{Requests: d.requests(in, repo, team), Texts: texts}
	switch d.Verb {
	case Dequeued:
		t.Dequeued = d.Stamp
		return t
	case Approved, RequestedChanges, ReviewDismissed:
		if d.By.Maintainer && !d.By.Bot {
			t.Review = Activity{Stamp: d.Stamp, Verb: d.Verb}
		} else if d.Verb == ReviewDismissed {
			return t
		}
	case Closed, Merged, Answered, Deleted, Moved:
		t.Closing = d.Activity
		return t
	case Mentioned, Assigned, AskedForReview:
		return t
	}
	if d.By.Maintainer && !d.By.Bot { // one who was asked may since have left the team
		t.LastActive = map[string]Stamp{strings.ToLower(d.By.Login): d.Stamp}
	}
	offers := d.Verb == Opened || d.Verb == Pushed || d.Verb == MarkedReady && strings.EqualFold(d.By.Login, in.Header.Author.Login)
	switch {
	case d.By.Bot && d.Verb == Reopened:
		t.BotReopening = d.Activity
	case d.By.Bot, d.By.Maintainer && offers:
	case d.By.Maintainer:
		t.MaintainerReply = d.Activity
	case offers || d.Verb == Reopened:
		t.OutsiderChange = d.Activity
	default:
		t.OutsiderComment = d.Activity
	}
	return t
}

// texts returns the deed's version of its comment. An edit that addresses nobody
// comes without its body, unless it is an outsider's.
func (d ThreadEvent) texts() map[int64]Text {
	if d.Comment == 0 {
		return nil
	}
	addresses := len(d.Mentions) > 0 || strings.Contains(d.Text, "@") || d.Root != 0 || d.Review != 0
	text := d.Content
	if text.Seq == SeqChange && (d.By.Bot || d.By.Maintainer && !addresses) {
		text = text.withoutBody(TextForgotten)
	}
	return map[int64]Text{d.Comment: text}
}

func (d ThreadEvent) requests(in Thread, repo Repo, team Team) map[string]Request {
	asks, author := map[string]Request{}, in.Header.Author
	add := func(name string, verb Verb) {
		ask := Request{Activity: d.Activity, Name: name, Withdrawn: d.Withdrawn}
		ask.Verb = verb
		ask.To = slices.DeleteFunc(team.addressed(name, repo), func(login string) bool {
			// Nobody is paged for their own doing, or reviews their own work.
			return strings.EqualFold(login, d.By.Login) && !d.Withdrawn || verb == AskedForReview && strings.EqualFold(login, author.Login)
		})
		if len(ask.To) > 0 || d.Withdrawn {
			asks[ask.key()] = ask
		}
	}
	// A bot may hand out people's work, but not its own.
	if d.Target != "" && (!d.By.Bot || !author.Bot || d.Withdrawn) {
		add(d.Target, d.Verb)
	}
	if d.By.Bot {
		return asks
	}
	for _, name := range d.Mentions {
		add(name, Mentioned)
	}
	switch {
	case d.isReview():
		add(author.Login, d.Verb)
	case d.Verb == Commented && d.Root != 0 && in.Refs.Head != "": // on a line of a pull request
		add(author.Login, Reviewed)
	case d.Verb == ReviewDismissed:
		d.Withdrawn = true
		add(author.Login, Reviewed)
	}
	return asks
}
