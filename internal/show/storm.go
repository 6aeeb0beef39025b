package show

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const (
	// foldedAtOnce keeps the write short, so that no webhook waits for it.
	foldedAtOnce = 100
	// A chat that takes this many cards a minute has no storms worth counting.
	stormProof = 500
)

// foldStorm moves the items that wait for their first card into the chat's
// summary, if they are more than fit in a minute. Silent ones are counted apart,
// so that a bot's batch buries nothing that pages. It reports whether it did.
func (sh *render) foldStorm() (bool, error) {
	fit := sh.chat(sh.home).PerMinute()
	if room, _ := sh.lastRoom(sh.home); sh.Layout == ByItem && room.Topics {
		fit = max(fit/2, 1) // a topic and a card
	}
	if !sh.rec.Pending.Priority.Folds() || fit >= stormProof {
		return false, nil
	}
	lane := records.Lane{Priority: sh.rec.Pending.Priority, Chat: sh.rec.Routing.Chat}
	waiting, err := records.Read(sh.Records, func(tx *store.Tx) ([]item.ID, error) {
		return sh.Records.InLane(tx, lane, fit+10*foldedAtOnce)
	})
	if err != nil || len(waiting) <= fit {
		return false, err
	}
	for len(waiting) > 0 && err == nil {
		n := min(len(waiting), foldedAtOnce)
		err, waiting = sh.fold(waiting[:n]), waiting[n:]
	}
	return true, err
}

// fold leaves out the items whose cards are already on their way.
func (sh *render) fold(ids []item.ID) error {
	var free []item.ID
	for _, id := range ids {
		if id == sh.rec.ID {
			free = append(free, id)
		} else if unlock, _ := sh.locks.try(string(id)); unlock != nil {
			defer unlock()
			free = append(free, id)
		}
	}
	return sh.Records.Update(func(tx *store.Tx) error { return sh.Records.Fold(tx, free...) })
}
