package show

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A room is what pager last learned about a chat.
type room struct {
	telegram.ChatInfo
	read time.Time
}

// roomMemory is how long that is trusted, and so how soon refused topics are
// tried again.
const roomMemory = 10 * time.Minute

func (r room) audience() Audience { return Audience{public: r.Public} }

// room returns what is known of a chat, and asks Telegram if that is old.
func (s *Reconciler) room(ctx context.Context, chat int64) (room, error) {
	if r, known := s.lastRoom(chat); known && time.Since(r.read) < roomMemory {
		return r, nil
	}
	return s.readRoom(ctx, chat)
}

// confirmedRoom is [Reconciler.room] for a new message that may hold something private.
// Telegram sends no update when a group turns public, so it is asked first.
func (s *Reconciler) confirmedRoom(ctx context.Context, chat int64) (room, error) {
	r, known := s.lastRoom(chat)
	isGroup := chat < 0
	if known && isGroup && !r.Public && time.Since(r.read) >= time.Second {
		return s.readRoom(ctx, chat)
	}
	return s.room(ctx, chat)
}

func (s *Reconciler) readRoom(ctx context.Context, chat int64) (room, error) {
	info, err := s.Telegram.Chat(chat, telegram.Normal).Info(ctx)
	if err != nil {
		return room{}, err
	}
	r := room{ChatInfo: info, read: time.Now()}
	s.remember(chat, r)
	return r, s.followPrivacy(chat, r.Public)
}

// lastRoom makes no call. Until Telegram has said otherwise, a chat is taken to
// be public and to have topics.
func (s *Reconciler) lastRoom(chat int64) (r room, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, known = s.rooms[chat]
	if !known {
		r.Public, r.Topics = true, true
	}
	return r, known
}

func (s *Reconciler) remember(chat int64, r room) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rooms[chat] = r
}

// CheckChat asks Telegram about a chat, so that a change of its privacy is noticed
// even while nothing is sent there.
func (s *Reconciler) CheckChat(ctx context.Context, chat int64) error {
	_, err := s.readRoom(ctx, chat)
	return err
}

// followPrivacy has a chat's private cards blanked if it has become public, and
// shown again if it has become private.
func (s *Reconciler) followPrivacy(chat int64, public bool) error {
	name := fmt.Sprint("public chat ", chat)
	stored, err := records.Read(s.Records, func(tx *store.Tx) (string, error) { return s.Records.Value(tx, name) })
	wasPublic := stored == "true"
	if err != nil || public == wasPublic {
		return err
	}
	if err := s.Records.RedrawPrivate(chat); err != nil {
		return err
	}
	return s.Records.Update(func(tx *store.Tx) error { return s.Records.SetValue(tx, name, strconv.FormatBool(public)) })
}
