package main

import (
	"net/http"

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
	return printResult(in, c.jsonFlag, items, func() {
		heading := []string{"ID", "KIND", "STATUS", "SINCE", "WHERE", "TITLE"}
		printTable(in.stdout, items, "Nothing is open.", heading, func(it web.Item) []string {
			title := telegram.Cut(it.Title, 70)
			return []string{string(it.ID), string(it.Kind), itemStatus(it), localTime(it.Since), it.Repo + it.Ref, title}
		})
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
