package records_test

import (
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

func TestAMuteLeavesOtherPeoplesOwnItemsAlone(t *testing.T) {
	withRecords(t, func(f *fixture) {
		f.update(func(tx *store.Tx) error {
			f.check(f.records.AddMute(tx, records.Mute{Pattern: "*", By: 1, Until: time.Now().Add(time.Hour)}))
			repo := item.Repo{ID: 7, Name: "upstream/lib"}
			for owner, want := range map[int64]bool{0: true, 1: true, 2: false} {
				until, err := f.records.MutedUntil(tx, repo, item.Owner{Telegram: owner}, time.Now())
				f.check(err)
				if until.IsZero() == want {
					f.Errorf("the items of owner %d are muted until %v, want muted: %t", owner, until, want)
				}
			}
			return nil
		})
	})
}
