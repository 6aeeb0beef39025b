package act

import (
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Follower follows people into repositories that pager does not watch. Each method is
// called in the transaction that accepts the message or the press.
type Follower interface {
	// Choose stores whether a person wants to be followed. It reports false if they cannot be.
	Choose(tx *store.Tx, person int64, wanted bool) (accepted bool, err error)
	// MarkDone has an item's notification marked as done on GitHub.
	MarkDone(*store.Tx, item.ID) error
}

// handleFollowCommand handles /follow and /unfollow. They count only in a private chat,
// since that is where the cards would go.
func (h messageHandler) handleFollowCommand(wanted bool) error {
	if !h.message.Private {
		return h.replyWith(card.FollowInPrivate)
	}
	accepted, err := h.actor.Follower.Choose(h.tx, h.message.From.ID, wanted)
	switch {
	case err != nil:
		return err
	case !accepted:
		return h.replyWith(card.CannotFollow)
	case wanted:
		return h.replyWith(card.Following)
	default:
		return h.replyWith(card.NotFollowing)
	}
}
