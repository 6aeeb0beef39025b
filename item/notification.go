package item

import "time"

// A Notification is an entry in its owner's inbox on GitHub that is about something which
// pager cannot read, such as a commit comment or an invitation. It gets a plain card.
type Notification struct {
	Stamp
	ID    string `json:"id"`
	Type  string `json:"type"` // GitHub's name for the type of its subject, such as "Commit"
	Why   string `json:"why"`  // GitHub's name for its reason, such as "mention"
	Title string `json:"title,omitempty"`
	URL   string `json:"url"`
	// Secret is set if it is about security. It then has no title, and stays out of public chats.
	Secret bool `json:"secret,omitempty"`
	// Ended is set once it has been marked as done on GitHub. Any later update opens it again.
	Ended Verb `json:"ended,omitempty"`
}

// Signal returns the signal that reports the notification.
func (n Notification) Signal(repo Repo) Signal {
	return Signal{Kind: KindNotification, Repo: repo, Facts: Facts{Notification: &n}}
}

// key is hashed into the item's id, so its spelling must never change.
func (n Notification) key(Repo) string                   { return n.ID }
func (n Notification) merge(o Notification) Notification { return latest(n, o) }
func (n Notification) url(Repo) string                   { return n.URL }

func (Notification) buttons(Item) []Offer         { return nil }
func (Notification) traits() Traits               { return Traits{} }
func (Notification) lookupKey(Repo) string        { return "" }
func (Notification) contradicts(Facts) bool       { return false }
func (Notification) wantsDetails(Kind, Need) bool { return false }

func (n Notification) gone(_ Repo, how Verb, now time.Time) Facts {
	n.Ended = how
	n.Seq = SeqRead(now)
	return Facts{Notification: &n}
}

func (n Notification) need(Item, time.Time) Need {
	if n.Ended != "" {
		return Need{Ended: true, Reason: Reason{Code: ReasonEnded, Verb: n.Ended}}
	}
	return Need{Open: true, Reason: Because(ReasonNotified), newest: n.version(), newestNews: NewsRequest}
}
