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
