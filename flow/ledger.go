package flow

import (
	"errors"
	"fmt"

	"github.com/pager/pager/records/store"
)

// read returns a run as the table has it.
func read(tx *store.Tx, id string) (record, error) {
	r, err := runs.Get(tx, id)
	if errors.Is(err, store.ErrNotFound) {
		return r, fmt.Errorf("%w: %.40q", ErrNotFound, id)
	}
	r.id = id
	r.stored = new(r)
	return r, err
}

var errLost = errors.New("the run's record is damaged: it is no longer under its id")

// load returns, inside a write, a run that is known to exist. A run in memory needs
// no read, and a damaged one is first replaced by a failed one.
func (e *Engine) load(tx *store.Tx, id string) (record, error) {
	if p := e.live[id]; p != nil {
		return p.current, nil
	}
	r, err := read(tx, id)
	if errors.Is(err, ErrNotFound) && sequenceOf(id) != 0 { // or else it is the id that is damaged
		err = errLost
	}
	if !damaged(err) {
		return r, err
	}
	if err := e.salvage(tx, id, err); err != nil {
		return r, err
	}
	return read(tx, id)
}

// save writes a run, and with it its timer and its places in lines.
func (e *Engine) save(tx *store.Tx, r *record) error {
	saved := *r
	saved.stored = nil
	if err := runs.Replace(tx, r.id, r.stored, saved); err != nil {
		return err
	}
	r.stored = &saved
	if p := e.live[r.id]; p != nil {
		set(tx, &p.current, *r)
	}
	e.alarm.mind(tx, r.due())
	return nil
}

// visit calls fn for the runs in a span of an index, for all of them if limit is
// negative. It passes over a run that has moved by the time its turn comes, and
// drops an entry that does not match its run.
func (e *Engine) visit(tx *store.Tx, ix runIndex, span store.Span, limit int, fn func(record) error) (found int, err error) {
	entries, err := take(tx, ix.Index, span, limit)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		r, err := e.load(tx, entry.Key)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return 0, err
		}
		if sort, listed := ix.sort(r); err == nil && listed && sort == entry.Sort {
			err = fn(r)
		} else {
			err = ix.Drop(tx, entry)
		}
		if err != nil {
			return 0, err
		}
	}
	return len(entries), nil
}

// salvage fails a run whose record is damaged. The indexes still tell its flow
// and key, and which lines it was holding up.
func (e *Engine) salvage(tx *store.Tx, id string, cause error) error {
	sorts, err := unlist(tx, id)
	if err != nil {
		return err
	}
	r := record{id: id, Created: instant(sequenceOf(id)), State: Failed, Awaited: true}
	_, r.Flow = shelfOwner(sorts[byStatus.Index])
	r.Key, _ = shelfOwner(sorts[byKey.Index])
	if shelfStatus(sorts[byStatus.Index]).Ended() { // its end was told once already
		r.Failure, r.Ended, r.Wake = &faultOf(cause).Failure, now(), now().add(e.config.KeepRuns)
		err = e.save(tx, &r)
	} else {
		err = e.fail(tx, r, cause)
	}
	for _, ix := range []*store.Index[record]{lines.Index, keyHolders, turnHolders} {
		if line, _ := cutPart(sorts[ix]); err == nil && line != "" {
			err = e.pull(tx, part(line))
		}
	}
	return err
}

// unlist takes a run out of every index, and returns its sort string in each.
func unlist(tx *store.Tx, id string) (map[*store.Index[record]]string, error) {
	sorts := map[*store.Index[record]]string{}
	for _, ix := range runIndexes() {
		sort, err := ix.Search(tx, id)
		if err == nil {
			sorts[ix], err = sort, ix.Drop(tx, store.Entry{Sort: sort, Key: id})
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return sorts, nil
}
