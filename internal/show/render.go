package show

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A render makes the chat match one item's record. The item's lock is held meanwhile.
// That keeps other renders out, but the stored record can still change.
type render struct {
	reconciler *Reconciler
	records    *records.Records
	policy     item.Policy
	rejected   rejectedCalls

	now  time.Time
	rec  records.Record // a snapshot, taken at now
	repo records.Repo   // the item's repository; zero for an item about pager itself

	targetChat  int64 // where a new card goes
	muted       bool
	hasLiveCard bool // the item has a card, in a chat that pager still uses

	recipients       map[string]records.Recipient // see [records.Circumstances]
	soundedForCommit records.Record               // likewise
	members          []int64                      // those who Telegram has just said are in the target chat
	noticeDue        time.Time                    // when the first private notice that has to wait may go out
}

// withRender calls do with a render of a locked item. It does nothing if the item is gone.
func (r *Reconciler) withRender(id item.ID, do func(*render) error) error {
	if err := r.checkCanRecord(); err != nil {
		return err
	}
	rec, err := r.records.Load(id)
	if rec.Damaged {
		return errors.Join(records.ErrDamaged, err)
	}
	if err != nil || rec.ID == "" {
		return err
	}
	policy := r.policy()
	rd := &render{reconciler: r, records: r.records, policy: policy, now: policy.Now(), rec: rec}
	if err := r.records.View(rd.readSurroundings); err != nil {
		return err
	}

	rd.rejected = r.rejections.remove(id)
	err = do(rd)
	if mustWait(err) {
		r.rejections.add(id, rd.rejected)
	}
	return err
}

// readSurroundings fills in what the render needs to know besides its record.
func (rd *render) readSurroundings(tx *store.Tx) (err error) {
	rd.repo, err = rd.records.Repo(tx, rd.rec.Repo.ID)
	if err != nil {
		return err
	}
	rd.policy, err = rd.records.WithAbsences(tx, rd.policy)
	if err != nil {
		return err
	}
	rd.muted, err = rd.records.IsMuted(tx, rd.rec.Item, rd.now)
	if err != nil {
		return err
	}
	rd.targetChat, err = rd.readTargetChat(tx)
	if err != nil {
		return err
	}
	rd.recipients, err = rd.readRecipients(tx)
	if err != nil {
		return err
	}
	rd.soundedForCommit, err = rd.records.SoundedForCommit(tx, rd.rec, rd.targetChat, rd.now)
	if err != nil {
		return err
	}
	if storm := rd.rec.Storm; storm != nil {
		storm.Sample, err = rd.records.FoldedSample(tx, *storm)
		if err != nil {
			return err
		}
	}
	rd.hasLiveCard, err = rd.readCardIsLive(tx)
	return err
}

// readTargetChat returns the present id of the chat that a rule names for the item,
// or else that of the main chat. What is routed to a private chat never goes to another.
func (rd *render) readTargetChat(tx *store.Tx) (int64, error) {
	if rd.rec.Routing.Chat > 0 {
		return rd.rec.Routing.Chat, nil
	}
	_, configured, err := rd.records.ConfiguredChat(tx, rd.policy, rd.rec.Routing.Chat)
	if err != nil {
		return 0, err
	}
	if configured {
		return rd.records.CurrentChat(tx, rd.rec.Routing.Chat)
	}
	return rd.records.CurrentChat(tx, rd.policy.Chat)
}

// readCardIsLive reports whether the item has a card in a chat that the settings name.
// A group that has become a supergroup does not count, since its messages stay behind.
func (rd *render) readCardIsLive(tx *store.Tx) (bool, error) {
	c := rd.rec.Card
	if c.ID == 0 {
		return false, nil
	}
	_, configured, err := rd.records.ConfiguredChat(tx, rd.policy, c.Chat)
	if err != nil || !configured {
		return false, err
	}
	presentID, err := rd.records.CurrentChat(tx, c.Chat)
	return presentID == c.Chat, err
}

// updateCard brings the item's card up to date, and records the result. The cleanup
// is left for later.
func (rd *render) updateCard(ctx context.Context) error {
	if err := rd.updatePrivateNotices(ctx); err != nil {
		return err
	}
	if isPersonalChat(rd.policy, rd.targetChat) {
		return rd.updatePersonalCard(ctx)
	}
	return rd.sendOrEditCard(ctx)
}

func (rd *render) sendOrEditCard(ctx context.Context) error {
	if rd.rec.NeedsCard(rd.now) || rd.isRerouted() {
		err := rd.sendCard(ctx)
		if errors.Is(err, ErrPublic) {
			return rd.withholdNewCard(ctx)
		}
		return err
	}
	if rd.hasLiveCard {
		err := rd.editCard(ctx)
		if !isOutOfReach(err) {
			return err
		}
		rd.hasLiveCard = !isGone(err)
	}

	// There is no card that can be edited.
	if !rd.isWorthResending() {
		return rd.forgetCard()
	}
	err := rd.sendCard(ctx)
	if errors.Is(err, ErrPublic) {
		return rd.forgetWithheldCard(ctx)
	}
	return err
}

// isRerouted reports whether a rule now wants the open item in another chat or topic.
func (rd *render) isRerouted() bool {
	c := rd.rec.Card
	wantedElsewhere := c.Chat != rd.targetChat || c.RuleTopic != rd.rec.Routing.Topic
	return rd.hasLiveCard && wantedElsewhere && rd.status() == item.StatusOpen
}

// isWorthResending reports whether the item had a card whose buttons someone may still need.
func (rd *render) isWorthResending() bool {
	if rd.rec.Card.ID == 0 {
		return false
	}
	return rd.status() != item.StatusSettled || rd.rec.ActivePrompt(rd.policy.Options, rd.now) != nil
}

// forgetCard records that the item has no card.
func (rd *render) forgetCard() error {
	return rd.recordRendered(func(rec *records.Record) {
		retireNotice(&rec.Card) // without a card, a change of privacy would not reach them
		rec.Card.Message = records.Message{}
	})
}

func (rd *render) status() item.Status { return rd.rec.Status(rd.now) }

// chat returns a chat to write to at the item's priority.
func (rd *render) chat(id int64) telegram.Chat { return rd.reconciler.telegram.Chat(id, rd.priority()) }

// priority says how much of a chat's rate limit the render may use. What makes no
// sound gets the least, so that it leaves capacity for what does.
func (rd *render) priority() telegram.Priority {
	needsCard := rd.rec.NeedsCard(rd.now)
	pendingAtLeast := func(priority records.Priority) bool {
		return rd.rec.Pending != nil && rd.rec.Pending.Priority <= priority // the best is the lowest
	}
	switch {
	case needsCard && rd.rec.Need(rd.now).Urgent:
		return telegram.PriorityUrgent
	case pendingAtLeast(records.PriorityPress):
		return telegram.PriorityHigh
	case pendingAtLeast(records.PriorityNew):
		return telegram.PriorityNormal
	case needsCard && rd.rec.SoundOfNewCard(rd.circumstances()).Now:
		return telegram.PriorityNormal
	default:
		return telegram.PriorityLow
	}
}

// circumstances gathers what the decision to sound depends on. The decision itself
// is in package records.
func (rd *render) circumstances() records.Circumstances {
	return records.Circumstances{
		Now:                rd.now,
		Muted:              rd.muted,
		QuietHours:         rd.inQuietHours(),
		OnePerson:          len(rd.policy.Team) == 1,
		OtherChat:          rd.rec.Card.ID != 0 && rd.rec.Card.Chat != rd.targetChat,
		CardIsLive:         rd.hasLiveCard,
		CommitHasSounded:   rd.soundedForCommit.ID != "",
		CommitIsUnanswered: rd.soundedForCommit.Escalation.IsUnanswered(),
		HasRotation:        len(rd.policy.OnCall.People) > 0,
		Away:               rd.onlyReaderIsAway(),
		Recipients:         rd.recipients,
	}
}

// inQuietHours goes by the owner's own quiet hours for an item in their private chat.
func (rd *render) inQuietHours() bool {
	if rd.rec.IsPersonal() {
		return rd.reconciler.personsQuietHours(rd.rec.Owner.Telegram, rd.now)
	}
	return rd.reconciler.InQuietHours(rd.now)
}

// onlyReaderIsAway reports whether the card is a sole user's or is in a private chat, and that person is away.
func (rd *render) onlyReaderIsAway() bool {
	if len(rd.policy.Team) == 1 {
		return rd.isAway(rd.policy.Team[0].Telegram)
	}
	return rd.isAway(rd.targetChat)
}

func (rd *render) isAway(person int64) bool {
	return len(rd.policy.Absences) > 0 && rd.policy.IsAway(person, rd.rec.Need(rd.now).Urgent, rd.now)
}
