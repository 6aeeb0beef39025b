// Package intake takes signals into the records: it applies the settings to
// each, and notes on the item why it did or did not page.
package intake

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// An Intake turns signals into changed records.
type Intake struct {
	Records *records.Records
	Policy  func() item.Policy
	// Ask arranges, in the same write, for GitHub to be asked about an item.
	Ask func(*store.Tx, item.ID) error
}

// Take applies signals in the caller's transaction. The source says where they
// came from, for the item's trail. Taking a signal again changes nothing.
func (in *Intake) Take(tx *store.Tx, source string, signals ...item.Signal) error {
	policy := in.Policy()
	for _, s := range signals {
		var repo records.Repo
		if s.Repo.ID != 0 {
			var err error
			if repo, err = in.Records.SeeRepo(tx, s.Repo); err != nil {
				return err
			}
			if !repo.Watched(policy) {
				continue
			}
			s.Repo = repo.Repo
		}
		t := taking{in, tx, policy, source, repo.Names, s}
		ids, err := t.targets()
		for _, id := range ids {
			err = errors.Join(err, t.apply(id))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A taking is one signal on its way in.
type taking struct {
	*Intake
	tx     *store.Tx
	policy item.Policy
	source string
	names  []string // of its repository
	signal item.Signal
}

// targets returns the items that the signal is about.
func (t *taking) targets() ([]item.ID, error) {
	s := &t.signal
	if s.Anchor != "" {
		return t.Records.Anchored(t.tx, s.Anchor)
	}
	if s.Dependency != nil {
		// An update spans only repositories that the rules treat alike.
		if v := t.policy.Judge(item.Item{}.Apply(*s, nil), t.names); v.Rule != 0 {
			apart := *s.Dependency
			apart.Group = fmt.Sprint(apart.Group, " ", v.Level, " ", v.Chat, v.Topic)
			s.Dependency = &apart
		}
	}
	return []item.ID{s.ID()}, nil
}

func (t *taking) apply(id item.ID) error {
	rec, err := t.Records.Item(t.tx, id)
	if err != nil && !errors.Is(err, records.ErrDamaged) {
		return err
	}
	s, before, now := t.signal, rec.Item, time.Now()
	if s.Anchor != "" && before.Kind != s.Kind {
		return nil
	}
	rec.Item = before.Apply(s, t.policy.Team)
	rec.Verdict = t.policy.Judge(rec.Item, t.names)

	if before.Contradicts(s) || !s.Asked && rec.WantsDetails(now) {
		if err := t.Ask(t.tx, id); err != nil {
			return err
		}
	}
	if reflect.DeepEqual(rec.Item, before) {
		return nil
	}
	if decision := decide(rec.Item, now); !s.Asked || before.ID == "" || decision != decide(before, now) {
		rec.Note(now, t.source+": "+decision)
	}
	return t.Records.Save(t.tx, rec, records.RankEdit)
}

// decide says where an item stands, why, and which rule had a say.
func decide(it item.Item, now time.Time) string {
	need := it.Need(now)
	stands := "stays quiet"
	switch status := it.Status(now); {
	case status == item.StatusOpen && need.Urgent:
		stands = "pages urgently"
	case status == item.StatusOpen && need.Silent:
		stands = "shows silently"
	case status == item.StatusOpen:
		stands = "pages"
	case status != item.StatusSettled:
		return fmt.Sprintf("stays aside: %s pressed %s", it.Aside.By.Name, it.Aside.Button)
	}
	by := "default"
	if it.Verdict.Rule != 0 {
		by = fmt.Sprint("rule ", it.Verdict.Rule)
	}
	return fmt.Sprintf("%s by %s, as %s", stands, by, need.Reason)
}
