package show

import "github.com/pager/pager/records"

// A notice names its item's repository and whoever wrote. So the record remembers every
// notice that is still in the chat, and they are all deleted if the card is blanked.

// keptNotices is how many of an item's notices stay in the chat besides its last one.
const keptNotices = 20

// archiveNotice moves the card's last notice to the earlier ones. If those are now too
// many, the oldest is left for the cleanup to delete.
func archiveNotice(c *records.Card) {
	if c.Notice != 0 && c.ID != 0 {
		c.EarlierNotices = append(c.EarlierNotices, records.Message{Chat: c.Chat, Topic: c.Topic, ID: c.Notice})
	}
	c.Notice = 0
	if len(c.EarlierNotices) > keptNotices {
		c.Replaced = append(c.Replaced, c.EarlierNotices[0])
		c.EarlierNotices = c.EarlierNotices[1:]
	}
}

// retireNotices leaves all of the item's notices for the cleanup to delete.
func retireNotices(c *records.Card) {
	archiveNotice(c)
	c.Replaced = append(c.Replaced, c.EarlierNotices...)
	c.EarlierNotices = nil
}
