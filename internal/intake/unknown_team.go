package intake

import (
	"slices"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

const keptUnknownTeams = 10

// noteUnknownTeams notes, for "pager doctor", the teams that an event asks for and whose members
// pager does not know. Only a maintainer's mention counts, since GitHub ignores an outsider's.
func (b batch) noteUnknownTeams(s item.Signal) error {
	if s.Event == nil || s.Owner.Telegram != 0 {
		return nil
	}
	var names []string
	if s.Event.Verb == item.AskedForReview {
		names = []string{s.Event.Target}
	} else if s.Event.By.Maintainer {
		names = s.Event.Mentions
	}
	org, _, _ := strings.Cut(strings.ToLower(s.Repo.Name), "/")
	for _, name := range names {
		team := strings.ToLower(name)
		if _, unknown := b.policy.Team.Addressees(team); !unknown || !strings.HasPrefix(team, org+"/") {
			continue
		}
		err := b.records.ChangeRepo(b.tx, s.Repo.ID, func(repo *records.Repo) {
			teams := slices.DeleteFunc(repo.UnknownTeams, func(other string) bool { return other == team })
			teams = append(teams, team)
			repo.UnknownTeams = teams[max(0, len(teams)-keptUnknownTeams):]
		})
		if err != nil {
			return err
		}
	}
	return nil
}
