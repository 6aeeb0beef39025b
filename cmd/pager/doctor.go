package main

import (
	"fmt"
	"io"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/doctor"
	"github.com/pager/pager/internal/terminal"
)

type doctorCmd struct {
	Send bool `help:"Also send a sample card."`
	jsonFlag
}

func (doctorCmd) Help() string {
	return "It is safe while pager runs, and exits with 1 if it finds a problem.\n\n" + example("pager doctor --send")
}

func (c doctorCmd) Run(in invocation) error {
	findings := c.examine(in)
	if err := in.ctx.Err(); err != nil {
		return err // the checks were cut short
	}
	problems := findings.Problems()
	result := struct {
		OK       bool            `json:"ok"`
		Findings doctor.Findings `json:"findings"`
	}{OK: problems == 0, Findings: findings}
	printText := func() {
		printFindings(in.stdout, findings)
		if problems == 0 {
			fmt.Fprintln(in.stdout, "No problems found.")
		}
	}
	if err := printResult(in, c.jsonFlag, result, printText); err != nil {
		return err
	}
	if problems > 0 {
		return fmt.Errorf("problems found: %d", problems)
	}
	return nil
}

func (c doctorCmd) examine(in invocation) doctor.Findings {
	cfg, err := in.loadConfig()
	if err != nil {
		return doctor.FromLoadError(err)
	}
	return app.Examine(in.ctx, cfg, c.Send)
}

func printFindings(w io.Writer, findings doctor.Findings) {
	marks := map[doctor.Level]string{doctor.OK: "✓", doctor.Note: "!", doctor.Problem: "✗"}
	for _, f := range findings {
		fmt.Fprintln(w, marks[f.Level], terminal.Printable(f.Text))
		if f.Fix != "" {
			fmt.Fprintln(w, "  Fix:", terminal.Printable(f.Fix))
		}
	}
}
