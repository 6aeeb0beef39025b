package records_test

import (
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// mergeRepo stores a repository as it is a second from now.
func (f *fixture) mergeRepo(repo item.Repo) {
	f.Helper()
	time.Sleep(time.Second)
	repo.At = time.Now()
	f.update(func(tx *store.Tx) error {
		_, err := f.records.MergeRepo(tx, repo)
		return err
	})
}

func TestItemsFollowTheirRepositorysNameAndPrivacy(t *testing.T) {
	withRecords(t, func(f *fixture) {
		f.mergeRepo(shop)
		ids := f.openEverySecond(plain, plain, plain)
		open, settled, folded := ids[0], ids[1], ids[2]
		f.render(f.load(settled))
		f.comment(settled, "ann")
		f.fold(folded)
		renderAll := func() []item.ID {
			pending := f.pending(anyLane)
			for _, id := range pending {
				f.render(f.load(id))
			}
			return slices.Sorted(slices.Values(pending))
		}
		sorted := func(ids ...item.ID) []item.ID { return slices.Sorted(slices.Values(ids)) }
		renderAll()

		f.mergeRepo(item.Repo{ID: shop.ID, Name: "acme/store"})
		f.wantIDs("rendered after a rename", renderAll(), sorted(open, summaryID)...)
		f.mergeRepo(item.Repo{ID: shop.ID, Name: "acme/store", Private: true})
		f.wantIDs("rendered after it is made private", renderAll(), sorted(open, settled, summaryID)...)

		for _, id := range ids {
			if repo := f.load(id).Repo; repo.Name != "acme/store" || !repo.Private {
				f.Errorf("%s is in %+v", id, repo)
			}
		}
		f.wantIDs("folded", f.foldedItems(), folded)
		if groups := f.load(summaryID).Storm.Groups; len(groups) != 1 || groups[0].Repo != "acme/store" || !groups[0].Confidential {
			f.Errorf("the summary has %+v", groups)
		}
	})
}

func TestAnOldNameMeansItsRepositoryUntilAnotherTakesIt(t *testing.T) {
	withRecords(t, func(f *fixture) {
		holder := func() int64 {
			return read(f, func(tx *store.Tx) (records.Repo, error) { return f.records.RepoNamed(tx, "Acme/Shop") }).ID
		}
		f.mergeRepo(shop)
		f.mergeRepo(item.Repo{ID: shop.ID, Name: "acme/store"})
		if got := holder(); got != shop.ID {
			f.Errorf("after the rename it means repository %d", got)
		}
		f.mergeRepo(item.Repo{ID: 2, Name: "acme/shop"})
		f.mergeRepo(item.Repo{ID: shop.ID, Name: "acme/market"})
		if got := holder(); got != 2 {
			f.Errorf("after another has taken it, it means repository %d", got)
		}
	})
}

func TestSnoozedItemsAreUnsettledAndAnsweredOnesAreNot(t *testing.T) {
	withRecords(t, func(f *fixture) {
		done, answered := f.open(1, plain), f.open(2, plain)
		f.snooze(done, item.Done, 0)
		f.comment(answered, "ann")
		unsettled := read(f, func(tx *store.Tx) ([]records.Record, error) { return f.records.Unsettled(tx, shop.ID) })
		f.wantIDs("unsettled", idsOf(unsettled), done)
	})
}
