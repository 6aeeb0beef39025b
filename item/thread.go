package item

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Thread is an issue, a pull request or a discussion.
type Thread struct {
	Number int          `json:"number"`
	Header ThreadHeader `json:"header,omitzero"`
	Pull

	OutsiderChange  Activity `json:"outsider_change,omitzero"`  // an outsider's newest opening or push
	OutsiderComment Activity `json:"outsider_comment,omitzero"` // an outsider's newest comment
	BotReopening    Activity `json:"bot_reopening,omitzero"`    // a bot's newest reopening
	MaintainerReply Activity `json:"maintainer_reply,omitzero"` // a maintainer's newest word
	Closing         Activity `json:"closing,omitzero"`          // the newest closing, for who did it

	Requests   map[string]Request `json:"requests,omitempty"`    // by whom it addresses and how
	LastActive map[string]Stamp   `json:"last_active,omitempty"` // each person's newest word, by lower-case login

	EarlierComments []Activity           `json:"earlier_comments,omitempty"` // the comments before Said, the newest first
	EarlierRequests map[string][]Request `json:"earlier_requests,omitempty"` // likewise for each of Asks
	Texts           map[int64]Text       `json:"texts,omitempty"`            // by the id of the comment or review
}

// A ThreadHeader is the top of a thread as it was at one time.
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
	EndedAt time.Time `json:"ended_at,omitzero"` // a discussion's webhooks do not tell
}

// ThreadID returns the id of an issue, pull request or discussion.
func ThreadID(kind Kind, repo int64, number int) ID {
	return newID(kind, Thread{Number: number}.key(Repo{ID: repo}))
}

func (t Thread) key(repo Repo) string { return fmt.Sprintf("%d#%d", repo.ID, t.Number) }

func (t Thread) merge(o Thread) Thread {
	merged := Thread{
		Number:          max(t.Number, o.Number),
		Header:          latest(t.Header, o.Header),
		Pull:            t.Pull.merge(o.Pull),
		OutsiderChange:  latest(t.OutsiderChange, o.OutsiderChange),
		BotReopening:    latest(t.BotReopening, o.BotReopening),
		MaintainerReply: latest(t.MaintainerReply, o.MaintainerReply),
		Closing:         latest(t.Closing, o.Closing),
		LastActive:      mergeMaps(t.LastActive, o.LastActive, latest),
		Texts:           mergeMaps(t.Texts, o.Texts, Text.merge),
	}
	merged.mergeComments(t, o)
	merged.Texts = merged.keptTexts()
	return merged
}

func (t Thread) contradicts(f Facts) bool {
	o := f.Thread
	pagesDisagree := t.Header.ties(o.Header.Stamp) && t.Header.differs(o.Header)
	codeDisagrees := t.Refs.ties(o.Refs.Stamp) && (t.Refs.Head != o.Refs.Head || t.Refs.Base != o.Refs.Base)
	return pagesDisagree || codeDisagrees
}

// differs reports whether two pages disagree on something that people can change.
func (p ThreadHeader) differs(o ThreadHeader) bool {
	return p.Title != o.Title || p.Text != o.Text || p.Ended != o.Ended || p.Draft != o.Draft || !slices.Equal(p.Labels, o.Labels)
}

func (t Thread) wantsDetails(kind Kind, need Need) bool {
	if slices.ContainsFunc(t.WaitingComments(), t.LacksText) {
		return true
	}
	return kind == KindPull && (need.Open || t.Refs.Fork && !need.Ended)
}

func (t Thread) lookupKey(repo Repo) string {
	if t.Refs.Head == "" {
		return ""
	}
	return CommitLookupKey(repo.ID, t.Refs.Head)
}

func (t Thread) gone(_ Repo, how Verb, now time.Time) Facts {
	t.Header.Ended, t.Header.Seq = how, SeqRead(now)
	if how == Deleted {
		t.Header.Title, t.Header.Text = "", ""
	}
	return Facts{Thread: &Thread{Number: t.Number, Header: t.Header}}
}

// isGone reports whether the thread is no longer in its repository.
func (t Thread) isGone() bool { return t.Header.Ended == Deleted || t.Header.Ended == Moved }

func (t Thread) url(Repo) string { return t.Header.URL }

func (t Thread) traits() Traits {
	p := t.Header
	return Traits{Author: p.Author.Login, Bot: p.Author.Bot, Labels: p.Labels, Draft: p.Draft, Branch: t.Refs.Base}
}

// ForMaintainers returns the newest word that calls for any maintainer, and whether it
// still waits for an answer.
func (t Thread) ForMaintainers(v Routing) (word Activity, waits bool) {
	word = t.OutsiderComment
	if !t.Header.Draft || v.Explicit {
		word = latest(word, t.OutsiderChange)
	}
	if v.Explicit {
		word = latest(word, Activity{Stamp: Stamp{At: t.Header.Created}, Verb: Opened, By: t.Header.Author})
		word = latest(word, t.BotReopening)
	}
	return word, word.Verb != "" && t.survivesClosing(word) && !t.MaintainerReply.after(word.Stamp)
}

// OpenRequests returns the asks that have no answer yet, in a fixed order.
func (t Thread) OpenRequests() []Request {
	var waiting []Request
	for _, key := range slices.Sorted(maps.Keys(t.Requests)) {
		ask := t.Requests[key]
		if !ask.Withdrawn && !t.answered(ask) && t.survivesClosing(ask.Activity) {
			waiting = append(waiting, ask)
		}
	}
	return waiting
}

func (t Thread) answered(ask Request) bool {
	return slices.ContainsFunc(ask.To, func(login string) bool { return t.LastActive[login].after(ask.Stamp) })
}

// Addressees returns the sorted lower-case logins of those whom the waiting asks address.
func (t Thread) Addressees() (logins []string) {
	for _, ask := range t.OpenRequests() {
		logins = append(logins, ask.To...)
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}

// Quoted returns the newest word that waits for an answer, which the card quotes
// and a comment replies to. It is the zero Word if none does.
func (t Thread) Quoted(v Routing) Activity {
	word, waits := t.ForMaintainers(v)
	if !waits {
		word = Activity{}
	}
	for _, ask := range t.OpenRequests() {
		if ask.after(word.Stamp) && t.withText(ask.Activity).Text != "" {
			word = ask.Activity
		}
	}
	return t.withText(word)
}

// survivesClosing reports whether a word outlives the thread's end: only a remark that
// was made afterwards does, such as "this still happens".
func (t Thread) survivesClosing(w Activity) bool {
	switch t.Header.Ended {
	case "":
		return true
	case Deleted, Moved:
		return false
	default:
		return (w.Verb == Commented || w.Verb == Mentioned) && w.At.After(laterTime(t.Header.EndedAt, t.Closing.At))
	}
}

func (t Thread) need(it Item, _ time.Time) Need {
	word, waits := t.ForMaintainers(it.Routing)
	need := Need{newest: word.version(), newestNews: NewsRequest}
	because := func(reason Reason) { need.Open, need.Reason = true, reason }

	if t.ReadyToMerge() && t.OutsiderChange.Verb != "" {
		because(Because(ReasonApproved))
	}
	if it.DroppedFromQueue() {
		because(Because(ReasonDequeued))
		need.parts = append(need.parts, part{key: fmt.Sprint("dequeued ", t.Dequeued.version()), news: NewsRequest})
	}
	if t.IsRelease() {
		because(Because(ReasonRelease))
		need.parts = append(need.parts, part{key: "release", news: NewsRequest})
	}
	if len(t.HeldRuns()) > 0 {
		because(Because(ReasonHeldRuns))
		need.parts = append(need.parts, part{key: "held " + t.Refs.Head, news: NewsMinor})
	}
	if waits {
		because(Reason{Code: ReasonUnanswered, By: word.By.Login, Verb: word.Verb})
	}
	if waits && word.Verb == Reopened && word.By.Bot && it.Routing.Level == LevelUrgent {
		need.parts = append(need.parts, part{key: fmt.Sprint("reopened ", word.At.Unix()), news: NewsAlarm})
	}
	for _, ask := range t.OpenRequests() {
		because(Reason{Code: ReasonRequest, By: ask.By.Login, To: ask.Name})
		need.parts = append(need.parts, part{key: fmt.Sprint(ask.key(), ask.version()), news: NewsRequest, whom: strings.ToLower(ask.Name)})
		// The earlier ones count as seen with it, so that its deletion is no news.
		for _, earlier := range t.EarlierRequests[ask.key()] {
			if !earlier.Deleted && !t.answered(earlier) {
				need.parts = append(need.parts, part{key: fmt.Sprint(earlier.key(), earlier.version()), news: NewsMinor})
			}
		}
	}
	need.OnlyMergeLeft = need.Open && !waits && len(need.parts) == 0
	if !need.Open {
		need.Ended, need.Reason = t.Header.Ended != "", t.whyQuiet()
	}
	return need
}

func (t Thread) whyQuiet() Reason {
	switch {
	case t.Header.Ended != "":
		return Reason{Code: ReasonEnded, Verb: t.Header.Ended}
	case t.MaintainerReply.Verb != "":
		return Because(ReasonMaintainerReplied)
	case t.Header.Draft:
		return Because(ReasonDraft)
	case t.Header.Author.Bot:
		return Because(ReasonOpenedByBot)
	default:
		return Because(ReasonNobodyAsked)
	}
}

func (t Thread) buttons(it Item) []Offer {
	offers := []Offer{{Button: Reply}}
	switch {
	case t.Header.Ended != "" || it.Kind == KindDiscussion:
		return offers
	case it.Kind == KindPull:
		offers = append(t.pullButtons(), offers...)
	}
	return append(offers, Offer{Button: Close, pin: t.Refs.Head})
}
