package act

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// repoName finds owner/name in a word, which may be a pasted URL. A star stands for any text.
var repoName = regexp.MustCompile(`^(?:\S+://[^/]+/|github\.com/)?(\*|[\w.*-]+/[\w.*-]+?)(?:\.git)?(?:/.*)?$`)

// defaultMute is how long /mute lasts when it is given no time.
const defaultMute item.Delay = "1h"

// handleMuteCommand handles /mute and /unmute. The argument has a repository or a pattern, and
// a time, in either order. In an item's topic, the repository may be left out.
func (h messageHandler) handleMuteCommand(command, argument string) error {
	rec, err := h.addressedOrTopicItem()
	if err != nil {
		return err
	}
	mute := records.Mute{Pattern: rec.Repo.Name, By: h.message.From.ID}
	delay := defaultMute
	for _, word := range wordsOf(argument) {
		if match := repoName.FindStringSubmatch(word); match != nil {
			mute.Pattern = match[1]
			continue
		}
		delay, err = item.ParseDelay(word)
		if err != nil {
			return h.replyWith(card.Reply(err.Error()))
		}
	}
	if command == "mute" {
		mute.Until = delay.From(h.policy.Now())
	}
	stored, err := h.storeMute(mute)
	if err != nil {
		return err
	}
	if !stored {
		return h.replyWith(card.MuteUsage)
	}
	return h.replyWith(card.Muted(mute.Until, strings.Contains(mute.Pattern, "*"), h.policy))
}

// storeMute reports false for a full name that pager has not heard of, which is probably mistyped.
func (h messageHandler) storeMute(mute records.Mute) (bool, error) {
	repo, err := h.actor.Records.RepoNamed(h.tx, mute.Pattern)
	if err != nil {
		return false, err
	}
	if repo.ID != 0 {
		mute.Pattern = repo.Name
	}
	if repo.ID != 0 && repo.Watched(h.policy) && !mute.Until.IsZero() {
		return true, h.actor.Records.ChangeRepo(h.tx, repo.ID, func(repo *records.Repo) { repo.MutedUntil = mute.Until })
	}
	if repo.ID == 0 && !strings.Contains(mute.Pattern, "*") {
		own, err := h.actor.Records.Owned(h.tx, mute.By)
		isThere := func(rec records.Record) bool {
			return rec.Repo.ID != 0 && strings.EqualFold(rec.Repo.Name, mute.Pattern)
		}
		if err != nil || !slices.ContainsFunc(own, isThere) {
			return false, err
		}
	}
	return true, h.actor.Records.AddMute(h.tx, mute)
}
