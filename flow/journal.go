package flow

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pager/pager/records/store"
)

// onStopPrefix begins the names of the steps of an OnStop.
const onStopPrefix = "onStop."

// An entry is what is stored of a step, a sleep, a wait or an invoke.
type entry struct {
	position int // from 1, in the order that the run first reached them

	Name       string
	Occurrence int `json:",omitempty"` // how often the run had met the name before

	Ended   instant         `json:",omitempty"`
	Value   json.RawMessage `json:",omitempty"`
	Failure *Failure        `json:",omitempty"`

	tally
	Until    instant         `json:",omitempty"` // the next try, or the end of a sleep or wait
	Progress json.RawMessage `json:",omitempty"`
	Cut      bool            `json:",omitempty"` // a try was cut short and not counted

	Await *await `json:",omitempty"`
	Heard int64  `json:",omitempty"` // the sequence number of the event that ended a wait
}

func (s *entry) inOnStop() bool { return strings.HasPrefix(s.Name, onStopPrefix) }

// timedOut reports whether the entry is a wait that ended without its event.
func (s *entry) timedOut() bool {
	return s.Ended != 0 && s.Await != nil && s.Await.Event != "" && s.Value == nil
}

func stepKey(run string, position int) string { return run + store.IntKey(int64(position)) }

// entryBytes is what an entry counts against MaxState, its name and value aside.
const entryBytes = 64

type identity struct {
	name       string
	occurrence int
}

// A journal is a run's entries during one pass.
type journal struct {
	entries  []*entry
	saved    map[identity]*entry // those from earlier passes
	met      map[string]int
	unsaved  []*entry
	size     int
	lastLost *entry // the latest step that the pass has met, if it failed
}

func readSteps(tx *store.Tx, run string) ([]*entry, error) {
	var entries []*entry
	for row, err := range steps.Range(tx, store.Prefix(run)) {
		if err != nil {
			return entries, err
		}
		row.Value.position = int(store.KeyInt(row.Key[len(run):]))
		entries = append(entries, &row.Value)
	}
	return entries, nil
}

func (j *journal) load(tx *store.Tx, run string) error {
	entries, err := readSteps(tx, run)
	if err != nil {
		return err
	}
	j.entries, j.saved = entries, make(map[identity]*entry, len(entries))
	for _, s := range entries {
		j.saved[identity{s.Name, s.Occurrence}] = s
		j.size += entryBytes + len(s.Name) + len(s.Value)
	}
	return nil
}

// meet returns the entry for the next occurrence of a name, a new one if need be.
func (j *journal) meet(name string) *entry {
	if j.met == nil {
		j.met = map[string]int{}
	}
	id := identity{name, j.met[name]}
	j.met[name]++
	if s := j.saved[id]; s != nil {
		return s
	}
	s := &entry{position: 1, Name: name, Occurrence: id.occurrence}
	if n := len(j.entries); n > 0 {
		s.position = j.entries[n-1].position + 1
	}
	j.entries = append(j.entries, s)
	j.size += entryBytes + len(name)
	return s
}

// meetFirst returns the entry for the first occurrence of a name, however often
// the pass comes to that name.
func (j *journal) meetFirst(name string) *entry {
	if j.met[name] == 0 {
		return j.meet(name)
	}
	first := slices.IndexFunc(j.entries, func(s *entry) bool { return s.Name == name })
	return j.entries[first]
}

// hasUnmet reports whether an earlier pass saved an entry that this pass has not
// come to. It looks either at the entries of OnStop or at those of the flow.
func (j *journal) hasUnmet(inOnStop bool) bool {
	return slices.ContainsFunc(j.entries, func(s *entry) bool {
		return s.inOnStop() == inOnStop && s.Occurrence >= j.met[s.Name]
	})
}

// touch has an entry saved with the pass's next write.
func (j *journal) touch(s *entry) {
	if n := len(j.unsaved); n == 0 || j.unsaved[n-1] != s {
		j.unsaved = append(j.unsaved, s)
	}
}

func (j *journal) finish(s *entry, value json.RawMessage) {
	s.Ended, s.Value, s.Until = now(), value, 0
	j.size += len(value)
	j.touch(s)
}

func (j *journal) save(tx *store.Tx, run string) error {
	for _, s := range j.unsaved {
		if err := steps.Put(tx, stepKey(run, s.position), *s); err != nil {
			return err
		}
	}
	return nil
}

// interrupted returns the step that a stop came upon: the latest of that name, or
// with no name the latest that is unfinished.
func (j *journal) interrupted(name string) entry {
	found := entry{Name: name}
	for _, s := range j.entries {
		if s.Name == name || name == "" && s.Ended == 0 && !s.inOnStop() {
			found = *s
		}
	}
	return found
}

// heard returns the sequence number of the last event of a topic that the run has had.
func (j *journal) heard(topic string) (last int64) {
	for _, s := range j.entries {
		if s.Heard > last && s.Await.topic() == topic {
			last = s.Heard
		}
	}
	return last
}
