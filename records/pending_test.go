package records_test

import (
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

func TestPendingRendersGoByPriorityAndThenByAge(t *testing.T) {
	withRecords(t, func(f *fixture) {
		ids := f.openEverySecond(plain, plain, silent, plain, plain, urgent)
		edited, pressed, quiet, older, newer, alarm := ids[0], ids[1], ids[2], ids[3], ids[4], ids[5]
		f.render(f.load(edited))
		f.render(f.load(pressed))
		f.comment(edited, "visitor")
		f.snooze(pressed, item.Done, 0)
		f.wantIDs("pending", f.pending(anyLane), alarm, pressed, older, newer, quiet, edited)

		f.comment(older, "visitor")
		f.comment(pressed, "ann")
		f.wantIDs("after more changes", f.pending(anyLane), alarm, pressed, older, newer, quiet, edited)

		noNewCards := func(lane records.Lane) bool { return !lane.Priority.CanFold() }
		f.wantIDs("with two lanes closed", f.pending(noNewCards), alarm, pressed, edited)
	})
}

func TestAnItemThatSettlesBeforeItsFirstCardIsNotRendered(t *testing.T) {
	withRecords(t, func(f *fixture) {
		f.comment(f.open(1, plain), "ann")
		f.wantIDs("pending", f.pending(anyLane))
	})
}

func TestAChangeDuringARenderLeavesTheItemPending(t *testing.T) {
	withRecords(t, func(f *fixture) {
		id := f.open(1, plain)
		shown := f.load(id)
		f.comment(id, "visitor")
		f.render(shown)
		f.wantIDs("after a render of the old record", f.pending(anyLane), id)

		shown = f.load(id)
		f.modify(id, records.NoRender, func(rec *records.Record) { rec.Card.Notice = 99 })
		f.render(shown)
		f.wantIDs("after a change that no card shows", f.pending(anyLane))
	})
}

func TestARenderThatIsLeftToTheScheduleIsTriedAgainOnTheNextChange(t *testing.T) {
	withRecords(t, func(f *fixture) {
		id := f.open(1, plain)
		f.modify(id, records.NoRender, func(rec *records.Record) {
			rec.Pending.Failed = true
			rec.Pending.LeftToSchedule = true
		})
		f.wantIDs("after the failure", f.pending(anyLane))
		failed, err := f.records.FailedRenders(false)
		if err != nil || !slices.Equal(failed, []string{string(id)}) {
			f.Errorf("the failed renders are %v: %v", failed, err)
		}

		f.comment(id, "visitor")
		f.wantIDs("after a change", f.pending(anyLane), id)
		if backlog, err := f.records.Backlog(); err != nil || backlog != 1 {
			f.Errorf("the backlog is %d: %v", backlog, err)
		}
	})
}

func TestALaterIsDueAtItsEndAndNoLongerOnceItsItemSettles(t *testing.T) {
	withRecords(t, func(f *fixture) {
		start := time.Now()
		late, soon, settled := f.open(1, plain), f.open(2, plain), f.open(3, plain)
		f.snooze(late, item.Later, 2*time.Hour)
		f.snooze(soon, item.Later, time.Hour)
		f.snooze(settled, item.Later, time.Minute)
		f.comment(settled, "ann")

		for _, c := range []struct {
			after time.Duration
			due   []string
			next  time.Time
		}{
			{time.Hour - 1, nil, start.Add(time.Hour)},
			{time.Hour, []string{string(soon)}, start.Add(2 * time.Hour)},
			{day, []string{string(soon), string(late)}, time.Time{}},
		} {
			due, err := f.records.DueItems(item.StepLater, start.Add(c.after))
			f.check(err)
			next, err := f.records.NextDue(item.StepLater, start.Add(c.after))
			f.check(err)
			if !slices.Equal(due, c.due) || !next.Equal(c.next) {
				f.Errorf("after %v, %v are due and the next at %v; want %v and %v", c.after, due, next, c.due, c.next)
			}
		}
	})
}
