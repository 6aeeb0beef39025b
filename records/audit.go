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
	// Command is set in place of a button and an item. Choice is then its argument.
	Command string  `json:"command,omitempty"`
	Choice  string  `json:"choice,omitempty"`
	Item    item.ID `json:"item"`
	Target  string  `json:"target"` // the item's page on GitHub, unless the item is personal
	item.Ending
	Refused []item.RefusedPull `json:"refused,omitempty"`
}

const keptAudit = 365 * 24 * time.Hour

var (
	audit       = store.NewTable("audit", auditByItem)
	auditByItem = store.NewIndex("item", func(e AuditEntry) (string, bool) { return string(e.Item), e.Item != "" })
)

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

// AuditCommand adds a line for a chat command that has changed something.
func (r *Records) AuditCommand(tx *store.Tx, by item.User, command, argument string) error {
	e := AuditEntry{At: time.Now().UTC(), By: by, Command: command, Choice: argument}
	e.Result = item.ResultDone
	return audit.Put(tx, store.TimeKey(e.At)+store.IntKey(by.ID)+command+argument, e)
}

// AuditLog returns up to limit lines, the newest first.
func (r *Records) AuditLog(limit int) ([]AuditEntry, error) {
	return Read(r, func(tx *store.Tx) ([]AuditEntry, error) {
		return values(r, audit.Range(tx, store.Span{Reverse: true}), limit)
	})
}

// PressesOn returns the newest lines about one item, up to limit and the oldest first. It also
// returns how many older ones there are.
func (r *Records) PressesOn(tx *store.Tx, id item.ID, limit int) (presses []AuditEntry, older int, err error) {
	keys, err := Keys[string](auditByItem.Range(tx, store.Prefix(string(id))), All)
	if err != nil {
		return nil, 0, err
	}
	older = max(0, len(keys)-limit)
	for _, key := range keys[older:] {
		press, err := Lookup(r, tx, audit, key)
		if err != nil {
			return nil, 0, err
		}
		if press.Item == id {
			presses = append(presses, press)
		}
	}
	return presses, older, nil
}

// ReindexAudit enters the audit log in the indexes that were added since it was written. It is for a migration.
func (r *Records) ReindexAudit(tx *store.Tx) error {
	return audit.Rewrite(tx, func(string, *AuditEntry) error { return nil })
}
