package intake

import (
	"reflect"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// commentsWait is how long a transferred issue's card waits for its comments to be read.
const commentsWait = 5 * time.Second

// A batch applies signals from one source, in one write and with one copy of the settings.
// In its methods, repoNames are all the names that the signal's repository has had.
type batch struct {
	intake  *Intake
	records *records.Records
	tx      *store.Tx
	policy  item.Policy
	source  item.Source
	// mayFold says which of the batch's items may go into a storm summary. It is nil
	// except in [Intake.ApplyBacklog].
	mayFold map[item.ID]bool
}

func (in *Intake) newBatch(tx *store.Tx, source item.Source) batch {
	return batch{intake: in, records: in.Records, tx: tx, policy: in.Policy(), source: source}
}

func (b batch) isBacklog() bool { return b.mayFold != nil }

// applyAll applies the signals whose repository is watched, and those that have none.
func (b batch) applyAll(signals []item.Signal) error {
	var repo records.Repo
	for i, s := range signals {
		if s.Owner.Telegram != 0 {
			if err := b.applyOwned(s); err != nil {
				return err
			}
			continue
		}
		if i == 0 || s.Repo != signals[i-1].Repo || s.Owner != signals[i-1].Owner { // most batches are about one repository
			var err error
			repo, err = b.mergeRepo(s.Repo)
			if err != nil {
				return err
			}
		}
		if repo.ID != 0 && !repo.Watched(b.policy) {
			continue
		}
		s.Repo = repo.Repo // a late signal may have an old name or privacy
		if err := b.applySignal(s, repo.Names); err != nil {
			return err
		}
	}
	return nil
}

// mergeRepo stores what a signal says of its repository, and returns all that is known of
// that. It returns the zero Repo for a signal that has none.
func (b batch) mergeRepo(seen item.Repo) (records.Repo, error) {
	if seen.ID == 0 {
		return records.Repo{}, nil
	}
	repo, err := b.records.MergeRepo(b.tx, seen)
	if err != nil {
		return repo, err
	}
	if watchedAgain := repo.Left && repo.Watched(b.policy); watchedAgain { // as after a rename
		return repo, b.intake.rerouteRepo(b.tx, b.policy, repo)
	}
	return repo, nil
}

// applySignal applies a signal to each item that it is about.
func (b batch) applySignal(s item.Signal, repoNames []string) error {
	if s.Dependency != nil {
		isUpdate, err := b.isUpdate(s)
		if err != nil || !isUpdate {
			return err
		}
	}
	s, err := b.prepare(s, repoNames)
	if err != nil {
		return err
	}
	if s.LookupKey == "" {
		return b.applyToItem(s.ID(), s, repoNames)
	}
	ids, err := b.records.FindByLookupKey(b.tx, s.LookupKey)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := b.applyToItem(id, s, repoNames); err != nil {
			return err
		}
	}
	return nil
}

// prepare completes a signal with what only the settings or the records can tell.
func (b batch) prepare(s item.Signal, repoNames []string) (item.Signal, error) {
	switch {
	case s.Thread != nil:
		s, err := b.identify(s)
		if s.Event != nil {
			s = b.withTrueAuthor(s)
		}
		return s, err
	case s.Deployment != nil:
		return b.withRunEnd(b.withPeople(s))
	case s.Workflow != nil:
		return b.prepareRun(s, repoNames)
	case s.Dependency != nil && s.LookupKey == "":
		s = b.withVariant(s, repoNames)
		return s, b.removeFromOtherVariants(s)
	default:
		return s, nil
	}
}

// withTrueAuthor credits a comment that pager has posted to the person who wrote it.
//
// It leaves out the empty review that GitHub puts around such a comment on a line. That
// review does not say who of the team wrote, and would count as the shared login's answer.
func (b batch) withTrueAuthor(s item.Signal) item.Signal {
	event := s.Event
	shared := b.intake.SharedLogin()
	byAnyOfTeam := len(b.policy.Team) > 1 && strings.EqualFold(event.By.Login, shared)
	if event.IsEmptyReview() && byAnyOfTeam {
		s.Event = nil
		s.Thread = &item.Thread{Number: s.Thread.Number, Header: s.Thread.Header} // nor does its list of reviewers count
		return s
	}
	s.Event = event.Credited(shared)
	return s
}

// applyToItem merges a signal into one item, routes the item, and saves it if it has changed.
func (b batch) applyToItem(id item.ID, s item.Signal, repoNames []string) error {
	rec, err := b.records.Get(b.tx, id)
	if err != nil {
		return err
	}
	if s.LookupKey != "" && rec.Kind != s.Kind {
		return nil // a workflow and a deployment have the same lookup key for one run
	}
	b.noteIfMayFold(id, rec)
	if s.Event != nil {
		s.Event = s.Event.CreditedToPress(rec.Dialogue, b.intake.SharedLogin(), b.policy.Team)
	}

	now := time.Now()
	before := rec.Item
	rec.Item = before.Apply(s, b.policy.Team).WithRepo(s.Repo)
	// An item that is suspended for lack of access comes back when a webhook or a poll
	// tells of a change. It does not when pager has only read it again.
	staysSuspended := rec.Routing.Unreadable && s.FromAPI
	if !staysSuspended {
		rec.Routing = b.policy.Route(rec.Item, repoNames)
	}
	rec.Item = rec.WithoutStalePrompt(before, b.policy.Options, now).WithAutoMergeChecked()

	if err := b.intake.noteEvidence(b.tx, before, rec, s); err != nil {
		return err
	}
	// The checks of the team's pull requests are left to a poll that reads them as backlog too.
	leftToBacklog := b.isBacklog() && rec.Kind == item.KindPull && rec.Thread.IsPersonsOpenPull()
	wantsDetails := !s.FromAPI && !leftToBacklog && rec.WantsDetails(now)
	if wantsDetails || s.LacksComments || before.Contradicts(s) {
		if err := b.intake.RequestDetails(b.tx, id); err != nil {
			return err
		}
	}
	if err := b.requestCardReads(rec.Item, s, now); err != nil {
		return err
	}
	if reflect.DeepEqual(rec.Item, before) {
		return nil
	}
	if s.LacksComments && !rec.Need(now).Urgent {
		b.records.Hold(id, records.AwaitedComments, commentsWait)
	}
	if err := b.askAboutOutsiders(rec, s, now); err != nil {
		return err
	}
	if b.isBacklog() {
		rec.CountAsSounded(before, now)
	} else if err := b.records.AddDigestLines(b.tx, rec.DigestLines(before, b.policy.Team, now)...); err != nil {
		return err
	}
	// Pager's own reads are worth a history entry only if they change whether or why the item pages.
	decision := rec.Decide(now)
	isNewItem := before.ID == ""
	if !s.FromAPI || isNewItem || decision != before.Decide(now) {
		rec.AddHistory(now, item.HistoryEntry{Event: item.HistorySignal, Source: b.source, Decision: decision})
	}
	return b.intake.save(b.tx, rec)
}

// noteIfMayFold fills in mayFold, from an item's record as it was before the batch's first
// signal for it. An item that already has a card of its own, or waits for one, is not folded.
func (b batch) noteIfMayFold(id item.ID, rec records.Record) {
	_, noted := b.mayFold[id]
	if !b.isBacklog() || noted {
		return
	}
	wasListed := rec.Listing != nil
	wasFolded := rec.Card.Fold != nil
	b.mayFold[id] = !wasListed || wasFolded
}
