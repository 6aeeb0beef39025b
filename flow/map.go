package flow

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/records/store"
)

// Map starts a run of f for each input, pauses the calling run until all have ended, and
// returns their results in the order of the inputs. The limits of f say how many work at once.
//
// If some fail or are stopped, Map returns the others' results together with a *StepError
// for the first of them. The starts are saved as steps named "<name>.start".
func Map[In, Out any](ctx context.Context, name string, f *Flow[In, Out], inputs []In, options ...StartOption) ([]Out, error) {
	if _, err := passForStep(ctx, name); err != nil {
		return nil, err
	}
	ids, err := f.startAll(ctx, truncate.Bytes(name, MaxName-16)+".start", inputs, options)
	if err != nil {
		return nil, err
	}
	var all *fanIn
	s, err := runStep(ctx, name, nil, func(p *pass, s *stepRecord, _ retryConfig) exitFunc {
		if all == nil {
			all = newFanIn(ids)
		}
		return p.waitForAll(s, all)
	})
	if err != nil {
		return nil, err
	}
	results, err := decodeStepValue[[]Out](ctx, s)
	if err == nil && s.Failure != nil {
		err = s.stepError()
	}
	return results, err
}

// startAll starts a run for each input, in steps that each fit one transaction.
func (f *Flow[In, Out]) startAll(ctx context.Context, name string, inputs []In, options []StartOption) ([]string, error) {
	requests := make([]startRequest, len(inputs))
	for i, in := range inputs {
		req, err := f.newRequest(in, originOf(ctx), options)
		if err == nil && req.id != "" {
			err = usageError("Map takes no ID, which would make all its inputs one run")
		}
		if err != nil {
			return nil, f.startError(err)
		}
		requests[i] = req
	}
	var ids []string
	for len(ids) < len(requests) {
		started, err := Transact(ctx, name, func(tx *store.Tx) (started []string, err error) {
			size := 0
			for _, req := range requests[len(ids):] {
				id, err := f.engine.startRun(tx, f.def, req)
				started = append(started, id)
				size += len(req.input)
				if err != nil || len(started) == maxRowsPerTx || size >= MaxValue {
					return started, err
				}
			}
			return started, nil
		})
		if err != nil {
			return nil, err
		}
		ids = append(ids, started...)
	}
	return ids, nil
}

// A fanIn collects the ends of many runs.
type fanIn struct {
	ids  []string
	ends []*occurrence
	size int // of the results so far
	// pending has the indexes of the runs whose ends are missing. The run waits for one of
	// them at a time. The one that was started last comes first, because it usually ends
	// last. The others are shuffled, so that in whatever order 1,000 runs end, about 7 of
	// them have to be waited for.
	pending []int
}

func newFanIn(ids []string) *fanIn {
	all := &fanIn{ids: ids, ends: make([]*occurrence, len(ids))}
	if last := len(ids) - 1; last >= 0 {
		all.pending = append([]int{last}, rand.Perm(last)...)
	}
	return all
}

// waitForAll collects some more ends. It finishes the step once it has them all.
func (p *pass) waitForAll(s *stepRecord, all *fanIn) exitFunc {
	p.dismissCrash()
	p.children = len(all.ids)
	var unfinished *waitTarget
	ok := p.view(func(tx *store.Tx) error {
		for range min(len(all.pending), maxRowsPerTx) {
			i := all.pending[0]
			end, err := findEnd(tx, all.ids[i])
			if err != nil {
				return err
			}
			if end == nil {
				unfinished = &waitTarget{Key: all.ids[i]}
				return nil
			}
			all.ends[i] = end
			all.pending = all.pending[1:]
			all.size += len(end.value)
			if all.size > MaxState {
				return nil
			}
		}
		return nil
	})
	switch {
	case !ok:
		return p.engine.requeue
	case all.size > MaxState:
		return p.exitOverflowed()
	case unfinished != nil:
		p.history.markChanged(s)
		return p.pause(p.exitWaiting(0, watch{target: *unfinished}))
	case len(all.pending) == 0:
		p.history.finish(s, all.results(s))
	}
	return nil
}

// results returns the results as a JSON array, and notes the failures in s.
func (all *fanIn) results(s *stepRecord) json.RawMessage {
	values := make([][]byte, len(all.ends))
	for i, end := range all.ends {
		values[i] = end.value
		if end.failure == nil {
			continue
		}
		values[i] = []byte("null")
		s.FailedRuns = append(s.FailedRuns, all.ids[i])
		if s.Failure == nil {
			failure := *end.failure
			failure.Message = fmt.Sprintf("input %d: %s", i, failure.Message)
			s.Failure = &failure
		}
	}
	return jsonArray(values...)
}
