package show

import (
	"time"

	"github.com/pager/pager/item"
)

// An Audience is whoever can read a chat. It is the one privacy gate: every card,
// topic name, notice and reply is made from what it lets through.
type Audience struct{ public bool }

// View returns as much of an item as the audience may see, and whether that is anything.
func (a Audience) View(it item.Item) (item.Item, bool) {
	it = it.ShownIn(a.public)
	if !a.public {
		return it, true
	}
	return it.Public()
}

// Public reports whether the audience must be told nothing confidential. Use it for a
// text that is not drawn from an item, and [Audience.View] for one that is.
func (a Audience) Public() bool { return a.public }

// hidesPartOf reports whether the item touches a repository or a security matter that
// the audience may not know of.
func (a Audience) hidesPartOf(it item.Item) bool { return a.public && it.Confidential() }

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
