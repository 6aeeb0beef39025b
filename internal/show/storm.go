package show

import (
	"slices"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const (
	// foldsPerWrite keeps each write short, so that no webhook waits for it.
	foldsPerWrite = 100
	// foldsPerRender is roughly how many items one render folds. The next folds the rest.
	foldsPerRender = 10 * foldsPerWrite
	// noStormRate is the number of cards a minute from which a chat needs no summaries.
	noStormRate = 500
)

// foldStorm checks for a storm: more items waiting for their first card than the chat can
// take in a minute. If there is one, it folds them into the storm summary and reports true.
// Silent items are counted apart, so that a batch from a bot hides no card that pages.
func (rd *render) foldStorm() (folded bool, err error) {
	lane := records.Lane{Priority: rd.rec.Pending.Priority, Chat: rd.rec.Routing.Chat}
	perMinute := rd.cardsPerMinute()
	if !lane.Priority.CanFold() || perMinute >= noStormRate {
		return false, nil
	}
	waiting, err := records.Read(rd.records, func(tx *store.Tx) ([]item.ID, error) {
		return rd.records.InLane(tx, lane, perMinute+foldsPerRender)
	})
	if err != nil || len(waiting) <= perMinute {
		return false, err
	}
	for ids := range slices.Chunk(waiting, foldsPerWrite) {
		if err := rd.fold(ids); err != nil {
			return true, err
		}
	}
	return true, nil
}

// cardsPerMinute returns how many first cards of this priority the target chat can take.
func (rd *render) cardsPerMinute() int {
	writes := rd.chat(rd.targetChat).PerMinute()
	if rd.reconciler.layout == ByItem && rd.reconciler.chats.get(rd.targetChat).hasTopics {
		return max(writes/2, 1) // one write for the topic, and one for the card
	}
	return writes
}

// fold moves items into the summary. It skips those that another render has locked,
// since their cards are already on their way.
func (rd *render) fold(ids []item.ID) error {
	var locked []item.ID
	for _, id := range ids {
		if id != rd.rec.ID {
			unlock, _ := rd.reconciler.itemLocks.tryLock(string(id))
			if unlock == nil {
				continue
			}
			defer unlock()
		}
		locked = append(locked, id)
	}
	return rd.records.Update(func(tx *store.Tx) error { return rd.records.Fold(tx, locked...) })
}
