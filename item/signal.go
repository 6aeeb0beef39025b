package item

import (
	"cmp"
	"fmt"
	"time"
)

// A Signal is something that GitHub said about one subject, by webhook or when
// asked. Its facts are partial: only what that message told.
type Signal struct {
	Kind Kind
	Repo Repo
	Facts
	// Event is what someone did in a thread. What it means depends on who they are.
	Event *ThreadEvent
	// LookupKey is set when the message does not say which item it is about. The
	// signal is then for each stored item of its kind with that [Item.LookupKey].
	LookupKey string
	// FromAPI is set on GitHub's answer to a question of ours.
	FromAPI bool
}

// ID returns the id of the item that the signal is about. It means nothing for
// a signal with an anchor.
func (s Signal) ID() ID { return newID(s.Kind, s.kindFacts().key(s.Repo)) }

// Apply returns the item with the signal taken in. The zero Item is the one
// about which nothing is known yet.
func (it Item) Apply(s Signal, team Team) Item {
	if it.ID == "" {
		it.ID, it.Kind = s.ID(), s.Kind
	}
	it.Repo = it.Repo.Merge(s.Repo)
	before := it.Thread
	it.Facts = it.merge(s.Facts)
	switch {
	case before == nil:
	case s.FromAPI && it.Thread.Refs.Head != before.Refs.Head:
		it.PreviousHead = cmp.Or(it.PreviousHead, before.Refs)
	case !s.FromAPI && s.Thread.Refs.Head == it.Thread.Refs.Head:
		it.PreviousHead = PullRefs{}
	}
	if s.Event != nil {
		it.Facts = it.merge(Facts{Thread: s.Event.facts(*s.Thread, s.Repo, team)})
	}
	return it
}

// Contradicts reports whether the signal disagrees with the item in a way that
// time cannot settle, so that only GitHub can say which is right.
func (it Item) Contradicts(s Signal) bool {
	r, ok := it.kindFacts().(githubFacts)
	return ok && !s.FromAPI && r.contradicts(s.Facts)
}

// WantsDetails reports whether the item's card would show more if GitHub were
// asked, or GitHub may know of a need that no webhook has told.
func (it Item) WantsDetails(now time.Time) bool {
	if it.Kind == KindPull && it.Thread.Refs.Head == "" && it.Routing.Level == LevelDrop {
		return true // a comment does not tell of the base, which an earlier rule may name
	}
	r, ok := it.kindFacts().(githubFacts)
	return ok && it.Routing.Level != LevelDrop && r.wantsDetails(it.Kind, it.Need(now))
}

// Gone returns the signal that ends what the item has in a repository, for when
// GitHub no longer has that, and so can say nothing of it. Whatever GitHub does
// say later outranks it.
func (it Item) Gone(repo Repo, how Verb, now time.Time) Signal {
	s := Signal{Kind: it.Kind, Repo: repo, Facts: it.Facts, FromAPI: true}
	if r, ok := it.kindFacts().(githubFacts); ok {
		s.Facts = r.gone(repo, how, now)
	}
	return s
}

// LookupKey is what a message that does not name the item may know it by: a pull
// request's head commit, the run of a workflow or deployment, or an update's group.
func (it Item) LookupKey() string {
	if r, ok := it.kindFacts().(githubFacts); ok {
		return r.lookupKey(it.Repo)
	}
	return ""
}

// CommitLookupKey is the anchor of the pull requests whose head is the commit.
func CommitLookupKey(repo int64, commit string) string { return fmt.Sprintf("%d@%s;", repo, commit) }

// RunLookupKey is the anchor of the items that are about a workflow run.
func RunLookupKey(repo, run int64) string { return fmt.Sprintf("%d/%d;", repo, run) }
