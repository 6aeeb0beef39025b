package intake

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A Story says why something did or did not page.
type Story struct {
	Item    item.ID        `json:"item,omitempty"`  // empty if nothing arrived
	Where   string         `json:"where,omitempty"` // as in "acme/shop#12"
	Title   string         `json:"title,omitempty"`
	URL     string         `json:"url,omitempty"`
	Verdict string         `json:"verdict"`
	Trail   []records.Note `json:"trail"`
	// Route and Confidential say where the story may be told. See [item.Verdict].
	Route        int64 `json:"-"`
	Confidential bool  `json:"-"`
}

// ErrAddress is returned for text that names nothing which could page.
var ErrAddress = errors.New("give the address of an issue, pull request, discussion, run, " +
	"security alert or advisory, or owner/name#12, or an item's id")

var (
	itemID  = regexp.MustCompile(`^i[0-9a-f]{15}$`)
	address = regexp.MustCompile(`([\w.-]+/[\w.-]+)` +
		`(?:(?:#|/issues/|/pull/|/discussions/)(\d{1,9})|/actions/runs/(\d{1,18})|/security/advisories/([\w-]+)|/security)(?:\W|$)`)
)

// Why tells what arrived about the thing at an address on GitHub, what was
// decided and what was sent.
func Why(r *records.Records, tx *store.Tx, policy item.Policy, text string) ([]Story, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if itemID.MatchString(text) {
		return tell(r, tx, []item.ID{item.ID(text)}, "pager has no such item. Settled items are forgotten after 30 days.")
	}
	match := address.FindStringSubmatch(text)
	if match == nil {
		return nil, ErrAddress
	}
	repo, err := r.RepoNamed(tx, match[1])
	if err != nil {
		return nil, err
	}
	if repo.ID == 0 {
		return tell(r, tx, nil, fmt.Sprintf("Nothing has arrived from %s. Check that github.repos names it, or that it has a webhook to pager, "+
			"and what that hook's Recent Deliveries page says.", match[1]))
	}
	if !repo.Watched(policy) {
		return tell(r, tx, nil, fmt.Sprintf("pager leaves %s alone, because github.repos does not name it.", match[1]))
	}
	ids, err := candidates(r, tx, repo.ID, match[2], match[3], match[4])
	if err != nil {
		return nil, err
	}
	return tell(r, tx, ids, fmt.Sprintf("pager knows %s, but has nothing on this. Check that the hook sends this kind of event, or wait for the next poll. "+
		"Settled items are forgotten after 30 days, and a run once a newer one has taken its place.", match[1]))
}

func candidates(r *records.Records, tx *store.Tx, repo int64, thread, run, advisory string) ([]item.ID, error) {
	n, _ := strconv.ParseInt(thread+run, 10, 64) // the pattern has checked it
	switch {
	case thread != "":
		return []item.ID{
			item.ThreadID(item.KindIssue, repo, int(n)),
			item.ThreadID(item.KindPull, repo, int(n)),
			item.ThreadID(item.KindDiscussion, repo, int(n)),
		}, nil
	case run != "":
		return r.Anchored(tx, item.RunAnchor(repo, n))
	case advisory != "":
		return []item.ID{item.AdvisoryID(advisory)}, nil
	default:
		return []item.ID{item.AlertsID(repo)}, nil
	}
}

func tell(r *records.Records, tx *store.Tx, ids []item.ID, otherwise string) (stories []Story, err error) {
	for _, id := range ids {
		switch rec, err := r.Item(tx, id); {
		case errors.Is(err, records.ErrDamaged):
			stories = append(stories, Story{Item: id, Verdict: "Its record is damaged.", Trail: []records.Note{}})
		case err != nil:
			return nil, err
		case rec.ID != "":
			summary := rec.Summary()
			stories = append(stories, Story{
				Item: id, Where: rec.Where() + summary.Ref, Title: summary.Title, URL: summary.URL,
				Verdict: "It " + decide(rec.Item, time.Now()) + ".", Trail: rec.Trail,
				Route: rec.Verdict.Chat, Confidential: rec.Confidential(),
			})
		}
	}
	if stories == nil {
		return []Story{{Verdict: otherwise, Trail: []records.Note{}}}, nil
	}
	return stories, nil
}

// decide says where an item stands, why, and which rule had a say.
func decide(it item.Item, now time.Time) string {
	need := it.Need(now)
	stands := "stays quiet"
	switch status := it.Status(now); {
	case status == item.StatusOpen && need.Urgent:
		stands = "pages urgently"
	case status == item.StatusOpen && need.Silent:
		stands = "shows silently"
	case status == item.StatusOpen:
		stands = "pages"
	case status != item.StatusSettled:
		return fmt.Sprintf("stays aside: %s pressed %s", it.Aside.By.Name, it.Aside.Button)
	}
	switch v := it.Verdict; {
	case v.Rule == 0:
		return fmt.Sprintf("%s by default, as %s", stands, need.Reason)
	case v.Level == item.LevelDrop:
		return fmt.Sprintf("%s by rule %d, which drops it", stands, v.Rule)
	default:
		return fmt.Sprintf("%s by rule %d, as %s", stands, v.Rule, need.Reason)
	}
}
