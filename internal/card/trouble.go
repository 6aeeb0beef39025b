package card

import (
	"github.com/pager/pager/telegram"
)

func troubleFace(v view) face {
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
	f.lines = []telegram.HTML{telegram.Quote(text(newest.Error, 400)), telegram.Code("pager runs show " + newest.Run)}
	return f
}
