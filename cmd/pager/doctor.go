package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/doctor"
	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/telegram"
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
		return doctor.Unloadable(err), nil
	}
	transport := outbound()
	credentials, err := newSettings(cfg, transport)
	if err != nil {
		return doctor.Unloadable(err), nil
	}
	findings := doctor.Examine(in.ctx, doctor.Patient{
		Settings: cfg, GitHub: credentials.shared, Tokens: credentials.tokens(), Running: runningReport(in, cfg), Send: c.Send,
		Database: tryDatabase(in.ctx, cfg),
		Telegram: telegram.New(telegram.Config{Token: cfg.Telegram.Token.Reveal(), APIURL: cfg.Telegram.APIURL, HTTP: &http.Client{Transport: transport}}),
	})
	return findings, in.ctx.Err()
}

// tryDatabase connects as a reader, which disturbs no leader.
func tryDatabase(ctx context.Context, cfg *config.Config) error {
	if cfg.Database == "" {
		return nil
	}
	backend, err := postgres.OpenReader(ctx, cfg.Database.Reveal())
	switch {
	case errors.Is(err, postgres.ErrNoTables): // the first start makes them
		return nil
	case err != nil:
		return err
	}
	return backend.Close()
}

// runningReport returns the health of the pager that runs on this data folder,
// or nil if none answers.
func runningReport(in invocation, cfg *config.Config) *health.Report {
	url := runningURL(cfg)
	if url == "" || cfg.PrepareData() != nil {
		return nil
	}
	report, err := health.Fetch(in.ctx, &http.Client{Transport: direct(), Timeout: 10 * time.Second}, url, cfg.Health.Token.Reveal())
	if errors.Is(err, health.ErrWrongToken) {
		return &health.Report{Notes: []string{"its health.token is not this one, so it tells nothing; give doctor the settings that pager has"}}
	} else if err != nil {
		return nil
	}
	return &report
}

func printFindings(w io.Writer, findings doctor.Findings) {
	marks := map[doctor.Level]string{doctor.OK: "✓", doctor.Note: "!", doctor.Problem: "✗"}
	for _, f := range findings {
		fmt.Fprintln(w, marks[f.Level], printable(f.Text))
		if f.Fix != "" {
			fmt.Fprintln(w, "  Fix:", printable(f.Fix))
		}
	}
	if findings.Problems() == 0 {
		fmt.Fprintln(w, "No problems found.")
	}
}
