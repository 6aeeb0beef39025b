package flow

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/pager/pager/records/store"
)

var (
	runs     = store.NewTable("flow.runs", runIndexes()...)
	steps    = store.NewTable[entry]("flow.steps")
	inputs   = store.NewTable[json.RawMessage]("flow.inputs")
	receipts = store.NewTable[string]("flow.receipts")
	events   = store.NewTable("flow.events", eventsByAge)
)

var (
	byStatus = newIndex("status", func(r record) (string, bool) {
		return shelf("", r.Flow, r.status()) + r.id, true
	})
	byKey = newIndex("key", func(r record) (string, bool) {
		if r.Key == "" {
			return "", false
		}
		return shelf(r.Key, r.Flow, r.status()) + r.id, true
	})
	timers = newIndex("due", func(r record) (string, bool) {
		return store.IntKey(int64(r.due())), r.due() != never
	})
	lines = newIndex("line", func(r record) (string, bool) {
		if r.Stage == 0 {
			return "", false
		}
		return r.place(), true
	})
	awaiting = newIndex("await", func(r record) (string, bool) {
		if r.Await == nil {
			return "", false
		}
		return r.Await.topic(), true
	})
	eventsByAge = store.NewIndex("age", func(ev storedEvent) (string, bool) { return store.IntKey(ev.Sequence), true })
)

func runIndexes() []*store.Index[record] {
	return []*store.Index[record]{
		byStatus.Index, byKey.Index, timers.Index, lines.Index, awaiting.Index, keyHolders, paceHolders, turnHolders,
	}
}

// A runIndex remembers its sort function, so that an entry can be checked.
type runIndex struct {
	*store.Index[record]
	sort func(record) (string, bool)
}

func newIndex(name string, sort func(record) (string, bool)) runIndex {
	return runIndex{store.NewIndex(name, sort), sort}
}

// A shelf is where byKey, or with no key byStatus, lists such runs by id.
func shelf(key, flow string, status Status) string { return part(key) + part(flow) + status.rank() }

// shelfOwner returns the key and flow of a shelf, or of a sort string on it.
func shelfOwner(sort string) (key, flow string) {
	key, sort = cutPart(sort)
	flow, _ = cutPart(sort)
	return key, flow
}

// shelfStatus returns the status of a shelf, or of a sort string on it.
func shelfStatus(sort string) Status {
	key, flow := shelfOwner(sort)
	for _, status := range Statuses() {
		if strings.HasPrefix(sort, shelf(key, flow, status)) {
			return status
		}
	}
	return ""
}

// part puts its length before s, so that it is no prefix of another part.
func part(s string) string { return string([]byte{byte(len(s) >> 8), byte(len(s))}) + s }

func cutPart(s string) (first, rest string) {
	if len(s) < 2 {
		return "", ""
	}
	end := min(2+int(s[0])<<8+int(s[1]), len(s))
	return s[2:end], s[end:]
}

// take returns the first entries of a span, all of them if limit is negative.
func take[V any](tx *store.Tx, ix *store.Index[V], span store.Span, limit int) ([]store.Entry, error) {
	var entries []store.Entry
	for entry, err := range ix.Range(tx, span) {
		if err != nil {
			return nil, err
		}
		if entries = append(entries, entry); len(entries) == limit {
			break
		}
	}
	return entries, nil
}

// deleteOf deletes a run's rows from a table.
func deleteOf[V any](tx *store.Tx, table *store.Table[V], id string) error {
	for row, err := range table.Range(tx, store.Prefix(id)) {
		if err != nil && !damaged(err) {
			return err
		}
		if err := table.Delete(tx, row.Key); err != nil {
			return err
		}
	}
	return nil
}

func damaged(err error) bool {
	_, ok := errors.AsType[*store.DamagedError](err)
	return ok || errors.Is(err, errLost)
}

// set changes memory that only writes touch, and takes it back if this one fails.
func set[T any](tx *store.Tx, p *T, v T) {
	old := *p
	*p = v
	tx.OnRollback(func() { *p = old })
}
