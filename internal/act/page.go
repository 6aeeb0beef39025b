package act

import (
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// ackPage handles a press on a page's Ack. It acknowledges those of the page's items that
// still wait, as far as the page listed them when it was pressed.
func (h pressHandler) ackPage() (card.Answer, error) {
	sent, err := h.actor.Records.SentList(h.tx, h.press.Chat, h.press.Message)
	if err != nil || sent.Page == nil {
		return card.OldPage, err
	}
	first, err := h.markSeen()
	if err != nil || !first {
		return card.Answer{}, err
	}
	shown := sent.Page.Items[:min(len(sent.Page.Items), card.ParsePageSeal(h.data.Seal))]
	acknowledged := 0
	for _, id := range shown {
		rec, err := h.actor.Records.Get(h.tx, id)
		if err != nil {
			return card.Answer{}, err
		}
		if !sent.Page.Awaits(rec.Item) || !rec.MayPress(h.press.From.ID) {
			continue
		}
		rec.Triage.Ack = &item.Mark{By: storedUser(h.press.From), At: h.now, Seen: rec.Need(h.now).Seen()}
		if err := h.actor.Records.Save(h.tx, rec, records.PriorityPress); err != nil {
			return card.Answer{}, err
		}
		if err := h.audit(item.PressResult{Item: rec.Item, Button: item.Ack}); err != nil {
			return card.Answer{}, err
		}
		acknowledged++
	}
	return card.PageAcknowledged(acknowledged), nil
}
