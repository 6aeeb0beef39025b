package item

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// This file has the rules of Spam, which closes a thread as not planned and locks it.

// AllSpam is the choice of Spam that also covers the author's other open items.
const AllSpam = "all"

// A ThreadRef names an issue or a pull request, and holds none of its text.
type ThreadRef struct {
	Kind   Kind `json:"kind"`
	Repo   Repo `json:"repo"`
	Number int  `json:"number"`
}

// Ref returns the reference to an item that is a thread.
func (it Item) Ref() ThreadRef {
	return ThreadRef{Kind: it.Kind, Repo: it.Repo, Number: it.Thread.Number}
}

// String returns, for example, "acme/shop#12".
func (r ThreadRef) String() string { return fmt.Sprint(r.Repo.Name, "#", r.Number) }

// Item returns an item that has only what it takes to find the thread on GitHub.
func (r ThreadRef) Item() Item {
	return Item{Subject: Subject{Kind: r.Kind, Repo: r.Repo, Facts: Facts{Thread: &Thread{Number: r.Number}}}}
}

// OutsideAuthor returns the lower-case login of the outsider who opened the item, if it is an
// issue or a pull request that is open on GitHub. Otherwise it returns "".
func (it Item) OutsideAuthor() string {
	if !it.isOpenIssueOrPull() {
		return ""
	}
	author := it.Thread.Header.Author
	if author.Maintainer || author.Bot {
		return ""
	}
	return strings.ToLower(author.Login)
}

func (it Item) isOpenIssueOrPull() bool {
	return it.Thread != nil && it.Kind != KindDiscussion && it.Thread.Header.Ended == ""
}

// spamOffers returns Spam while the card quotes an outsider's opening text. Beside a later
// comment, Spam would seem to be about that comment, and would close a real report.
func (it Item) spamOffers(now time.Time) []Offer {
	if it.OutsideAuthor() == "" || !it.quotesOpening(now) {
		return nil
	}
	header := it.Thread.Header
	// The pin's spelling must never change: see [Offer].
	return []Offer{{Button: Spam, pin: fmt.Sprintf("%q %q %q", it.OutsideAuthor(), header.Title, header.Text)}}
}

func (it Item) quotesOpening(now time.Time) bool {
	quoted := it.Quoted(now).Verb
	isAboutWholeThread := quoted == Opened || quoted == MarkedReady || quoted == ""
	hasRemarks := slices.ContainsFunc(it.Thread.Timeline, Entry.isRemark)
	return isAboutWholeThread && !hasRemarks
}

// These bound the other threads that one press of Spam covers, so that its Confirm can name them all.
const (
	maxOtherSpam       = 50
	maxOtherSpamLength = 1500 // of their names together
)

// WithOtherSpam returns the item with its author's other open items on Spam's prompt.
func (it Item) WithOtherSpam(others []Item) Item {
	var refs []ThreadRef
	length := 0
	for _, other := range others {
		ref := other.Ref()
		if other.ID == it.ID || !it.mayName(ref) {
			continue
		}
		length += len(ref.String())
		if len(refs) == maxOtherSpam || length > maxOtherSpamLength {
			break
		}
		refs = append(refs, ref)
	}
	slices.SortFunc(refs, func(a, b ThreadRef) int {
		return cmp.Or(cmp.Compare(a.Repo.Name, b.Repo.Name), cmp.Compare(a.Number, b.Number))
	})
	return it.withOthers(refs)
}

func (it Item) withOthers(refs []ThreadRef) Item {
	prompt := *it.Dialogue.Prompt
	prompt.Others = refs
	if len(refs) == 0 {
		prompt.Choice = ""
	}
	it.Dialogue.Prompt = &prompt
	return it
}

// mayName reports whether anyone who may see the item may also see another thread.
func (it Item) mayName(other ThreadRef) bool {
	return other.Repo.ID == it.Repo.ID || !other.Repo.Private
}

// OtherSpamRepos returns the repositories of the other threads on Spam's prompt.
func (it Item) OtherSpamRepos() []Repo {
	if it.Dialogue.Prompt == nil {
		return nil
	}
	var repos []Repo
	for _, ref := range it.Dialogue.Prompt.Others {
		repos = append(repos, ref.Repo)
	}
	return repos
}

// withOtherSpamIn gives the threads on Spam's prompt the present state of a repository, and
// removes those that have turned private.
func (it Item) withOtherSpamIn(repo Repo) Item {
	if len(it.OtherSpamRepos()) == 0 {
		return it
	}
	var refs []ThreadRef
	for _, ref := range it.Dialogue.Prompt.Others {
		if ref.Repo.ID == repo.ID {
			ref.Repo = repo
		}
		if it.mayName(ref) {
			refs = append(refs, ref)
		}
	}
	return it.withOthers(refs)
}

// spamAnswers returns Spam's Confirm, and the offer to cover the other threads too.
// The spelling of the pins must never change: see [Offer].
func (p Prompt) spamAnswers(about Offer) []Offer {
	if p.Choice == AllSpam {
		for _, ref := range p.Others {
			about.pin += fmt.Sprint(" ", Thread{Number: ref.Number}.key(ref.Repo))
		}
		return []Offer{p.confirm(about, CheckWarning{})}
	}
	offers := []Offer{p.confirm(about, CheckWarning{})}
	if len(p.Others) > 0 {
		offers = append(offers, Offer{Button: Spam, Choice: AllSpam, pin: about.pin})
	}
	return offers
}
