package app

import (
	"errors"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

// Steps returns the schedule's steps, in order.
func (p *Pager) Steps() []schedule.Step {
	return []schedule.Step{
		p.reconciler.DueStep(item.StepLater),
		p.reconciler.DueStep(item.StepJobs),
		p.control.TextsStep(),
		p.catchup.Checked(p.reconciler.DueStep(item.StepReports)),
		p.tokensStep(),
		p.reconciler.RenamesStep(),
		p.reconciler.BehindStep(),
		p.catchup.RedeliveriesStep(),
		{Name: "sweep", Due: p.Records.ExpiredTables, Do: p.Records.Sweep},
	}
}

var scheduleState = store.NewTable[schedule.State]("schedule")

// SetSteps gives the pager a new schedule with these steps. Call it before [Pager.Run].
func (p *Pager) SetSteps(steps []schedule.Step) {
	const key = "state"
	p.Schedule = schedule.New(schedule.Config{
		Cron: p.Config.Schedule.Cron, Calls: p.Config.Schedule.Calls, Steps: steps, Logger: p.log,
		Load: func() (schedule.State, error) {
			state, err := records.Read(p.Records, func(tx *store.Tx) (schedule.State, error) { return scheduleState.Get(tx, key) })
			if errors.Is(err, store.ErrNotFound) {
				err = nil
			}
			return state, err
		},
		Save: func(state schedule.State) error {
			defer p.heartbeat.ran(state.Completed)
			return p.Records.Update(func(tx *store.Tx) error { return scheduleState.Put(tx, key, state) })
		},
	})
	p.Records.OnWake(p.Schedule.Wake)
}
