package item

import (
	"cmp"
	"fmt"
	"time"
)

// A Signal is what one message said about one subject. Most are from GitHub, in a webhook
// or in an answer of its API. Its facts are partial: they hold only what that message told.
type Signal struct {
	Kind Kind
	Repo Repo
	// Owner is set if it was read with one person's token, for an item of their own.
	Owner Owner
	// OwnersTeams are the owner's GitHub teams that the settings do not tell of, as org/slug.
	OwnersTeams []string
	Facts
	// Event is what someone did in a thread. [Item.Apply] turns it into facts, which
	// depend on whether that person is a maintainer.
	Event *ThreadEvent
	// LookupKey is set when the message does not say which item it is about. The
	// signal is then for each stored item of its kind with that [Subject.LookupKey].
	LookupKey string
	// FromAPI is set when pager has read the subject's present state, as it does for a
	// card's details. Such a signal never leads to another read. It is not set for a
	// change that a poll has found, which counts as a webhook.
	FromAPI bool
	// LacksComments is set when an issue has comments at its opening, as one does that has
	// been transferred. No webhook tells of those, and one of them may be its answer.
	LacksComments bool
}

// ID returns the id of the item that the signal is about. It means nothing for a
// signal with a LookupKey.
func (s Signal) ID() ID { return newID(s.Kind, s.kindFacts().key(s.Repo)+s.Owner.keySuffix()) }

// Apply returns the item with the signal's facts merged in. Apply the first signal
// about a subject to the zero Item.
func (it Item) Apply(s Signal, team Team) Item {
	if it.ID == "" {
		it.ID = s.ID()
		it.Kind = s.Kind
	}
	if s.Owner.Telegram != 0 {
		it.Owner = s.Owner
		team = s.Owner.team(team, s.OwnersTeams...)
	}
	it.Repo = it.Repo.Merge(s.Repo)
	before := it.Thread
	it.Facts = it.merge(s.Facts)
	if before != nil {
		it.PreviousHead = it.previousHeadAfter(s, before.Refs)
	}
	if s.Event != nil {
		it.Facts = it.merge(Facts{Thread: s.Event.facts(s.Thread.Header.Author, team)})
	}
	if it.Thread != nil && team != nil {
		it.Thread = it.Thread.withPeople(team)
	}
	return it
}

// previousHeadAfter returns [Subject.PreviousHead] for a thread that s has just been
// merged into. oldRefs are the thread's refs before that.
func (it Item) previousHeadAfter(s Signal, oldRefs PullRefs) PullRefs {
	head := it.Thread.Refs.Head
	switch {
	case s.FromAPI && head != oldRefs.Head: // a read has found a push
		return cmp.Or(it.PreviousHead, oldRefs)
	case !s.FromAPI && head == s.Thread.Refs.Head: // a webhook or a poll has told of it
		return PullRefs{}
	default:
		return it.PreviousHead
	}
}

// Contradicts reports whether the signal disagrees with the item, and their times do
// not tell which is newer. Only GitHub can then say which is right.
func (it Item) Contradicts(s Signal) bool {
	facts, fromGitHub := it.kindFacts().(githubFacts)
	return fromGitHub && !s.FromAPI && facts.contradicts(s.Facts)
}

// WantsDetails reports whether pager should read the item from GitHub: its card would
// show more, or GitHub may know of a need that no webhook tells of.
func (it Item) WantsDetails(now time.Time) bool {
	if it.Routing.DropsAll() {
		// A comment's webhook does not name a pull request's base branch. Once that is
		// known, an earlier rule may match, and the item may not be dropped after all.
		return it.Kind == KindPull && it.Thread.Refs.Head == ""
	}
	if it.ActiveAutoMerge(now) != nil {
		return true
	}
	facts, fromGitHub := it.kindFacts().(githubFacts)
	return fromGitHub && facts.wantsDetails(it.Kind, it.Need(now))
}

// GoneSignal returns a signal that ends the item, for when its subject or its repository has
// vanished from GitHub. Of a dependency update it ends only the pull requests in repo.
// Any later change on GitHub counts as newer than this signal.
func (it Item) GoneSignal(repo Repo, how Verb, now time.Time) Signal {
	s := Signal{Kind: it.Kind, Repo: repo, Owner: it.Owner, Facts: it.Facts, FromAPI: true}
	if facts, fromGitHub := it.kindFacts().(githubFacts); fromGitHub {
		s.Facts = facts.gone(repo, how, now)
	}
	return s
}

// LookupKey returns the key by which the item is found when a message does not name it.
// It stands for a pull request's head commit, the run of a workflow or deployment, or a
// dependency update's group. It is "" if there is none, as for any item that has an owner.
//
// Lookup keys are stored in an index, so their spelling must never change.
func (s Subject) LookupKey() string {
	if facts, fromGitHub := s.kindFacts().(githubFacts); fromGitHub && !s.IsOwned() {
		return facts.lookupKey(s.Repo)
	}
	return ""
}

// CommitLookupKey is the lookup key of the pull requests whose head is the commit.
func CommitLookupKey(repo int64, commit string) string { return fmt.Sprintf("%d@%s;", repo, commit) }

// RunLookupKey is the lookup key of the items that are about a workflow run.
func RunLookupKey(repo, run int64) string { return fmt.Sprintf("%d/%d;", repo, run) }
