package item

import (
	"slices"
	"time"
)

// This file decides which of a thread's buttons are on its card, and which are under More.
// Cards of other kinds have few buttons, and show them all.

// firstRowLength is how many buttons fit side by side on a phone.
const firstRowLength = 3

// withMore puts the less likely of a thread's offers under More, and adds More if there are any.
// Ignore then goes there too, since More takes its place in the last row.
func (it Item) withMore(offers []Offer, now time.Time) []Offer {
	if it.Thread == nil {
		return offers
	}
	onCard := append(it.firstRow(offers, now), Later, Done, Undo)
	needsMore := func(o Offer) bool { return o.Button != Ignore && !slices.Contains(onCard, o.Button) }
	if !slices.ContainsFunc(offers, needsMore) {
		return offers
	}
	for i, offer := range offers {
		if !slices.Contains(onCard, offer.Button) {
			offers[i].Place = UnderMore
		}
	}
	return append(offers, Offer{Button: More})
}

// firstRow returns the likeliest of the offered buttons.
func (it Item) firstRow(offers []Offer, now time.Time) []Button {
	var row []Button
	for _, button := range it.likelyButtons(now) {
		isOffered := slices.ContainsFunc(offers, func(o Offer) bool { return o.Button == button })
		if isOffered && len(row) < firstRowLength {
			row = append(row, button)
		}
	}
	return row
}

// likelyButtons returns the buttons that may be in a thread's first row, the likeliest first.
// Cancel, Ack, Allow run and Rerun lead, because each is offered only while something waits.
func (it Item) likelyButtons(now time.Time) []Button {
	quoted := it.Quoted(now).Verb
	switch {
	case it.Kind != KindPull:
		return []Button{Ack, Reply, Close, Draft}
	case quoted == Commented, quoted == Reviewed, quoted == RequestedChanges:
		return []Button{Cancel, Ack, Allow, Rerun, Reply, Approve, Merge, Diff, Close}
	default:
		return []Button{Cancel, Ack, Allow, Rerun, Diff, Approve, Merge, Reply, Close}
	}
}

// expanded returns a card's offers once More has been pressed. Less takes the place of More.
func expanded(offers []Offer) []Offer {
	for i, offer := range offers {
		if offer.Button == More {
			offers[i].Button = Less
		}
	}
	return offers
}
