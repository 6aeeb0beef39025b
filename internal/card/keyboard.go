package card

import (
	"slices"
	"unicode/utf8"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// buttons lays out what the item offers. Its own buttons come first, and then those under
// More if that has been pressed. The last row has those that every card has, so that they
// are always in the same place.
func (v view) buttons(nonce, url string) [][]telegram.Button {
	var own, underMore, lastRow []telegram.Button
	offers := v.item.Offers(v.policy.Options, v.now)
	perRow := maxPerRow
	for _, offer := range offers {
		data := Data{Item: v.item.ID, Nonce: nonce, Button: offer.Button, Seal: offer.Seal()}
		button := telegram.Button{Label: v.label(offer), Data: data.String()}
		switch {
		case offer.Place == item.OnEarlierCard:
		case offer.Place == item.UnderMore:
			underMore = append(underMore, button)
		case v.belongsInLastRow(offer, len(own)):
			lastRow = append(lastRow, button)
		default:
			own = append(own, button)
		}
		if offer.Button == item.Unfold || offer.Button == item.Answer {
			perRow = 1 // they read as a list
		}
	}
	if url != "" {
		lastRow = append(lastRow, telegram.Button{Label: "🔗 Open", URL: url})
	}
	rows := inRows(own, perRow)
	if isExpanded := slices.ContainsFunc(offers, func(o item.Offer) bool { return o.Button == item.Less }); isExpanded {
		rows = append(rows, inRows(underMore, perRow)...)
	}
	return append(rows, lastRow)
}

// belongsInLastRow is told how many of the item's own buttons come before the offer.
func (v view) belongsInLastRow(offer item.Offer, ownBefore int) bool {
	switch offer.Button {
	case item.More, item.Less:
		return true
	case item.Later, item.Ignore, item.Done:
		return offer.Choice == "" // the times to choose from after Later are not
	case item.Undo:
		return v.item.Status(v.now) != item.StatusOpen // an open item's last row is full
	case item.Cancel:
		// It goes beside a lone button, such as Confirm. That of Merge when green is one of the item's own.
		return ownBefore != 1 && offer.Choice == ""
	default:
		return false
	}
}

const maxPerRow = 3

// inRows puts buttons side by side as far as their labels stay whole. Telegram makes all
// the buttons in a row equally wide, and cuts off a label that does not fit.
func inRows(buttons []telegram.Button, perRow int) [][]telegram.Button {
	if len(buttons) == 4 {
		perRow = min(perRow, 2) // rather than three and one
	}
	var rows [][]telegram.Button
	for len(buttons) > 0 {
		n := min(len(buttons), perRow)
		for n > 1 && n*longestLabel(buttons[:n]) > maxLabelLength {
			n--
		}
		rows = append(rows, buttons[:n:n])
		buttons = buttons[n:]
	}
	return rows
}

func longestLabel(buttons []telegram.Button) (longest int) {
	for _, button := range buttons {
		longest = max(longest, utf8.RuneCountInString(button.Label))
	}
	return longest
}
