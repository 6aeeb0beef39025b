package flow

import (
	"encoding/json"

	"github.com/pager/pager/records/store"
)

// The package comment describes the tables. The names of tables and indexes are stored,
// and must not change.
var (
	runs = store.NewTable("flow.runs",
		runsByStatus.index, runsByKey.index, runsByDue.index, runsByQueue.index, runsByTopic.index,
		perKeyHolders, perMinuteHolders, turnHolders, runsByParent, runsByFailedOnStop)
	steps    = store.NewTable[stepRecord]("flow.steps")
	inputs   = store.NewTable[json.RawMessage]("flow.inputs")
	receipts = store.NewTable[string]("flow.receipts")
	events   = store.NewTable("flow.events", eventsByAge)
	waits    = store.NewTable[struct{}]("flow.waits")
	wakeups  = store.NewTable[int64]("flow.wakeups")
	tallies  = store.NewTable[tally]("flow.counts")
	usedIDs  = store.NewTable("flow.ids", idsByExpiry)

	scheduleRecords = store.NewTable("flow.schedules", schedulesByDue)
)

var (
	// runsByStatus lists every run by flow, status and id.
	runsByStatus = newRunIndex("status", func(r runRecord) (string, bool) {
		return statusPrefix("", r.Flow, r.status()) + r.id, true
	})
	// runsByKey lists the runs that have a key by key, flow, status and id.
	runsByKey = newRunIndex("key", func(r runRecord) (string, bool) {
		if r.Key == "" {
			return "", false
		}
		return statusPrefix(r.Key, r.Flow, r.status()) + r.id, true
	})
	// runsByDue holds the timers, earliest first.
	runsByDue = newRunIndex("due", func(r runRecord) (string, bool) {
		return store.IntKey(int64(r.due())), r.due() != never
	})
	// runsByQueue holds all the queues, each with its head first.
	runsByQueue = newRunIndex("line", func(r runRecord) (string, bool) {
		if r.Stage == 0 {
			return "", false
		}
		return r.queuePosition(), true
	})
	// runsByTopic lists the runs that an older version put to sleep, by what they wait for.
	runsByTopic = newRunIndex("await", func(r runRecord) (string, bool) {
		if r.WaitingFor == nil {
			return "", false
		}
		return r.WaitingFor.topic(), true
	})
	// runsByParent lists the runs that stop with their parent.
	runsByParent = store.NewIndex("parent", func(r runRecord) (string, bool) { return r.Parent, r.StopsWithParent })
	// runsByFailedOnStop lists the runs whose OnStop failed, by id.
	runsByFailedOnStop = store.NewIndex("onstop", func(r runRecord) (string, bool) { return r.id, r.OnStopFailure != nil })
	// eventsByAge lists events, oldest first.
	eventsByAge = store.NewIndex("age", func(ev eventRecord) (string, bool) {
		return store.IntKey(ev.Sequence), true
	})
	idsByExpiry = store.NewIndex("due", func(id idRecord) (string, bool) {
		return store.IntKey(int64(id.Expires)), true
	})
	schedulesByDue = store.NewIndex("due", func(s scheduleRecord) (string, bool) {
		return store.IntKey(int64(s.Next)), !s.Dormant
	})
)

// A runIndex is an index of flow.runs together with its sort function, so that an entry
// can be checked against its run.
type runIndex struct {
	index   *store.Index[runRecord]
	sortKey func(runRecord) (string, bool)
}

func newRunIndex(name string, sortKey func(runRecord) (string, bool)) runIndex {
	return runIndex{index: store.NewIndex(name, sortKey), sortKey: sortKey}
}

// matches reports whether entry is the one that the index should have for r.
func (ix runIndex) matches(entry store.Entry, r runRecord) bool {
	sortKey, listed := ix.sortKey(r)
	return listed && sortKey == entry.Sort
}

// noLimit is the limit with which scanIndex and forEachRun read a whole span.
const noLimit = -1

// scanIndex returns up to limit entries from the start of a span.
func scanIndex[V any](tx *store.Tx, ix *store.Index[V], span store.Span, limit int) ([]store.Entry, error) {
	var entries []store.Entry
	for entry, err := range ix.Range(tx, span) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
		if len(entries) == limit {
			break
		}
	}
	return entries, nil
}

// firstRow returns the first row of a span. A damaged row has the zero value.
func firstRow[V any](tx *store.Tx, table *store.Table[V], span store.Span) (row store.Row[V], found bool, err error) {
	for row, err := range table.Range(tx, span) {
		if isDamaged(err) {
			err = nil
		}
		return row, err == nil, err
	}
	return row, false, nil
}

// through returns the span of an index by time that ends with t.
func through(t timestamp) store.Span { return store.Span{To: store.IntKey(int64(t) + 1)} }

// firstOfEachStatus returns the first entry of each status prefix in runsByStatus or
// runsByKey that begins with under. It reads no other entries.
func firstOfEachStatus(tx *store.Tx, ix runIndex, under string) ([]store.Entry, error) {
	var firsts []store.Entry
	remaining := store.Prefix(under)
	for {
		entries, err := scanIndex(tx, ix.index, remaining, 1)
		if err != nil || len(entries) == 0 {
			return firsts, err
		}
		first := entries[0]
		firsts = append(firsts, first)
		// Skip the other runs with this prefix. The second term gets past a damaged
		// entry, which may sort after the first.
		remaining.From = max(statusPrefixOf(first)+"\xff", first.Sort+"\x00")
	}
}

func statusPrefixOf(entry store.Entry) string {
	return entry.Sort[:max(len(entry.Sort)-len(entry.Key), 0)]
}

// listStatusPrefixes returns the prefixes of the entries from firstOfEachStatus.
func listStatusPrefixes(tx *store.Tx, ix runIndex, under string) ([]string, error) {
	firsts, err := firstOfEachStatus(tx, ix, under)
	prefixes := make([]string, len(firsts))
	for i, entry := range firsts {
		prefixes[i] = statusPrefixOf(entry)
	}
	return prefixes, err
}

// deleteRowsOfRun deletes a run's rows from a table, including damaged ones.
func deleteRowsOfRun[V any](tx *store.Tx, table *store.Table[V], runID string) error {
	for row, err := range table.Range(tx, store.Prefix(runID)) {
		if err != nil && !isDamaged(err) {
			return err
		}
		if err := table.Delete(tx, row.Key); err != nil {
			return err
		}
	}
	return nil
}
