package item

import (
	"fmt"
	"slices"
	"time"
)

// A Thread is an issue, a pull request or a discussion. It does not hold the whole
// conversation, only as much as tells whose turn it is: see thread_turns.go.
type Thread struct {
	Number int          `json:"number"`
	Header ThreadHeader `json:"header,omitzero"`
	Pull

	Timeline Timeline       `json:"timeline,omitempty"`
	Texts    map[int64]Text `json:"texts,omitempty"` // by the id of the comment or review
	// People are the lower-case logins of those of the team who have opened the thread or
	// are in its timeline. [Item.Apply] sets them.
	People []string `json:"people,omitempty"`
}

// A ThreadHeader is a thread's title, body and state, as they were at one time.
type ThreadHeader struct {
	Stamp
	Node    string    `json:"node,omitempty"` // its id in the GraphQL API
	Title   string    `json:"title"`
	Text    string    `json:"text,omitempty"` // the start of its Markdown
	URL     string    `json:"url"`
	Author  Actor     `json:"author"`
	Labels  []string  `json:"labels,omitempty"`
	Draft   bool      `json:"draft,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Ended   Verb      `json:"ended,omitempty"`   // how it ended; empty while it is open
	EndedAt time.Time `json:"ended_at,omitzero"` // zero for a discussion, whose webhooks do not tell
}

// ThreadID returns the id of an issue, pull request or discussion.
func ThreadID(kind Kind, repo int64, number int) ID {
	return newID(kind, Thread{Number: number}.key(Repo{ID: repo}))
}

// key is hashed into the item's id, so its spelling must never change.
func (t Thread) key(repo Repo) string { return fmt.Sprintf("%d#%d", repo.ID, t.Number) }

func (t Thread) merge(o Thread) Thread {
	merged := Thread{
		Number: max(t.Number, o.Number),
		Header: latest(t.Header, o.Header),
		Pull:   t.Pull.merge(o.Pull),
		Texts:  mergeMaps(t.Texts, o.Texts, Text.merge),
		People: union(t.People, o.People),
	}
	merged.Timeline = t.Timeline.merge(o.Timeline, merged.Texts)
	merged.Texts = merged.keptTexts()
	return merged
}

func (t Thread) contradicts(f Facts) bool {
	other := f.Thread
	headersDisagree := t.Header.ties(other.Header.Stamp) && t.Header.differs(other.Header)
	refsDisagree := t.Refs.ties(other.Refs.Stamp) && t.Refs.differs(other.Refs)
	return headersDisagree || refsDisagree
}

// differs reports whether two headers disagree on something that people can change.
func (h ThreadHeader) differs(other ThreadHeader) bool {
	return h.Title != other.Title ||
		h.Text != other.Text ||
		h.Ended != other.Ended ||
		h.Draft != other.Draft ||
		!slices.Equal(h.Labels, other.Labels)
}

func (t Thread) wantsDetails(kind Kind, need Need) bool {
	if slices.ContainsFunc(t.WaitingComments(), t.LacksText) {
		return true
	}
	if kind != KindPull {
		return false
	}
	mayHaveHeldRuns := t.Refs.Fork && !need.Ended
	return need.Open || mayHaveHeldRuns || t.IsPersonsOpenPull() || t.HasReviewReplies()
}

func (t Thread) lookupKey(repo Repo) string {
	if t.Refs.Head == "" {
		return ""
	}
	return CommitLookupKey(repo.ID, t.Refs.Head)
}

func (t Thread) gone(_ Repo, how Verb, now time.Time) Facts {
	t.Header.Ended = how
	t.Header.Seq = SeqRead(now)
	if how == Deleted {
		t.Header.Title, t.Header.Text = "", ""
	}
	return Facts{Thread: &Thread{Number: t.Number, Header: t.Header}}
}

// IsOpeningOnly reports whether pager has seen the thread's opening, and none of its comments.
func (t Thread) IsOpeningOnly() bool {
	has := func(verb Verb) bool {
		return slices.ContainsFunc(t.Timeline, func(e Entry) bool { return e.Verb == verb })
	}
	return has(Opened) && !has(Commented)
}

// isGone reports whether the thread is no longer in its repository.
func (t Thread) isGone() bool { return t.Header.Ended == Deleted || t.Header.Ended == Moved }

func (t Thread) url(Repo) string { return t.Header.URL }

func (t Thread) traits() Traits {
	h := t.Header
	return Traits{Author: h.Author.Login, Bot: h.Author.Bot, Labels: h.Labels, Draft: h.Draft, Branch: t.Refs.Base}
}

// buttons builds what goes into seals, whose spelling must never change: see [Offer].
func (t Thread) buttons(it Item) []Offer {
	offers := []Offer{{Button: Reply}}
	switch {
	case t.Header.Ended != "" || it.Kind == KindDiscussion:
		return offers
	case it.Kind == KindPull:
		offers = append(t.pullButtons(), offers...)
	}
	closing := Offer{Button: Close, pin: t.Refs.Head}
	if it.Kind == KindIssue {
		closing.choices = []string{Completed, NotPlanned}
	}
	return append(offers, closing)
}

// The choices of Close on an issue. They are GitHub's own names for the reasons.
const (
	Completed  = "completed"
	NotPlanned = "not_planned"
)
