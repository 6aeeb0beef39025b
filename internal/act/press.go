package act

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// newCardWait is how long a press waits for a card that has just been sent to be recorded.
const newCardWait = 600 * time.Millisecond

var errOldCard = errors.New("the press is not on its item's live card")

// A pressHandler handles one press, in one transaction.
type pressHandler struct {
	actor  *Actor
	tx     *store.Tx
	press  telegram.Press
	data   card.Data // which item and button the press names
	policy item.Policy
	now    time.Time
}

// handlePress stores the effect of a press, and then answers the press.
func (a *Actor) handlePress(ctx context.Context, press telegram.Press) error {
	data, _ := card.ParseData(press.Data) // data that does not parse names no item, and so no live card

	answer, err := a.storePress(press, data)
	// A new card can be pressed before its item's record names it, and then looks like an old one.
	if errors.Is(err, errOldCard) && a.awaitRender(ctx, data.Item) {
		answer, err = a.storePress(press, data)
	}

	switch {
	case errors.Is(err, errOldCard):
		a.removeButtons(ctx, data.Item, records.Message{Chat: press.Chat, ID: press.Message})
		a.answerPress(ctx, press, card.OldCard)
		return nil
	case err != nil:
		a.answerPress(ctx, press, card.CannotSave)
		return err
	default:
		a.answerPress(ctx, press, answer)
		return nil
	}
}

// awaitRender waits a moment for any render of an item that is under way. It reports
// whether the item's record is now up to date with the chat.
func (a *Actor) awaitRender(ctx context.Context, id item.ID) bool {
	ctx, cancel := context.WithTimeout(ctx, newCardWait)
	defer cancel()
	return a.Reconciler.AwaitRender(ctx, id) == nil
}

func (a *Actor) answerPress(ctx context.Context, press telegram.Press, answer card.Answer) {
	a.inBackground("Could not answer a press", func() error {
		return a.Telegram.Answer(ctx, press.ID, answer.Text, answer.Alert)
	})
}

// removeButtons takes the buttons off an old card of an item.
func (a *Actor) removeButtons(ctx context.Context, id item.ID, oldCard records.Message) {
	if id == "" {
		return
	}
	a.inBackground("Could not take the buttons off an old card", func() error {
		return a.Reconciler.RemoveStaleButtons(ctx, id, oldCard)
	})
}

// storePress handles a press in a transaction, and returns the answer to give. A press
// that is refused is not an error, unless it is errOldCard: its answer says why.
func (a *Actor) storePress(press telegram.Press, data card.Data) (answer card.Answer, err error) {
	policy := a.Policy()
	err = a.Records.Update(func(tx *store.Tx) (err error) {
		h := pressHandler{actor: a, tx: tx, press: press, data: data, policy: policy, now: policy.Now()}
		answer, err = h.handle()
		return err
	})
	return answer, err
}

// handle checks who pressed and in which chat, and passes the press on by its button.
func (h pressHandler) handle() (card.Answer, error) {
	configuredID, isKnownChat, err := h.actor.Records.ConfiguredChat(h.tx, h.policy, h.press.Chat)
	if err != nil {
		return card.Answer{}, err
	}
	_, isKnownPerson := h.policy.Team.FindByTelegramID(h.press.From.ID)
	if !isKnownChat || !isKnownPerson {
		return card.NotAllowed, nil
	}
	if h.data.Button == card.PageAck {
		return h.ackPage()
	}
	if h.data.Button == card.InboxPage {
		return card.Answer{}, h.turnInboxPage(configuredID)
	}

	rec, err := h.actor.Records.Get(h.tx, h.data.Item)
	if err != nil {
		return card.Answer{}, err
	}
	if rec.Damaged {
		return card.Damaged, nil
	}
	if !rec.MayPress(h.press.From.ID) {
		return card.NotAllowed, nil
	}
	if h.data.Button == card.InboxOpen {
		return h.openFromInbox(rec)
	}
	return h.handleCardPress(rec)
}

// handleCardPress handles a press on an item's card.
func (h pressHandler) handleCardPress(rec records.Record) (card.Answer, error) {
	if !h.isOnLiveCard(rec) {
		return card.Answer{}, errOldCard
	}
	if rec.Card.Blank {
		return card.Withheld, nil
	}
	firstDelivery, err := h.markSeen()
	if err != nil || !firstDelivery {
		return card.Answer{}, err
	}

	login := h.actor.githubLogin(h.press.From.ID)
	press := item.Press{Button: h.data.Button, Seal: h.data.Seal, By: storedUser(h.press.From), Login: login}
	result, refusal := rec.Press(press, h.policy.Options, h.now)
	if refusal != nil {
		return h.answerRefusal(rec, refusal)
	}
	if !h.actor.hasTokenFor(h.press.From.ID, result.Button) {
		return card.NeedsToken, nil
	}
	isReview := result.Button == item.Approve || result.Button == item.RequestChanges
	if isReview && rec.IsAuthor(login) {
		return card.OwnPull, nil
	}
	startsMerge := result.Effect == item.EffectStartAction && result.Button.Merges()
	if method := rec.Dialogue.Prompt.PickedMethod(); startsMerge && method != "" {
		if err := h.actor.rememberMergeMethod(h.tx, rec.Item, method); err != nil {
			return card.Answer{}, err
		}
	}

	rec.Item = result.Item
	if err := h.actor.Records.Save(h.tx, rec, records.PriorityPress); err != nil {
		return card.Answer{}, err
	}
	if err := h.applyEffect(result); err != nil {
		return card.Answer{}, err
	}
	return card.Accepted(result, h.policy, h.now), nil
}

// isOnLiveCard reports whether the press is on the message that the record names as its card.
func (h pressHandler) isOnLiveCard(rec records.Record) bool {
	return rec.ID != "" && rec.Card.ID == h.press.Message && rec.Card.Nonce == h.data.Nonce
}

// markSeen records the press's id, and reports whether this is the first time that Telegram delivers the press.
func (h pressHandler) markSeen() (first bool, err error) {
	return h.actor.Records.MarkSeen(h.tx, "press "+h.press.ID)
}

// answerRefusal answers a press that its item has refused.
func (h pressHandler) answerRefusal(rec records.Record, refusal error) (card.Answer, error) {
	if errors.Is(refusal, item.ErrDoubleTap) {
		return card.Refused(refusal), nil
	}
	// The card showed a button that the item no longer offers, so it is out of date.
	// After a crash the record may not know that. Clearing the digest forces an edit.
	rec.Card.Digest = ""
	return card.Refused(refusal), h.actor.Records.Save(h.tx, rec, records.PriorityPress)
}
