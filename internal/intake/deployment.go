package intake

import (
	"fmt"

	"github.com/pager/pager/item"
)

// withRunEnd remembers a signal that says that a run has ended, and adds that end
// to a request for a review that arrives afterwards.
func (t taking) withRunEnd(s item.Signal) (item.Signal, error) {
	d := *s.Deployment
	key := fmt.Sprint("ended ", item.RunLookupKey(s.Repo.ID, d.Run.ID), d.Run.Attempt)
	if s.LookupKey != "" {
		_, err := t.Records.MarkSeen(t.tx, key)
		return s, err
	}
	ended, err := t.Records.WasSeen(t.tx, key)
	if ended && d.Run.Result == item.Running {
		d.Run.Result = item.Inconclusive
		s.Deployment = &d
	}
	return s, err
}
