package search

import (
	"slices"

	"github.com/pager/pager/records/store"
)

// page reads the page of a list that the query asks for.
func (f finder) page(found list) (Page, error) {
	start, err := f.startOfPage(found)
	if err != nil {
		return Page{}, err
	}
	positions, err := found.read(store.Span{From: start}, f.query.Limit+1) // one more tells whether a next page exists
	if err != nil {
		return Page{}, err
	}
	page := Page{Total: found.total, Partial: found.partial, Previous: start}
	if len(positions) > f.query.Limit {
		page.Next = string(positions[f.query.Limit])
		positions = positions[:f.query.Limit]
	}
	for _, p := range positions {
		rec, err := f.records.Get(f.tx, p.item())
		if err != nil {
			return Page{}, err
		}
		if rec.Listing != nil { // it may have settled since the index caught up
			page.Records = append(page.Records, rec)
		}
	}
	return page, nil
}

// startOfPage returns the position at which the page begins, or "" for the first page.
func (f finder) startOfPage(found list) (string, error) {
	if f.query.Before == "" {
		return f.query.After, nil
	}
	earlier, err := found.read(store.Span{To: f.query.Before, Reverse: true}, f.query.Limit+1)
	if err != nil || len(earlier) <= f.query.Limit {
		return "", err
	}
	return string(slices.Min(earlier[:f.query.Limit])), nil
}
