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
	Enqueued         Verb = "enqueued"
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
	// Path and Line are the place of a comment in a review thread. Line is zero if it is on the whole file.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	// PostedAs is the login whose credential pager used, if it posted the comment for By.
	PostedAs string `json:"posted_as,omitempty"`
	// Target is the login or org/slug team that was assigned or asked for a review.
	Target string `json:"target,omitempty"`
}

// isComment reports whether the activity is a comment or a review with an id of its own.
// That id is then its [Stamp.Seq].
func (a Activity) isComment() bool { return a.Node != "" && a.Seq > SeqChange }

func (a Activity) isReview() bool {
	return a.Verb == Reviewed || a.Verb == Approved || a.Verb == RequestedChanges
}

// isVerdict reports whether the activity is a review that approves or objects, or its dismissal.
func (a Activity) isVerdict() bool {
	return a.Verb == Approved || a.Verb == RequestedChanges || a.Verb == ReviewDismissed
}

// isWriting reports whether the activity is a comment or a review. Polling may see a
// review only once it has been dismissed, so a dismissal stands for its review.
func (a Activity) isWriting() bool { return a.Verb == Commented || a.isReview() || a.isVerdict() }

// isChange reports whether the activity puts something up for others to look at.
func (a Activity) isChange() bool {
	return a.Verb == Opened || a.Verb == Reopened || a.Verb == MarkedReady || a.Verb == Pushed
}

func (a Activity) isRequest() bool { return a.Verb == Assigned || a.Verb == AskedForReview }

func (a Activity) isClosing() bool {
	return a.Verb == Closed || a.Verb == Merged || a.Verb == Answered || a.Verb == Deleted || a.Verb == Moved
}

// isOnLine reports whether the activity is a comment in a review thread.
func (a Activity) isOnLine() bool { return a.Verb == Commented && a.Root != 0 && a.Review != 0 }

// isReplyOnLine reports whether it is such a comment, and not the thread's first.
func (a Activity) isReplyOnLine() bool { return a.isOnLine() && a.Root != a.Seq }

// isReviewWrapper reports whether the activity is the empty review that GitHub puts
// around comments on lines.
func (a Activity) isReviewWrapper() bool {
	return a.Verb == Reviewed && a.Review != 0 && !a.isComment()
}

func (a Activity) isBy(login string) bool { return strings.EqualFold(a.By.Login, login) }

func (a Activity) isByOutsider() bool { return !a.By.Maintainer && !a.By.Bot }

// IsInReview reports whether the activity is a review, or a comment in one. Format 1
// did not store [Activity.Review], and there only the link tells.
func (a Activity) IsInReview() bool {
	return a.Review != 0 || strings.Contains(a.URL, "#pullrequestreview-")
}
