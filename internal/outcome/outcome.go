// Package outcome reports how an action ended: on its item's card, in the audit log
// and, if pager gave up on it, in a notice. It serves both the actions that call
// GitHub (package act) and the jobs of the control repository (package control).
// Start at [Reporter.Report]. The package promises no stable API.
package outcome

import (
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// Config is what a [Reporter] works with.
type Config struct {
	Records    *records.Records
	Engine     *flow.Engine
	Reconciler *show.Reconciler
	Policy     func() item.Policy
}

// A Reporter reports outcomes. It is safe for concurrent use.
type Reporter struct {
	Config
	noticeFlow *flow.Flow[notice, struct{}]
}

// New returns a Reporter, and defines its flow in the engine.
func New(cfg Config) (*Reporter, error) {
	r := &Reporter{Config: cfg}
	if err := r.defineNoticeFlow(); err != nil {
		return nil, err
	}
	return r, nil
}

// Report ends an action, or corrects its unknown outcome. The item's card shows the
// outcome and gets its buttons back. Report then does what [Reporter.Audit] does.
func (r *Reporter) Report(tx *store.Tx, it item.Item, action item.Action, ending item.Ending) (summary string, err error) {
	err = r.Records.Modify(tx, it.ID, records.PriorityPress, func(rec *records.Record) {
		rec.Item = rec.WithOutcome(action, ending, time.Now())
	})
	if err != nil {
		return "", err
	}
	return r.Audit(tx, it, action, ending)
}

// Audit writes how an action stands to the audit log, and leaves the card as it is.
// It returns the log's summary, such as "done" or "not done: it has conflicts", with
// which the action's run ends; see retry.Result.
func (r *Reporter) Audit(tx *store.Tx, it item.Item, action item.Action, ending item.Ending) (summary string, err error) {
	if err := r.Records.Audit(tx, it, action, ending); err != nil {
		return "", err
	}
	ending.Reason = it.ReasonForAll(ending.Reason)
	return card.AuditOutcome(ending, it.RefusedPulls(action)), nil
}
