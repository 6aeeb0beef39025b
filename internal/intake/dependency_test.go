package intake_test

import (
	"testing"

	"github.com/pager/pager/item"
)

func TestLeavingByLookupKeySettlesAStoredUpdateAndMakesNoNewOne(t *testing.T) {
	withIntake(t, func(f *fixture) {
		repo := item.Repo{ID: 1, Name: "acme/shop"}
		leave := func() item.ID {
			s := update(repo)
			s.Dependency = s.Dependency.Leaving()
			s.LookupKey = item.Subject{Facts: s.Facts}.LookupKey()
			return f.apply(s)
		}
		if rec := f.load(leave()); rec.ID != "" {
			t.Error("leaving a group that was not stored made an item")
		}
		id := f.apply(update(repo))
		f.wantStatus("at first", id, item.StatusOpen)
		leave()
		f.wantStatus("after leaving", id, item.StatusSettled)
	})
}
