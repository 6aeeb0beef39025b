package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/pager/pager/health"
)

type checkCmd struct {
	urlFlag
	jsonFlag
}

func (checkCmd) Help() string {
	return "The token is read from PAGER_HEALTH_TOKEN. In GitHub Actions, the report is also added to the job summary.\n\n" +
		example("pager check --url https://pager.example.com")
}

func (c checkCmd) Run(in invocation) error {
	report, err := c.fetch(in)
	if _, usage := errors.AsType[usageError](err); usage {
		return err
	}
	if err != nil {
		report = health.Report{Unknown: true, Problems: []string{err.Error()}, Notes: []string{}}
	}
	if err := printResult(in, c.jsonFlag, report, func() { fmt.Fprint(in.stdout, report.Text()) }); err != nil {
		return err
	}
	if path := in.getenv("GITHUB_STEP_SUMMARY"); path != "" {
		if err := appendFile(path, report.Markdown()); err != nil {
			fmt.Fprintln(in.stderr, "pager: the job's summary was not written:", err)
		}
	}
	if !report.OK {
		return errors.New("the check failed")
	}
	return nil
}

func (c checkCmd) fetch(in invocation) (health.Report, error) {
	url, local, err := c.address(in)
	if err != nil {
		return health.Report{}, err
	}
	token := in.getenv("PAGER_HEALTH_TOKEN")
	if local != nil {
		token = local.Health.Token.Reveal()
	}
	report, err := health.Fetch(in.ctx, in.httpClient(), url, token)
	if errors.Is(err, health.ErrWrongToken) {
		return report, errors.New("pager is running, but the health token is wrong; " +
			"set PAGER_HEALTH_TOKEN to the server's health.token")
	}
	return report, err
}

func appendFile(path, text string) error {
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}
