package e2e

import (
	"fmt"
	"slices"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A workflowModel waits while the newest attempt that passed or failed, failed.
type workflowModel struct {
	name       string
	runs       []*fakehub.Run
	red, green string // the newest attempt of each kind; these sort by age
}

func (w *workflowModel) change(m *month) {
	running := slices.IndexFunc(w.runs, func(run *fakehub.Run) bool { return run.State().Status != "completed" })
	if running < 0 || m.oneIn(3) {
		w.runs = append(w.runs, m.repo.StartRun(fakehub.RunSpec{Workflow: w.name}))
		running = len(w.runs) - 1
	}
	if m.oneIn(4) {
		return
	}
	conclusion := pick(m, "success", "failure", "timed_out", "cancelled") // a person cancels it
	attempt := fmt.Sprintf("Red since (%04d, %04d)", running, w.runs[running].State().Attempt)
	w.runs[running].Finish(conclusion)
	switch conclusion {
	case "success":
		w.green = max(w.green, attempt)
	case "failure", "timed_out":
		w.red = max(w.red, attempt)
		if attempt < w.green {
			m.allowSound(w, "failed") // the webhook of the newer, green run may arrive late
		}
	case "cancelled":
		m.allowSoundIfUnreadable(w)
	}
}

// allowSoundIfUnreadable allows a sound for a run that somebody has stopped. While GitHub
// does not say why a run ended, pager takes it for a failure, which also ends a Done.
func (m *month) allowSoundIfUnreadable(thing model) {
	m.allowSound(thing, "stopped")
	for _, s := range m.subjects {
		if s.model == thing {
			s.hadNews = true
		}
	}
}

func (w *workflowModel) waiting(*month) []string {
	if w.red > w.green {
		return []string{w.red}
	}
	return nil
}

func (w *workflowModel) endsIgnore(covered, _ []string) bool { return w.green > covered[0] }

func (w *workflowModel) checkActions(m *month, s *subject) {
	started := s.started
	for _, run := range w.runs {
		started -= run.State().Attempt - 1
	}
	wantEqual(m.rig, w.name+" was run again more often than asked", started < 0, false)
}

// A deploymentModel waits while an attempt of its run waits for a review.
type deploymentModel struct {
	environment fakehub.Environment
	run         *fakehub.Run
	attempts    []*fakehub.Deployment
	outcome     *environmentModel
}

func (m *month) newDeployment() {
	d := &deploymentModel{
		environment: fakehub.Environment{Name: m.uniqueText("stage"), Reviewers: []string{"maintainer", "teammate"}},
	}
	d.run = m.repo.StartRun(fakehub.RunSpec{Workflow: "Release", Branch: "release", By: "teammate"})
	d.outcome = &environmentModel{deployment: d}
	m.add("Deployment to "+d.environment.Name, d.outcome)
	m.add("Deploy to "+d.environment.Name, d)
	d.awaitReview(m)
}

func (d *deploymentModel) awaitReview(m *month) {
	d.attempts = append(d.attempts, d.run.AwaitReview(d.environment))
	m.allowSoundIfUnreadable(d.outcome) // it may be rejected or cancelled
}

func (d *deploymentModel) change(m *month) {
	switch last := d.attempts[len(d.attempts)-1]; {
	case d.run.State().Status == "completed":
		m.advance(time.Second) // only its time tells which attempt a deployment is of
		d.run.Rerun("teammate")
		d.awaitReview(m)
	case last.State().Waiting && !m.oneIn(3):
		pick(m, last.Approve, last.Reject)("teammate")
	case last.State().Waiting:
		d.run.Finish("cancelled")
	default:
		d.run.Finish(pick(m, "success", "cancelled"))
	}
}

func (d *deploymentModel) waiting(*month) []string {
	if d.attempts[len(d.attempts)-1].State().Waiting {
		return []string{fmt.Sprintf("is waiting for a review (%d)", len(d.attempts))}
	}
	return nil
}

func (*deploymentModel) endsIgnore(covered, waiting []string) bool { return anyNew(covered, waiting) }

func (d *deploymentModel) checkActions(m *month, s *subject) {
	started := s.started
	for _, attempt := range d.attempts {
		started -= oneIf(attempt.State().By == "maintainer")
	}
	wantEqual(m.rig, d.environment.Name+" was decided more often than asked", started < 0, false)
}

// An environmentModel never waits, since its deployments only pass, or are rejected or cancelled.
type environmentModel struct{ deployment *deploymentModel }

func (e *environmentModel) change(m *month)                     { e.deployment.change(m) }
func (*environmentModel) waiting(*month) []string               { return nil }
func (*environmentModel) endsIgnore(_, _ []string) bool         { return true }
func (*environmentModel) checkActions(*month, *subject)         {}
func (*environmentModel) effect(*month, confirmedAction) effect { return notCarriedOut }

// An alertsModel waits while any of a few alerts is open.
type alertsModel struct {
	alerts []*modelAlert
}

type modelAlert struct {
	*fakehub.Alert
	name   string
	raised int
}

const leakedSecret = "the-secret-that-leaked"

func (as *alertsModel) change(m *month) {
	hasRoom := len(as.alerts) < 8
	if len(as.alerts) == 0 || (hasRoom && m.oneIn(5)) {
		spec := fakehub.AlertSpec{
			Kind: pick(m, fakehub.DependabotAlerts, fakehub.CodeAlerts, fakehub.SecretAlerts),
			Name: m.uniqueText("flaw"), Severity: pick(m, "low", "high", "critical"), Secret: leakedSecret,
		}
		as.alerts = append(as.alerts, &modelAlert{Alert: m.repo.OpenAlert(spec), name: spec.Name})
		return
	}
	switch a := pick(m, as.alerts...); {
	case a.State().State == "open":
		a.Fix()
	case m.hook != nil: // a poll cannot tell that an alert was closed for a while
		a.Reopen("teammate")
		a.raised++
	}
}

func (as *alertsModel) waiting(*month) (names []string) {
	for _, a := range as.alerts {
		if a.State().State == "open" {
			names = append(names, fmt.Sprintf("%s (%d)", a.name, a.raised))
		}
	}
	return names
}

func (*alertsModel) endsIgnore(covered, waiting []string) bool { return anyNew(covered, waiting) }
func (*alertsModel) checkActions(*month, *subject)             {}

// An advisoryModel waits until it is published or closed, with two reminders.
type advisoryModel struct {
	*fakehub.Advisory
	reported     time.Time
	acknowledged bool
}

func (m *month) newAdvisory() {
	report := m.repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher", Summary: leakedSecret, Description: leakedSecret})
	m.add(report.ID(), &advisoryModel{Advisory: report, reported: time.Now()})
}

func (a *advisoryModel) change(m *month) {
	if a.waiting(m) == nil || !m.oneIn(3) {
		return
	}
	if m.polls && m.oneIn(2) { // GitHub sends no webhook for a closed advisory
		a.Close()
	} else {
		a.Publish("maintainer")
	}
}

func (a *advisoryModel) waiting(*month) []string {
	switch age := time.Since(a.reported); {
	case a.State() != "triage":
		return nil
	case age >= 13*day:
		return []string{"reported it", "over 13 days old"}
	case age >= 6*day && !a.acknowledged:
		return []string{"reported it", "over 6 days old"}
	default:
		return []string{"reported it"}
	}
}

func (*advisoryModel) endsIgnore(covered, waiting []string) bool { return anyNew(covered, waiting) }
func (*advisoryModel) checkActions(*month, *subject)             {}
