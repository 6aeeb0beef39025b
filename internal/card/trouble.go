package card

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func troubleTitle(it item.Item) string {
	switch {
	case it.Trouble.Access != nil:
		return "pager's access to GitHub"
	case it.Trouble.Flow == "":
		return "pager found damage in its records"
	default:
		return "pager's " + it.Trouble.Flow + " flow failed"
	}
}

func troubleContent(v view) content {
	if v.item.Trouble.Access != nil {
		return accessContent(*v.item.Trouble.Access)
	}
	c := content{icon: "🩹"}
	failed := v.item.Trouble.Failed()
	if len(failed) == 0 {
		return c
	}
	newest := failed[len(failed)-1]
	if v.item.Trouble.Flow == "" {
		c.lines = []telegram.HTML{
			"It cannot read the records of " + count(len(failed), "item", "items") + ", such as " + telegram.Code(newest.Run) + ".",
			"Each starts afresh at its next news. Look on GitHub for anything that was waiting, and check the disk.",
		}
		return c
	}
	c.subtitle = count(len(failed), "run", "runs")
	if newest.Error != "" { // the view for a public chat has none
		c.lines = append(c.lines, telegram.Quote(oneLine(newest.Error, 400)))
	}
	c.lines = append(c.lines, telegram.Code("pager runs show "+newest.Run))
	return c
}

// listedRepos is how many unreadable repositories a card names.
const listedRepos = 5

func accessContent(lost item.LostAccess) content {
	c := content{icon: "🩹"}
	if lost.Total() == 0 {
		return c
	}
	c.subtitle = count(lost.Total(), "repository", "repositories")
	c.notice = "pager cannot read " + c.subtitle
	c.lines = []telegram.HTML{"pager cannot read " + c.subtitle + ", so it can miss what needs you there."}
	listed := lost.Repos[:min(len(lost.Repos), listedRepos)]
	for _, repo := range listed {
		why := prefixed(" · ", oneLine(callFailure(repo.Failure), 200))
		c.lines = append(c.lines, "• "+oneLine(repo.Name, 150)+": "+unreadableParts(repo.Parts)+why)
	}
	if len(listed) > 0 {
		c.lines = append(c.lines, andMore(len(listed), lost.Total()))
	}
	c.lines = append(c.lines,
		"Check the credential's access with "+telegram.Code("pager doctor")+
			". Done settles the items that pager cannot read, until access returns.")
	return c
}

var partNames = map[item.RepoPart]telegram.HTML{
	item.PartIssues: "issues",
	item.PartPulls:  "pull requests",
	item.PartRuns:   "workflow runs",
}

func unreadableParts(parts []item.RepoPart) telegram.HTML {
	var names []telegram.HTML
	for _, part := range parts {
		names = append(names, partNames[part])
	}
	return telegram.Join(", ", names...)
}

// callFailure says how a call to GitHub failed. It is empty for no failure.
func callFailure(f item.CallFailure) string {
	if f.Status == 0 {
		return f.Message
	}
	return fmt.Sprintf("GitHub answered %d: %s", f.Status, f.Message)
}
