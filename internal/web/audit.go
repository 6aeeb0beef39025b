package web

import (
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
)

// An AuditLine is one press in the audit log, in words.
type AuditLine struct {
	At      time.Time   `json:"at"`
	By      item.User   `json:"by"`
	Button  item.Button `json:"button"`
	Label   string      `json:"label"` // the text on the button, or a command such as "/oncall"
	Choice  string      `json:"choice,omitempty"`
	Item    item.ID     `json:"item"`
	Target  string      `json:"target"` // its address on GitHub
	Outcome string      `json:"outcome"`
}

// Audit returns up to limit lines of the audit log, the newest first.
func (api API) Audit(limit int) ([]AuditLine, error) {
	entries, err := api.Records.AuditLog(limit)
	lines := []AuditLine{} // not nil, which JSON would show as null
	for _, e := range entries {
		lines = append(lines, AuditLine{
			At: e.At, By: e.By, Button: e.Button, Label: card.AuditLabel(e.Button, e.Command), Choice: card.Choice(e.Button, e.Choice),
			Item: e.Item, Target: e.Target, Outcome: card.AuditOutcome(e.Ending, e.Refused),
		})
	}
	return lines, err
}
