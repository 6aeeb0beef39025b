package show

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A person who has started the bot is told of their own turns in their private chat, and
// the card in the group then makes no sound. Package records decides who is told, and how.
//
// A notice links to its card, so it is sent by the render after the one that sends the
// card. Notices come before the card's edit. So if one fails, that same render makes the
// group sound instead.

// noticeRetry is how soon the edit of a private notice is tried again if Telegram gave no answer.
const noticeRetry = time.Minute

var errNotMember = errors.New("the person is not known to be in the item's chat")

// readRecipients returns those who have a turn in the item and can be told in private, or are away.
// There are none if the card itself is in a private chat.
func (rd *render) readRecipients(tx *store.Tx) (map[string]records.Recipient, error) {
	recipients := map[string]records.Recipient{}
	if rd.targetChat > 0 {
		return recipients, nil
	}
	for _, turn := range rd.rec.Turns(rd.now) {
		person, onTeam := rd.policy.Team.Find(turn.Person)
		if !onTeam {
			continue
		}
		contact, err := rd.records.Contact(tx, person.Telegram)
		if err != nil {
			return nil, err
		}
		away := rd.isAway(person.Telegram)
		if away || contact.Reachable {
			quiet := rd.reconciler.personsQuietHours(person.Telegram, rd.now)
			recipients[turn.Person] = records.Recipient{Telegram: person.Telegram, Contact: contact, QuietHours: quiet, Away: away}
		}
	}
	return recipients, nil
}

// updatePrivateNotices tells people of their new turns, and brings the notices that they
// already have up to date. Trouble with one person's chat holds up nobody else, nor the card.
func (rd *render) updatePrivateNotices(ctx context.Context) error {
	people := rd.peopleWithNotices()
	if len(people) == 0 {
		return nil
	}
	chat, err := rd.reconciler.chatInfo(ctx, rd.targetChat)
	if isOutOfReach(err) {
		return nil // the group has a new id, which the card's own calls will find
	}
	if err != nil {
		return err
	}
	if err := rd.leaveNonMembersToCard(ctx); err != nil {
		return err
	}
	for _, person := range people {
		err := rd.updatePrivateNotice(ctx, person, chat.audience())
		if limit, limited := errors.AsType[*telegram.LimitError](err); limited {
			rd.noticeDue = earlier(rd.noticeDue, limit.Until)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// leaveNonMembersToCard finds those with a new turn who are not in the item's chat, before any
// notice is sent. The group must sound for them, so the others' notices must not.
func (rd *render) leaveNonMembersToCard(ctx context.Context) error {
	if len(rd.recipients) < 2 {
		return nil
	}
	for login, recipient := range rd.recipients {
		plan := rd.planNotice(login)
		if plan.Form != records.NoticeByMessage && plan.Form != records.NoticeInList {
			continue
		}
		memberErr := rd.checkMember(ctx, recipient.Telegram)
		if err := rd.fallBackToCard(ctx, recipient.Telegram, plan, memberErr); err != nil {
			return err
		}
	}
	return nil
}

// planNotice returns the zero plan until the item has the card that a notice would link to.
func (rd *render) planNotice(login string) records.NoticePlan {
	if !rd.hasLiveCard || rd.rec.NeedsCard(rd.now) || rd.isRerouted() {
		return records.NoticePlan{}
	}
	return rd.rec.PlanNotice(login, rd.circumstances())
}

// peopleWithNotices returns the Telegram ids of those who have a notice of the item, or may need one.
func (rd *render) peopleWithNotices() []int64 {
	var people []int64
	for _, recipient := range rd.recipients {
		people = append(people, recipient.Telegram)
	}
	for _, notice := range rd.rec.Told.Notices {
		if notice.Message != 0 {
			people = append(people, notice.Person)
		}
	}
	slices.Sort(people)
	return slices.Compact(people)
}

// updatePrivateNotice does that for one person. A notice shows no more than the audience
// of the item's card may see.
func (rd *render) updatePrivateNotice(ctx context.Context, person int64, audience Audience) error {
	if !audience.seesNeedOf(rd.rec.Item, rd.now) {
		return rd.editPrivateNotice(ctx, person, card.Card{Text: card.Retired}, true)
	}
	waiting := waitingFor(rd.loginOf(person), rd.rec, audience, rd.now)
	drawn := card.PrivateNotice(waiting)

	plan := rd.planNotice(rd.loginOf(person))
	rd.noticeDue = earlier(rd.noticeDue, plan.Due)
	if plan.Form != "" {
		if err := rd.tell(ctx, person, plan, drawn); err != nil {
			return err
		}
	}
	return rd.editPrivateNotice(ctx, person, drawn, len(waiting.Turns) == 0)
}

// loginOf returns a person's lower-case login, or "" if they have none or have left the team.
func (rd *render) loginOf(person int64) string {
	found, _ := rd.policy.Team.FindByTelegramID(person)
	return strings.ToLower(found.GitHub)
}

// waitingFor returns what waits for a person in an item. It has no turns if the audience may not see the item.
func waitingFor(login string, rec records.Record, audience Audience, now time.Time) card.Waiting {
	view, visible := audience.View(rec.Item)
	if !visible {
		return card.Waiting{}
	}
	url := card.MessageURL(rec.Card.Chat, rec.Card.Topic, rec.Card.ID)
	return card.Waiting{Item: view, Turns: rec.TurnsOf(login, now), CardURL: url}
}

// tell carries out a plan. If that fails for this person alone, their turns are left to the card.
func (rd *render) tell(ctx context.Context, person int64, plan records.NoticePlan, drawn card.Card) error {
	var err error
	switch plan.Form {
	case records.NoticeByEdit:
		return rd.recordTold(func(rec *records.Record) { rec.Told.Set(records.TurnTold, plan.Turns...) }, nil)
	case records.NoticeInList:
		err = rd.addToList(ctx, person, plan)
	case records.NoticeByMessage:
		err = rd.sendPrivateNotice(ctx, person, plan, drawn)
	}
	return rd.fallBackToCard(ctx, person, plan, err)
}

// fallBackToCard has the card sound for a plan's turns, if err means that this one person cannot
// be told in private. It does nothing if err is nil, and returns any other error.
func (rd *render) fallBackToCard(ctx context.Context, person int64, plan records.NoticePlan, err error) error {
	if err == nil || mustWait(err) || ctx.Err() != nil {
		return err
	}
	if errors.Is(err, telegram.ErrUnavailable) {
		// If the group cannot be reached either, Telegram is down, and the notice can wait for it.
		if _, groupErr := rd.reconciler.fetchChatInfo(ctx, rd.targetChat); groupErr != nil {
			return groupErr
		}
	}
	rd.reconciler.log.Info("A private notice was not sent, so its card sounds", "item", rd.rec.ID, "person", person, "error", err)
	blocked := errors.Is(err, telegram.ErrChatRefused) && !errors.Is(err, errNotMember)
	state := records.TurnFailed
	if plan.CardSounds {
		state = records.TurnTold
	}
	return rd.recordTold(
		func(rec *records.Record) { rec.Told.Set(state, plan.Turns...) },
		func(tx *store.Tx) error {
			if !blocked {
				return nil
			}
			return rd.records.SetReachable(tx, person, false)
		},
	)
}

// checkMember returns errNotMember unless Telegram says that a person is in the item's chat.
func (rd *render) checkMember(ctx context.Context, person int64) error {
	if slices.Contains(rd.members, person) {
		return nil
	}
	member, err := rd.reconciler.isMember(ctx, rd.targetChat, person)
	if !member {
		return errors.Join(errNotMember, err)
	}
	rd.members = append(rd.members, person)
	return nil
}

// sendPrivateNotice sends a person a new notice, and leaves their last one of the item for the cleanup to delete.
func (rd *render) sendPrivateNotice(ctx context.Context, person int64, plan records.NoticePlan, drawn card.Card) error {
	if err := rd.checkMember(ctx, person); err != nil {
		return err
	}
	message := outgoing{content: drawn, silent: !plan.Sounds, rejected: rd.rejected}
	sent, err := message.send(ctx, rd.privateChat(person), mainView)
	if err != nil {
		return err
	}
	noteNotice := func(rec *records.Record) {
		notice := rec.Told.NoticeTo(person)
		if notice.Message == sent.ID {
			return // an earlier try of this write seemed to fail, and went through
		}
		if notice.Message != 0 {
			rec.Card.Replaced = append(rec.Card.Replaced, records.Message{Chat: person, ID: notice.Message})
		}
		notice.Message = sent.ID
		notice.Digest = drawn.Digest()
		rec.NoteNotice(notice, plan, rd.now)
	}
	return rd.recordTold(noteNotice, func(tx *store.Tx) error {
		if plan.Urgent {
			return nil
		}
		return rd.records.ChangeContact(tx, person, func(c *records.Contact) { c.CountNotice(rd.now) })
	})
}

// editPrivateNotice puts drawn on a person's notice, if they have one that shows something
// else. With isLast, pager then forgets the message.
func (rd *render) editPrivateNotice(ctx context.Context, person int64, drawn card.Card, isLast bool) error {
	notice := rd.rec.Told.NoticeTo(person)
	if notice.Message == 0 || notice.Digest == drawn.Digest() {
		return nil
	}
	err := rd.checkMember(ctx, person)
	if err != nil && !mayPass(err) {
		drawn = card.Card{Text: card.Retired}
		isLast = true
		err = nil
	}
	if err == nil {
		message := outgoing{content: drawn, rejected: rd.rejected}
		err = message.edit(ctx, rd.privateChat(person), notice.Message)
	}
	notice.Digest = drawn.Digest()
	switch {
	case mustWait(err) || ctx.Err() != nil:
		return errors.Join(err, ctx.Err())
	case mayPass(err):
		notice.Digest = "" // nobody knows what it shows now
		rd.noticeDue = earlier(rd.noticeDue, rd.now.Add(noticeRetry))
	case err != nil || isLast:
		notice.Message = 0
		notice.Digest = ""
	}
	return rd.recordTold(func(rec *records.Record) { rec.Told.SetNotice(notice) }, nil)
}

func (rd *render) privateChat(person int64) telegram.Chat {
	return rd.reconciler.telegram.Chat(person, max(rd.priority(), telegram.PriorityNormal))
}

// recordTold applies change to the stored record and to the render's snapshot, on which the
// card's sound is decided next. If also is not nil, it is part of the same write.
func (rd *render) recordTold(change func(*records.Record), also func(*store.Tx) error) error {
	change(&rd.rec)
	return rd.reconciler.writeOrKeep(func(tx *store.Tx) error {
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		return rd.records.Modify(tx, rd.rec.ID, records.NoRender, change)
	})
}

// earlier returns the earlier of two times, of which either may be zero for none.
func earlier(a, b time.Time) time.Time {
	return item.Wake{At: a}.Earlier(item.Wake{At: b}).At
}
