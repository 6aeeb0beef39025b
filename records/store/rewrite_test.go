package store_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/pager/pager/records/store"
)

func TestRewriteFillsANewIndexAndLeavesDamagedRows(t *testing.T) {
	db := open(t, tempPath(t))
	unindexed := store.NewTable[any]("fruit")
	noError(t, db.Update(func(tx *store.Tx) error {
		return errors.Join(unindexed.Put(tx, "1", "pear"), unindexed.Put(tx, "2", 404), unindexed.Put(tx, "3", "quince"))
	}))

	byName := store.NewIndex("name", func(name string) (string, bool) { return name, true })
	fruit := store.NewTable("fruit", byName)
	noError(t, db.Update(func(tx *store.Tx) error {
		return fruit.Rewrite(tx, func(key string, name *string) error {
			if key == "3" {
				*name = "apple"
			}
			return nil
		})
	}))

	noError(t, db.View(func(tx *store.Tx) error {
		var got []store.Entry
		for entry, err := range byName.Range(tx, store.Span{}) {
			noError(t, err)
			got = append(got, entry)
		}
		if want := []store.Entry{{Sort: "apple", Key: "3"}, {Sort: "pear", Key: "1"}}; !slices.Equal(got, want) {
			t.Errorf("the index holds %v, want %v", got, want)
		}
		_, err := unindexed.Get(tx, "2")
		return err
	}))
}
