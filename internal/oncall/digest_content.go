package oncall

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A digestContent gathers one digest, from what its audience may see.
type digestContent struct {
	*Service
	audience show.Audience
	readers  []reader
	now      time.Time

	digest card.Digest
	named  []item.Item       // the items that it may name
	news   []item.DigestLine // the stored lines that it uses up
}

func (c *digestContent) gather() error {
	c.digest.InPrivate = c.audience.IsPrivate()
	seen := map[item.ID]bool{}
	for _, r := range c.readers {
		c.digest.For = append(c.digest.For, r.person)
		open, err := c.inboxOf(r.person, c.audience.Routes())
		if err != nil {
			return err
		}
		c.digest.HasUncounted = c.digest.HasUncounted || len(open) == readItems
		for _, rec := range open {
			if !seen[rec.ID] {
				seen[rec.ID] = true
				c.addTurns(rec)
			}
		}
		if err := c.addPulls(r.person); err != nil {
			return err
		}
		if err := c.addNews(r.person); err != nil {
			return err
		}
	}
	return nil
}

// view is the privacy gate for everything in the digest.
func (c *digestContent) view(rec records.Record) (card.Listed, bool) {
	entry, visible := listed(rec, c.audience)
	if visible {
		c.named = append(c.named, entry.Item)
	}
	return entry, visible
}

// addTurns adds an item in which it is a reader's turn, or anyone's.
func (c *digestContent) addTurns(rec records.Record) {
	entry, visible := c.view(rec)
	if !visible {
		c.digest.HasWithheld = c.audience.Public()
		return
	}
	turns := slices.DeleteFunc(entry.Item.Turns(c.now), func(turn item.Turn) bool {
		isTheirs := func(r reader) bool { return strings.EqualFold(r.person.GitHub, turn.Person) }
		return turn.Person != item.Anyone && !slices.ContainsFunc(c.readers, isTheirs)
	})
	if len(turns) == 0 {
		return
	}
	var starts []time.Time
	for _, turn := range turns {
		starts = append(starts, cmp.Or(turn.Since, entry.Item.WaitingSince(c.now), rec.Listing.Since))
	}
	c.digest.Turns = append(c.digest.Turns, card.DigestTurn{
		Listed:       entry,
		Turns:        turns,
		Since:        slices.MinFunc(starts, time.Time.Compare),
		InQuietHours: slices.ContainsFunc(starts, c.cameInQuietHours),
	})
}

// cameInQuietHours reports whether a time is in the chat's quiet hours, and since the last digest.
func (c *digestContent) cameInQuietHours(at time.Time) bool {
	return at.After(c.readers[0].lastDigest) && c.InQuietHoursOf(c.audience.Chat(), at)
}

// addPulls adds a person's own pull requests that wait for somebody else.
func (c *digestContent) addPulls(person item.Person) error {
	author := strings.ToLower(person.GitHub)
	pulls, err := records.Read(c.Records, func(tx *store.Tx) ([]records.Record, error) {
		return c.Records.OpenPullsBy(tx, author, readItems)
	})
	for _, rec := range pulls {
		awaited, since := rec.AwaitedBy(author, c.now)
		if len(awaited) == 0 {
			continue
		}
		if entry, visible := c.view(rec); visible {
			c.digest.Pulls = append(c.digest.Pulls, card.DigestPull{Listed: entry, Awaited: awaited, Since: since})
		}
	}
	return err
}

// addNews adds a person's news that made no card. An item has one line, however many it concerns.
func (c *digestContent) addNews(person item.Person) error {
	lines, err := c.Records.DigestLines(strings.ToLower(person.GitHub), time.Time{})
	if err != nil {
		return err
	}
	for _, line := range lines {
		rec, err := c.Records.Load(line.Item)
		if err != nil {
			return err
		}
		entry, visible := c.view(rec)
		if !visible {
			continue
		}
		if !slices.ContainsFunc(c.news, func(other item.DigestLine) bool { return other.Item == line.Item }) {
			c.digest.News = append(c.digest.News, card.DigestNews{Listed: entry, Line: line})
		}
		c.news = append(c.news, line)
	}
	return nil
}
