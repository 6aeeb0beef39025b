package item

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Trouble is something wrong with pager itself: the repositories that it cannot
// read, if Access is set; the runs of one of its flows that have failed for good,
// if Flow is; or else the records of items that were found damaged.
type Trouble struct {
	Flow string                `json:"flow"`
	Runs map[string]RunFailure `json:"runs"` // by run id

	Access *LostAccess `json:"access,omitempty"`

	// publicPin is what Retry was pinned to before [Trouble.Public] removed the errors.
	publicPin string
}

// A RunFailure is one run's failure.
type RunFailure struct {
	Stamp
	Run     string `json:"run"`
	Error   string `json:"error"`
	Retried bool   `json:"retried,omitempty"`
}

// keptRunFailures bounds [Trouble.Runs]; the newest are kept.
const keptRunFailures = 50

// TroubleSignal returns the signal of one crash.
func TroubleSignal(flow string, c RunFailure) Signal {
	return Signal{Kind: KindTrouble, Facts: Facts{Trouble: &Trouble{Flow: flow, Runs: map[string]RunFailure{c.Run: c}}}}
}

// Public returns the trouble as a public chat may see it: without error texts, and
// without the repositories that are not known to be public. Its buttons stay the same.
func (t Trouble) Public() *Trouble {
	t.publicPin = t.retryPin()
	t.Runs = maps.Clone(t.Runs)
	for id, crash := range t.Runs {
		crash.Error = ""
		t.Runs[id] = crash
	}
	if t.Access != nil {
		t.Access = t.Access.public()
	}
	return &t
}

func (t Trouble) key(Repo) string {
	if t.Access != nil {
		return "\x00access" // no flow has this name
	}
	return t.Flow
}

func (t Trouble) merge(o Trouble) Trouble {
	t.Access = mergeSet(t.Access, o.Access, latest)
	t.Runs = mergeMaps(t.Runs, o.Runs, latest)
	for all := t.sorted(); len(all) > keptRunFailures; all = all[1:] {
		delete(t.Runs, all[0].Run)
	}
	return t
}

func (t Trouble) sorted() []RunFailure {
	return slices.SortedFunc(maps.Values(t.Runs), func(a, b RunFailure) int {
		if order := a.version().compare(b.version()); order != 0 {
			return order
		}
		return strings.Compare(a.Run, b.Run)
	})
}

// Failed returns the runs that have not been retried since, the oldest first.
func (t Trouble) Failed() []RunFailure {
	return slices.DeleteFunc(t.sorted(), func(c RunFailure) bool { return c.Retried })
}

func (Trouble) url(Repo) string { return "" }

func (t Trouble) need(Item, time.Time) Need {
	if t.Access != nil {
		return t.Access.need()
	}
	failed := t.Failed()
	if len(failed) == 0 {
		return Need{Ended: true, Reason: Because(ReasonRunsRetried)}
	}
	return Need{Open: true, Reason: Because(ReasonTrouble), newest: failed[len(failed)-1].version(), newestNews: NewsMinor}
}

func (t Trouble) buttons(Item) []Offer {
	if t.Flow == "" {
		return nil
	}
	return []Offer{{Button: Retry, pin: t.retryPin()}}
}

func (t Trouble) retryPin() string {
	if t.publicPin != "" {
		return t.publicPin
	}
	return string(encode(t.Failed()))
}
