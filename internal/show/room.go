package show

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// A room is what pager last learned about a chat.
type room struct {
	telegram.ChatInfo
	until time.Time
}

// roomMemory is how long that is trusted, and so how soon refused topics are
// tried again.
const roomMemory = 10 * time.Minute

var errPublic = errors.New("the chat is public, so private repositories and security matters are not shown in it; " +
	"make it private, or send them elsewhere with a rule")

// enter returns a chat's room, or errPublic if the item must stay out of it.
func (sh *showing) enter(ctx context.Context, chat int64) (room, error) {
	r, err := sh.room(ctx, chat)
	if err == nil && r.Public && sh.rec.Confidential() {
		return r, errPublic
	}
	return r, err
}

// fitFor returns the item as a room may see it.
func (sh *showing) fitFor(r room) item.Item {
	it := sh.rec.Item
	if r.Public && it.Storm != nil {
		it.Storm = it.Storm.Public()
	}
	return it
}

// IsPublic reports whether anyone can read a chat.
func (s *Shower) IsPublic(ctx context.Context, chat int64) (bool, error) {
	r, err := s.room(ctx, chat)
	return r.Public, err
}

func (s *Shower) room(ctx context.Context, chat int64) (room, error) {
	s.mu.Lock()
	r := s.rooms[chat]
	s.mu.Unlock()
	if r.until.After(time.Now()) {
		return r, nil
	}
	info, err := s.Telegram.Chat(chat, telegram.Normal).Info(ctx)
	if err != nil {
		return room{}, err
	}
	r = room{info, time.Now().Add(roomMemory)}
	s.remember(chat, r)
	return r, nil
}

func (s *Shower) remember(chat int64, r room) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rooms[chat] = r
}
