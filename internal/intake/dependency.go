package intake

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pager/pager/item"
)

// setApart keeps an update to the repositories that the rules treat alike.
func (t taking) setApart(s item.Signal, names []string) item.Signal {
	if v := t.policy.Route(item.Item{}.Apply(s, nil), names); v.Rule != 0 {
		apart := *s.Dependency
		apart.Variant = fmt.Sprint(v.Level, " ", v.Chat, v.Topic)
		s.Dependency = &apart
	}
	return s
}

// leaveOthers takes the signal's pull request off any card that it was put on
// under other rules.
func (t taking) leaveOthers(s item.Signal) error {
	s.Dependency = s.Dependency.Leaving()
	leaves := func(b item.UpdatePull) bool { return s.Dependency.Pulls[b.Key()].Number != 0 }
	ids, err := t.Records.FindByLookupKey(t.tx, item.Item{Subject: item.Subject{Facts: s.Facts}}.LookupKey())
	for _, id := range slices.DeleteFunc(ids, func(id item.ID) bool { return id == s.ID() }) {
		rec, findErr := t.Records.Get(t.tx, id)
		if err = errors.Join(err, findErr); rec.ID != "" && slices.ContainsFunc(rec.Dependency.Open(), leaves) {
			rec.Item = rec.Apply(s, nil).WithRepo(s.Repo)
			err = errors.Join(err, t.save(rec))
		}
	}
	return err
}
