package show

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

const (
	// chatInfoLifetime is how long Telegram's answer about a chat is trusted. It is also
	// how soon pager tries topics again in a chat that refused them.
	chatInfoLifetime = 10 * time.Minute
	// confirmedLifetime is how long the answer is trusted for sending something private.
	confirmedLifetime = time.Second
)

// A chatInfo is what pager last learned about a chat.
type chatInfo struct {
	id        int64
	public    bool
	hasTopics bool
	fetched   time.Time
}

func (c chatInfo) audience() Audience { return Audience{chat: c.id, public: c.public} }

// A chatCache saves asking Telegram about a chat before every message.
type chatCache struct {
	mu    sync.Mutex
	known map[int64]chatInfo
}

// get returns what is known of a chat, however old. Until Telegram
// has said otherwise, a chat is taken to be public and to have topics.
func (c *chatCache) get(chat int64) chatInfo {
	c.mu.Lock()
	defer c.mu.Unlock()
	if info, found := c.known[chat]; found {
		return info
	}
	return chatInfo{id: chat, public: true, hasTopics: true}
}

func (c *chatCache) put(chat int64, info chatInfo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.known[chat] = info
}

// chatInfo returns what is known of a chat. It asks Telegram if that is old.
func (r *Reconciler) chatInfo(ctx context.Context, chat int64) (chatInfo, error) {
	info := r.chats.get(chat)
	if time.Since(info.fetched) < chatInfoLifetime {
		return info, nil
	}
	return r.fetchChatInfo(ctx, chat)
}

// confirmedChatInfo is chatInfo for a new message that may hold something private. Telegram
// sends no update when a group turns public, so it asks whether a private group still is private.
func (r *Reconciler) confirmedChatInfo(ctx context.Context, chat int64) (chatInfo, error) {
	info := r.chats.get(chat)
	isPrivateGroup := chat < 0 && !info.public
	if isPrivateGroup && time.Since(info.fetched) >= confirmedLifetime {
		return r.fetchChatInfo(ctx, chat)
	}
	return r.chatInfo(ctx, chat)
}

// CheckChat asks Telegram about a chat, so that a change of its privacy is noticed
// even while nothing is sent there.
func (r *Reconciler) CheckChat(ctx context.Context, chat int64) error {
	info, err := r.fetchChatInfo(ctx, chat)
	if err != nil || !info.public {
		return err
	}
	if err := r.removePrivateLists(ctx, chat); err != nil {
		r.log.Warn("A list that names something private is still in a public chat", "chat", chat, "error", err)
	}
	return nil
}

// fetchChatInfo asks Telegram about a chat, keeps the answer, and acts on a change of privacy.
func (r *Reconciler) fetchChatInfo(ctx context.Context, chat int64) (chatInfo, error) {
	answer, err := r.telegram.Chat(chat, telegram.PriorityNormal).Info(ctx)
	if err != nil {
		return chatInfo{}, err
	}
	info := chatInfo{id: chat, public: answer.Public, hasTopics: answer.Topics, fetched: time.Now()}
	r.chats.put(chat, info)
	return info, r.followPrivacy(chat, info.public)
}

// followPrivacy has a chat's private cards blanked if it has become public, and
// shown again if it has become private.
func (r *Reconciler) followPrivacy(chat int64, public bool) error {
	key := fmt.Sprint("public chat ", chat)
	stored, err := records.Read(r.records, func(tx *store.Tx) (string, error) { return r.records.Value(tx, key) })
	if err != nil {
		return err
	}
	wasPublic := stored == "true"
	if public == wasPublic {
		return nil
	}
	if err := r.records.RedrawPrivate(chat); err != nil {
		return err
	}
	return r.records.Update(func(tx *store.Tx) error { return r.records.SetValue(tx, key, strconv.FormatBool(public)) })
}
