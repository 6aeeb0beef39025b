package act

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// cardsPerUnfold is how many items get their cards from one press on a storm summary.
const cardsPerUnfold = 3

// applyEffect does the part of an accepted press that lies outside its item. The item
// itself has been changed by [item.Item.Press], and saved.
func (h pressHandler) applyEffect(result item.PressResult) error {
	it := result.Item
	switch result.Effect {
	case item.EffectAsk:
		return h.actor.PreparePrompt(h.tx, it)
	case item.EffectAskForComment:
		return h.actor.expectComment(h.tx, h.press.From.ID, it.ID)
	case item.EffectDropPrompt:
		return h.actor.stopExpectingComment(h.tx, h.press.From.ID, it.ID)
	case item.EffectUnfold:
		return h.unfold(*it.Storm, result.Choice)
	case item.EffectStartAction:
		return h.actor.startAction(h.tx, it, *result.Action)
	default:
		if err := h.applyAuditedEffect(result); err != nil {
			return err
		}
		return h.audit(result)
	}
}

// applyAuditedEffect applies the effects that go into the audit log as done at once.
func (h pressHandler) applyAuditedEffect(result item.PressResult) error {
	it := result.Item
	switch result.Effect {
	case item.EffectStopAction:
		return h.actor.stopAction(h.tx, it.ID, result.Action.Button)
	case item.EffectAnswer:
		return h.actor.Control.Answered(h.tx, *it.Question)
	case item.EffectShowDiff:
		return h.actor.startDiff(h.tx, it, h.press.From.ID)
	case item.EffectRetryRuns:
		return h.actor.startRetry(h.tx, *it.Trouble)
	case item.EffectSnooze:
		isAboutLostAccess := it.Trouble != nil && it.Trouble.Access != nil
		if result.Button == item.Done && isAboutLostAccess {
			return h.actor.Intake.DismissLosses(h.tx, it.Trouble.Access.Repos)
		}
		if result.Button == item.Done && it.Notification != nil {
			return h.actor.Follower.MarkDone(h.tx, it.ID)
		}
		return nil
	case item.EffectUnsnooze, item.EffectAcknowledge:
		return nil
	default:
		return fmt.Errorf("the button %q has an effect that nothing carries out", result.Button)
	}
}

func (h pressHandler) audit(result item.PressResult) error {
	action := item.Action{Button: result.Button, Choice: result.Choice, By: storedUser(h.press.From), At: h.now}
	return h.actor.Records.Audit(h.tx, result.Item, action, item.Ending{Result: item.ResultDone})
}

// unfold gives cards to the next few items in one group of a storm summary.
func (h pressHandler) unfold(storm item.Storm, group string) error {
	ids, err := h.actor.Records.FoldedItems(h.tx, storm, group, cardsPerUnfold)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := h.requestCard(id); err != nil {
			return err
		}
	}
	return nil
}

// requestCard has a new card sent for an item, if it is open. It also has the item's
// details read from GitHub if they are missing, as they are while an item is folded.
func (h pressHandler) requestCard(id item.ID) error {
	var it item.Item
	err := h.actor.Records.Modify(h.tx, id, records.PriorityPress, func(rec *records.Record) {
		rec.Card.Requested = rec.Status(h.now) == item.StatusOpen
		it = rec.Item
	})
	if err != nil || it.ID == "" {
		return err
	}
	if !it.WantsDetails(h.now) {
		return h.actor.Intake.RequestCardReads(h.tx, it, h.now)
	}
	return h.actor.Intake.RequestDetails(h.tx, id)
}
