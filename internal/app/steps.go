package main

import (
	"errors"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

// steps returns the schedule's steps, in order.
func (p *pager) steps() []schedule.Step {
	return []schedule.Step{
		p.reconciler.DueStep(item.StepLater),
		p.reconciler.DueStep(item.StepJobs),
		p.control.TextsStep(),
		p.catchup.Checked(p.reconciler.DueStep(item.StepReports)),
		p.tokensStep(),
		p.reconciler.RenamesStep(),
		p.reconciler.BehindStep(),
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
			defer p.heartbeat.ran(state.Completed)
			return p.records.Update(func(tx *store.Tx) error { return scheduleState.Put(tx, key, state) })
		},
	})
	p.records.OnWake(s.Wake)
	return s
}
