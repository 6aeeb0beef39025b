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
		p.poller.WithFreshItems(p.reconciler.DueStep(item.StepReports)),
		p.tokensStep(),
		p.reconciler.RenamesStep(),
		p.reconciler.BehindStep(),
		p.webhooks.RedeliveriesStep(),
		{Name: "sweep", Due: p.Records.ExpiredTables, Do: p.Records.Sweep},
	}
}

var scheduleState = store.NewTable[schedule.State]("schedule")

const scheduleStateKey = "state"

// SetSteps gives the pager a new schedule with these steps. Call it before [Pager.Run].
func (p *Pager) SetSteps(steps []schedule.Step) {
	p.Schedule = schedule.New(schedule.Config{
		Cron:   p.Config.Schedule.Cron,
		Calls:  p.Config.Schedule.Calls,
		Steps:  steps,
		Load:   p.loadScheduleState,
		Save:   p.saveScheduleState,
		Logger: p.log,
	})
	p.Records.OnWake(p.Schedule.Wake)
}

func (p *Pager) loadScheduleState() (schedule.State, error) {
	state, err := records.Read(p.Records, func(tx *store.Tx) (schedule.State, error) {
		return scheduleState.Get(tx, scheduleStateKey)
	})
	if errors.Is(err, store.ErrNotFound) {
		return schedule.State{}, nil
	}
	return state, err
}

// saveScheduleState is called at the end of each run.
func (p *Pager) saveScheduleState(state schedule.State) error {
	err := p.Records.Update(func(tx *store.Tx) error { return scheduleState.Put(tx, scheduleStateKey, state) })
	p.heartbeat.RunEnded(state.Completed)
	return err
}
