package oncall

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

const (
	// sharedSound is how long an unanswered page takes further items, by edits that make no sound.
	sharedSound = 30 * time.Second
	// searchedLists is how many of a chat's newest lists are searched for such a page.
	searchedLists = 10
	// keptPages is how many of an item's pages are edited once it is answered.
	keptPages = 30
)

var errNotMember = errors.New("the person is not in the item's chat")

// page carries out an item's pending step: in private, or else in the item's chat. If it
// returns nil, that step is no longer pending.
func (s *Service) page(ctx context.Context, rec records.Record) error {
	to := rec.Escalation.LastStep().Addressee
	compose := func(audience show.Audience) (show.List, error) {
		if !audience.MayHearOf(rec.Routing.Chat) {
			return show.List{}, errNotMember
		}
		return records.Read(s.Records, func(tx *store.Tx) (show.List, error) {
			return pageDraft{Service: s, tx: tx, audience: audience, chat: audience.Chat(), to: to}.compose(rec.ID)
		})
	}
	if to.Person != 0 {
		// Whatever keeps the page from the private chat, a mention may still get through.
		if sent, _ := s.sendInPrivate(ctx, to.Person, telegram.PriorityUrgent, compose); sent {
			return nil
		}
	}
	err := s.pageInGroup(ctx, rec, to, compose)
	// A person is skipped at once. Nobody comes after the group, so its page is tried again.
	personIsRefused := to.Person != 0 && show.IsRefusal(err)
	if personIsRefused || errors.Is(err, errNotMember) {
		return s.Records.Update(func(tx *store.Tx) error { return s.noteResult(tx, rec.ID, to, item.StepUnreachable) })
	}
	return err
}

func (s *Service) pageInGroup(ctx context.Context, rec records.Record, to item.Addressee, compose show.Composer) error {
	chat, err := s.presentChat(rec.Routing.Chat)
	if err != nil {
		return err
	}
	if to.Person != 0 && s.Reconciler.IsOutside(ctx, chat, to.Person) {
		return errNotMember
	}
	return s.Reconciler.SendList(ctx, chat, telegram.PriorityUrgent, compose)
}

// noteResult ends an item's pending step, if that is still for the addressee.
func (s *Service) noteResult(tx *store.Tx, id item.ID, to item.Addressee, result item.StepResult) error {
	return s.Records.Modify(tx, id, records.PriorityEdit, func(rec *records.Record) {
		if !isPendingFor(rec.Escalation, to) {
			return
		}
		now := time.Now()
		step := &rec.Escalation.Steps[len(rec.Escalation.Steps)-1]
		step.Result = result
		step.At = now
		rec.Escalation.Due = now
		if tookItsTime(*step) {
			rec.Escalation.Due = now.Add(s.Policy().OnCall.Wait)
		}
		if step.WasSent() {
			rec.AddHistory(now, item.HistoryEntry{Event: item.HistoryPage})
		}
	})
}

func isPendingFor(e *item.Escalation, to item.Addressee) bool {
	return e.LastStep().Result == item.StepPending && e.LastStep().Addressee == to
}

// A pageDraft composes the page for one addressee in one chat.
type pageDraft struct {
	*Service
	tx       *store.Tx
	audience show.Audience
	chat     int64
	to       item.Addressee
}

// compose returns a page that lists all that waits for the addressee, and takes every step
// that is pending for them. It returns no page if another item's has taken this item's step.
func (d pageDraft) compose(id item.ID) (show.List, error) {
	cause, err := d.Records.Get(d.tx, id)
	if err != nil || !cause.Escalation.IsUnderWay() || !isPendingFor(cause.Escalation, d.to) {
		return show.List{}, err
	}
	due, pagedBefore, err := d.waiting()
	if err != nil {
		return show.List{}, err
	}
	shared, err := d.pageToShare(due)
	if err != nil {
		return show.List{}, err
	}
	page := records.Page{To: d.to, Updated: time.Now()}
	if shared.Page != nil {
		page.Items = shared.Page.Items
	}
	for _, rec := range slices.Concat(due, pagedBefore) {
		if !slices.Contains(page.Items, rec.ID) {
			page.Items = append(page.Items, rec.ID)
		}
	}
	list, err := d.drawPage(d.tx, page, d.audience)
	list.Replaces = shared
	if cause.Card.Chat == d.chat {
		list.ReplyTo = cause.Card.Message
	}
	list.Record = func(tx *store.Tx, message records.Message) error { return d.notePage(tx, page, due, message) }
	return list, err
}

// waiting returns the items whose step for the addressee is pending, and those that have paged
// that person before and still escalate. The oldest come first.
func (d pageDraft) waiting() (due, pagedBefore []records.Record, err error) {
	underWay, err := d.Records.Escalations(d.tx, true, records.All)
	pagedThem := func(step item.EscalationStep) bool { return step.Addressee == d.to && step.WasSent() }
	for _, rec := range slices.Backward(underWay) {
		switch {
		case !d.audience.MayHearOf(rec.Routing.Chat):
		case isPendingFor(rec.Escalation, d.to):
			due = append(due, rec)
		case slices.ContainsFunc(rec.Escalation.Steps, pagedThem):
			pagedBefore = append(pagedBefore, rec)
		}
	}
	return due, pagedBefore, err
}

// pageToShare returns the addressee's last page if its sound will do for the steps that are
// due, or else the zero list. That of a page which has been answered never does.
func (d pageDraft) pageToShare(due []records.Record) (records.SentList, error) {
	lists, err := d.Records.SentLists(d.tx, d.chat, searchedLists)
	i := slices.IndexFunc(lists, func(l records.SentList) bool { return l.Page != nil && l.Page.To == d.to })
	if err != nil || i < 0 {
		return records.SentList{}, err
	}
	last := lists[i]
	needsSound := func(rec records.Record) bool {
		return !rec.Escalation.SharesPage || slices.ContainsFunc(rec.Escalation.Steps, item.EscalationStep.WasSent)
	}
	if time.Since(last.Sent) >= sharedSound && slices.ContainsFunc(due, needsSound) {
		return records.SentList{}, nil
	}
	for _, id := range last.Page.Items {
		rec, err := d.Records.Get(d.tx, id)
		if err != nil || last.Page.Awaits(rec.Item) {
			return last, err
		}
	}
	return records.SentList{}, nil
}

// notePage notes in each of a page's items that it has been sent.
func (d pageDraft) notePage(tx *store.Tx, page records.Page, due []records.Record, message records.Message) error {
	result := item.StepInGroup
	if d.chat == d.to.Person {
		result = item.StepInPrivate
	}
	for _, rec := range due {
		if err := d.noteResult(tx, rec.ID, d.to, result); err != nil {
			return err
		}
	}
	place := item.PageMessage{Chat: message.Chat, ID: message.ID}
	for _, id := range page.Items {
		rec, err := d.Records.Get(tx, id)
		if err != nil {
			return err
		}
		if rec.Escalation == nil || slices.Contains(rec.Escalation.Pages, place) {
			continue
		}
		pages := slices.Concat(rec.Escalation.Pages, []item.PageMessage{place})
		rec.Escalation.Pages = pages[max(0, len(pages)-keptPages):]
		if err := d.Records.Save(tx, rec, records.NoRender); err != nil {
			return err
		}
	}
	return nil
}

// drawPage draws a page with its items as they are now.
func (s *Service) drawPage(tx *store.Tx, page records.Page, audience show.Audience) (show.List, error) {
	list := show.List{Page: &page}
	var lines []card.PageLine
	for _, id := range page.Items {
		rec, err := s.Records.Get(tx, id)
		if err != nil {
			return show.List{}, err
		}
		entry, visible := listed(rec, audience)
		lines = append(lines, card.PageLine{Listed: entry, Waits: page.Awaits(rec.Item)})
		if visible {
			list.Items = append(list.Items, entry.Item)
		}
	}
	list.Content = card.Page(page.To, lines, audience.IsPrivate(), time.Now())
	return list, nil
}

func (s *Service) defineAnswered() (err error) {
	spec := flow.Spec[[]item.PageMessage]{Name: "update pages", Policy: flow.Doubling}
	s.answeredFlow, err = flow.Define(s.Engine, spec, s.runAnswered)
	return err
}

// runAnswered is the flow "update pages". It shows on an item's pages that it no longer waits.
func (s *Service) runAnswered(ctx context.Context, pages []item.PageMessage) (struct{}, error) {
	for _, page := range slices.Backward(pages) {
		// A page that stays as it was does no harm: its Ack says that nothing waits.
		_ = sendStep(ctx, "edit", func(ctx context.Context) error { return s.updatePage(ctx, page) })
	}
	return struct{}{}, nil
}

func (s *Service) updatePage(ctx context.Context, place item.PageMessage) error {
	return s.Reconciler.SendList(ctx, place.Chat, telegram.PriorityNormal, func(audience show.Audience) (show.List, error) {
		return records.Read(s.Records, func(tx *store.Tx) (show.List, error) {
			sent, err := s.Records.SentList(tx, place.Chat, place.ID)
			if err != nil || sent.Page == nil {
				return show.List{}, err
			}
			list, err := s.drawPage(tx, *sent.Page, audience)
			list.Replaces = sent
			list.OnlyEdit = true
			return list, err
		})
	})
}
