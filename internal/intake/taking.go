package intake

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A taking is signals on their way in.
type taking struct {
	*Intake
	tx     *store.Tx
	policy item.Policy
	source string
	listed map[item.ID]bool // if it is not nil: the items met, and whether each had a card or was in line for one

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
			if repo.Left {
				if err := t.rejudge(repo); err != nil {
					return err
				}
			}
			s.Repo = repo.Repo
		}
		if s.Deed != nil {
			s.Deed = s.Deed.Credited(t.Shared())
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
	if s.Deployment != nil {
		if err := t.recallRunEnd(); err != nil {
			return nil, err
		}
	}
	if s.Anchor != "" {
		return t.Records.Anchored(t.tx, s.Anchor)
	}
	if s.Dependency != nil {
		// An update spans only repositories that the rules treat alike.
		if v := t.policy.Judge(item.Item{}.Apply(*s, nil), t.names); v.Rule != 0 {
			apart := *s.Dependency
			apart.Apart = fmt.Sprint(v.Level, " ", v.Chat, v.Topic)
			s.Dependency = &apart
		}
		return []item.ID{s.ID()}, t.leaveOthers()
	}
	return []item.ID{s.ID()}, nil
}

// recallRunEnd remembers that a run has ended, and tells that to a request for a
// review that arrives afterwards.
func (t *taking) recallRunEnd() error {
	d := *t.signal.Deployment
	key := fmt.Sprint("ended ", item.RunAnchor(t.signal.Repo.ID, d.Run.ID), d.Run.Attempt)
	if t.signal.Anchor != "" {
		_, err := t.Records.Receive(t.tx, key)
		return err
	}
	ended, err := t.Records.Received(t.tx, key)
	if ended && d.Run.Result == item.Running {
		d.Run.Result = item.Undecided
		t.signal.Deployment = &d
	}
	return err
}

// leaveOthers takes the signal's pull request off any card that it was put on
// under other rules.
func (t *taking) leaveOthers() error {
	s := t.signal
	s.Dependency = s.Dependency.Leaving()
	ids, err := t.Records.Anchored(t.tx, s.Dependency.Anchor())
	for _, id := range slices.DeleteFunc(ids, func(id item.ID) bool { return id == s.ID() }) {
		rec, findErr := t.Records.Find(t.tx, id)
		if err = errors.Join(err, findErr); rec.ID != "" && slices.ContainsFunc(rec.Dependency.Open(), func(b item.Bump) bool {
			return s.Dependency.Bumps[b.Key()].Number != 0
		}) {
			rec.Item = rec.Apply(s, nil)
			err = errors.Join(err, t.save(rec))
		}
	}
	return err
}

func (t *taking) apply(id item.ID) error {
	rec, err := t.Records.Find(t.tx, id)
	if err != nil {
		return err
	}
	s, before, now := t.signal, rec.Item, time.Now()
	if s.Anchor != "" && before.Kind != s.Kind {
		return nil
	}
	if _, met := t.listed[id]; t.listed != nil && !met {
		t.listed[id] = rec.Listing != nil && rec.Card.Fold == nil
	}
	rec.Item = before.Apply(s, t.policy.Team)
	rec.Verdict = t.policy.Judge(rec.Item, t.names)
	rec.Item = rec.WithoutVoidPrompt(t.policy.Options, now)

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
	return t.save(rec)
}

func (t *taking) save(rec records.Record) error {
	return errors.Join(t.Records.Track(t.tx, rec), t.Records.Save(t.tx, rec, records.RankEdit))
}
