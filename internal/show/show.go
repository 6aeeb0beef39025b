// Package show makes the chat match the records. It is the only code that
// writes to a chat, and all that it writes passes one privacy gate, [Audience].
//
// There is no queue of messages. The live path ([Reconciler.Run]) and the schedule's
// steps each take an item that is ahead of its card, or due, look at how it
// stands now, and do what is missing. They do so one at a time per item.
package show

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A Layout says what gets a topic of its own.
type Layout string

// The layouts.
const (
	ByItem Layout = "item"
	ByRepo Layout = "repo"
	Plain  Layout = "plain"
)

// Config is what a [Reconciler] works with.
type Config struct {
	Records  *records.Records
	Telegram *telegram.Client
	Policy   func() item.Policy
	Layout   Layout
	Quiet    func(time.Time) bool // whether only urgent cards may sound
	Log      *slog.Logger
}

// A Reconciler shows items. It is safe for concurrent use.
type Reconciler struct {
	Config
	locks      locks // by item
	topicLocks locks // by owner
	unrecorded unrecorded

	mu      sync.Mutex
	rooms   map[int64]room
	detours map[item.ID]rejectedCalls // of the items that wait for room
}

// New returns a shower. It shows nothing until [Reconciler.Run] or one of its steps runs.
func New(cfg Config) *Reconciler {
	return &Reconciler{Config: cfg, rooms: map[int64]room{}, detours: map[item.ID]rejectedCalls{}}
}

// A render is one go at one item, whose lock is held.
type render struct {
	*Reconciler
	rejectedCalls
	rec    records.Record // as it was at now
	now    time.Time
	policy item.Policy

	repo records.Repo // zero for an item of pager's own
	home int64        // the chat that a new card goes to
	live bool         // it has a card, in a chat that is still pager's
}

// with calls do with a showing of an item whose lock is held, unless the item is gone.
func (s *Reconciler) with(id item.ID, do func(*render) error) error {
	if err := s.canRecord(); err != nil {
		return err
	}
	sh, err := s.begin(id)
	if sh == nil || err != nil {
		return err
	}
	sh.rejectedCalls = s.takeDetour(id)
	if err = do(sh); mustWait(err) {
		s.keepDetour(id, sh.rejectedCalls)
	}
	return err
}

// begin reads an item. The showing is nil if the item is gone.
func (s *Reconciler) begin(id item.ID) (*render, error) {
	rec, err := s.Records.Load(id)
	if rec.Damaged {
		return nil, errors.Join(records.ErrDamaged, err)
	}
	if err != nil || rec.ID == "" {
		return nil, err
	}
	sh := &render{Reconciler: s, rec: rec, policy: s.Policy()}
	sh.now = sh.policy.Now()
	return sh, s.Records.View(func(tx *store.Tx) error {
		route := sh.policy.Chat
		if _, known, err := s.Records.ConfiguredChat(tx, sh.policy, rec.Routing.Chat); err != nil {
			return err
		} else if known {
			route = rec.Routing.Chat
		}
		home, homeErr := s.Records.Chat(tx, route)
		_, known, routeErr := s.Records.ConfiguredChat(tx, sh.policy, rec.Card.Chat)
		moved, movedErr := s.Records.Chat(tx, rec.Card.Chat)
		repo, repoErr := s.Records.Repo(tx, rec.Repo.ID)
		sh.home, sh.repo = home, repo
		sh.live = rec.Card.ID != 0 && known && moved == rec.Card.Chat
		return errors.Join(homeErr, routeErr, movedErr, repoErr)
	})
}

// card brings the item's card up to date. Follow-ups are left owed.
func (sh *render) card(ctx context.Context) error {
	if sh.rec.NeedsCard(sh.now) || sh.rerouted() {
		err := sh.send(ctx)
		if errors.Is(err, ErrPublic) {
			return sh.withhold(ctx)
		}
		return err
	}
	if sh.live {
		err := sh.edit(ctx)
		if !isOutOfReach(err) {
			return err
		}
		sh.live = !isGone(err)
	}
	if sh.rec.Card.ID != 0 && sh.needsButtons() {
		if err := sh.send(ctx); !errors.Is(err, ErrPublic) {
			return err
		}
		return sh.forgetWithheld(ctx)
	}
	return sh.forgetCard()
}

// needsButtons reports whether the item's card is worth making again once it is gone.
func (sh *render) needsButtons() bool {
	return sh.rec.Status(sh.now) != item.StatusSettled || sh.rec.ActivePrompt(sh.policy.Options, sh.now) != nil
}

func (sh *render) forgetCard() error {
	return sh.shown(func(rec *records.Record) {
		retireNotices(&rec.Card) // without a card, a change of privacy would not reach them
		rec.Card.Message = records.Message{}
	})
}

// withhold edits the old card of an item that may not have a new one. If the new
// one would have told of a new need, that is a failure: somebody is missing it.
func (sh *render) withhold(ctx context.Context) error {
	if !sh.live {
		return sh.failAsPublic(ctx)
	}
	c := sh.rec.Card
	missed := c.Settled || sh.rerouted() || sh.rec.Need(sh.now).NewsSince(c.Seen) == item.NewsAlarm
	err := sh.edit(ctx)
	if isOutOfReach(err) {
		return sh.forgetWithheld(ctx)
	}
	if err != nil || !missed {
		return err
	}
	return sh.oweCard(ctx)
}

// forgetWithheld forgets a card that is gone and may not be replaced. An open item
// is still owed one, since there is no blank card that could be drawn again.
func (sh *render) forgetWithheld(ctx context.Context) error {
	if err := sh.forgetCard(); err != nil || sh.rec.Status(sh.now) != item.StatusOpen {
		return err
	}
	return sh.oweCard(ctx)
}

// oweCard puts the item back in line, so that it gets a card once it may.
func (sh *render) oweCard(ctx context.Context) error {
	err := sh.amend(sh.rec.ID, func(rec *records.Record) {
		rec.Pending = &records.PendingRender{Priority: records.PriorityReturn, Since: sh.now}
	})
	if err != nil {
		return err
	}
	return sh.failAsPublic(ctx)
}

// failAsPublic returns [ErrPublic]. It deletes old messages and renames the topic first,
// which must not wait for a card that may never come.
func (sh *render) failAsPublic(ctx context.Context) error {
	rec, err := sh.Records.Load(sh.rec.ID)
	if err != nil {
		return err
	}
	for _, old := range rec.Card.Replaced {
		if err := sh.retire(ctx, old); err != nil {
			return err
		}
	}
	if err := sh.rename(ctx); err != nil {
		return err
	}
	return ErrPublic
}

// rerouted reports whether a rule now wants the open item in another chat or topic.
func (sh *render) rerouted() bool {
	c := sh.rec.Card
	return sh.live && (c.Chat != sh.home || c.RuleTopic != sh.rec.Routing.Topic) && sh.rec.Status(sh.now) == item.StatusOpen
}

// shown records the change to the card, and that the item has been shown.
func (sh *render) shown(change func(*records.Record)) error {
	topic, err := sh.misnamedTopic()
	return errors.Join(err, sh.record(func(tx *store.Tx) error {
		return sh.Records.MarkRendered(tx, sh.rec, sh.now, func(rec *records.Record) bool {
			change(rec)
			return len(rec.Card.Replaced) > 0 || topic.ID != 0
		})
	}))
}

// chat returns a chat to write to with the item's priority.
func (sh *render) chat(id int64) telegram.Chat { return sh.Telegram.Chat(id, sh.priority()) }

// priority keeps part of a chat's rate limit from what makes no sound.
func (sh *render) priority() telegram.Priority {
	needsCard := sh.rec.NeedsCard(sh.now)
	switch lag := sh.rec.Pending; {
	case needsCard && sh.rec.Need(sh.now).Urgent:
		return telegram.Urgent
	case lag != nil && lag.Priority <= records.PriorityPress:
		return telegram.Prompt
	case lag != nil && lag.Priority <= records.PriorityNew, needsCard && sh.rec.SoundOfNewCard(sh.circumstances()).Now:
		return telegram.Normal
	default:
		return telegram.Quiet
	}
}
