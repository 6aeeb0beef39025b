package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pager/pager/telegram"
)

// checkRotation names those in the rotation whom a page cannot reach in private.
func (c *checker) checkRotation(ctx context.Context) {
	settings := c.in.Settings
	if len(settings.OnCall.People) == 0 {
		return
	}
	before := len(c.findings)
	for _, login := range settings.OnCall.People {
		person, listed := settings.Team().Find(login)
		if !listed { // a sole user
			person = settings.Team()[0]
		}
		outside, err := c.in.Telegram.Chat(settings.Telegram.Chat, telegram.PriorityNormal).LacksMember(ctx, person.Telegram)
		isThem := func(other string) bool { return strings.EqualFold(other, login) }
		switch {
		case err != nil:
			c.findings.add(Note, fmt.Sprintf("Telegram does not say whether %s is in the main chat (%v), "+
				"so they cannot be paged in private", login, err), "make the bot an admin of the group")
		case outside:
			c.findings.add(Problem, login+" is in the rotation and not in the main chat, so its escalations skip them",
				"add them to the group, or take them out of oncall.people")
		case person.Telegram != settings.Telegram.Chat && slices.ContainsFunc(c.in.NotInPrivate, isThem):
			c.findings.add(Note, login+" is in the rotation and cannot be reached in private, "+
				"so their pages sound for the whole group",
				"have them open a private chat with the bot and press Start, while pager runs")
		}
	}
	if len(c.findings) == before {
		c.findings.ok("everyone in the rotation can be paged in private")
	}
}
