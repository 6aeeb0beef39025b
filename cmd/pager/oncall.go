package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/pager/pager/internal/oncall"
	"github.com/pager/pager/item"
)

type onCallCmd struct {
	jsonFlag
}

func (onCallCmd) Help() string { return example("pager oncall") }

func (c onCallCmd) Run(in invocation) error {
	status, err := callAPI[oncall.Status](in, http.MethodGet, "/api/oncall")
	if err != nil {
		return err
	}
	return printResult(in, c.jsonFlag, status, func() {
		const none = "There is no rotation, so an urgent card sounds once. To have one, set oncall.people."
		printTable(in.stdout, status.Shifts, none, []string{"WHO", "FROM", "UNTIL", "NOTE"}, func(shift item.Shift) []string {
			var notes []string
			if shift.Override {
				notes = append(notes, "handed over")
			}
			if !shift.AwayUntil.IsZero() {
				notes = append(notes, "away until "+localTime(shift.AwayUntil))
			}
			return []string{shift.Login, cmp.Or(localTime(shift.From), "now"), localTime(shift.Until), strings.Join(notes, ", ")}
		})
		if len(status.Shifts) > 0 && !strings.EqualFold(status.PagedFirst, status.Shifts[0].Login) {
			fmt.Fprintf(in.stdout, "Pages go first to %s.\n", cmp.Or(status.PagedFirst, "the group"))
		}
	})
}
