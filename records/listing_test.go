package records_test

import (
	"testing"
	"time"

	"github.com/pager/pager/item"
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

		time.Sleep(time.Hour)
		f.wantIDs("after the Later", f.inbox(0, 10), alarm, older, newer, later)
	})
}
