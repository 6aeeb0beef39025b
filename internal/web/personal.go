package web

import (
	"encoding/json"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// In a team, whoever has the admin token must not see what only one person's token may.
// See [item.Policy.ShowsToAdmin].

func (api API) shows(it item.Item) bool { return api.Policy().ShowsToAdmin(it.Owner) }

// owners returns the Telegram ids of those whose own items are shown, and of the others.
// The first list also has zero, for the items that have no owner.
func (api API) owners() (shown, hidden []int64) {
	policy := api.Policy()
	shown = []int64{0}
	for _, person := range policy.Team {
		if policy.ShowsToAdmin(item.OwnerOf(person)) {
			shown = append(shown, person.Telegram)
		} else {
			hidden = append(hidden, person.Telegram)
		}
	}
	return shown, hidden
}

// HiddenCount returns how many open or snoozed items are left out of the lists, because
// they are one person's own.
func (api API) HiddenCount() (int, error) {
	return records.Read(api.Records, func(tx *store.Tx) (count int, err error) {
		for _, person := range api.Policy().Team {
			owned, err := api.Records.Owned(tx, person.Telegram)
			if err != nil {
				return 0, err
			}
			for _, rec := range owned {
				if rec.Listing != nil && rec.Storm == nil && !api.shows(rec.Item) {
					count++
				}
			}
		}
		return count, nil
	})
}

// withoutPersonalData returns only the summary of a run whose input names an owner.
func (api API) withoutPersonalData(run flow.Detail) flow.Detail {
	var input struct{ Owner item.Owner }
	_ = json.Unmarshal(run.Input, &input) // an input of another shape has no owner
	if api.Policy().ShowsToAdmin(input.Owner) {
		return run
	}
	return flow.Detail{Summary: run.Summary, Steps: []flow.StepDetail{}}
}
