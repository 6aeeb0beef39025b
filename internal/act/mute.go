package act

import (
	"regexp"
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// repoName finds owner/name in a word, which may be a pasted URL.
var repoName = regexp.MustCompile(`^(?:\S+://[^/]+/|github\.com/)?([\w.-]+/[\w.-]+?)(?:\.git)?(?:/.*)?$`)

// defaultMute is how long /mute lasts when it is given no time.
const defaultMute item.Delay = "1h"

// handleMuteCommand handles /mute and /unmute. The argument has a repository and a time,
// in either order. In an item's topic, the repository may be left out.
func (h messageHandler) handleMuteCommand(command, argument string) error {
	rec, err := h.addressedOrTopicItem()
	if err != nil {
		return err
	}
	var repoID int64
	if !rec.IsOwned() { // only a repository that pager watches can be muted
		repoID = rec.Repo.ID
	}
	delay := defaultMute
	for word := range strings.FieldsSeq(argument) {
		if match := repoName.FindStringSubmatch(word); match != nil {
			repo, err := h.actor.Records.RepoNamed(h.tx, match[1])
			if err != nil {
				return err
			}
			repoID = repo.ID
			continue
		}
		delay, err = item.ParseDelay(word)
		if err != nil {
			return h.replyWith(card.Reply(err.Error()))
		}
	}
	if repoID == 0 {
		return h.replyWith(card.MuteUsage)
	}

	var until time.Time // zero for /unmute
	if command == "mute" {
		until = delay.From(h.policy.Now())
	}
	err = h.actor.Records.ChangeRepo(h.tx, repoID, func(repo *records.Repo) { repo.MutedUntil = until })
	if err != nil {
		return err
	}
	return h.replyWith(card.Muted(until, h.policy))
}
