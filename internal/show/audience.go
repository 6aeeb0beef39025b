package show

import (
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// An Audience is whoever can read a chat. It is the one privacy gate: every card,
// topic name, notice and reply is made from what it lets through.
type Audience struct {
	chat   int64
	public bool
	// routes is set for a reply in a person's private chat. It has the chats that the
	// person is in, as an item's routing names them. For a [List] in a group, it has that group.
	routes []int64
}

// Routes returns the chats that the one reader of a private chat is in, as an item's routing
// names them. It returns nil for a reply in a group or in the main chat.
func (a Audience) Routes() []int64 { return a.routes }

// Chat returns the id of the audience's chat.
func (a Audience) Chat() int64 { return a.chat }

// IsPrivate reports whether the audience is one person, in their private chat.
func (a Audience) IsPrivate() bool { return a.chat > 0 }

// MayHearOf reports false if the audience is a person who is not in the chat that a
// routing names. Zero is the main chat.
func (a Audience) MayHearOf(route int64) bool {
	return a.routes == nil || slices.Contains(a.routes, route)
}

// Admits reports false for a personal item, unless the chat is its owner's private one.
func (a Audience) Admits(it item.Item) bool { return !it.IsPersonal() || a.chat == it.Owner.Telegram }

// View returns as much of an item as the audience may see, and whether that is anything.
func (a Audience) View(it item.Item) (item.Item, bool) {
	if !a.Admits(it) || !a.MayHearOf(it.Routing.Chat) {
		return item.Item{}, false
	}
	it = it.ShownIn(a.public)
	if it.Storm != nil {
		it.Storm = a.viewOfSample(*it.Storm)
	}
	if !a.public {
		return it, true
	}
	return it.Public()
}

// viewOfSample returns a summary with as much of its sample as the audience may see.
func (a Audience) viewOfSample(storm item.Storm) *item.Storm {
	sample := storm.Sample
	storm.Sample = nil
	for _, folded := range sample {
		if !a.hidesPartOf(folded) {
			storm.Sample = append(storm.Sample, folded)
		}
	}
	return &storm
}

// Public reports whether the audience must be told nothing confidential. Use it for a
// text that is not drawn from an item, and [Audience.View] for one that is.
func (a Audience) Public() bool { return a.public }

// hidesPartOf reports whether the item touches a repository or a security matter that
// the audience may not know of.
func (a Audience) hidesPartOf(it item.Item) bool {
	return !a.Admits(it) || a.public && it.Confidential()
}

// seesNeedOf reports whether the audience may see what the item is waiting for. It may
// see part of a dependency update, for example, while only a private pull request is open.
func (a Audience) seesNeedOf(it item.Item, now time.Time) bool {
	view, visible := a.View(it)
	if !visible {
		return false
	}
	onlyHiddenPartWaits := view.Status(now) == item.StatusSettled && it.Status(now) != item.StatusSettled
	return !onlyHiddenPartWaits
}
