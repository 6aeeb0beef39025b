package item

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Dependency is one update of one package, in every repository where a bot
// has proposed it.
type Dependency struct {
	// Group is shared by the pull requests that belong on one card.
	Group string `json:"group"`
	// Variant splits a group into several items, when rules route its repositories differently.
	// It is "" for the pull requests that match no rule.
	Variant string                `json:"variant,omitempty"`
	Pulls   map[string]UpdatePull `json:"pulls"` // by [UpdatePull.Key]
	// PublicOnly is set while its card is in a public chat, and so lists no pull
	// request of a private repository.
	PublicOnly bool `json:"public_only,omitempty"`

	hidden []string // the keys of the open pull requests that [Item.Public] has left out
}

// An UpdatePull is one pull request of a dependency update.
type UpdatePull struct {
	Stamp
	Repo   Repo   `json:"repo"`
	Number int    `json:"number"`
	Name   string `json:"name"` // the package and its new version
	Bot    string `json:"bot"`
	Head   string `json:"head"`
	Base   string `json:"base"`
	URL    string `json:"url"`
	Ended  Verb   `json:"ended,omitempty"`

	// ByRenovate is set if its text shows that Renovate opened it, whatever the bot's login.
	ByRenovate bool          `json:"by_renovate,omitempty"`
	Change     VersionChange `json:"change,omitzero"`
	Checks     UpdateChecks  `json:"checks,omitzero"`
}

// A VersionChange is what an update does. Its versions are empty if they are not known, or
// differ between its packages.
type VersionChange struct {
	From     string     `json:"from,omitempty"`
	To       string     `json:"to,omitempty"`
	Size     UpdateSize `json:"size,omitempty"`
	Security bool       `json:"security,omitempty"` // it fixes a vulnerability
}

func (p UpdatePull) merge(o UpdatePull) UpdatePull {
	checks := latest(p.Checks, o.Checks)
	p.Checks, o.Checks = checks, checks
	return latest(p, o)
}

// hostedUpdaters are the Apps that GitHub and Renovate's makers run.
var hostedUpdaters = []string{"dependabot[bot]", "renovate[bot]"}

// isUpdater reports whether the actor is a bot whose pull requests are dependency updates.
func (a Actor) isUpdater() bool {
	isRenovateApp := strings.HasSuffix(a.Login, "[bot]") && strings.Contains(strings.ToLower(a.Login), "renovate")
	return a.Updater || isRenovateApp || slices.Contains(hostedUpdaters, a.Login)
}

// IsUpdater reports whether a login is that of such a bot.
func (p Policy) IsUpdater(login string) bool { return p.Identify(Actor{Login: login}).isUpdater() }

// TrustsUpdater reports whether a bot's pull requests may be merged unread. Anyone can name
// an App after Renovate, so it must be a hosted one, or be named in the settings.
func (p Policy) TrustsUpdater(login string) bool {
	return slices.Contains(hostedUpdaters, login) || p.Identify(Actor{Login: login}).Updater
}

// IsUpdatersPull reports whether the item is a pull request by such a bot.
func (s Subject) IsUpdatersPull() bool {
	return s.Kind == KindPull && s.Thread.Header.Author.isUpdater()
}

// listedPulls is as many as a card shows, and so as many as Merge covers.
const listedPulls = 15

// Key tells the pull request from the update's others. It is stored and is part of seals,
// so its spelling must never change.
func (p UpdatePull) Key() string { return fmt.Sprintf("%d#%d", p.Repo.ID, p.Number) }

// key is hashed into the item's id, so its spelling must never change.
func (d Dependency) key(Repo) string { return strings.ToLower(d.Group) + "\x00" + d.Variant }

// lookupKey is shared by all the variants of the update's group.
func (d Dependency) lookupKey(Repo) string {
	return string(newID(KindDependency, strings.ToLower(d.Group)))
}

// Leaving returns the update with its open pull requests marked as moved. Merging that
// into another variant of the group takes them off that variant's card.
func (d Dependency) Leaving() *Dependency {
	d.Pulls = maps.Clone(d.Pulls)
	for _, pull := range d.Open() {
		pull.Ended = Moved
		pull.Seq = max(pull.Seq, SeqEnd)
		d.Pulls[pull.Key()] = pull
	}
	return &d
}

func (d Dependency) merge(o Dependency) Dependency {
	return Dependency{
		Group:      max(d.Group, o.Group), // they can differ in letter case
		Variant:    d.Variant,
		PublicOnly: d.PublicOnly,
		Pulls:      mergeMaps(d.Pulls, o.Pulls, UpdatePull.merge),
	}
}

func (d Dependency) contradicts(f Facts) bool {
	for key, arrived := range f.Dependency.Pulls {
		stored, known := d.Pulls[key]
		differs := stored.Ended != arrived.Ended || stored.Head != arrived.Head
		if known && differs && stored.ties(arrived.Stamp) {
			return true
		}
	}
	return false
}

// All returns every pull request, by repository and number.
func (d Dependency) All() []UpdatePull {
	return slices.SortedFunc(maps.Values(d.Pulls), func(a, b UpdatePull) int {
		return cmp.Or(cmp.Compare(a.Repo.Name, b.Repo.Name), a.Number-b.Number)
	})
}

// Open returns the pull requests that are open.
func (d Dependency) Open() []UpdatePull {
	return slices.DeleteFunc(d.All(), func(pull UpdatePull) bool { return pull.Ended != "" })
}

// Listed returns the open pull requests that the card shows by name.
func (d Dependency) Listed() []UpdatePull {
	open := d.Open()
	if d.PublicOnly {
		open = slices.DeleteFunc(open, UpdatePull.private)
	}
	return open[:min(len(open), listedPulls)]
}

// First returns the pull request that stands for the update: the first open one, if any is.
func (d Dependency) First() UpdatePull { return append(d.Open(), d.All()...)[0] }

func (d Dependency) url(Repo) string { return d.First().URL }

func (d Dependency) traits() Traits { return Traits{Author: d.First().Bot, Bot: true} }

func (Dependency) wantsDetails(Kind, Need) bool { return false }

func (d Dependency) gone(repo Repo, how Verb, now time.Time) Facts {
	d.Pulls = maps.Clone(d.Pulls)
	for _, pull := range d.Open() {
		if pull.Repo.ID == repo.ID {
			pull.Ended = how
			pull.Seq = SeqRead(now)
			d.Pulls[pull.Key()] = pull
		}
	}
	return Facts{Dependency: &d}
}

// need builds the keys of parts, whose spelling must never change: see [part].
func (d Dependency) need(Item, time.Time) Need {
	need := Need{Ended: true, Reason: Because(ReasonUpdateEnded)}
	open := d.Open()
	if len(open) > 0 {
		need = Need{Open: true, Silent: true, Reason: Because(ReasonOpenUpdate)}
	}
	for _, pull := range open {
		need.addPart(pull.Key(), NewsMinor)
	}
	// Done must have the same seal on the public card as on the whole item.
	for _, key := range d.hidden {
		need.addPart(key, NewsMinor)
	}
	return need
}

// buttons builds what goes into seals, whose spelling must never change: see [Offer].
func (d Dependency) buttons(Item) []Offer {
	merge := Offer{Button: MergeUpdate}
	for _, pull := range d.Listed() {
		merge.pin += fmt.Sprintln(pull.Key(), pull.Head, pull.Base)
	}
	return []Offer{merge}
}
