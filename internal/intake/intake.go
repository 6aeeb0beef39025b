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
	// App returns the login of pager's own GitHub App, or "".
	App func() string
	// Ask arranges, in the same write, for GitHub to be asked about an item.
	Ask func(*store.Tx, item.ID) error
}

// Take applies signals in the caller's transaction. The source says where they
// came from, for the item's trail. Taking a signal again changes nothing.
func (in *Intake) Take(tx *store.Tx, source string, signals ...item.Signal) error {
	t := taking{Intake: in, tx: tx, policy: in.Policy(), source: source}
	return t.all(signals)
}

// TakeOld is [Intake.Take] for what was waiting before pager first looked. The
// items that it opens go into their chat's summary, unless they are urgent.
func (in *Intake) TakeOld(tx *store.Tx, source string, signals ...item.Signal) error {
	t := taking{Intake: in, tx: tx, policy: in.Policy(), source: source, listed: map[item.ID]bool{}}
	err := t.all(signals)
	for id, already := range t.listed {
		if err == nil && !already {
			err = in.Records.Fold(tx, id)
		}
	}
	return err
}

// Bury settles all that waits in a repository which no longer exists.
func (in *Intake) Bury(tx *store.Tx, source string, id int64) error {
	repo, err := in.Records.Repo(tx, id)
	if err != nil {
		return err
	}
	waiting, err := in.Records.Unsettled(tx, id)
	t := taking{Intake: in, tx: tx, policy: in.Policy(), source: source, names: repo.Names}
	for _, rec := range waiting {
		t.signal = rec.Gone(repo.Repo, item.Deleted, time.Now())
		err = errors.Join(err, t.apply(rec.ID))
	}
	return err
}

// A taking is signals on their way in.
type taking struct {
	*Intake
	tx     *store.Tx
	policy item.Policy
	source string
	listed map[item.ID]bool // if it is not nil: the items met, and whether each was open before

	signal item.Signal // the present one
	names  []string    // of its repository
}

func (t *taking) all(signals []item.Signal) error {
	for _, s := range signals {
		var repo records.Repo
		if s.Repo.ID != 0 {
			var err error
			if repo, err = t.Records.SeeRepo(t.tx, s.Repo); err != nil {
				return err
			}
			if !repo.Watched(t.policy) {
				continue
			}
			s.Repo = repo.Repo
		}
		if s.Deed != nil {
			s.Deed = s.Deed.Credited(t.App())
		}
		t.signal, t.names = s, repo.Names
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
	if _, met := t.listed[id]; t.listed != nil && !met {
		t.listed[id] = rec.Listing != nil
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
	return errors.Join(t.Records.Track(t.tx, rec), t.Records.Save(t.tx, rec, records.RankEdit))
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
