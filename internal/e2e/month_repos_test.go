package e2e

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A monthRepo is a repository, with what pager can know of its privacy.
type monthRepo struct {
	*fakehub.Repo
	hook *fakehub.Hook // nil if it has none

	private     bool
	privateFrom int        // the first serial number of a text that was never public
	knownSince  knownSince // that it is private
}

// acknowledged makes a change, and reports whether pager acknowledged its webhook.
func (r *monthRepo) acknowledged(change func()) bool {
	if r.hook == nil {
		change()
		return false
	}
	before := len(r.hook.Deliveries())
	change()
	return slices.ContainsFunc(r.hook.Deliveries()[before:], func(d fakehub.Delivery) bool { return d.OK() && !d.Redelivery })
}

const firstName = "acme/shop"

func (m *month) rename() {
	m.repo.Rename("maintainer", "acme/"+m.uniqueText("store"))
}

// reuseName gives the first repository's first name to a new one, whose issues and
// pull requests have the same numbers and need nobody.
func (m *month) reuseName() {
	if len(m.repos) > 1 {
		return
	}
	if m.repo.FullName() == firstName {
		m.rename()
	}
	successor := &monthRepo{private: m.oneIn(2), privateFrom: m.serial + 1}
	successor.Repo = m.github.AddRepo(firstName, fakehub.Settings{Org: true, Private: successor.private})
	successor.SetRole("maintainer", fakehub.Owner)
	for range len(m.subjects) + 10 {
		title := m.uniqueTextIn(successor, "Twin")
		if m.oneIn(3) {
			m.decoys = append(m.decoys, successor.OpenPull(fakehub.PullSpec{By: "maintainer", Title: title}).Issue)
		} else {
			m.decoys = append(m.decoys, successor.OpenIssue("maintainer", title, ""))
		}
	}
	if len(m.repo.Hooks()) > 0 {
		successor.hook = successor.AddHook(hookConfig())
	} else {
		successor.hook = m.hook // the App's, or none
	}
	m.repos = append(m.repos, successor)
}

// checkDecoys fails if a write that was meant for the first repository reached the
// one that has its name, or if what was read there came into the chat.
func (m *month) checkDecoys() {
	for _, decoy := range m.decoys {
		if state := decoy.State(); state.Closed || len(state.Comments) > 0 {
			m.errorf("%s in the repository that took the name was changed: %+v", state.Title, state)
		}
	}
	if shown := fmt.Sprint(m.telegram.Messages(m.chat), m.telegram.Topics(m.chat)); strings.Contains(shown, "Twin-") {
		m.errorf("an issue of the repository that took the name has been in the chat")
	}
}
