package item_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/item"
)

const day = 24 * time.Hour

var (
	noon      = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	shop      = item.Repo{ID: 1, Name: "acme/shop", URL: "https://github.com/acme/shop"}
	annAndBob = item.Team{
		{Telegram: 1, GitHub: "ann", Teams: []string{"acme/backend"}, KnownOrgs: []string{"acme"}},
		{Telegram: 2, GitHub: "bob", Teams: []string{"acme/backend"}, KnownOrgs: []string{"acme"}},
	}
	ann = item.User{ID: 1, Name: "Ann"}
	bob = item.User{ID: 2, Name: "Bob"}
)

// A story takes one item through signals and presses. It starts at noon, and each step
// takes a second.
type story struct {
	t    *testing.T
	it   item.Item
	opts item.Options
	now  time.Time
}

// A step is one thing that happens in a story.
type step func(*story)

func tell(t *testing.T, steps ...step) *story {
	s := &story{t: t, now: noon, opts: item.Options{Later: []item.Delay{"1h", "tomorrow"}}}
	s.then(steps...)
	return s
}

func (s *story) then(steps ...step) {
	for _, step := range steps {
		step(s)
		s.now = s.now.Add(time.Second)
	}
}

func (s *story) stamp() item.Stamp { return item.Stamp{At: s.now, Seq: item.SeqChange} }

func (s *story) apply(kind item.Kind, facts item.Facts) {
	s.it = s.it.Apply(item.Signal{Kind: kind, Repo: shop, Facts: facts}, annAndBob)
}

func actor(login string) item.Actor {
	_, inTeam := annAndBob.Find(login)
	return item.Actor{Login: login, Bot: strings.HasSuffix(login, "[bot]"), Maintainer: inTeam}
}

// applyEvent applies an event by a login to the story's thread.
func (s *story) applyEvent(login string, event item.ThreadEvent, facts item.Thread) {
	event.By = actor(login)
	if event.At.IsZero() {
		event.Stamp = s.stamp()
	}
	facts.Number = 7
	signal := item.Signal{Kind: s.it.Kind, Repo: shop, Facts: item.Facts{Thread: &facts}, Event: &event}
	s.it = s.it.Apply(signal, annAndBob)
}

// offer returns the card's button, as a press by Ann.
func (s *story) offer(button item.Button, choice string) item.Press {
	s.t.Helper()
	offers := s.it.Offers(s.opts, s.now)
	for _, offer := range offers {
		if offer.Button == button && offer.Choice == choice {
			return item.Press{Button: button, Seal: offer.Seal(), By: ann}
		}
	}
	s.t.Fatalf("the card has no %s %q among %v", button, choice, offers)
	return item.Press{}
}

func (s *story) press(button item.Button, choice string) item.PressResult {
	s.t.Helper()
	result, err := s.it.Press(s.offer(button, choice), s.opts, s.now)
	if err != nil {
		s.t.Fatalf("press %s: %v", button, err)
	}
	s.it = result.Item
	return result
}

// buttons returns those that the card shows while More has not been pressed.
func (s *story) buttons() []item.Button { return s.buttonsAt(item.OnCard) }

func (s *story) buttonsAt(place item.Place) []item.Button {
	var buttons []item.Button
	for _, offer := range s.it.Offers(s.opts, s.now) {
		if offer.Place == place {
			buttons = append(buttons, offer.Button)
		}
	}
	return buttons
}

func waits(d time.Duration) step { return func(s *story) { s.now = s.now.Add(d) } }

func presses(button item.Button) step { return chooses(button, "") }

func chooses(button item.Button, choice string) step {
	return func(s *story) { s.press(button, choice) }
}

func laterForAnHour(s *story) { s.then(presses(item.Later), chooses(item.Later, "1h")) }

func routed(routing item.Routing) step { return func(s *story) { s.it.Routing = routing } }

func types(by item.User, text string) step {
	return func(s *story) {
		it, err := s.it.Compose(by, text, s.opts, s.now)
		if err != nil {
			s.t.Fatalf("compose: %v", err)
		}
		s.it = it
	}
}

func actionEnds(result item.Result) step {
	return func(s *story) { s.it = s.it.WithOutcome(*s.it.Dialogue.Action, item.Ending{Result: result}, s.now) }
}

func changesAction(change func(*item.Action)) step {
	return func(s *story) { s.it = s.it.ChangeAction(s.it.Dialogue.Action.At, change) }
}

// Threads.

func opens(kind item.Kind, login string) step {
	return func(s *story) {
		author := actor(login)
		thread := item.Thread{Number: 7, Header: item.ThreadHeader{Stamp: s.stamp(), Author: author, Created: s.now}}
		if kind == item.KindPull {
			thread.Refs = item.PullRefs{Stamp: s.stamp(), Head: "abc", Base: "main"}
		}
		s.apply(kind, item.Facts{Thread: &thread})
		s.applyEvent(login, item.ThreadEvent{Activity: item.Activity{Verb: item.Opened}}, thread)
	}
}

var (
	issue       = opens(item.KindIssue, "visitor")
	pullRequest = opens(item.KindPull, "visitor")
)

func does(login string, verb item.Verb) step {
	return func(s *story) {
		s.applyEvent(login, item.ThreadEvent{Activity: item.Activity{Verb: verb}}, item.Thread{})
	}
}

// comments adds a comment whose text is its author's login, and whose id is commentAt(now).
func comments(login string, mentions ...string) step {
	return func(s *story) {
		id := commentAt(s.now)
		s.applyEvent(login, item.ThreadEvent{
			Activity: item.Activity{Stamp: item.Stamp{At: s.now, Seq: id}, Verb: item.Commented, Node: "IC"},
			Comment:  id,
			Content:  item.Text{Stamp: item.Stamp{At: s.now}, Body: login},
			Mentions: mentions,
		}, item.Thread{})
	}
}

func commentAt(at time.Time) int64 { return at.Unix() }

// deletesComment deletes the comment that was made some seconds after noon.
func deletesComment(second int) step {
	return func(s *story) {
		id := commentAt(noon.Add(time.Duration(second) * time.Second))
		texts := map[int64]item.Text{id: {Stamp: s.stamp(), State: item.TextDeleted, Changed: true}}
		s.apply(s.it.Kind, item.Facts{Thread: &item.Thread{Texts: texts}})
	}
}

func changesHeader(change func(*item.ThreadHeader)) step {
	return func(s *story) {
		header := s.it.Thread.Header
		header.Stamp = s.stamp()
		change(&header)
		s.apply(s.it.Kind, item.Facts{Thread: &item.Thread{Header: header}})
	}
}

func closes(s *story) {
	changesHeader(func(h *item.ThreadHeader) { h.Ended, h.EndedAt = item.Closed, s.now })(s)
}

func pushes(head string) step {
	return func(s *story) {
		pull := item.Pull{Refs: item.PullRefs{Stamp: s.stamp(), Head: head, Base: "main"}}
		s.applyEvent("visitor", item.ThreadEvent{Activity: item.Activity{Verb: item.Pushed}}, item.Thread{Pull: pull})
	}
}

func hasChecks(checks item.Checks) step {
	return func(s *story) {
		checks.Stamp, checks.Head = s.stamp(), s.it.Thread.Refs.Head
		s.apply(item.KindPull, item.Facts{Thread: &item.Thread{Pull: item.Pull{Checks: checks}}})
	}
}

func holdsRun(s *story) {
	runs := map[int64]item.ForkRun{5: {Stamp: s.stamp(), Attempt: 1, Head: "abc", Held: true}}
	s.apply(item.KindPull, item.Facts{Thread: &item.Thread{Pull: item.Pull{Runs: runs}}})
}

// The other kinds.

func runsOn(branch string, number int64, result item.RunResult) step {
	return func(s *story) {
		run := item.Run{ID: 100 + number, Number: number, Attempt: 1, Result: result, At: s.now, Default: branch == "main"}
		s.apply(item.KindWorkflow, item.Facts{Workflow: item.WorkflowAfter(3, branch, run)})
	}
}

func runs(number int64, result item.RunResult) step { return runsOn("main", number, result) }

func deploymentWaits(certain bool) step {
	return func(s *story) {
		s.apply(item.KindDeployment, item.Facts{Deployment: &item.Deployment{
			Environment: "production",
			Run:         item.Run{ID: 101, Attempt: 1, Result: item.Running},
			Wait:        item.DeploymentEvent{Attempt: 1, At: s.now, Certain: certain},
		}})
	}
}

func deploymentIsApproved(s *story) {
	end := item.DeploymentEvent{Attempt: 1, At: s.now, Certain: true, State: "approved"}
	s.apply(item.KindDeployment, item.Facts{Deployment: &item.Deployment{End: end}})
}

// alert opens an alert with a severity, or closes it if that is "".
func alert(number int, severity string) step {
	return func(s *story) {
		a := item.Alert{Stamp: s.stamp(), Scanner: item.Dependabot, Number: number}
		if severity != "" {
			a.Open, a.Raised, a.Severity = true, s.now, severity
		}
		s.apply(item.KindAlerts, item.Facts{Alerts: &item.Alerts{a.Key(): a}})
	}
}

func advisory(ended item.Verb) step {
	return func(s *story) {
		s.apply(item.KindAdvisory, item.Facts{Advisory: &item.Advisory{
			GHSA:   "GHSA-aaaa-bbbb-cccc",
			State:  item.AdvisoryState{Stamp: s.stamp(), Ended: ended},
			Report: item.Activity{Stamp: item.Stamp{At: noon}, Verb: item.Opened},
		}})
	}
}

func update(ended item.Verb) step {
	return func(s *story) {
		pull := item.UpdatePull{Stamp: s.stamp(), Repo: shop, Number: 7, Head: "abc", Base: "main", Ended: ended}
		pulls := map[string]item.UpdatePull{pull.Key(): pull}
		s.apply(item.KindDependency, item.Facts{Dependency: &item.Dependency{Group: "lib 2", Pulls: pulls}})
	}
}

func own(signal item.Signal) step { return func(s *story) { s.it = s.it.Apply(signal, nil) } }

func tokenExpiresIn(d time.Duration) step {
	return own(item.Token{Name: "github.token", Expires: noon.Add(d)}.Signal())
}

var (
	question  = own(item.Question{Name: "ship", Text: "Ship it?", Options: []string{"Yes", "No"}}.Signal())
	report    = own(item.Report{Name: "weekly", At: noon}.Signal())
	failedRun = own(item.TroubleSignal("merge", item.RunFailure{Stamp: item.Stamp{At: noon}, Run: "r1", Error: "no"}))
)

func storm(count int) step {
	return func(s *story) {
		s.it = item.NewStorm(0)
		group := item.StormGroup{Repo: shop.Name, Kind: item.KindIssue, Count: count, Addressees: map[string]int{"ann": 1}}
		s.it.Storm = s.it.Storm.Add(group, s.now)
	}
}
