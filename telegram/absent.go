package telegram

import (
	"context"
	"errors"
	"net/http"
	"strings"
)

// LacksMember reports whether a user is sure not to be in the chat. Telegram refuses to answer
// for one who never was. That is taken as proof only if the bot is an admin.
func (c Chat) LacksMember(ctx context.Context, user int64) (bool, error) {
	member, err := c.HasMember(ctx, user)
	refusal, refused := errors.AsType[*Error](err)
	if refused && refusal.Code == http.StatusBadRequest && strings.Contains(refusal.Description, "member not found") {
		if rights, rightsErr := c.Rights(ctx); rightsErr == nil && rights.Admin {
			return true, nil
		}
	}
	return err == nil && !member, err
}
