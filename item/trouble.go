package item

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Trouble is something wrong with pager itself. There are three sorts:
//
//   - If Access is set, pager cannot read some repositories.
//   - If Flow is set, Runs are the runs of that flow that have failed for good.
//   - Otherwise some items' records are damaged, and Runs has an entry for each item's id.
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

// TroubleSignal returns the signal that one run of a flow has failed, or has been retried.
func TroubleSignal(flow string, failure RunFailure) Signal {
	trouble := &Trouble{Flow: flow, Runs: map[string]RunFailure{failure.Run: failure}}
	return Signal{Kind: KindTrouble, Facts: Facts{Trouble: trouble}}
}

// Public returns the trouble as a public chat may see it: without error texts, and
// without the repositories that are not known to be public. Its buttons stay the same.
func (t Trouble) Public() *Trouble {
	t.publicPin = t.retryPin()
	t.Runs = maps.Clone(t.Runs)
	for id, failure := range t.Runs {
		failure.Error = ""
		t.Runs[id] = failure
	}
	if t.Access != nil {
		t.Access = t.Access.public()
	}
	return &t
}

// key is hashed into the item's id, so its spelling must never change.
func (t Trouble) key(Repo) string {
	if t.Access != nil {
		return "\x00access" // no flow has this name
	}
	return t.Flow
}

func (t Trouble) merge(o Trouble) Trouble {
	t.Access = mergeOptional(t.Access, o.Access, latest)
	t.Runs = mergeMaps(t.Runs, o.Runs, latest)
	for all := t.sorted(); len(all) > keptRunFailures; all = all[1:] {
		delete(t.Runs, all[0].Run)
	}
	return t
}

func (t Trouble) sorted() []RunFailure {
	return slices.SortedFunc(maps.Values(t.Runs), func(a, b RunFailure) int {
		return cmp.Or(a.version().compare(b.version()), cmp.Compare(a.Run, b.Run))
	})
}

// Failed returns the runs that have not been retried since, the oldest first.
func (t Trouble) Failed() []RunFailure {
	return slices.DeleteFunc(t.sorted(), func(f RunFailure) bool { return f.Retried })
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

// buttons builds what goes into seals, whose spelling must never change: see [Offer].
func (t Trouble) buttons(Item) []Offer {
	if t.Flow == "" {
		return nil
	}
	return []Offer{{Button: Retry, pin: t.retryPin()}}
}

// retryPin is the JSON of the failures. So the fields of [RunFailure] and [Stamp] are part
// of a seal, and must never change: see [Offer].
func (t Trouble) retryPin() string {
	if t.publicPin != "" {
		return t.publicPin
	}
	return string(encode(t.Failed()))
}
