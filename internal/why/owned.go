package why

import (
	"strings"

	"github.com/pager/pager/item"
)

// findOwned returns the threads at an address that have an owner, and that the asker may see.
func (q query) findOwned(a address) ([]item.ID, error) {
	if a.kind != threadPage {
		return nil, nil
	}
	var ids []item.ID
	for _, person := range q.policy.Team {
		owned, err := q.records.Owned(q.tx, person.Telegram)
		if err != nil {
			return nil, err
		}
		for _, rec := range owned {
			_, bareName, _ := strings.Cut(rec.Repo.Name, "/")
			inRepo := strings.EqualFold(a.repo, rec.Repo.Name) || strings.EqualFold(a.repo, bareName)
			if inRepo && rec.Thread != nil && int64(rec.Thread.Number) == a.number && q.sees(rec.Item) {
				ids = append(ids, rec.ID)
			}
		}
	}
	return ids, nil
}
