package show

import (
	"errors"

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

// hidesPartOf reports whether the item touches a repository or a security matter that
// the audience may not know of.
func (a Audience) hidesPartOf(it item.Item) bool { return a.public && it.Confidential() }

// Public reports whether the audience must be told nothing confidential. It is
// for a text that is not drawn from an item.
func (a Audience) Public() bool { return a.public }

// ErrPublic is the failure of something that needs a person and cannot be shown.
var ErrPublic = errors.New("the chat is public, so private repositories and security matters are not shown in it; " +
	"make it private, or send them elsewhere with a rule")

// openView returns the item as an audience may see it, and whether that much
// of it is worth a new card or a sound.
func (sh *render) openView(a Audience) (item.Item, bool) {
	view, visible := a.View(sh.rec.Item)
	if !visible {
		return view, false
	}
	onlyPrivatePartWaits := view.Status(sh.now) == item.StatusSettled && sh.rec.Status(sh.now) != item.StatusSettled
	return view, !onlyPrivatePartWaits
}
