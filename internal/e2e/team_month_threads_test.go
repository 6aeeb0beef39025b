package e2e

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A teamThread is an issue or a pull request in a [teamMonth].
type teamThread struct {
	*fakehub.Issue
	pull  *fakehub.Pull // if it is one
	model *turnsModel

	title  string
	ref    string   // such as "acme/shop#7"
	texts  []string // its title and all its comments, each of which occurs nowhere else
	label  string
	chat   int64    // where its card belongs
	owner  string   // if it is elsewhere, the one person whose token can see it
	people []string // those of the team who take part

	// Each of these happens once at most in a pull request.
	lineComment int64 // the first of its review thread
	resolved    bool
	teamAsked   bool
	conflicted  bool
}

// mayBeSeenBy reports whether a person is in the chat of the thread's card.
func (t *teamThread) mayBeSeenBy(person member) bool {
	return t.chat == mainChat || t.chat == person.user.ID || t.chat == backendChat && person.inBackend
}

func (m *teamMonth) actOnGitHub() {
	const openAtOnce = 6
	open := slices.DeleteFunc(slices.Clone(m.threads), func(t *teamThread) bool { return t.State().Closed })
	switch {
	case len(open) == 0, len(open) < openAtOnce && m.faults.oneIn(3):
		m.openThread()
	case m.faults.oneIn(8):
		m.reopen(pick(m.faults, m.threads...))
	default:
		m.change(pick(m.faults, open...))
	}
}

// reopen reopens a thread, if it is a closed issue in the team's own repository.
func (m *teamMonth) reopen(t *teamThread) {
	if !t.State().Closed || t.pull != nil || t.owner != "" {
		return
	}
	by := pick(m.faults, t.model.author, pick(m.faults, t.people...))
	m.note(t, by, "reopens")
	t.Reopen(by)
	t.model.actedIfOutsider(by)
}

func (m *teamMonth) openThread() {
	f := m.faults
	t := &teamThread{title: f.uniqueTextIn(nil, "Thread"), chat: mainChat}
	t.texts = []string{t.title}
	repo := m.repo
	var labels []string
	if person := pick(f, monthTeam...); m.elsewhere[person.login] != nil && !f.oneIn(3) {
		repo = m.elsewhere[person.login]
		t.owner = person.login
		t.people = []string{person.login}
		t.chat = person.user.ID
	} else {
		for _, person := range monthTeam {
			t.people = append(t.people, person.login)
		}
		t.label = pick(f, "bug", "bug", "backend", "backend", "chore")
		labels = []string{t.label}
	}
	if t.label == "backend" {
		t.chat = backendChat
	}
	author := pick(f, "visitor", pick(f, t.people...), pick(f, t.people...))
	if f.oneIn(2) {
		t.Issue = repo.OpenIssue(author, t.title, m.words(t), labels...)
	} else {
		t.pull = repo.OpenPull(fakehub.PullSpec{By: author, Title: t.title, Body: m.words(t), Labels: labels})
		t.Issue = t.pull.Issue
	}
	t.ref = fmt.Sprint(repo.FullName(), "#", t.Number())
	t.model = newTurnsModel(author, t.owner != "")
	if t.label == "chore" && isInTeam(author) {
		t.model.begin(anyone, "outsider", author) // a rule asks for it, and an answer ends that too
	}
	m.threads = append(m.threads, t)
	m.note(t, author, "opens it in", repo.FullName(), labels)
}

// words returns a new text for a thread.
func (m *teamMonth) words(t *teamThread) string {
	text := m.faults.uniqueTextIn(nil, "word")
	t.texts = append(t.texts, text)
	return text
}

// change does something random to a thread, and tells its model.
func (m *teamMonth) change(t *teamThread) {
	f := m.faults
	by := pick(f, "visitor", t.model.author, pick(f, t.people...), pick(f, t.people...))
	whom := pick(f, t.people...)
	lead := pick(f, t.people...) // who may assign, ask for reviews and merge
	if t.owner != "" {
		lead = "client"
	}
	if t.pull != nil && !f.oneIn(3) {
		pick(f, m.changePull, m.changePull, m.changePullRarely)(t, lead, whom)
		return
	}
	switch roll := f.random.IntN(12); {
	case roll < 4:
		m.note(t, by, "comments")
		t.Comment(by, m.words(t))
		t.model.commented(by)
	case roll < 6:
		m.note(t, by, "mentions", whom)
		t.Comment(by, "@"+whom+" "+m.words(t))
		t.model.commented(by, whom)
	case roll == 6:
		m.note(t, by, "thanks")
		t.Comment(by, "Thanks!")
		t.model.thanked(by)
	case roll == 7:
		t.Comment("codecov-commenter", "@"+whom+" "+m.words(t))
	case roll < 10 && t.model.assignees[whom]:
		m.note(t, lead, "unassigns", whom)
		t.Unassign(lead, whom)
		t.model.unassigned(whom)
	case roll < 10:
		m.note(t, lead, "assigns", whom)
		t.Assign(lead, whom)
		t.model.assigned(lead, whom)
	case t.pull != nil:
		m.note(t, lead, "merges")
		t.pull.Merge(lead)
		t.model.ended()
	default:
		m.note(t, lead, "closes")
		t.Close(lead)
		t.model.ended()
	}
}

func (m *teamMonth) changePull(t *teamThread, lead, whom string) {
	switch roll := m.faults.random.IntN(6); {
	case roll == 0:
		m.note(t, "a check fails")
		t.pull.SetCheck("test", "failure") // a rule drops that turn
	case roll == 1 || whom == t.model.author || whom == lead:
		m.note(t, t.model.author, "pushes")
		t.pull.Push(t.model.author)
		t.model.pushed()
	case roll == 2:
		m.note(t, whom, "asks for changes")
		t.pull.Review(whom, fakehub.ChangesRequested, m.words(t))
		t.model.askedForChanges(whom)
	case roll == 3 && m.faults.oneIn(2):
		m.note(t, whom, "approves")
		t.pull.Review(whom, fakehub.Approved, m.words(t))
		t.model.approved(whom)
	case roll == 3:
		m.note(t, whom, "reviews")
		t.pull.Review(whom, fakehub.Commented, m.words(t))
		t.model.reviewed(whom)
	case t.model.isAskedForReview(whom):
		m.note(t, lead, "no longer asks", whom)
		t.pull.RemoveReviewRequest(lead, whom)
		t.model.end(whom, "review")
	default:
		m.note(t, lead, "asks for a review from", whom)
		t.pull.RequestReview(lead, whom)
		t.model.begin(whom, "review", lead)
	}
}

// changePullRarely plays out a pull request's review thread, its conflict and its request to a team.
func (m *teamMonth) changePullRarely(t *teamThread, lead, whom string) {
	switch roll := m.faults.random.IntN(6); {
	case roll == 0 && !t.teamAsked && t.owner == "":
		m.note(t, lead, "asks the team for a review")
		t.teamAsked = true
		t.pull.RequestReview(lead, "acme/reviewers")
		t.model.askedTeamForReview(lead)
	case roll == 1 && !t.conflicted && m.faults.polls: // no webhook tells of one
		m.note(t, "it has a conflict")
		t.conflicted = true
		t.pull.SetMergeableState("dirty")
		t.model.begin(t.model.author, "conflict", "the base branch")
	case roll == 1:
		m.note(t, "it has no conflict")
		t.pull.SetMergeableState("")
		t.model.end(t.model.author, "conflict")
	case roll == 2 && t.lineComment != 0:
		m.note(t, lead, "resolves the review thread")
		t.resolved = true
		t.pull.SetResolved(lead, t.lineComment, true)
		t.model.resolved()
	case !t.resolved:
		by := pick(m.faults, whom, t.model.author)
		m.note(t, by, "comments on a line")
		id := t.pull.ReviewComment(by, m.words(t), t.lineComment)
		t.lineComment = cmp.Or(t.lineComment, id)
		t.model.commentedOnLine(by)
	}
}
