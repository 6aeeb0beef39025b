package item

import (
	"maps"
	"strings"
)

// A Repo is a repository as it was at one time. Only its ID never changes.
type Repo struct {
	Stamp
	ID      int64  `json:"id"`
	Name    string `json:"name"` // owner/name
	URL     string `json:"url"`
	Private bool   `json:"private,omitempty"`
}

// Merge returns the newer of two states of a repository. If their times are
// equal, it is private if either says so.
func (r Repo) Merge(other Repo) Repo {
	if r.At.Equal(other.At) {
		r.Private = r.Private || other.Private
		other.Private = r.Private
	}
	return latest(r, other)
}

// Link points the URL of a page in the repository at the repository's present
// name. A stored URL may hold an old name, which another repository can have taken.
func (r Repo) Link(url string) string {
	site, known := strings.CutSuffix(r.URL, r.Name)
	path, sameSite := strings.CutPrefix(url, site)
	parts := strings.SplitN(path, "/", 3) // owner, name, page
	if r.Name == "" || !known || !sameSite || len(parts) < 3 {
		return url
	}
	return r.URL + "/" + parts[2]
}

// Repos returns the repositories that the item is about. One may be listed twice.
func (it Item) Repos() []Repo {
	if it.Dependency == nil {
		if it.Repo.ID == 0 {
			return nil
		}
		return []Repo{it.Repo}
	}
	var repos []Repo
	for _, pull := range it.Dependency.Pulls {
		repos = append(repos, pull.Repo)
	}
	return repos
}

// WithRepo returns the item with the present name and privacy of a repository.
// An item that has nothing in that repository is returned as it is.
func (it Item) WithRepo(repo Repo) Item {
	if it.Repo.ID == repo.ID {
		it.Repo = repo
	}
	if it.Dependency == nil {
		return it.withOtherSpamIn(repo)
	}
	update := *it.Dependency
	update.Pulls = maps.Clone(update.Pulls)
	for key, pull := range update.Pulls {
		if pull.Repo.ID == repo.ID {
			pull.Repo = repo
			pull.URL = repo.Link(pull.URL)
			update.Pulls[key] = pull
		}
	}
	it.Dependency = &update
	return it
}
