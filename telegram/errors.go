package telegram

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The failures that a caller can do something about, for [errors.Is].
// A refusal that matches none of them is not worth repeating.
var (
	// ErrFormatting: the markup was refused or the text is too long. Try [Message.Plain].
	ErrFormatting = errors.New("formatting refused")
	// ErrButtonURL: a button's URL was refused. Try without the buttons that have one.
	ErrButtonURL = errors.New("button URL refused")
	// ErrMessageGone: the message was deleted.
	ErrMessageGone = errors.New("message is gone")
	// ErrTopicGone: the topic was deleted.
	ErrTopicGone = errors.New("topic is gone")
	// ErrTopicClosed: the topic is closed and the bot may not write in it.
	ErrTopicClosed = errors.New("topic is closed")
	// ErrNoTopics: the chat has no topics, or the bot may not manage them.
	ErrNoTopics = errors.New("topics refused")
	// ErrNotForum: the case of ErrNoTopics in which topics are turned off.
	ErrNotForum = errors.New("the chat has no topics")
	// ErrNoReaction: the chat does not allow that reaction.
	ErrNoReaction = errors.New("reaction refused")
	// ErrCannotDelete: the message is 48 hours old, or not the bot's to delete.
	ErrCannotDelete = errors.New("message cannot be deleted")
	// ErrCannotEdit: the message is not this bot's, as after a change of bots.
	ErrCannotEdit = errors.New("message cannot be edited")
	// ErrChatRefused: the bot was kicked or blocked, may not write, or the chat is unknown.
	ErrChatRefused = errors.New("chat refuses the bot")
	// ErrUnauthorized: the token is wrong or revoked.
	ErrUnauthorized = errors.New("token refused")
	// ErrConflict: another process polls for this bot, or a webhook is set.
	ErrConflict = errors.New("updates go elsewhere")
	// ErrUnavailable: a network error, a timeout, a 5xx or a reply that is not
	// the Bot API's. The call may or may not have happened. What the HTTP
	// transport returned is still there for [errors.Is] and [errors.As].
	ErrUnavailable = errors.New("no answer from Telegram")

	errNotModified = errors.New("not modified")
)

// Error is Telegram's refusal of a call, or a 5xx.
type Error struct {
	Code        int    // the HTTP status
	Description string // may quote the message: show Error() instead
	MigrateTo   int64  // the chat's new id, if the group became a supergroup
}

// MovedTo returns a group's new id if err says that it has become a supergroup, or else 0.
func MovedTo(err error) int64 {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.MigrateTo
	}
	return 0
}

// quotation matches where a description repeats what was sent: tags in double
// quotes, URLs in single quotes or bare. It is greedy because what is quoted
// may itself hold quotes.
var quotation = regexp.MustCompile(`(?s)".*"|\B'.*'\B|\w+://\S+`)

// Error returns Telegram's answer without the parts that quote our text or URLs.
func (e *Error) Error() string {
	if e.Description == "" {
		return fmt.Sprintf("error %d", e.Code)
	}
	return Cut(clean(quotation.ReplaceAllString(e.Description, ellipsis)), 300)
}

// Is reports whether target is the sentinel for this answer, or one that covers it.
func (e *Error) Is(target error) bool {
	sentinel := e.sentinel()
	if target == ErrNoTopics && sentinel == ErrNotForum {
		return true
	}
	return target == sentinel
}

func (e *Error) sentinel() error {
	switch {
	case e.Code >= http.StatusInternalServerError:
		return ErrUnavailable
	case e.Code == http.StatusUnauthorized:
		return ErrUnauthorized
	case e.Code == http.StatusNotFound && e.Description == "Not Found": // the token is malformed
		return ErrUnauthorized
	case e.Code == http.StatusForbidden:
		return ErrChatRefused
	case e.Code == http.StatusConflict:
		return ErrConflict
	}
	answer := strings.ToLower(e.Error())
	for _, d := range descriptions {
		if slices.ContainsFunc(d.phrases, func(p string) bool { return strings.Contains(answer, p) }) {
			return d.sentinel
		}
	}
	return nil
}

// descriptions has the phrases that identify each kind of 400. Telegram gives no finer code.
var descriptions = []struct {
	sentinel error
	phrases  []string
}{
	{sentinel: errNotModified, phrases: []string{"message is not modified", "topic_not_modified"}},
	{sentinel: ErrFormatting, phrases: []string{
		"can't parse entities", "text must be encoded",
		"message is too long", "text is too long", "message_too_long", "entities_too_long",
	}},
	{sentinel: ErrButtonURL, phrases: []string{"button url", "button_url_invalid", "reply markup is too long"}},
	{sentinel: ErrMessageGone, phrases: []string{
		"to edit not found", "to delete not found", "to react not found", "message_id_invalid",
	}},
	{sentinel: ErrTopicGone, phrases: []string{"message thread not found", "topic_id_invalid", "topic_deleted"}},
	{sentinel: ErrTopicClosed, phrases: []string{"topic_closed"}},
	{sentinel: ErrNoTopics, phrases: []string{
		"rights to create a topic", "rights to edit the topic", "forum_create_forbidden",
	}},
	{sentinel: ErrNotForum, phrases: []string{"not a forum", "not a supergroup forum"}},
	{sentinel: ErrNoReaction, phrases: []string{"reaction_invalid"}},
	{sentinel: ErrCannotDelete, phrases: []string{"message can't be deleted"}},
	{sentinel: ErrCannotEdit, phrases: []string{"message can't be edited", "no text in the message to edit"}},
	{sentinel: ErrChatRefused, phrases: []string{"chat not found", "rights to send", "chat_write_forbidden"}},
}

// LimitError says that a call did not happen because of a rate limit, the
// client's own or Telegram's. It is a reason to wait, not a failure.
type LimitError struct {
	Until time.Time // when to try again; other writes may take the free slot first
}

func (e *LimitError) Error() string {
	return "rate limited until " + e.Until.UTC().Format(time.RFC3339)
}

// floodWait returns the error for a 429. It keeps retry_after between a second and a day.
func floodWait(seconds int) *LimitError {
	const day = 24 * 60 * 60
	return &LimitError{Until: time.Now().Add(time.Duration(min(max(seconds, 1), day)) * time.Second)}
}

// noAnswerError is an [ErrUnavailable] whose text is free of the token. Its cause may not be.
type noAnswerError struct {
	text  string
	cause error
}

func (e *noAnswerError) Error() string   { return ErrUnavailable.Error() + ": " + e.text }
func (e *noAnswerError) Unwrap() []error { return []error{ErrUnavailable, e.cause} }
