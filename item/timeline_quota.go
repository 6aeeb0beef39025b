package item

import (
	"fmt"
	"strings"
)

// A timeline is bounded by quotas. Each keeps the newest few entries of one sort, and an
// entry stays while any of its quotas has room for it. So a flood of one sort, or from
// one account, cannot push out what somebody else is waiting on.
//
// A deleted comment still fills its place. If it gave that up, what is kept would depend
// on whether the deletion arrived before or after the quota was full.
type quota struct {
	sort string
	size int
	// The entries of one group, such as an author's, get at most perGroup of the places.
	group    string
	perGroup int
}

const (
	keptOfASort         = 15
	keptPerAuthor       = 5
	keptRequests        = 100
	keptInReviewThreads = 60
)

// onlyNewest is the quota of a sort in which each entry replaces the one before.
func onlyNewest(sort string) quota { return quota{sort: sort, size: 1, perGroup: 1} }

// quotas returns the quotas that the entry counts towards. One that no turn could depend
// on has none.
func (e Entry) quotas() []quota {
	login := strings.ToLower(e.By.Login)
	// Outsiders never share a quota with maintainers or with bots.
	class := fmt.Sprint(e.By.Maintainer, e.By.Bot)
	few := func(sort string) quota {
		return quota{sort: sort + class, size: keptOfASort, group: login, perGroup: keptPerAuthor}
	}

	var quotas []quota
	if e.mentionsAnyone() {
		for name := range e.To {
			quotas = append(quotas, few("mentions of "+name))
		}
	}
	switch {
	case e.isRequest():
		group := string(e.Verb) + strings.ToLower(e.Target)
		return []quota{{sort: "requests", size: keptRequests, group: group, perGroup: 1}}
	case e.Verb == Mentioned: // an edit, which matters only for the names that it adds
		return quotas
	case !e.isWriting() && e.Verb != Pushed:
		return append(quotas, onlyNewest(string(e.Verb)+class))
	case e.By.Bot:
		return nil
	case e.Verb == Pushed:
		quotas = append(quotas, few("pushes"))
	case e.Thanks:
		quotas = append(quotas, few("thanks"))
	default:
		quotas = append(quotas, few("remarks"))
	}

	if e.isVerdict() {
		quotas = append(quotas, quota{sort: "verdicts" + class, size: keptOfASort, group: login, perGroup: 1})
	}
	if e.isOnLine() {
		group := fmt.Sprint(login, " ", e.Root)
		quotas = append(quotas, quota{sort: "review threads" + class, size: keptInReviewThreads, group: group, perGroup: 2})
	}
	// These end turns, which must not come back however much is said after them.
	if e.By.Maintainer {
		quotas = append(quotas, onlyNewest(login+" "+string(e.Verb)))
	}
	if e.isAnswer() {
		quotas = append(quotas, onlyNewest("answers"))
	}
	return quotas
}

// withinQuotas returns the entries for which some quota has room.
func (tl Timeline) withinQuotas() Timeline {
	inSort := map[string]int{}
	inGroup := map[quota]int{}
	return tl.where(func(e Entry) (kept bool) {
		for _, q := range e.quotas() {
			if inSort[q.sort] < q.size && inGroup[q] < q.perGroup {
				inSort[q.sort]++
				inGroup[q]++
				kept = true
			}
		}
		return kept
	})
}
