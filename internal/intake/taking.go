package intake

import (
	"errors"
	"reflect"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A taking is signals on their way in, within one write.
type taking struct {
	*Intake
	tx     *store.Tx
	policy item.Policy
	source item.Source
	listed map[item.ID]bool // if it is not nil: the items met, and whether each had a card or was in line for one
}

func (t taking) all(signals []item.Signal) error {
	var repo records.Repo
	for i, s := range signals {
		var err error
		if i == 0 || s.Repo != signals[i-1].Repo {
			repo, err = t.see(s.Repo)
		}
		if err == nil && (repo.ID == 0 || repo.Watched(t.policy)) {
			s.Repo = repo.Repo
			err = t.take(s, repo.Names)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// see returns all that is known of a signal's repository, which is zero if it has none.
func (t taking) see(seen item.Repo) (records.Repo, error) {
	if seen.ID == 0 {
		return records.Repo{}, nil
	}
	repo, err := t.Records.MergeRepo(t.tx, seen)
	if err == nil && repo.Left && repo.Watched(t.policy) {
		err = t.rejudge(repo)
	}
	return repo, err
}

// take applies a signal to each item that it is about. The names are all that its
// repository has had.
func (t taking) take(s item.Signal, names []string) (err error) {
	switch {
	case s.Event != nil && s.Event.IsEmptyReview() && len(t.policy.Team) > 1 && strings.EqualFold(s.Event.By.Login, t.SharedLogin()):
		s.Event = nil // only the comment in it says who of the team wrote
	case s.Event != nil:
		s.Event = s.Event.Credited(t.SharedLogin())
	case s.Deployment != nil:
		s, err = t.withRunEnd(s)
	case s.Dependency != nil:
		s = t.setApart(s, names)
		err = t.leaveOthers(s)
	}
	if err != nil {
		return err
	}
	if s.LookupKey == "" {
		return t.apply(s.ID(), s, names)
	}
	ids, err := t.Records.FindByLookupKey(t.tx, s.LookupKey)
	for _, id := range ids {
		err = errors.Join(err, t.apply(id, s, names))
	}
	return err
}

func (t taking) apply(id item.ID, s item.Signal, names []string) error {
	rec, err := t.Records.Get(t.tx, id)
	if err != nil || s.LookupKey != "" && rec.Kind != s.Kind {
		return err
	}
	if _, met := t.listed[id]; t.listed != nil && !met {
		t.listed[id] = rec.Listing != nil && rec.Card.Fold == nil
	}
	before, now := rec.Item, time.Now()
	rec.Item = before.Apply(s, t.policy.Team).WithRepo(s.Repo)
	if !rec.Routing.Unreadable || !s.FromAPI { // only news brings back an item that waits for access
		rec.Routing = t.policy.Route(rec.Item, names)
	}
	rec.Item = rec.WithoutStalePrompt(t.policy.Options, now)

	if err := t.noteEvidence(rec, s); err != nil {
		return err
	}
	if before.Contradicts(s) || !s.FromAPI && rec.WantsDetails(now) {
		if err := t.RequestDetails(t.tx, id); err != nil {
			return err
		}
	}
	if reflect.DeepEqual(rec.Item, before) {
		return nil
	}
	// A read of GitHub is worth an entry only if it has changed the decision.
	decision := rec.Decide(now)
	if !s.FromAPI || before.ID == "" || decision != before.Decide(now) {
		rec.AddHistory(now, item.HistoryEntry{Event: item.HistorySignal, Source: t.source, Decision: decision})
	}
	return t.save(rec)
}

// noteEvidence keeps what may tell whether one of pager's own actions went through.
func (t taking) noteEvidence(rec records.Record, s item.Signal) error {
	if s.Event != nil && s.Event.ActionKey != "" && (rec.Dialogue.Action != nil || rec.Dialogue.Unposted != nil) {
		if _, err := t.Records.MarkSeen(t.tx, commentReceipt(s.Event.ActionKey)); err != nil {
			return err
		}
	}
	if rec.Dialogue.Outcome == nil || rec.Dialogue.Outcome.Result != item.ResultUnknown || s.FromAPI {
		return nil
	}
	return t.Recheck(t.tx, rec.ID)
}

func (t taking) save(rec records.Record) error {
	return errors.Join(t.Records.UpdateUnsettled(t.tx, rec), t.Records.Save(t.tx, rec, records.PriorityEdit))
}
