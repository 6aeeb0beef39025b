package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/internal/why"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

type itemsCmd struct{ jsonFlag }

func (itemsCmd) Help() string { return example("pager items --json") }

func (c itemsCmd) Run(in invocation) error {
	items, err := callAPI[[]web.Item](in, http.MethodGet, "/api/items")
	if err != nil {
		return err
	}
	hidden, err := callAPI[int](in, http.MethodGet, "/api/items/hidden")
	if err != nil {
		return err
	}
	return printResult(in, c.jsonFlag, items, func() {
		heading := []string{"ID", "KIND", "STATUS", "TURN", "SINCE", "WHERE", "TITLE"}
		printTable(in.stdout, items, "Nothing is open.", heading, func(it web.Item) []string {
			title := telegram.Cut(it.Title, 70)
			where := it.Repo + it.Ref
			return []string{string(it.ID), string(it.Kind), itemStatus(it), itemTurns(it), localTime(it.Since), where, title}
		})
		if hidden > 0 {
			fmt.Fprintln(in.stdout, "People's own items, shown only in their private chats:", hidden)
		}
	})
}

func itemStatus(it web.Item) string {
	status := string(it.Status)
	switch {
	case it.Status == item.StatusLater:
		status = "until " + localTime(it.Until)
	case it.Urgent:
		status = "urgent"
	}
	if it.Card != why.CardShown {
		status += ", " + string(it.Card)
	}
	return status
}

// itemTurns returns, for example, "anyone (outsider), ann (review)".
func itemTurns(it web.Item) string {
	var turns []string
	for _, turn := range it.Turns {
		text := turn.Whose()
		if turn.Reason != item.TurnOther {
			text += " (" + string(turn.Reason) + ")"
		}
		turns = append(turns, text)
	}
	return cmp.Or(strings.Join(turns, ", "), "-")
}
