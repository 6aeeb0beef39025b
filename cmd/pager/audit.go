package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/pager/pager/internal/web"
)

type auditCmd struct {
	Limit uint `default:"100" help:"How many of the newest entries to list."`
	jsonFlag
}

func (auditCmd) Help() string { return example("pager audit --limit 20") }

func (c auditCmd) Run(in invocation) error {
	entries, err := callAPI[[]web.AuditLine](in, http.MethodGet, fmt.Sprint("/api/audit?limit=", c.Limit))
	if err != nil {
		return err
	}
	return printResult(in, c.jsonFlag, entries, func() {
		heading := []string{"WHEN", "WHO", "PRESSED", "ON", "OUTCOME"}
		printTable(in.stdout, entries, "Nobody has pressed anything.", heading, func(e web.AuditLine) []string {
			who := fmt.Sprintf("%s (%d)", e.By.Name, e.By.ID)
			what := strings.TrimSpace(e.Label + " " + e.Choice)
			return []string{localTime(e.At), who, what, cmp.Or(e.Target, string(e.Item)), e.Outcome}
		})
	})
}
