package flow

import (
	"slices"

	"github.com/pager/pager/records/store"
)

// A Count is how many runs of a flow have a status.
type Count struct {
	Flow   string `json:"flow"`
	Status Status `json:"status"`
	Runs   int    `json:"runs"`
}

// Counts returns the counts that are not zero. Its cost does not depend on the number of runs.
func (e *Engine) Counts() ([]Count, error) {
	counts := []Count{}
	err := e.db.View(func(tx *store.Tx) error {
		flows, err := listFlows(tx)
		if err != nil {
			return err
		}
		for _, flow := range slices.Sorted(slices.Values(flows)) {
			tally, err := readTally(tx, flow)
			if err != nil {
				return err
			}
			for _, status := range Statuses() {
				if n := tally[status.index()]; n > 0 {
					counts = append(counts, Count{Flow: flow, Status: status, Runs: n})
				}
			}
		}
		return nil
	})
	return counts, err
}

// A tally is a row of flow.counts: the number of one flow's runs, by Status.index.
type tally [len(statusOrder)]int

// readTally returns the tally of a flow. If there is no usable row, as in a database from
// before flow.counts, it counts the entries of runsByStatus.
func readTally(tx *store.Tx, flow string) (tally, error) {
	t, err := tallies.Get(tx, flow)
	if !isGone(err) {
		return t, err
	}
	for i, status := range statusOrder {
		for _, err := range runsByStatus.index.Range(tx, store.Prefix(statusPrefix("", flow, status))) {
			if err != nil {
				return t, err
			}
			t[i]++
		}
	}
	return t, nil
}

// tallyOf is readTally inside Update, from memory if it can. The caller may change the tally.
func (e *Engine) tallyOf(tx *store.Tx, flow string) (*tally, error) {
	if t := e.tallies[flow]; t != nil {
		return t, nil
	}
	t, err := readTally(tx, flow)
	if err != nil {
		return nil, err
	}
	setEntryInTx(tx, e.tallies, flow, &t)
	return &t, nil
}

// countChange counts a change of status, before the run is written. from is "" for a new
// run, and to is "" for one that is deleted.
func (e *Engine) countChange(tx *store.Tx, flow string, from, to Status) error {
	if from == to {
		return nil
	}
	t, err := e.tallyOf(tx, flow)
	if err != nil {
		return err
	}
	changed := *t
	if i := from.index(); i >= 0 {
		changed[i]--
	}
	if i := to.index(); i >= 0 {
		changed[i]++
	}
	setInTx(tx, t, changed)
	if changed == (tally{}) {
		return tallies.Delete(tx, flow)
	}
	return tallies.Put(tx, flow, changed)
}

// storeMissingTallies counts the runs of each flow that has no row in flow.counts yet.
func storeMissingTallies(tx *store.Tx) error {
	flows, err := listFlows(tx)
	if err != nil {
		return err
	}
	for _, flow := range flows {
		if _, err := tallies.Get(tx, flow); !isGone(err) {
			continue
		}
		t, err := readTally(tx, flow)
		if err != nil {
			return err
		}
		if err := tallies.Put(tx, flow, t); err != nil {
			return err
		}
	}
	return nil
}

// listFlows returns the names of the flows that have stored runs.
func listFlows(tx *store.Tx) ([]string, error) {
	prefixes, err := listStatusPrefixes(tx, runsByStatus, "")
	flows := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		_, flows[i] = keyAndFlowOf(prefix)
	}
	return slices.Compact(flows), err
}
