package item

import "strings"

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

// An Activity is one thing that someone said or did in a thread.
type Activity struct {
	Stamp
	Verb Verb  `json:"verb"`
	By   Actor `json:"by"`
	// Text is the start of its Markdown. It is never stored here, but in [Thread.Texts].
	Text string `json:"text,omitempty"`
	URL  string `json:"url,omitempty"`
	Node string `json:"node,omitempty"` // a comment's id in the GraphQL API
	// Root is the first comment of the review thread or discussion thread that it is in.
	// A reply goes under that comment. Root is zero in the main conversation.
	Root int64 `json:"root,omitempty"`
	// Review is the id of the review that it is, or that it is in.
	Review int64 `json:"review,omitempty"`
	// Deleted is set only in [Thread.EarlierComments] and [Thread.EarlierRequests].
	Deleted bool `json:"deleted,omitempty"`
}

// isComment reports whether the activity is a comment or a review with an id of its own.
// That id is then its [Stamp.Seq].
func (a Activity) isComment() bool { return a.Node != "" && a.Seq > SeqChange }

func (a Activity) isReview() bool {
	return a.Verb == Reviewed || a.Verb == Approved || a.Verb == RequestedChanges
}

// IsInReview reports whether the activity is a review, or a comment in one. Format 1
// did not store [Activity.Review], and there only the link tells.
func (a Activity) IsInReview() bool {
	return a.Review != 0 || strings.Contains(a.URL, "#pullrequestreview-")
}

// A Request is an activity that waits for particular people to answer: a mention, an
// assignment, a request for a review, or a review of their pull request.
type Request struct {
	Activity
	Name      string   `json:"name"` // the login or team that was addressed
	To        []string `json:"to"`   // the lower-case logins of those who can answer
	Withdrawn bool     `json:"withdrawn,omitempty"`
}

// key is shared by the requests that replace each other, as in "ann mentioned". It is
// stored and is part of seals, so its spelling must never change.
func (r Request) key() string {
	verb := r.Verb
	if r.isReview() {
		verb = Reviewed
	}
	return strings.ToLower(r.Name) + " " + string(verb)
}
