package item

import (
	"maps"
	"slices"
)

// Confidential reports whether any part of the item must stay out of a public
// chat. It is false for a storm summary, which [Item.Public] trims instead.
func (it Item) Confidential() bool {
	if it.Dependency != nil {
		return slices.ContainsFunc(it.Dependency.All(), UpdatePull.private)
	}
	secretNotification := it.Notification != nil && it.Notification.Secret
	return it.Repo.Private || it.Kind.IsSecret() || secretNotification
}

// DependsOnAudience reports whether the item's card may differ between a public chat
// and a private one.
func (it Item) DependsOnAudience() bool {
	return it.Confidential() || it.Dependency != nil || it.Kind.IsOwn()
}

// Public returns the part of the item that anyone may see, and whether there is one.
func (it Item) Public() (Item, bool) {
	switch {
	case it.Dependency != nil:
		it.Dependency = it.Dependency.public()
		if len(it.Dependency.Pulls) == 0 {
			return Item{}, false
		}
		it.Repo = it.Dependency.First().Repo
	case it.Storm != nil:
		it.Storm = it.Storm.Public()
	case it.Confidential():
		return Item{}, false
	case it.Trouble != nil:
		it.Trouble = it.Trouble.Public()
	}
	return it, true
}

// ShownIn returns the item with a note of whether its card is in a public chat,
// so that its buttons act only on what that card shows.
func (it Item) ShownIn(publicChat bool) Item {
	if it.Dependency != nil {
		update := *it.Dependency
		update.PublicOnly = publicChat
		it.Dependency = &update
	}
	return it
}

func (p UpdatePull) private() bool { return p.Repo.Private }

// public returns the update without its pull requests in private repositories.
func (d Dependency) public() *Dependency {
	for _, pull := range d.Open() {
		if pull.private() {
			d.hidden = append(d.hidden, pull.Key())
		}
	}
	d.Pulls = maps.Clone(d.Pulls)
	maps.DeleteFunc(d.Pulls, func(_ string, pull UpdatePull) bool { return pull.private() })
	return &d
}

// RepoIDs returns the repositories that the item is about.
func (it Item) RepoIDs() []int64 {
	var ids []int64
	if it.Repo.ID != 0 {
		ids = append(ids, it.Repo.ID)
	}
	if it.Dependency != nil {
		for _, pull := range it.Dependency.All() {
			ids = append(ids, pull.Repo.ID)
		}
	}
	return ids
}
