package flow

// A StartOption changes one start. It is an [ID] or [StopWithParent].
type StartOption interface{ applyToStart(*startRequest) error }

// An EmitOption changes one emit. It is an [ID].
type EmitOption interface{ applyToEmit(*emitRequest) error }

// An ID makes a start or an emit happen once, however often it is repeated. It has 1 to
// [MaxKey] bytes, and each flow and each event has its own ids.
//
// A start with an id that the flow has seen returns the first run, whatever its input or
// status, for as long as that run is kept. An emit with an id that the event has seen
// within [Config.KeepRuns] does nothing.
type ID string

func (id ID) applyToStart(req *startRequest) error {
	req.id = id
	return id.check()
}

func (id ID) applyToEmit(req *emitRequest) error {
	req.id = id
	return id.check()
}

func (id ID) check() error {
	if id == "" || len(id) > MaxKey {
		return usageError("an ID must have 1 to %d bytes, not %d", MaxKey, len(id))
	}
	return nil
}

// StopWithParent makes a run stop when the run that started it is stopped. It has no effect
// on a start that joins an existing run.
func StopWithParent() StartOption { return stopWithParent{} }

type stopWithParent struct{}

func (stopWithParent) applyToStart(req *startRequest) error {
	if req.parent == "" {
		return usageError("StopWithParent is outside a flow, so the run has no parent")
	}
	req.stopsWithParent = true
	return nil
}
