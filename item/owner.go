package item

import (
	"fmt"
	"slices"
	"strings"
)

// This file has the rules for items from repositories that pager does not watch. pager
// learns of those by following one person, with a token that may see what others may not.

// An Owner is the person whose token an item is read with. The item is theirs alone:
// two people who are asked in the same thread get an item each.
type Owner struct {
	Telegram int64  `json:"telegram"`
	Login    string `json:"login,omitempty"`     // in lower case
	CanWrite bool   `json:"can_write,omitempty"` // in the item's repository
}

// IsOwned reports whether the item has an [Owner].
func (s Subject) IsOwned() bool { return s.Owner.Telegram != 0 }

// IsPersonal reports whether the item may be shown only in its owner's private chat.
func (it Item) IsPersonal() bool { return it.IsOwned() && (!it.Routing.Shared || it.Repo.Private) }

// MayPress reports whether one of the team, given by Telegram id, may act on the item.
func (s Subject) MayPress(person int64) bool { return !s.IsOwned() || s.Owner.Telegram == person }

// ShowsToAdmin reports whether the dashboard and the command line may show what has an owner,
// or has none if that is zero. In a team they may not, since anyone could be reading them.
func (p Policy) ShowsToAdmin(owner Owner) bool { return owner.Telegram == 0 || p.isSoleUser(owner) }

func (p Policy) isSoleUser(owner Owner) bool {
	return len(p.Team) == 1 && p.Team[0].Telegram == owner.Telegram
}

// ReasonForAll returns why an action failed as the audit log, the runs and the log may have it.
// For a personal item, that is without GitHub's own words.
func (it Item) ReasonForAll(reason Reason) Reason {
	if it.IsPersonal() && reason.Text != "" {
		return Because(ReasonOnOwnersCard)
	}
	return reason
}

// OwnedBy returns the signal as one about the owner's own item.
func (s Signal) OwnedBy(owner Owner) Signal {
	s.Owner = owner
	return s
}

// ThreadID returns the id of the owner's item about an issue or a pull request.
func (o Owner) ThreadID(kind Kind, repo int64, number int) ID {
	return newID(kind, Thread{Number: number}.key(Repo{ID: repo})+o.keySuffix())
}

// IsOwnersOpenPull reports whether the item is an open pull request of its owner's.
func (it Item) IsOwnersOpenPull() bool {
	return it.Kind == KindPull && it.IsAuthor(it.Owner.Login) && it.Thread.Header.Ended == ""
}

// keySuffix tells an owner's item from anyone else's about the same subject. It is hashed
// into the item's id, so its spelling must never change.
func (o Owner) keySuffix() string {
	if o.Telegram == 0 {
		return ""
	}
	return fmt.Sprint(" of ", o.Telegram)
}

// team returns a team of the owner alone, who is also in the given GitHub teams.
func (o Owner) team(all Team, githubTeams ...string) Team {
	person, _ := all.FindByTelegramID(o.Telegram)
	person.Telegram = o.Telegram
	person.GitHub = o.Login
	person.Teams = slices.Concat(person.Teams, githubTeams)
	return Team{person}
}

// routeOwned returns the routing of an item that has an owner. The rules set its level. It goes
// to the owner's private chat whatever they say, unless it is a sole user's and is no secret.
func (p Policy) routeOwned(it Item, byRules Routing) Routing {
	routing := byRules
	routing.Explicit = false // only what asks for the owner is theirs
	routing.Shared = p.isSoleUser(it.Owner) && !it.Confidential()
	if !routing.Shared {
		routing.Chat = it.Owner.Telegram
		routing.Topic = 0
	}
	if routing.Chat == p.Chat {
		routing.Chat = 0
	}
	return routing
}

// ownerMayUse reports whether GitHub lets the item's owner do what a button does.
func (it Item) ownerMayUse(b Button) bool {
	switch {
	case !b.Writes(), b == Reply:
		return true
	case b.IsJob(): // others can read the control repository, and it has another token
		return false
	case b == Approve, b == RequestChanges:
		return !it.IsAuthor(it.Owner.Login)
	case b == Close:
		return it.Owner.CanWrite || it.IsAuthor(it.Owner.Login)
	default:
		return it.Owner.CanWrite
	}
}

// OwnerOf returns a person as the owner of items.
func OwnerOf(p Person) Owner { return Owner{Telegram: p.Telegram, Login: strings.ToLower(p.GitHub)} }
