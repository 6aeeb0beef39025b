package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

var commentNumber = regexp.MustCompile(`word-\d+`)

// A conversationModel is an outsider's issue, pull request or discussion. It waits while it is
// open and the last comment is the outsider's.
type conversationModel struct {
	issue      *fakehub.Issue // or else
	discussion *fakehub.Discussion
	pull       *fakehub.Pull // if the issue is one

	repo     *monthRepo
	reopened time.Time // when it last was
}

func (m *month) newConversation() {
	repo := pick(m, m.repos...)
	c := &conversationModel{repo: repo}
	title, text := m.uniqueTextIn(repo, "Thread"), m.uniqueTextIn(repo, "word")
	switch m.random.IntN(3) {
	case 0:
		c.issue = repo.OpenIssue("visitor", title, text, "bug")
	case 1:
		c.pull = repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: title, Body: text, Fork: m.oneIn(2)})
		c.issue = c.pull.Issue
	default:
		c.discussion = repo.OpenDiscussion("visitor", title, text)
	}
	m.addIn(repo, title, c)
}

// A modelThread is what issues and discussions have in common.
type modelThread interface {
	Close(by string)
	Reopen(by string)
	EditComment(by string, id int64, body string)
	DeleteComment(by string, id int64)
}

func (c *conversationModel) thread() modelThread {
	if c.discussion != nil {
		return c.discussion
	}
	return c.issue
}

func (c *conversationModel) comment(by, body string) (id int64) {
	if c.discussion != nil {
		return c.discussion.Comment(by, body, 0)
	}
	return c.issue.Comment(by, body)
}

// state returns the opening as the first comment.
func (c *conversationModel) state() (comments []fakehub.Comment, closed bool) {
	if c.discussion != nil {
		s := c.discussion.State()
		return slices.Insert(s.Comments, 0, fakehub.Comment{Author: s.Author, Body: s.Body}), s.Closed
	}
	s := c.issue.State()
	return slices.Insert(s.Comments, 0, fakehub.Comment{Author: s.Author, Body: s.Body}), s.Closed
}

func (c *conversationModel) change(m *month) {
	thread := c.thread()
	comment := func(by string) { c.comment(by, m.uniqueTextIn(c.repo, "word")) }
	_, closed := c.state()
	roll := m.random.IntN(10)
	if c.pull != nil && c.pull.State().Merged {
		return
	}
	switch {
	case closed:
		thread.Reopen("visitor")
		c.reopened = time.Now()
		m.allowSound(c, "reopened")
		comment("visitor")
	case roll < 7:
		comment(pick(m, "visitor", "visitor", "maintainer", "stale[bot]"))
	case roll == 7 && c.pull != nil:
		c.pull.Push("visitor")
		m.allowSound(c, "pushed")
		comment("visitor")
	default:
		thread.Close(pick(m, "visitor", "maintainer"))
	}
}

// allowSound allows a sound for something that waits too briefly for [month.noteWaiting] to see.
func (m *month) allowSound(thing model, what string) {
	for _, s := range m.subjects {
		if s.model == thing {
			s.everWaited[m.uniqueText(what)] = true
		}
	}
}

func (c *conversationModel) waiting(*month) []string {
	comments, closed := c.state()
	comments = slices.DeleteFunc(comments, func(c fakehub.Comment) bool { return c.Author == "stale[bot]" })
	if last := comments[len(comments)-1]; !closed && last.Author == "visitor" {
		return commentNumber.FindAllString(last.Body, 1)
	}
	return nil
}

func (*conversationModel) endsIgnore(_, _ []string) bool { return false }

func (c *conversationModel) checkActions(m *month, s *subject) {
	comments, _ := c.state()
	s.checkPosted(m, comments)
}

// checkPosted fails if a comment is there twice, or was typed under another subject's card.
func (s *subject) checkPosted(m *month, comments []fakehub.Comment) {
	posted := map[string]bool{}
	for _, c := range comments {
		text, _, _ := strings.Cut(c.Body, "\n")
		wantEqual(m.rig, text+" was posted before", posted[text], false)
		posted[text] = true
		if replyNumber.MatchString(text) && !slices.Contains(s.replies, text) {
			m.errorf("%s was posted on %s, and was meant for another", text, s.mark)
		}
	}
}

// A requestModel is a teammate's pull request. It waits while the maintainer has not answered
// an assignment or a mention, or is asked for a review, which no comment ends.
type requestModel struct {
	*fakehub.Pull
	requests map[string]modelRequest
}

type modelRequest struct {
	name  string
	after int // how many comments there were by then
}

const (
	assigned        = "Assigned by teammate"
	requested       = "teammate asked for a review"
	mentionedByName = "Mentioned by teammate"
	toAssignee      = "teammate commented"
)

func (m *month) newRequest() {
	title := m.uniqueText("Change")
	r := &requestModel{Pull: m.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: title}), requests: map[string]modelRequest{}}
	m.add(title, r)
	r.change(m)
}

func (r *requestModel) change(m *month) {
	m.advance(time.Second) // GitHub does not tell whether a request came before a comment of the same second
	if r.State().Closed {
		return
	}
	note := func(request string) {
		r.requests[request] = modelRequest{name: request + " (" + m.uniqueText("ask") + ")", after: len(r.State().Comments)}
	}
	toggle := func(request string, give, withdraw func(by, whom string)) {
		if _, stands := r.requests[request]; stands {
			withdraw("teammate", "maintainer")
			delete(r.requests, request)
		} else {
			give("teammate", "maintainer")
			note(request)
		}
	}
	pick(m,
		func() {
			toggle(assigned, r.Assign, r.Unassign)
			delete(r.requests, toAssignee)
		},
		func() { toggle(requested, r.RequestReview, r.RemoveReviewRequest) },
		func() {
			r.Comment("teammate", "@maintainer "+m.uniqueText("word"))
			note(mentionedByName)
			delete(r.requests, toAssignee) // the mention stands for both
		},
		func() {
			by := pick(m, "teammate", "maintainer")
			r.Comment(by, m.uniqueText("word"))
			if _, isAssignee := r.requests[assigned]; isAssignee && by == "teammate" {
				note(toAssignee)
			}
		},
		func() { r.Push("teammate") },
	)()
}

func (r *requestModel) waiting(*month) (names []string) {
	state := r.State()
	for kind, request := range r.requests {
		isAnswer := func(c fakehub.Comment) bool { return c.Author != "teammate" && kind != requested }
		if !state.Closed && !slices.ContainsFunc(state.Comments[request.after:], isAnswer) {
			names = append(names, request.name)
		}
	}
	return names
}

func (*requestModel) endsIgnore(_, _ []string) bool       { return false }
func (r *requestModel) checkActions(m *month, s *subject) { s.checkPosted(m, r.State().Comments) }

// lastAnswer returns the id of the maintainer's last comment in an open thread, or zero.
func (s *subject) lastAnswer() (id int64) {
	var comments []fakehub.Comment
	var closed bool
	switch thread := s.model.(type) {
	case *conversationModel:
		comments, closed = thread.state()
	case *requestModel:
		comments, closed = thread.State().Comments, thread.State().Closed
	}
	for _, comment := range comments {
		if comment.Author == "maintainer" && !closed {
			id = comment.ID
		}
	}
	return id
}

// An updateModel is a bot's pull requests for one update. It waits while any is open.
type updateModel struct {
	library string
	pulls   []*fakehub.Pull
}

func (m *month) newUpdate() {
	u := &updateModel{library: m.uniqueText("lib")}
	m.add(u.library, u)
	u.change(m)
}

func (u *updateModel) change(m *month) {
	hasRoom := len(u.pulls) < 4
	if len(u.pulls) == 0 || (hasRoom && m.oneIn(2)) {
		u.pulls = append(u.pulls,
			m.repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: "Bump " + u.library + " from 1 to 2"}))
		m.noteWaiting() // it is news, even if it ends at once
	}
	if pull := pick(m, u.pulls...); !pull.State().Closed {
		pick(m,
			func() { pull.SetCheck("build", pick(m, "success", "success", "failure")) },
			func() { pull.SetCheck("build", "success") },
			func() { pull.Push("dependabot[bot]") },
			func() { pick(m, pull.Merge, pull.Close)("maintainer") },
		)()
	}
}

func (u *updateModel) waiting(*month) (names []string) {
	for _, pull := range u.pulls {
		if !pull.State().Closed {
			names = append(names, fmt.Sprintf("#%d at", pull.Number()))
		}
	}
	return names
}

func (*updateModel) endsIgnore(_, _ []string) bool { return false }
func (*updateModel) checkActions(*month, *subject) {}
