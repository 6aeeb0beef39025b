package github

import (
	"time"

	"github.com/pager/pager/item"
)

// A Priority says how soon a poll is needed.
type Priority int

// The priorities, from the lowest.
const (
	PrioritySweep   Priority = iota // nothing says that the feed has changed
	PrioritySoon                    // it may hold something, which can wait for some minutes
	PriorityRoutine                 // it is polled in each period, in case it has news
	PriorityNews                    // a hint says that it has news, or is about to
)

func (p Priority) pace() pace {
	switch p {
	case PriorityNews:
		return readingNews
	case PriorityRoutine:
		return polling
	default:
		return sweeping
	}
}

// A reserve is the share of the hourly limit that some kind of read leaves for more pressing
// ones. It shrinks evenly through the hour, since less can then be needed before the reset.
type reserve struct{ atStart, atEnd float64 }

// reserves returns the reserve within which reads at this pace go slowly, and the one within
// which they fail. The second is kept for buttons.
func (p pace) reserves() (slow, stop reserve) {
	if p == readingNews { // few of these calls are in vain
		return reserve{atStart: 0.2, atEnd: 0.1}, reserve{atStart: 0.1, atEnd: 0.1}
	}
	return reserve{atStart: 0.5, atEnd: 0.25}, reserve{atStart: 0.25, atEnd: 0.25}
}

// HasRoom reports whether a poll in a repository can begin now, and still leave enough
// of the hourly limit for the polls with a higher priority. It makes no call.
//
// Of 5,000 calls, the sweep may use 100 at once and 3,400 more through the hour.
// [PrioritySoon] may use 2,500 at once, and 1,000 more.
func (c *Client) HasRoom(repo item.Repo, priority Priority) bool {
	cred := c.credential
	if c.IsApp() {
		installed := c.app.recall(repoPath(repo))
		if installed == nil {
			return true
		}
		cred = installed.credential
	}
	q := cred.quotaNow(request{})
	now := time.Now()
	switch priority {
	case PrioritySweep:
		return !q.isLimited(now) && q.exceeds(reserve{atStart: 0.98, atEnd: 0.3}, now)
	case PrioritySoon:
		return !q.isLimited(now) && q.exceeds(reserve{atStart: 0.5, atEnd: 0.3}, now)
	default:
		return true
	}
}

// quotaNow returns a copy of the quota that a request counts against.
func (c *credential) quotaNow(r request) quota {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *c.quotaFor(r)
}

func (q quota) isLimited(now time.Time) bool {
	return q.lastLimit != nil && q.lastLimit.RetryAt.After(now)
}

// exceeds reports whether more calls remain than a reserve holds back.
func (q quota) exceeds(r reserve, now time.Time) bool {
	hourLeft := min(q.hourly.Reset.Sub(now).Hours(), 1)
	if hourLeft <= 0 {
		return true
	}
	share := r.atEnd + (r.atStart-r.atEnd)*hourLeft
	return float64(q.hourly.Remaining) > share*float64(q.hourly.Limit)
}
