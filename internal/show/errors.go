package show

import (
	"errors"
	"net/http"

	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// mustWait reports whether nothing failed, but the work has to be done later.
func mustWait(err error) bool {
	_, limited := errors.AsType[*telegram.LimitError](err)
	return limited || errors.Is(err, schedule.ErrNotNow) || errors.Is(err, errCannotRecord)
}

// isRefusal reports whether Telegram objects to the call itself, rather than to
// the bot or the chat.
func isRefusal(err error) bool {
	refusal, ok := errors.AsType[*telegram.Error](err)
	return ok && refusal.Code == http.StatusBadRequest && !errors.Is(err, telegram.ErrChatRefused)
}

// isGone reports whether a message is no longer in the chat.
func isGone(err error) bool {
	return errors.Is(err, telegram.ErrMessageGone) || telegram.MovedTo(err) != 0
}

// isOutOfReach reports whether a message is gone, or may be there but can no
// longer be changed or replied to.
func isOutOfReach(err error) bool {
	return isGone(err) || errors.Is(err, telegram.ErrCannotEdit) ||
		errors.Is(err, telegram.ErrTopicGone) || errors.Is(err, telegram.ErrTopicClosed)
}
