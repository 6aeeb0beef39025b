package flow_test

import (
	"context"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/pager/pager/flow"
)

type schedule = flow.Schedule[string]

// runSchedules starts an engine whose flow notes its input and its tick.
func (r *rig) runSchedules(schedules ...schedule) stringFlow {
	r.Helper()
	f := r.define(spec{}, func(ctx context.Context, in string) error {
		return r.noteStep(ctx, flow.Tick(ctx).Format("Jan 2 15:04"), in)
	})
	r.noError(f.SetSchedules(schedules...))
	r.startEngine()
	return f
}

// The clock of a rig begins at midnight UTC on 1 January 2000.
func TestEachTickStartsOneRunThroughRestarts(t *testing.T) {
	withRig(t, func(r *rig) {
		nightly := schedule{Cron: "0 3 * * *"}
		r.runSchedules(nightly)
		r.advance(3 * time.Hour)
		r.crash()
		r.runSchedules(nightly)
		r.advance(day)
		r.wantNotes("3h0m0s Jan 1 03:00", "27h0m0s Jan 2 03:00")
	})
}

func TestOnlyTheLastMissedTickRunsUnlessItIsTooLate(t *testing.T) {
	withRig(t, func(r *rig) {
		schedules := []schedule{
			{Name: "a", Input: "any", Cron: "0 3 * * *"},
			{Name: "b", Input: "soon enough", Cron: "0 3 * * *", SkipAfter: 7 * time.Hour},
			{Name: "c", Input: "too late", Cron: "0 3 * * *", SkipAfter: 6 * time.Hour},
			{Name: "d", Input: "often", Cron: "@every 1m"},
		}
		r.runSchedules(schedules...)
		r.restart()
		r.advance(3*day + 10*time.Hour)
		r.runSchedules(schedules...)
		r.wantNotes("82h0m0s Jan 4 03:00 any", "82h0m0s Jan 4 03:00 soon enough", "82h0m0s Jan 4 10:00 often")
		r.wantEqual("warnings", r.countLogged("a missed tick was skipped"), 1)
		r.wantEqual("runs with the schedule's name as key", len(r.list(flow.Query{Key: "b"})), 1)
	})
}

func TestChangedSchedulesBeginWithTheirNextTick(t *testing.T) {
	withRig(t, func(r *rig) {
		kept := schedule{Name: "kept", Input: "kept", Cron: "0 6 * * *"}
		f := r.runSchedules(kept, schedule{Name: "moved", Cron: "0 7 * * *"}, schedule{Name: "removed", Cron: "0 8 * * *"})
		r.advance(5 * time.Hour)
		east := time.FixedZone("east", 3*3600)
		r.noError(f.SetSchedules(kept, schedule{Name: "moved", Input: "moved", Cron: "0 7 * * *", Zone: east}))
		r.advance(day)
		r.wantNotes("6h0m0s Jan 1 06:00 kept", "28h0m0s Jan 2 04:00 moved")
	})
}

func TestMissedTickRunsIfSchedulesAreSetAfterTheEngineStarts(t *testing.T) {
	withRig(t, func(r *rig) {
		r.runSchedules(schedule{Cron: "0 3 * * *"})
		r.restart()
		r.advance(4 * time.Hour)
		r.startEngine()
		f := r.define(spec{}, func(ctx context.Context, _ string) error { return r.noteStep(ctx, flow.Tick(ctx).Hour()) })
		r.noError(f.SetSchedules(schedule{Cron: "0 3 * * *"}))
		r.wantNotes("4h0m0s 3")
	})
}

func TestClockChangesNeitherSkipNorRepeatATick(t *testing.T) {
	for _, c := range []struct {
		zone, cron, from string
		hours            time.Duration
		want             []string // in UTC
	}{
		{"Europe/Berlin", "30 2 * * *", "2000-03-25T00:00:00Z", 72, []string{"25 01:30", "26 01:00", "27 00:30"}},
		{"Europe/Berlin", "30 2 * * *", "2000-10-28T00:00:00Z", 72, []string{"28 00:30", "29 00:30", "30 01:30"}},
		{"Europe/Berlin", "0 2,3 * * *", "2000-03-26T00:00:00Z", 6, []string{"26 01:00"}},
		{"Europe/Berlin", "30 * * * *", "2000-10-29T00:00:00Z", 3, []string{"29 00:30", "29 01:30", "29 02:30"}},
		{"America/Sao_Paulo", "@daily", "2000-10-07T00:00:00Z", 72, []string{"07 03:00", "08 03:00", "09 02:00"}},
	} {
		withRig(t, func(r *rig) {
			zone, err := time.LoadLocation(c.zone)
			r.noError(err)
			from, err := time.Parse(time.RFC3339, c.from)
			r.noError(err)
			r.advance(time.Until(from))
			r.runSchedules(schedule{Cron: c.cron, Zone: zone})
			r.advance(c.hours * time.Hour)
			var got []string
			for _, run := range r.list(flow.Query{}) {
				got = append([]string{run.Created.Format("02 15:04")}, got...)
			}
			r.wantEqual(c.zone+" "+c.cron, got, c.want)
		})
	}
}

func TestWrongSchedulesAreRefused(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, noop)
		for line, want := range map[string]string{
			"":           "write minute, hour",
			"0 0 * * 7":  "0 is Sunday",
			"TZ=UTC":     "put the time zone in Zone",
			"0 0 30 2 *": "no date matches",
			"@every 0s":  "a second or more",
		} {
			r.wantErrorText(f.SetSchedules(schedule{Cron: line}), want)
		}
		r.wantErrorText(f.SetSchedules(schedule{Cron: "@daily"}, schedule{Cron: "@hourly"}), "its own Name")
	})
}
