package card

import (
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

func troubleFace(v view) face {
	if v.Trouble.Access != nil {
		return accessFace(*v.Trouble.Access)
	}
	f, failed := face{icon: "🩹"}, v.Trouble.Failed()
	if len(failed) == 0 {
		return f
	}
	newest := failed[len(failed)-1]
	if v.Trouble.Flow == "" {
		f.lines = []telegram.HTML{
			"It cannot read the records of " + count(len(failed), "item", "items") + ", such as " + telegram.Code(newest.Run) + ".",
			"Each starts afresh at its next news. Look on GitHub for anything that was waiting, and check the disk.",
		}
		return f
	}
	f.about = count(len(failed), "run", "runs")
	if newest.Error != "" { // a public chat is not told
		f.lines = append(f.lines, telegram.Quote(text(newest.Error, 400)))
	}
	f.lines = append(f.lines, telegram.Code("pager runs show "+newest.Run))
	return f
}

// listedRepos is how many unreadable repositories a card names.
const listedRepos = 5

func accessFace(lost item.LostAccess) face {
	f := face{icon: "🩹"}
	if lost.Total() == 0 {
		return f
	}
	f.about = count(lost.Total(), "repository", "repositories")
	f.notice = "pager cannot read " + f.about
	f.lines = []telegram.HTML{"pager cannot read " + f.about + ", so it can miss what needs you there."}
	listed := lost.Repos[:min(len(lost.Repos), listedRepos)]
	for _, repo := range listed {
		f.lines = append(f.lines, "• "+text(repo.Name, 150)+": "+unreadableParts(repo.Parts)+lead(" · ", text(repo.Why, 200)))
	}
	if len(listed) > 0 {
		f.lines = append(f.lines, more(len(listed), lost.Total()))
	}
	f.lines = append(f.lines,
		"Check the credential's access with "+telegram.Code("pager doctor")+
			". Done settles the items that pager cannot read, until access returns.")
	return f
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
