package control

import (
	"cmp"
	"net/http"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A taking is one request on its way in. If it is refused, nothing is written.
type taking struct {
	*Control
	Request
	tx        *store.Tx
	signature string
}

func takers() map[string]func(taking) error {
	return map[string]func(taking) error{
		"draft": taking.draft, "note": taking.note, "failed": taking.failed, "proposal": taking.proposal,
		"ask": taking.ask, "withdraw": taking.withdraw, "report": taking.report,
	}
}

// subject returns the request's item, which is zero if it names none.
func (t taking) subject() (records.Record, error) {
	if t.Item == "" {
		return records.Record{}, nil
	}
	if err := checkText("item", string(t.Item), 16, true); err != nil {
		return records.Record{}, err
	}
	rec, err := t.Records.Get(t.tx, t.Item)
	if err == nil && rec.ID == "" {
		err = refuse(http.StatusNotFound, "item names nothing that pager has")
	}
	return rec, err
}

func (t taking) draft() error {
	rec, err := t.subject()
	if err := cmp.Or(checkText("item", string(t.Item), 16, true), checkText("text", t.Text, item.MaxComment, true), err); err != nil {
		return err
	}
	if rec.Thread == nil {
		return badField("item", "is not an issue, a pull request or a discussion")
	}
	if err := t.noteAnswer(t.tx, rec.ID); err != nil {
		return err
	}
	said := card.DraftReady
	if rec.Item, err = rec.Drafted(t.Text, t.Policy().Options, time.Now()); err != nil {
		said = card.NotOnCard("draft", t.Text, err)
	} else if rec.Card.ID == 0 && rec.Status(time.Now()) != item.StatusOpen {
		said = card.NotOnCard("draft", t.Text, item.ErrNoCard)
	}
	rec.Card.Requested = rec.Card.Requested || rec.Card.Fold != nil
	return cmp.Or(t.Records.Save(t.tx, rec, records.PriorityPress), t.tell(t.tx, note{Item: rec.ID, Text: said}))
}

func (t taking) note() error { return t.conclude(card.Note(t.Text), answered, "") }

func (t taking) failed() error {
	proposed := proposable(t.Action)
	if t.Action != "" && (proposed == "" || t.Item == "") {
		return badField("action", "needs an item, and must be one of %s", proposableNames())
	}
	return t.conclude(card.FailedNote(t.Text), unanswered, proposed)
}

// conclude shows the end of a job or the answer to a text.
func (t taking) conclude(said telegram.HTML, state textState, proposed item.Button) error {
	rec, err := t.subject()
	if err := cmp.Or(checkText("text", t.Text, MaxBody, true), err); err != nil {
		return err
	}
	if rec.ID != "" {
		if err := t.noteAnswer(t.tx, rec.ID); err != nil {
			return err
		}
		rec.Item = rec.JobEnded()
		if proposed != "" {
			rec.Item, _ = rec.Propose(proposed, "", t.Policy().Options, time.Now()) // if not, the card has what buttons there are
		}
		err = t.Records.Save(t.tx, rec, records.PriorityPress)
	}
	return cmp.Or(err, t.textEnded(t.tx, t.Message, state), t.tell(t.tx, note{Item: rec.ID, Message: t.Message, Text: said}))
}

func (t taking) report() error {
	if err := cmp.Or(checkText("text", t.Text, MaxBody, true), checkText("title", t.Title, 200, false)); err != nil {
		return err
	}
	report := item.Report{Name: t.signature, Title: t.Title, Text: telegram.Cut(t.Text, 4*item.MaxComment), At: time.Now().UTC()}
	return t.Intake.Apply(t.tx, item.SourceReport, report.Signal())
}
