package search_test

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/search"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

type rig struct {
	*testing.T
	db      *store.DB
	records *records.Records
	index   *search.Index
}

func inRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t}
		db, err := store.Open(filepath.Join(t.TempDir(), "pager.db"))
		r.must(err)
		defer db.Close()
		log := slog.New(slog.DiscardHandler)
		r.db = db
		r.records = records.New(db, log)
		r.index = search.New(r.records, log)
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// A thread is what the tests know of an item. The higher its number, the newer it is.
type thread struct {
	number      int
	title, repo string
	kind        item.Kind
	mentions    string // a login, or "" if it is an outsider's and anyone's turn
	owner       int64
	closed      bool
}

func issue(number int, title string) thread {
	return thread{number: number, title: title, repo: "acme/shop", kind: item.KindIssue}
}

func (t thread) item() item.Item {
	stamp := item.Stamp{At: time.Unix(int64(t.number), 0)}
	author := item.Actor{Login: "visitor", Maintainer: t.mentions != ""}
	opening := item.Entry{Activity: item.Activity{Stamp: stamp, Verb: item.Opened, By: author}}
	if t.mentions != "" {
		opening.To = map[string][]string{t.mentions: {t.mentions}}
	}
	facts := &item.Thread{
		Number:   t.number,
		Header:   item.ThreadHeader{Stamp: stamp, Title: t.title, Author: author},
		Timeline: item.Timeline{opening},
	}
	if t.closed {
		facts.Timeline = nil
		facts.Header.Ended = item.Closed
	}
	subject := item.Subject{
		ID: item.ThreadID(item.KindIssue, 1, t.number), Kind: t.kind, Repo: item.Repo{ID: 1, Name: t.repo},
		Facts: item.Facts{Thread: facts},
	}
	if t.owner != 0 {
		subject.Owner = item.Owner{Telegram: t.owner, Login: t.mentions}
	}
	return item.Item{Subject: subject}
}

func (r *rig) save(threads ...thread) {
	r.Helper()
	r.must(r.records.Update(func(tx *store.Tx) error {
		for _, t := range threads {
			rec, err := r.records.Get(tx, t.item().ID)
			if err != nil {
				return err
			}
			rec.Item = t.item()
			if err := r.records.Save(tx, rec, records.PriorityEdit); err != nil {
				return err
			}
		}
		return nil
	}))
}

// find returns a page, and the numbers of its items.
func (r *rig) find(q search.Query) (page search.Page, numbers []int) {
	r.Helper()
	r.must(r.index.CatchUp(r.Context()))
	q.Owners = append(q.Owners, 0)
	if q.Limit == 0 {
		q.Limit = 50
	}
	page, err := r.index.Find(q)
	r.must(err)
	for _, rec := range page.Records {
		numbers = append(numbers, rec.Thread.Number)
	}
	return page, numbers
}

func (r *rig) want(q search.Query, want ...int) {
	r.Helper()
	if page, got := r.find(q); !slices.Equal(got, want) || page.Total != len(want) {
		r.Errorf("%+v finds %v, %d in all; want %v", q, got, page.Total, want)
	}
}

func TestWordsAreFoundAsPeopleTypeThem(t *testing.T) {
	inRig(t, func(r *rig) {
		r.save(
			issue(1, "Checkout fails with an empty cart"), issue(2, "fix(api): check the user_id"), issue(3, "Größe ändern"),
			issue(4, "購入ボタンが動かない"), issue(45, strings.Repeat("long", 60)),
		)
		for text, want := range map[string][]int{
			"CART checkout": {1}, "check": {1, 2}, `"empty cart"`: {1}, "user_id": {2}, "fix(api):": {2}, "größe": {3}, "ボタン": {4},
			"#45": {45}, "#4": {4}, "acme/shop#2": {2}, strings.Repeat("long", 60): {45}, "cart api": nil, "heck": nil,
		} {
			r.want(search.Query{Text: text}, want...)
		}
	})
}

func TestPagesAndTotalsEqualAScanWhateverHasChanged(t *testing.T) {
	inRig(t, func(r *rig) {
		random := rand.New(rand.NewPCG(1, 2))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		threads := make([]thread, 40)
		for range 40 {
			var changed []thread
			for range 10 {
				n := random.IntN(len(threads))
				threads[n] = thread{
					number: n + 1, title: pick("red cart", "red button", "slow cart"), repo: pick("acme/shop", "Acme/Docs"),
					kind: item.Kind(pick("issue", "discussion")), mentions: pick("", "ann", "bob"), closed: random.IntN(5) == 0,
				}
				changed = append(changed, threads[n])
			}
			r.save(changed...)

			q := search.Query{
				Text: pick("", "", "red", "cart"), Repo: pick("", "", "ACME/shop", "docs"), Kind: item.Kind(pick("", "issue")), Limit: 3,
			}
			if random.IntN(2) == 0 {
				q.People = []string{pick(item.Anyone, "ann")}
			}
			var want []int
			for _, t := range threads {
				rightRepo := strings.HasSuffix(strings.ToLower(t.repo), strings.ToLower(q.Repo))
				rightKind := q.Kind == "" || q.Kind == t.kind
				rightPerson := q.People == nil || q.People[0] == t.mentions
				isOpen := t.number != 0 && !t.closed
				if isOpen && rightRepo && rightKind && rightPerson && strings.Contains(t.title, q.Text) {
					want = append(want, t.number)
				}
			}
			r.wantPages(q, want)
		}
	})
}

// wantPages follows a list to its end, and checks at each page that Previous leads back.
func (r *rig) wantPages(q search.Query, want []int) {
	r.Helper()
	var all, before []int
	for {
		page, numbers := r.find(q)
		all = append(all, numbers...)
		if page.Total != len(want) {
			r.Fatalf("%+v counts %d, want %d", q, page.Total, len(want))
		}
		if before != nil {
			back := q
			back.After = ""
			back.Before = page.Previous
			if _, got := r.find(back); !slices.Equal(got, before) {
				r.Fatalf("Previous leads to %v, want %v", got, before)
			}
		}
		if page.Next == "" {
			break
		}
		before = numbers
		q.After = page.Next
	}
	if !slices.Equal(all, want) {
		r.Fatalf("%+v lists %v, want %v", q, all, want)
	}
}

func TestAPersonsOwnItemsAreFoundOnlyForThem(t *testing.T) {
	inRig(t, func(r *rig) {
		own := thread{number: 2, title: "Secret merger", repo: "other/plans", kind: item.KindIssue, mentions: "ann", owner: 7}
		r.save(issue(1, "Secret santa"), own)
		r.want(search.Query{Text: "secret"}, 1)
		r.want(search.Query{Text: "merger"})
		r.want(search.Query{Repo: "other/plans"})
		r.want(search.Query{People: []string{"ann"}})
		r.want(search.Query{Text: "secret", Owners: []int64{7}}, 1, 2)

		r.must(r.records.Update(func(tx *store.Tx) error {
			return r.records.DeleteOwned(tx, 7, func(item.Item) bool { return true })
		}))
		r.want(search.Query{Owners: []int64{7}}, 1)
		var backup strings.Builder
		r.must(r.db.Backup(&backup))
		if strings.Contains(backup.String(), "merger") {
			r.Error("a deleted item's words are still stored")
		}
	})
}

func TestASearchForCommonWordsSaysThatItIsPartial(t *testing.T) {
	inRig(t, func(r *rig) {
		var threads []thread
		for n := range search.MaxSearched + 1 {
			threads = append(threads, issue(n+1, "Common"))
		}
		last := issue(5000, "Common but rare")
		last.repo = "acme/docs"
		r.save(append(threads, last)...)
		if page, _ := r.find(search.Query{Text: "common"}); !page.Partial || page.Total != search.MaxSearched {
			r.Errorf("got %d items, partial: %t", page.Total, page.Partial)
		}
		r.want(search.Query{Text: "common rare"}, 5000)
		r.want(search.Query{Text: "common", Repo: "docs"}, 5000)
	})
}

func TestTheIndexCatchesUpByItselfAndAtOnceAfterAnEditOfATitle(t *testing.T) {
	inRig(t, func(r *rig) {
		ctx, stop := context.WithCancel(r.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		running.Go(func() { r.index.Run(ctx) })
		synctest.Wait()
		r.save(issue(1, "First"), issue(2, "Second"))
		time.Sleep(6 * time.Minute)
		count, err := r.index.Count([]int64{0})
		if count != 2 || err != nil {
			r.Errorf("the index has %d items (%v), want 2", count, err)
		}

		r.save(issue(2, "Edited"))
		synctest.Wait()
		var backup strings.Builder
		r.must(r.db.Backup(&backup))
		if strings.Contains(backup.String(), "second") {
			r.Error("the words of a title are still stored after its edit")
		}
	})
}
