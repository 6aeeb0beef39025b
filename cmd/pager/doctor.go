package main

import (
	"fmt"
	"io"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/config"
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
	findings, err := c.examine(in)
	if err != nil {
		return err
	}
	problems := findings.Problems()
	err = report(in, c.jsonFlag, struct {
		OK       bool            `json:"ok"`
		Findings doctor.Findings `json:"findings"`
	}{problems == 0, findings}, func() { printFindings(in.stdout, findings) })
	if err == nil && problems > 0 {
		return fmt.Errorf("problems found: %d", problems)
	}
	return err
}

func (c doctorCmd) examine(in invocation) (doctor.Findings, error) {
	cfg, err := config.Load(in.config, in.environ)
	if err != nil {
		return doctor.FromLoadError(err), nil
	}
	findings := app.Examine(in.ctx, cfg, c.Send)
	return findings, in.ctx.Err()
}

func printFindings(w io.Writer, findings doctor.Findings) {
	marks := map[doctor.Level]string{doctor.OK: "✓", doctor.Note: "!", doctor.Problem: "✗"}
	for _, f := range findings {
		fmt.Fprintln(w, marks[f.Level], terminal.Printable(f.Text))
		if f.Fix != "" {
			fmt.Fprintln(w, "  Fix:", terminal.Printable(f.Fix))
		}
	}
	if findings.Problems() == 0 {
		fmt.Fprintln(w, "No problems found.")
	}
}
