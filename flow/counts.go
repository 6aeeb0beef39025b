package flow

import (
	"maps"
	"slices"

	"github.com/pager/pager/records/store"
)

// A Count is how many runs of a flow have a status.
type Count struct {
	Flow   string `json:"flow"`
	Status Status `json:"status"`
	Runs   int    `json:"runs"`
	// ByCode says how many of the failed runs have each code from [WithCode].
	ByCode map[string]int `json:"by_code,omitempty"`
	// OnStopFailed is how many of the stopped runs have an OnStop that failed.
	OnStopFailed int `json:"on_stop_failed,omitempty"`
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
			counts = append(counts, tally.counts(flow)...)
		}
		return nil
	})
	return counts, err
}

// A tally is a row of flow.counts: the numbers of one flow's runs.
type tally struct {
	Runs         [len(statusOrder)]int // by Status.index
	ByCode       map[string]int        `json:",omitempty"`
	OnStopFailed int                   `json:",omitempty"`
}

// add adds a run n times. It never changes the old map, which a rollback may restore.
func (t *tally) add(r *runRecord, n int) {
	if r == nil || r.status().index() < 0 {
		return
	}
	t.Runs[r.status().index()] += n
	if r.OnStopFailure != nil {
		t.OnStopFailed += n
	}
	if r.State == Failed && r.Failure != nil && r.Failure.Code != "" {
		byCode := map[string]int{}
		maps.Copy(byCode, t.ByCode)
		byCode[r.Failure.Code] += n
		maps.DeleteFunc(byCode, func(_ string, runs int) bool { return runs == 0 })
		t.ByCode = byCode
	}
}

func (t *tally) counts(flow string) []Count {
	var counts []Count
	for _, status := range Statuses() {
		count := Count{Flow: flow, Status: status, Runs: t.Runs[status.index()]}
		switch status {
		case Failed:
			count.ByCode = t.ByCode
		case Stopped:
			count.OnStopFailed = t.OnStopFailed
		}
		if count.Runs > 0 {
			counts = append(counts, count)
		}
	}
	return counts
}

// readTally returns the tally of a flow. If there is no usable row, as in a database from
// before flow.counts, it counts the entries of runsByStatus.
func readTally(tx *store.Tx, flow string) (tally, error) {
	t, err := tallies.Get(tx, flow)
	if !isGone(err) {
		return t, err
	}
	for _, status := range statusOrder {
		for entry, err := range runsByStatus.index.Range(tx, store.Prefix(statusPrefix("", flow, status))) {
			var r runRecord
			if err == nil && (status == Failed || status == Stopped) {
				r, err = readRun(tx, entry.Key)
			}
			if err != nil && !isGone(err) {
				return t, err
			}
			r.State = status
			t.add(&r, 1)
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

// countChange counts a change of a run, before it is written. from is nil for a new run,
// and to is nil for one that is deleted.
func (e *Engine) countChange(tx *store.Tx, flow string, from, to *runRecord) error {
	if from.status() == to.status() {
		return nil
	}
	t, err := e.tallyOf(tx, flow)
	if err != nil {
		return err
	}
	changed := *t
	changed.add(from, -1)
	changed.add(to, 1)
	setInTx(tx, t, changed)
	if changed.Runs == (tally{}).Runs {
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
