package act

import (
	"regexp"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// repoName finds owner/name, also in a pasted URL.
var repoName = regexp.MustCompile(`^(?:\S+://[^/]+/|github\.com/)?([\w.-]+/[\w.-]+?)(?:\.git)?(?:/.*)?$`)

// defaultMute is how long /mute lasts when it is given no time.
const defaultMute item.Delay = "1h"

// mute takes a repository and a time in either order. In an item's topic the
// repository may be left out.
func (h hearing) mute(on bool, words []string) error {
	rec, err := h.about()
	if err != nil {
		return err
	}
	id, delay := rec.Repo.ID, defaultMute
	for _, word := range words {
		if name := repoName.FindStringSubmatch(word); name != nil {
			repo, err := h.Records.RepoNamed(h.tx, name[1])
			if id = repo.ID; err != nil {
				return err
			}
		} else if delay, err = item.ParseDelay(word); err != nil {
			return h.answer(reply{Text: card.Reply(err.Error())})
		}
	}
	if id == 0 {
		return h.answer(reply{Text: card.MuteUsage})
	}
	var until time.Time
	if on {
		until = delay.From(h.policy.Now())
	}
	err = h.Records.ChangeRepo(h.tx, id, func(r *records.Repo) { r.MutedUntil = until })
	if err != nil {
		return err
	}
	return h.answer(reply{Text: card.Muted(until, h.policy)})
}
