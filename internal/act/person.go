package act

import (
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// maxNameLength is how many characters of a person's name are stored.
const maxNameLength = 60

// storedUser returns a Telegram user in the form that records hold.
func storedUser(u telegram.User) item.User {
	return item.User{ID: u.ID, Name: telegram.Cut(u.Name, maxNameLength)}
}

// hasTokenFor reports whether a person has a GitHub token that may be used for a button.
func (a *Actor) hasTokenFor(telegramID int64, button item.Button) bool {
	_, own := a.Credential(telegramID)
	switch button.Token() {
	case item.AnyToken:
		return true
	case item.MergeToken:
		isSoleUser := len(a.Policy().Team) == 1
		return own || a.SharedMerge || isSoleUser
	default:
		return own
	}
}

// clientFor returns the GitHub client with which a person acts on an item.
func (a *Actor) clientFor(telegramID int64, it item.Item) (*github.Client, error) {
	client, own := a.Credential(telegramID)
	if it.IsOwned() && !own { // such an item is touched with no other token than its owner's
		return nil, refuse(item.ReasonTokenRemoved)
	}
	return client, nil
}

// githubLogin returns a person's login on GitHub, or "" if the settings give none.
func (a *Actor) githubLogin(telegramID int64) string {
	person, _ := a.Policy().Team.FindByTelegramID(telegramID)
	return person.GitHub
}
