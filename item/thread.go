package item

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Thread is an issue, a pull request or a discussion.
type Thread struct {
	Number int  `json:"number"`
	Page   Page `json:"page,omitzero"`
	Pull

	Offered Word `json:"offered,omitzero"` // an outsider's newest opening or push
	Said    Word `json:"said,omitzero"`    // an outsider's newest comment
	Revived Word `json:"revived,omitzero"` // a bot's newest reopening
	Answer  Word `json:"answer,omitzero"`  // a maintainer's newest word
	End     Word `json:"end,omitzero"`     // the newest closing, for who did it

	Asks  map[string]Ask   `json:"asks,omitempty"`  // by whom it addresses and how
	Spoke map[string]Stamp `json:"spoke,omitempty"` // each person's newest word, by lower-case login

	EarlierSaid []Word           `json:"earlier_said,omitempty"` // the comments before Said, the newest first
	EarlierAsks map[string][]Ask `json:"earlier_asks,omitempty"` // likewise for each of Asks
	Texts       map[int64]Text   `json:"texts,omitempty"`        // by the id of the comment or review

	Edits map[int64]Word `json:"edits,omitempty"` // only in format 1; see [Thread.Upgraded]
}

// A Page is the top of a thread as it was at one time.
type Page struct {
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
		Number:  max(t.Number, o.Number),
		Page:    latest(t.Page, o.Page),
		Pull:    t.Pull.merge(o.Pull),
		Offered: latest(t.Offered, o.Offered),
		Revived: latest(t.Revived, o.Revived),
		Answer:  latest(t.Answer, o.Answer),
		End:     latest(t.End, o.End),
		Spoke:   mergeMaps(t.Spoke, o.Spoke, latest),
		Texts:   mergeMaps(t.Texts, o.Texts, Text.merge),
	}
	merged.mergeHistory(t, o)
	merged.Texts = merged.keptTexts()
	return merged
}

func (t Thread) contradicts(f Facts) bool {
	o := f.Thread
	pagesDisagree := t.Page.ties(o.Page.Stamp) && t.Page.differs(o.Page)
	codeDisagrees := t.Code.ties(o.Code.Stamp) && (t.Code.Head != o.Code.Head || t.Code.Base != o.Code.Base)
	return pagesDisagree || codeDisagrees
}

// differs reports whether two pages disagree on something that people can change.
func (p Page) differs(o Page) bool {
	return p.Title != o.Title || p.Text != o.Text || p.Ended != o.Ended || p.Draft != o.Draft || !slices.Equal(p.Labels, o.Labels)
}

func (t Thread) wantsDetails(kind Kind, need Need) bool {
	if slices.ContainsFunc(t.WaitingComments(), t.LacksText) {
		return true
	}
	return kind == KindPull && (need.Open || t.Code.Fork && !need.Over)
}

func (t Thread) anchor(repo Repo) string {
	if t.Code.Head == "" {
		return ""
	}
	return HeadAnchor(repo.ID, t.Code.Head)
}

func (t Thread) gone(_ Repo, how Verb, now time.Time) Facts {
	t.Page.Ended, t.Page.Seq = how, SeqRead(now)
	if how == Deleted {
		t.Page.Title, t.Page.Text = "", ""
	}
	return Facts{Thread: &Thread{Number: t.Number, Page: t.Page}}
}

// isGone reports whether the thread is no longer in its repository.
func (t Thread) isGone() bool { return t.Page.Ended == Deleted || t.Page.Ended == Moved }

func (t Thread) summary(Repo) Summary {
	return Summary{Ref: "#" + strconv.Itoa(t.Number), Title: t.Page.Title, URL: t.Page.URL}
}

func (t Thread) traits() Traits {
	p := t.Page
	return Traits{Author: p.Author.Login, Bot: p.Author.Bot, Labels: p.Labels, Draft: p.Draft, Branch: t.Code.Base}
}

// Calling returns the newest word that calls for any maintainer, and whether it
// still waits for an answer.
func (t Thread) Calling(v Verdict) (word Word, waits bool) {
	word = t.Said
	if !t.Page.Draft || v.Named {
		word = latest(word, t.Offered)
	}
	if v.Named {
		word = latest(word, Word{Stamp: Stamp{At: t.Page.Created}, Verb: Opened, By: t.Page.Author})
		word = latest(word, t.Revived)
	}
	return word, word.Verb != "" && t.stands(word) && !t.Answer.after(word.Stamp)
}

// Waiting returns the asks that have no answer yet, in a fixed order.
func (t Thread) Waiting() []Ask {
	var waiting []Ask
	for _, key := range slices.Sorted(maps.Keys(t.Asks)) {
		ask := t.Asks[key]
		if !ask.Withdrawn && !t.answered(ask) && t.stands(ask.Word) {
			waiting = append(waiting, ask)
		}
	}
	return waiting
}

func (t Thread) answered(ask Ask) bool {
	return slices.ContainsFunc(ask.To, func(login string) bool { return t.Spoke[login].after(ask.Stamp) })
}

// Asked returns the sorted lower-case logins of those whom the waiting asks address.
func (t Thread) Asked() (logins []string) {
	for _, ask := range t.Waiting() {
		logins = append(logins, ask.To...)
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}

// Quoted returns the newest word that waits for an answer, which the card quotes
// and a comment replies to. It is the zero Word if none does.
func (t Thread) Quoted(v Verdict) Word {
	word, waits := t.Calling(v)
	if !waits {
		word = Word{}
	}
	for _, ask := range t.Waiting() {
		if ask.after(word.Stamp) && t.withText(ask.Word).Text != "" {
			word = ask.Word
		}
	}
	return t.withText(word)
}

// stands reports whether a word outlives the thread's end: only a remark that
// was made afterwards does, such as "this still happens".
func (t Thread) stands(w Word) bool {
	switch t.Page.Ended {
	case "":
		return true
	case Deleted, Moved:
		return false
	default:
		return (w.Verb == Commented || w.Verb == Mentioned) && w.At.After(laterTime(t.Page.EndedAt, t.End.At))
	}
}

func (t Thread) need(it Item, _ time.Time) Need {
	word, waits := t.Calling(it.Verdict)
	need := Need{newest: word.rank(), newestNews: Call}
	because := func(reason string) { need.Open, need.Reason = true, reason }

	if t.ReadyToMerge() && t.Offered.Verb != "" {
		because("it is approved and not merged")
	}
	if it.DroppedFromQueue() {
		because("the merge queue has dropped it")
		need.parts = append(need.parts, part{key: fmt.Sprint("dequeued ", t.Dequeued.rank()), news: Call})
	}
	if t.IsRelease() {
		because("a release is waiting")
		need.parts = append(need.parts, part{key: "release", news: Call})
	}
	if len(t.HeldRuns()) > 0 {
		because("its runs wait for approval")
		need.parts = append(need.parts, part{key: "held " + t.Code.Head, news: Repeat})
	}
	if waits {
		because(fmt.Sprintf("%s %s, and no maintainer has answered", word.By.Login, word.Verb))
	}
	if waits && word.Verb == Reopened && word.By.Bot && it.Verdict.Level == LevelUrgent {
		need.parts = append(need.parts, part{key: fmt.Sprint("reopened ", word.At.Unix()), news: Alarm})
	}
	for _, ask := range t.Waiting() {
		because(fmt.Sprintf("it waits for %s to answer %s", ask.Name, ask.By.Login))
		need.parts = append(need.parts, part{key: fmt.Sprint(ask.key(), ask.rank()), news: Call, whom: strings.ToLower(ask.Name)})
		// The earlier ones count as seen with it, so that its deletion is no news.
		for _, earlier := range t.EarlierAsks[ask.key()] {
			if !t.answered(earlier) {
				need.parts = append(need.parts, part{key: fmt.Sprint(earlier.key(), earlier.rank()), news: Repeat})
			}
		}
	}
	need.Lull = need.Open && !waits && len(need.parts) == 0
	if !need.Open {
		need.Over, need.Reason = t.Page.Ended != "", t.whyQuiet()
	}
	return need
}

func (t Thread) whyQuiet() string {
	switch {
	case t.Page.Ended != "":
		return "it is " + string(t.Page.Ended)
	case t.Answer.Verb != "":
		return "a maintainer has the last word"
	case t.Page.Draft:
		return "it is a draft"
	case t.Page.Author.Bot:
		return "a bot opened it"
	default:
		return "no outsider has spoken, and none of your people was asked"
	}
}

func (t Thread) deeds(it Item) []Offer {
	offers := []Offer{{Button: Reply}}
	switch {
	case t.Page.Ended != "" || it.Kind == KindDiscussion:
		return offers
	case it.Kind == KindPull:
		offers = append(t.pullDeeds(), offers...)
	}
	return append(offers, Offer{Button: Close, pin: t.Code.Head})
}
