package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/schedule"
)

// A dueWork is one piece of work for a step of the schedule, and how to tell that it is done.
type dueWork struct {
	step string
	done func(*app.Pager) bool
}

// leaveWorkForEveryStep stops pager with work due for all nine steps, and returns
// it in the order in which the steps list it.
func (r *rig) leaveWorkForEveryStep() []dueWork {
	r.setTokenExpiry(time.Now().Add(25 * day))
	r.advance(15 * time.Minute)
	_, first := r.openAndSnooze("First snoozed")
	_, second := r.openAndSnooze("Second snoozed")
	r.repo.OpenIssue("visitor", "Drafting", "")
	drafting := r.card("Drafting")
	r.press(drafting, "Draft")
	text := r.telegram.Say(r.person, mainChat, 0, "@pager_bot hello")
	r.repo.ReportAdvisory(fakehub.AdvisorySpec{})
	closing := r.repo.OpenIssue("visitor", "Closing", "")
	closed := r.card("Closing")
	r.refuseTelegram("editForumTopic", "", "no")
	r.refuseTelegram("sendMessage", "Refused", "no")
	closing.Close("maintainer")
	r.repo.OpenIssue("visitor", "Refused", "")
	r.waitIdle()
	r.stop()
	r.telegram.ClearFaults()
	r.advance(9 * day)
	missed := r.repo.OpenIssue("visitor", "Missed", "")
	checks := len(r.github.Calls("GET", "/user"))

	shown := func(texts ...string) func(*app.Pager) bool {
		return func(*app.Pager) bool { return len(r.cards(texts...)) == 1 }
	}
	return []dueWork{
		{step: "later", done: func(*app.Pager) bool { return len(r.telegram.Message(mainChat, first.ID).Buttons) == 0 }},
		{step: "later", done: func(*app.Pager) bool { return len(r.telegram.Message(mainChat, second.ID).Buttons) == 0 }},
		{step: "jobs", done: shown("Drafting", "no answer came")},
		{step: "texts", done: func(*app.Pager) bool { return r.telegram.Message(mainChat, text.ID).Reaction == "😢" }},
		{step: "reports", done: shown("Reminder")},
		{step: "tokens", done: func(*app.Pager) bool { return len(r.github.Calls("GET", "/user")) > checks }},
		{step: "tokens", done: shown("Replace github.token")},
		{step: "renames", done: func(*app.Pager) bool { return strings.HasPrefix(r.topic(closed).Name, "✅") }},
		{step: "behind", done: shown("Refused")},
		{
			step: "redeliveries",
			done: func(p *app.Pager) bool {
				rec, _ := p.Records.Load(r.issueID(missed))
				return rec.ID != ""
			},
		},
		{
			step: "sweep",
			done: func(p *app.Pager) bool {
				tables, err := p.Records.ExpiredTables(time.Now())
				return err == nil && len(tables) == 0
			},
		},
	}
}

// runSchedule starts only the schedule and the flow engine, after sabotage has changed the
// steps. Nothing else renders, so whatever reaches the chat comes from the schedule.
func (r *rig) runSchedule(sabotage func([]schedule.Step)) *app.Pager {
	cfg, err := config.Load("", r.Environ)
	r.must(err)
	backend, err := app.OpenBackend(r.t.Context(), cfg)
	r.must(err)
	db, err := app.Migrate(backend, cfg, r.Log)
	r.must(err)
	p, err := app.New(r.t.Context(), cfg, db, r.network, r.Log)
	r.must(err)
	steps := p.Steps()
	sabotage(steps)
	p.SetSteps(steps)
	r.network.Handle(pagerHost, p.Handler())
	r.network.Up(pagerHost)

	var parts sync.WaitGroup
	parts.Go(func() { p.Schedule.Run(r.t.Context()) })
	parts.Go(func() { _ = p.Engine.Run(r.t.Context()) })
	r.t.Cleanup(func() {
		parts.Wait()
		r.must(db.Close())
	})
	return p
}

func TestWhateverFailsInTheScheduleAllOtherWorkIsDoneAndHealthNamesIt(t *testing.T) {
	t.Parallel()
	const wholeStep = -1
	type victim struct {
		step string
		item int // its place among the step's items
	}
	var victims []victim
	for step := range strings.FieldsSeq("later jobs texts reports tokens renames behind redeliveries sweep") {
		victims = append(victims, victim{step, wholeStep}, victim{step, 0})
	}
	victims = append(victims, victim{"later", 1}, victim{"tokens", 1})

	for how, fail := range map[string]func(testEnded context.Context) error{
		"error": func(context.Context) error { return errors.New("sabotaged") },
		"panic": func(context.Context) error { panic("sabotaged") },
		"hang":  func(testEnded context.Context) error { <-testEnded.Done(); return nil },
	} {
		for _, v := range victims {
			t.Run(fmt.Sprint(how, " in ", v), func(t *testing.T) {
				withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
					routineActivities, what := r.leaveWorkForEveryStep(), v.step
					p := r.runSchedule(func(steps []schedule.Step) {
						wantEqual(r, "steps", len(steps), 9)
						for i, real := range steps {
							if real.Name == v.step && v.item == wholeStep {
								steps[i].Due = func(time.Time) ([]string, error) { return nil, fail(r.t.Context()) }
							} else if real.Name == v.step {
								due, err := real.Due(time.Now())
								r.must(err)
								what += " " + due[v.item]
								steps[i].Do = func(ctx context.Context, id string) error {
									if id == due[v.item] {
										return fail(r.t.Context())
									}
									return real.Do(ctx, id)
								}
							}
						}
					})
					r.advance(3 * time.Minute)
					place := map[string]int{}
					for _, c := range routineActivities {
						hit := c.step == v.step && (v.item == wholeStep || v.item == place[c.step])
						wantEqual(r, fmt.Sprint("item ", place[c.step], " of ", c.step, " is done"), c.done(p), !hit)
						place[c.step]++
					}
					wantEqual(r, "what health names", p.Dashboard().Report().Failure.What, what)
				}, laterInAnHour, pollingOff)
			})
		}
	}
}
