package control

import (
	"net/http"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/httperr"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// maxStoredReport is how many characters of a report's text are stored.
const maxStoredReport = 4 * item.MaxComment

// A requestHandler handles one request, in one transaction. If a method returns an
// error, nothing is stored.
type requestHandler struct {
	control   *Control
	tx        *store.Tx
	req       Request
	signature string
}

// requestTypes is the table of the requests that change something. The other two,
// "health" and "answer", only read; see [Control.serve].
func requestTypes() map[string]func(requestHandler) error {
	return map[string]func(requestHandler) error{
		"draft":    requestHandler.handleDraft,
		"note":     requestHandler.handleNote,
		"failed":   requestHandler.handleFailed,
		"proposal": requestHandler.handleProposal,
		"ask":      requestHandler.handleAsk,
		"withdraw": requestHandler.handleWithdraw,
		"report":   requestHandler.handleReport,
	}
}

// storeRequest stores the effect of a request. A replay of it changes nothing.
func (c *Control) storeRequest(req Request, signature string) (Receipt, error) {
	handle, known := requestTypes()[req.Type]
	if !known {
		return Receipt{}, badField("type", "must be one of draft, note, proposal, failed, ask, withdraw, answer, report, health")
	}
	receipt := Receipt{OK: true}
	err := c.Records.Update(func(tx *store.Tx) error {
		first, err := c.Records.MarkSeen(tx, "control "+signature)
		if err != nil {
			return err
		}
		if !first {
			receipt.Note = "this request has been received before, and changed nothing"
			return nil
		}
		return handle(requestHandler{control: c, tx: tx, req: req, signature: signature})
	})
	return receipt, err
}

// handleDraft puts a job's draft of a comment on its item's card, for a person to post.
// If the card cannot take it, the draft is shown in a note, so that it is not lost.
func (h requestHandler) handleDraft() error {
	if err := checkRequired("item", string(h.req.Item), maxItemID); err != nil {
		return err
	}
	if err := checkRequired("text", h.req.Text, item.MaxComment); err != nil {
		return err
	}
	rec, err := h.namedItem()
	if err != nil {
		return err
	}
	if rec.Thread == nil {
		return badField("item", "is not an issue, a pull request or a discussion")
	}
	if err := h.control.wakeJob(h.tx, rec.ID); err != nil {
		return err
	}

	now := time.Now()
	drafted, refusal := rec.Drafted(h.req.Text, h.control.Policy().Options, now)
	rec.Item = drafted // even if the draft is refused, the job has ended
	if rec.Card.Fold != nil {
		rec.Card.Requested = true
	}
	if err := h.control.Records.Save(h.tx, rec, records.PriorityPress); err != nil {
		return err
	}

	text := card.DraftReady
	switch {
	case refusal != nil:
		text = card.DraftNotOnCard(h.req.Text, refusal)
	case rec.Card.ID == 0 && rec.Status(now) != item.StatusOpen:
		text = card.DraftNotOnCard(h.req.Text, item.ErrNoCard)
	}
	return h.control.startNote(h.tx, note{Item: rec.ID, Text: text})
}

// handleNote shows the answer to a job or a free text.
func (h requestHandler) handleNote() error {
	return h.showAnswer(card.Note(h.req.Text), textAnswered, "")
}

// handleFailed shows that a job, or the work on a free text, has failed. The request may
// propose an action on the job's item, such as a rerun.
func (h requestHandler) handleFailed() error {
	var proposed item.Button
	if h.req.Action != "" {
		proposed = proposableButton(h.req.Action)
		if proposed == "" || h.req.Item == "" {
			return badField("action", "needs an item, and must be one of "+proposableNames())
		}
	}
	return h.showAnswer(card.FailedNote(h.req.Text), textUnanswered, proposed)
}

// showAnswer has a note sent. If the request names an item, that item's job ends. If it
// names a free text, that text gets the given state.
func (h requestHandler) showAnswer(text telegram.HTML, state textState, proposed item.Button) error {
	if err := checkRequired("text", h.req.Text, MaxBody); err != nil {
		return err
	}
	if h.req.Item != "" {
		if err := h.endJob(proposed); err != nil {
			return err
		}
	}
	if err := h.control.setTextState(h.tx, h.req.Message, state); err != nil {
		return err
	}
	return h.control.startNote(h.tx, note{Item: h.req.Item, Message: h.req.Message, Text: text})
}

// endJob gives the request's item its buttons back. If a button is proposed, the card
// asks to confirm that one.
func (h requestHandler) endJob(proposed item.Button) error {
	rec, err := h.namedItem()
	if err != nil {
		return err
	}
	if err := h.control.wakeJob(h.tx, rec.ID); err != nil {
		return err
	}
	rec.Item = rec.JobEnded()
	if proposed != "" {
		// If the proposal no longer applies, the item is returned unchanged.
		rec.Item, _ = rec.Propose(proposed, "", h.control.Policy().Options, time.Now())
	}
	return h.control.Records.Save(h.tx, rec, records.PriorityPress)
}

// handleReport makes a card of a script's report.
func (h requestHandler) handleReport() error {
	if err := checkRequired("text", h.req.Text, MaxBody); err != nil {
		return err
	}
	if err := checkLength("title", h.req.Title, maxTitle); err != nil {
		return err
	}
	report := item.Report{
		Name:  h.signature,
		Title: h.req.Title,
		Text:  telegram.Cut(h.req.Text, maxStoredReport),
		At:    time.Now().UTC(),
	}
	return h.control.Intake.Apply(h.tx, item.SourceReport, report.Signal())
}

// namedItem returns the item that the request names, or refuses the request.
func (h requestHandler) namedItem() (records.Record, error) {
	if err := checkRequired("item", string(h.req.Item), maxItemID); err != nil {
		return records.Record{}, err
	}
	rec, err := h.control.Records.Get(h.tx, h.req.Item)
	if err != nil {
		return records.Record{}, err
	}
	if rec.ID == "" || rec.IsOwned() {
		return records.Record{}, httperr.New(http.StatusNotFound, "item names nothing that pager has")
	}
	return rec, nil
}
