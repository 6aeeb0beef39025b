package main

import (
	"testing"
	"time"

	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/internal/why"
	"github.com/pager/pager/item"
)

func TestAnItemsStatusTellsOfACardThatIsNotShown(t *testing.T) {
	until := time.Date(2027, time.January, 2, 9, 0, 0, 0, time.Local)
	for want, it := range map[string]web.Item{
		"open":                      {Status: item.StatusOpen, Card: why.CardShown},
		"open, waiting":             {Status: item.StatusOpen, Card: why.CardWaiting},
		"urgent":                    {Status: item.StatusOpen, Card: why.CardShown, Urgent: true},
		"until 2027-01-02 09:00:00": {Status: item.StatusLater, Card: why.CardShown, Until: until},
	} {
		if got := itemStatus(it); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheTurnColumnSaysWhoseTurnItIsAndWhy(t *testing.T) {
	for want, turns := range map[string][]web.Turn{
		"-":                               nil,
		"anyone":                          {{Reason: item.TurnOther}},
		"anyone (outsider), ann (review)": {{Reason: item.TurnOutsider}, {Person: "ann", Reason: item.TurnReview}},
	} {
		if got := itemTurns(web.Item{Turns: turns}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
