package records

import (
	"strings"
	"time"

	"github.com/pager/pager/records/store"
)

// This file tells the schedule which items change by themselves, and when. See [item.Wake].

var byDue = store.NewIndex("due", func(rec Record) (string, bool) {
	return stepKey(rec.Due.Step) + store.TimeKey(rec.Due.At), !rec.Due.At.IsZero()
})

func stepKey(step string) string { return step + " " }

// keyAfter returns the first time key that is later than t.
func keyAfter(t time.Time) string { return store.TimeKey(t.Add(time.Nanosecond)) }

// DueItems returns the ids of the items whose wake time for a step has come, the earliest first.
func (r *Records) DueItems(step string, now time.Time) ([]string, error) {
	span := store.Span{From: stepKey(step), To: stepKey(step) + keyAfter(now)}
	return Read(r, func(tx *store.Tx) ([]string, error) { return Keys[string](byDue.Range(tx, span), All) })
}

// NextDue returns a step's first wake time later than after, or the zero time.
func (r *Records) NextDue(step string, after time.Time) (time.Time, error) {
	span := store.Prefix(stepKey(step))
	span.From += keyAfter(after)
	entry, err := Read(r, func(tx *store.Tx) (store.Entry, error) { return firstEntry(byDue.Range(tx, span)) })
	if err != nil || entry.Key == "" {
		return time.Time{}, err
	}
	return store.KeyTime(strings.TrimPrefix(entry.Sort, stepKey(step))), nil
}

// OnWake has fn called after each commit that stores an item with a wake time. Call it
// before anything is written.
func (r *Records) OnWake(fn func()) { r.onWake = fn }

// NotifyWake calls the function that was given to [Records.OnWake]. It is for a package
// that keeps wake times in a table of its own.
func (r *Records) NotifyWake() { r.onWake() }
