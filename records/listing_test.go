package records_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

func TestTheInboxHasOpenItemsTheUrgentAndThenTheOldestFirst(t *testing.T) {
	withRecords(t, func(f *fixture) {
		ids := f.openEverySecond(plain, plain, urgent, plain, plain, plain, item.Routing{Chat: -200})
		older, newer, alarm, later := ids[0], ids[1], ids[2], ids[3]
		f.snooze(later, item.Later, time.Hour)
		f.snooze(ids[4], item.Done, 0)
		f.comment(ids[5], "ann")
		f.comment(older, "visitor")
		f.wantIDs("the inbox", f.inbox(0, 10), alarm, older, newer)
		f.wantIDs("its second item", f.inbox(1, 1), older)

		snoozed, err := f.records.ListItems(true, "", 10)
		f.check(err)
		f.wantIDs("the snoozed items", idsOf(snoozed.Records), later)
		time.Sleep(time.Hour)
		f.wantIDs("after the Later", f.inbox(0, 10), alarm, older, newer, later)
	})
}

func TestPagesListEachItemOfEveryChatOnce(t *testing.T) {
	withRecords(t, func(f *fixture) {
		var want []item.ID
		for number := range 11 { // all in the same instant
			want = append(want, f.open(number, item.Routing{Chat: -int64(number % 3)}))
		}
		slices.Sort(want)
		time.Sleep(time.Second)
		want = slices.Insert(want, 0, f.open(11, item.Routing{Level: item.LevelUrgent, Chat: -2}))

		var got []item.ID
		cursor := ""
		for range 4 {
			page, err := f.records.ListItems(false, cursor, 3)
			f.check(err)
			got = append(got, idsOf(page.Records)...)
			cursor = page.Next
		}
		f.wantIDs("four pages", got, want...)
		if cursor != "" {
			f.Errorf("the last page leads to %q", cursor)
		}
		if _, err := f.records.ListItems(false, "nonsense", 3); !errors.Is(err, records.ErrCursor) {
			f.Errorf("a made-up cursor: %v", err)
		}
	})
}
