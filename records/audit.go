package records

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// An AuditEntry is a line of the audit log.
type AuditEntry struct {
	At     time.Time   `json:"at"`
	By     item.User   `json:"by"`
	Button item.Button `json:"button"`
	Choice string      `json:"choice,omitempty"`
	Item   item.ID     `json:"item"`
	Target string      `json:"target"` // the item's page on GitHub, unless the item is personal
	item.Ending
	Refused []item.RefusedPull `json:"refused,omitempty"`
}

const keptAudit = 365 * 24 * time.Hour

var audit = store.NewTable[AuditEntry]("audit")

// Audit adds a line to the log, or replaces the one for the same press.
func (r *Records) Audit(tx *store.Tx, it item.Item, press item.Action, ending item.Ending) error {
	e := AuditEntry{
		At:      press.At.UTC(),
		By:      press.By,
		Button:  press.Button,
		Choice:  press.Choice,
		Item:    it.ID,
		Target:  it.URL(),
		Ending:  ending,
		Refused: it.RefusedPulls(press),
	}
	if it.IsPersonal() {
		e.Target = ""
		if e.Button == item.Label {
			e.Choice = "" // the label's name belongs to the repository
		}
		e.Reason = it.ReasonForAll(ending.Reason)
	}
	return audit.Put(tx, store.TimeKey(e.At)+string(e.Item)+string(e.Button), e)
}

// AuditLog returns up to limit lines, the newest first.
func (r *Records) AuditLog(limit int) ([]AuditEntry, error) {
	return Read(r, func(tx *store.Tx) ([]AuditEntry, error) {
		return values(r, audit.Range(tx, store.Span{Reverse: true}), limit)
	})
}
