package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A simulated week of a team of six. Its threads follow a few plots, whose steps say whose
// turn they begin. The plots are cast and interleaved at random.

var weekTeam = []string{"maintainer", "author", "reviewer", "tester", "designer", "writer"}

const anyone = "anyone"

// A weekStep is one thing that happens on GitHub, and those whose turn it begins.
type weekStep struct {
	what  string
	do    func()
	turns []string
}

func weekStepOf(what string, do func(), turns ...string) weekStep {
	return weekStep{what: what, do: do, turns: turns}
}

// A plot returns the steps of one thread, in which three of the team take part.
type plot func(repo *fakehub.Repo, title, a, b, c string) []weekStep

func bugReportPlot(repo *fakehub.Repo, title, a, b, c string) []weekStep {
	var issue *fakehub.Issue
	return []weekStep{
		weekStepOf("an outsider's issue", func() { issue = repo.OpenIssue("visitor", title, "It fails") }, anyone),
		weekStepOf("an answer", func() { issue.Comment(a, "Which version is it?") }),
		weekStepOf("the outsider's reply", func() { issue.Comment("visitor", "It is the newest one") }, anyone),
		weekStepOf("an assignment", func() { issue.Assign(a, b) }, b),
		weekStepOf("the assignee's answer", func() { issue.Comment(b, "I can reproduce it") }),
		weekStepOf("a comment for the assignee", func() { issue.Comment(c, "It must ship today") }, b),
		weekStepOf("the closing", func() { issue.Close(b) }),
	}
}

func reviewPlot(repo *fakehub.Repo, title, a, b, c string) []weekStep {
	var pull *fakehub.Pull
	return []weekStep{
		weekStepOf("a colleague's pull request", func() { pull = repo.OpenPull(fakehub.PullSpec{By: a, Title: title}) }),
		weekStepOf("a review request", func() { pull.RequestReview(a, b) }, b),
		weekStepOf("a failing check", func() { pull.SetCheck("test", "failure") }, a),
		weekStepOf("a bot's comment", func() { pull.Comment("codecov-commenter", "Coverage is 80%") }),
		weekStepOf("a push", func() { pull.Push(a) }),
		weekStepOf("a request for changes", func() { pull.Review(b, fakehub.ChangesRequested, "Please add a test") }, a),
		weekStepOf("the fix", func() { pull.Push(a) }, b),
		weekStepOf("a passing check", func() { pull.SetCheck("test", "success") }),
		weekStepOf("a third person's comment", func() { pull.Comment(c, "This breaks Windows") }, a),
		weekStepOf("the approval", func() { pull.Review(b, fakehub.Approved, "Good now") }, a),
		weekStepOf("the merge", func() { pull.Merge(a) }),
	}
}

func questionPlot(repo *fakehub.Repo, title, a, b, c string) []weekStep {
	var issue *fakehub.Issue
	return []weekStep{
		weekStepOf("a question to two", func() { issue = repo.OpenIssue(a, title, "What do @"+b+" and @"+c+" think?") }, b, c),
		weekStepOf("the first answer", func() { issue.Comment(b, "I would keep it") }, a),
		weekStepOf("the second answer", func() { issue.Comment(c, "I would drop it") }, a),
		weekStepOf("thanks", func() { issue.Comment(a, "Thanks") }),
		weekStepOf("the closing", func() { issue.Close(a) }),
	}
}

func contributionPlot(repo *fakehub.Repo, title, a, b, _ string) []weekStep {
	var pull *fakehub.Pull
	return []weekStep{
		weekStepOf("an outsider's pull request", func() { pull = repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: title}) }, anyone),
		weekStepOf("a review request", func() { pull.RequestReview(a, b) }, b),
		weekStepOf("a request for changes", func() { pull.Review(b, fakehub.ChangesRequested, "Please add a test") }),
		weekStepOf("the outsider's fix", func() { pull.Push("visitor") }, anyone, b),
		weekStepOf("the merge", func() { pull.Merge(b) }),
	}
}

// A weekPerson is one of the team, with the week's figures for them.
type weekPerson struct {
	login              string
	user               fakegram.User
	turns, soundsAlone int
}

func TestInAWeekEveryTurnReachesItsPersonAndNoPhoneSoundsForAnothers(t *testing.T) {
	t.Parallel()
	const openThreads = 5
	var team []*weekPerson
	var settings strings.Builder
	for i, login := range weekTeam {
		team = append(team, &weekPerson{login: login, user: fakegram.User{ID: maintainerID + int64(i), Name: login}})
		fmt.Fprintf(&settings, "[[people]]\ntelegram = %d\ngithub = %q\n", team[i].user.ID, login)
	}
	withPager(t, func(r *rig) {
		for _, person := range team[1:] {
			r.repo.SetRole(person.login, fakehub.Member)
		}
		for _, person := range team {
			r.startBot(person.user)
		}
		random := rand.New(rand.NewPCG(1, 1))
		plots := []plot{bugReportPlot, reviewPlot, reviewPlot, questionPlot, contributionPlot}
		var threads [openThreads]struct {
			title string
			steps []weekStep
		}
		events, anyonesTurns := 0, 0
		for end := time.Now().Add(7 * day); time.Now().Before(end) && !t.Failed(); events++ {
			thread := &threads[random.IntN(openThreads)]
			if len(thread.steps) == 0 {
				cast := random.Perm(len(team))
				thread.title = fmt.Sprintf("Thread %d.", events)
				thread.steps = plots[random.IntN(len(plots))](r.repo, thread.title, weekTeam[cast[0]], weekTeam[cast[1]], weekTeam[cast[2]])
			}
			step := thread.steps[0]
			thread.steps = thread.steps[1:]
			anyonesTurns += oneIf(slices.Contains(step.turns, anyone))
			r.playWeekStep(step, thread.title, team, time.Duration(11+random.IntN(30))*time.Minute)
		}

		t.Logf("%d events in %d webhooks; %d turns were anyone's, and the group sounded %d times",
			events, len(r.hook.Deliveries()), anyonesTurns, r.soundsIn(mainChat))
		for _, person := range team {
			t.Logf("%-10s %3d turns of their own, %3d private sounds", person.login, person.turns, person.soundsAlone)
		}
	}, settings.String(), rateLimitsOn)
}

// playWeekStep does a step, lets some time pass, and checks every phone.
func (r *rig) playWeekStep(step weekStep, title string, team []*weekPerson, then time.Duration) {
	r.t.Helper()
	soundsBefore := r.soundsIn(mainChat)
	messagesBefore := map[*weekPerson]int{}
	for _, person := range team {
		messagesBefore[person] = len(r.telegram.Messages(person.user.ID))
	}
	step.do()
	r.advance(then)

	what := fmt.Sprintf("%s After %s", title, step.what)
	isAnyones := slices.Contains(step.turns, anyone)
	wantEqual(r, what+", sounds in the group", r.soundsIn(mainChat)-soundsBefore, oneIf(isAnyones))
	for _, person := range team {
		isTheirs := slices.Contains(step.turns, person.login)
		notices := r.telegram.Messages(person.user.ID)[messagesBefore[person]:]
		sounds := 0
		for _, notice := range notices {
			r.wantText(notice.Text, title)
			sounds += oneIf(!notice.Silent)
		}
		wantEqual(r, what+", notices for "+person.login, len(notices), oneIf(isTheirs))
		wantEqual(r, what+", private sounds for "+person.login, sounds, oneIf(isTheirs && !isAnyones))
		person.turns += oneIf(isTheirs)
		person.soundsAlone += sounds
	}
}
