package poll

import (
	"slices"

	"github.com/pager/pager/records"
)

// Health is what is known about pager's reads of GitHub.
type Health struct {
	Polling   bool     // some repository is being polled
	Searching bool     // the first search for repositories to poll has not ended
	Foreign   bool     // the settings name a repository that is other people's
	Notes     []string // what the credential cannot see, and what is not being polled
	// Unreadable leaves out the repositories that are known to be deleted.
	Unreadable []records.Unreadable
}

// Health reads the records, and makes no call to GitHub.
func (p *Poller) Health() (Health, error) {
	watched, err := p.cfg.Records.ExistingWatchedRepos(p.cfg.Policy())
	if err != nil {
		return Health{}, err
	}
	unreadable, err := records.Read(p.cfg.Records, p.cfg.Records.AllUnreadable)
	if err != nil {
		return Health{}, err
	}
	foreign, err := p.cfg.Records.ForeignRepos(p.cfg.Policy())
	if err != nil {
		return Health{}, err
	}
	return Health{
		Foreign:    len(foreign) > 0,
		Polling:    p.pollingIsOn() && len(watched) > 0,
		Searching:  p.pollingIsOn() && p.searches.isEmpty(),
		Notes:      slices.Concat(p.searches.notes(), p.failures.notes(), p.hinter.notes()),
		Unreadable: slices.DeleteFunc(unreadable, func(u records.Unreadable) bool { return u.Deleted }),
	}, nil
}
