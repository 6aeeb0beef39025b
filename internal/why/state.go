package why

import (
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/records"
)

// A CardState says whether an item's card is in the chat, or why it is not. The API
// returns these values.
type CardState string

// The states.
const (
	CardShown    CardState = "shown"
	CardWaiting  CardState = "waiting" // for its turn, or for Telegram to work again
	CardRefused  CardState = "refused"
	CardWithheld CardState = "withheld" // the chat is public, and the item is not
	CardFolded   CardState = "in the summary"
	CardNone     CardState = "not sent" // and none is owed
)

// CardStateOf tells how an item's card stands. A card whose last change did not
// go through counts as waiting or refused, since what it shows is out of date.
func CardStateOf(rec records.Record, now time.Time) CardState {
	pending := pendingRender(rec)
	switch {
	case rec.Card.Fold != nil:
		return CardFolded
	case rec.Card.Blank || pending.Withheld:
		return CardWithheld
	case pending.LeftToSchedule:
		return CardRefused
	case pending.Failed || rec.NeedsCard(now):
		return CardWaiting
	case rec.Card.ID != 0:
		return CardShown
	default:
		return CardNone
	}
}

// pendingRender returns the render that the item's card is waiting for. It is zero if
// there is none, or if only a cleanup is pending.
func pendingRender(rec records.Record) records.PendingRender {
	if rec.Pending == nil || rec.Pending.Priority == records.PriorityCleanup {
		return records.PendingRender{}
	}
	return *rec.Pending
}

// obstacleOf returns what keeps the chat from showing an item as it is now.
func obstacleOf(state CardState, pending records.PendingRender) card.Obstacle {
	switch {
	case state == CardFolded:
		return card.ObstacleFolded
	case state == CardWithheld:
		return card.ObstacleWithheld
	case state == CardRefused:
		return card.ObstacleRefused
	case pending.Failed:
		return card.ObstacleOutage
	case !pending.Since.IsZero():
		return card.ObstacleTurn
	case state == CardWaiting:
		return card.ObstacleSchedule
	default:
		return card.NoObstacle
	}
}
