package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

// steps returns the schedule's steps, in order.
func (p *pager) steps() []schedule.Step {
	return []schedule.Step{
		p.shower.DueStep(item.StepLater),
		p.catchup.Checked(p.shower.DueStep(item.StepReports)),
		{Name: "tokens", Due: p.tokenNames, Do: p.checkToken},
		p.shower.RenamesStep(),
		p.shower.BehindStep(),
		p.catchup.RedeliveriesStep(),
		{Name: "sweep", Due: p.records.Expired, Do: p.records.Sweep},
	}
}

var scheduleState = store.NewTable[schedule.State]("schedule")

func (p *pager) newSchedule(steps []schedule.Step) *schedule.Schedule {
	const key = "state"
	s := schedule.New(schedule.Config{
		Cron: p.cfg.Schedule.Cron, Calls: p.cfg.Schedule.Calls, Steps: steps, Logger: p.log,
		Load: func() (schedule.State, error) {
			state, err := records.Read(p.records, func(tx *store.Tx) (schedule.State, error) { return scheduleState.Get(tx, key) })
			if errors.Is(err, store.ErrNotFound) {
				err = nil
			}
			return state, err
		},
		Save: func(state schedule.State) error {
			return p.records.Update(func(tx *store.Tx) error { return scheduleState.Put(tx, key, state) })
		},
	})
	p.records.OnWake(s.Wake)
	return s
}

func (p *pager) tokenNames(time.Time) ([]string, error) {
	return slices.Sorted(maps.Keys(p.settings.tokens())), nil
}

// checkToken makes the one call from which health knows whether GitHub takes a
// token, and when it expires. A refusal is an answer, not a failure.
func (p *pager) checkToken(ctx context.Context, name string) error {
	client := p.settings.tokens()[name]
	if client == nil {
		return nil
	}
	login, err := client.Login(ctx)
	if _, limited := github.RetryAt(err); limited || github.Refusal(err) != nil {
		return nil
	}
	if err != nil || client != p.settings.shared {
		return err
	}
	return p.learnOwner(login)
}
