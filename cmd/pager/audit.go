package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/pager/pager/internal/web"
)

type auditCmd struct {
	Limit uint `default:"100" help:"How many of the newest lines to list."`
	jsonFlag
}

func (auditCmd) Help() string { return example("pager audit --limit 20") }

func (c auditCmd) Run(in invocation) error {
	entries, err := callAPI[[]web.AuditLine](in, http.MethodGet, fmt.Sprint("/api/audit?limit=", c.Limit))
	if err != nil {
		return err
	}
	return report(in, c.jsonFlag, entries, func() {
		heading := []string{"WHEN", "WHO", "PRESSED", "ON", "OUTCOME"}
		table(in.stdout, entries, "Nobody has pressed anything.", heading, func(e web.AuditLine) []string {
			who, what := fmt.Sprintf("%s (%d)", e.By.Name, e.By.ID), strings.TrimSpace(string(e.Button)+" "+e.Choice)
			return []string{clock(e.At), who, what, cmp.Or(e.Target, string(e.Item)), e.Outcome}
		})
	})
}
