package show

import (
	"errors"
	"net/http"

	"github.com/pager/pager/records"
	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// ErrPublic means that an item needs a person, and its chat may not be told of it.
var ErrPublic = errors.New("the chat is public, so private repositories and security matters are not shown in it; " +
	"make it private, or send them elsewhere with a rule")

var (
	// errCannotRecord stops all rendering while the store cannot write.
	errCannotRecord = errors.New("nothing is sent while the store cannot record it")
	// errNoTopic sends one card to the main view, in a chat that does have topics.
	errNoTopic = errors.New("no topic can be had")
	errPanic   = errors.New("pager panicked")
)

// mustWait reports whether nothing failed, but the work has to be done later.
func mustWait(err error) bool {
	_, limited := errors.AsType[*telegram.LimitError](err)
	return limited || errors.Is(err, schedule.ErrNotNow) || errors.Is(err, errCannotRecord) || errors.Is(err, errStopping)
}

// mayPass reports whether a call had to wait or got no answer, so that a later one may work.
func mayPass(err error) bool { return mustWait(err) || errors.Is(err, telegram.ErrUnavailable) }

// isPermanent reports whether the trouble is with this item, so that trying again at once cannot help.
func isPermanent(err error) bool {
	return isBadRequest(err) || errors.Is(err, ErrPublic) || errors.Is(err, errPanic) || errors.Is(err, records.ErrDamaged)
}

// isBadRequest reports whether Telegram objects to the call itself, rather than to
// the bot or the chat.
func isBadRequest(err error) bool {
	refusal, ok := errors.AsType[*telegram.Error](err)
	return ok && refusal.Code == http.StatusBadRequest && !errors.Is(err, telegram.ErrChatRefused)
}

// IsRefusal reports whether Telegram objects to a call or its chat, so that repeating it cannot help.
func IsRefusal(err error) bool {
	return telegram.MovedTo(err) == 0 && (isBadRequest(err) || errors.Is(err, telegram.ErrChatRefused))
}

// isTopicUnusable reports whether a topic takes no messages, although the main view may.
func isTopicUnusable(err error) bool {
	return errors.Is(err, telegram.ErrTopicGone) || errors.Is(err, telegram.ErrTopicClosed)
}

// isGone reports whether a message is no longer in the chat.
func isGone(err error) bool {
	return errors.Is(err, telegram.ErrMessageGone) || telegram.MovedTo(err) != 0
}

// isOutOfReach reports whether a message is gone, or may be there but can no
// longer be changed or replied to.
func isOutOfReach(err error) bool {
	return isGone(err) || isTopicUnusable(err) || errors.Is(err, telegram.ErrCannotEdit)
}
