package flow

import "github.com/pager/pager/records/store"

// A lane is a flow's share of the seats. Only writes touch it.
type lane struct {
	working int
	// from is a place at or before the head of the flow's seat line, or "" when
	// that line is known to be empty. It spares most runs a read of the line.
	from string
}

func (e *Engine) emptySeats() {
	e.shift, e.live, e.working = nil, map[string]*pass{}, 0
	for _, d := range e.catalog.all() {
		d.lane = lane{from: seatLine(d.name)}
	}
}

func (e *Engine) hasSeat(d *definition) bool {
	return e.shift != nil && e.shift.ctx.Err() == nil && e.working < e.config.Max && d.lane.working < d.max
}

// seat sets a run to work in this very write if it can, and else lines it up.
func (e *Engine) seat(tx *store.Tx, r record) error {
	d := e.catalog.flow(r.Flow)
	if d == nil {
		var giveUp instant
		if e.shift != nil {
			giveUp = now().add(orphanWait)
		}
		return e.enqueue(tx, &r, stageSeat, giveUp)
	}
	if d.lane.from == "" && e.hasSeat(d) {
		return e.admit(tx, d, r)
	}
	if err := e.enqueue(tx, &r, stageSeat, 0); err != nil {
		return err
	}
	if place := r.place(); d.lane.from == "" || place < d.lane.from {
		set(tx, &d.lane.from, place)
	}
	return e.fill(tx)
}

// fill gives the free seats to waiting runs, taking the flows in rotation.
func (e *Engine) fill(tx *store.Tx) error {
	flows := e.catalog.all()
	for idle := 0; idle < len(flows) && e.working < e.config.Max; idle++ {
		d := flows[e.turn%len(flows)]
		e.turn = (e.turn + 1) % len(flows)
		if d.lane.from == "" || !e.hasSeat(d) {
			continue
		}
		line := store.Prefix(seatLine(d.name))
		line.From = d.lane.from
		found, err := e.visit(tx, lines, line, 1, func(r record) error {
			set(tx, &d.lane.from, r.place())
			return e.admit(tx, d, r)
		})
		if err != nil {
			return err
		}
		if found == 0 {
			set(tx, &d.lane.from, "")
		} else {
			idle = -1
		}
	}
	return nil
}

// admit marks a run as working, and begins its pass once that is durable.
func (e *Engine) admit(tx *store.Tx, d *definition, r record) error {
	first := r.Started == 0
	if first {
		r.Started = now()
	}
	if r.Deadline == 0 && d.finishTimeout > 0 && !r.Stopping {
		r.Deadline = now().add(d.finishTimeout)
	}
	r.unwait()
	r.State = Working
	if err := e.save(tx, &r); err != nil {
		return err
	}
	p := newPass(e, d, r, first)
	p.shift.passes.Add(1)
	e.live[r.id] = p
	e.occupy(tx, d, 1)
	tx.OnRollback(func() {
		delete(e.live, r.id)
		p.abort()
		p.shift.passes.Done()
	})
	tx.AfterCommit(func() { go p.work() })
	if r.gated(stageTurn) {
		return e.pull(tx, r.line(stageTurn))
	}
	return nil
}

// unseat ends a pass: then gets the run as it is now. The seat is freed only
// after that, so that it goes to the flow whose turn it is.
func (e *Engine) unseat(tx *store.Tx, p *pass, then func(record) error) error {
	delete(e.live, p.id)
	tx.OnRollback(func() { e.live[p.id] = p })
	if err := then(p.current); err != nil {
		return err
	}
	e.occupy(tx, p.flow, -1)
	return e.fill(tx)
}

func (e *Engine) occupy(tx *store.Tx, d *definition, seats int) {
	set(tx, &e.working, e.working+seats)
	set(tx, &d.lane.working, d.lane.working+seats)
}
