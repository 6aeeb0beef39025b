package intake

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// When GitHub does not answer one of pager's writes, it is not known whether the action
// went through. This file keeps what later signals tell about that.

// Posted reports whether a signal has shown the comment in which pager hid an [item.Action.Key].
func (in *Intake) Posted(tx *store.Tx, key string) (bool, error) {
	return in.Records.WasSeen(tx, commentReceipt(key))
}

func commentReceipt(key string) string { return "comment " + key }

// noteEvidence is called with each signal, the record that it has been applied to, and its item as it was.
func (in *Intake) noteEvidence(tx *store.Tx, before item.Item, rec records.Record, s item.Signal) error {
	dialogue := rec.Dialogue
	isOwnComment := s.Event != nil && s.Event.ActionKey != ""
	mayAwaitComment := dialogue.Action != nil || dialogue.Unposted != nil
	if isOwnComment && mayAwaitComment {
		if _, err := in.Records.MarkSeen(tx, commentReceipt(s.Event.ActionKey)); err != nil {
			return err
		}
	}
	outcomeIsUnknown := dialogue.Outcome != nil && dialogue.Outcome.Result == item.ResultUnknown
	mayTellOutcome := outcomeIsUnknown && !s.FromAPI
	if mayTellOutcome || rec.WakesAutoMerge(before) {
		return in.Recheck(tx, rec.ID)
	}
	return nil
}
