package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/setup"
	"github.com/pager/pager/internal/terminal"
	"github.com/pager/pager/item"
)

type addPersonCmd struct {
	Login    string `arg:"" help:"Their GitHub login."`
	Telegram string `arg:"" optional:"" help:"Their Telegram @username or numeric id. Without it, you choose from a list."`
}

const askThemToStart = "have them send /start to the bot while pager runs, in the group or in private"

func (addPersonCmd) Help() string {
	return "First " + askThemToStart + ". They can use the bot at once.\n\n" + example("pager add-person octocat")
}

func (c addPersonCmd) Run(in invocation) error {
	login, err := config.ParseLogin(c.Login)
	if err != nil {
		return usageError{err}
	}
	cfg, err := in.loadConfig()
	if err != nil {
		return err
	}
	client := app.Client{Config: cfg, Log: in.logger()}
	people, err := client.People(in.ctx)
	isRunning := err == nil
	if !isRunning && !errors.Is(err, app.ErrNoServer) {
		return err
	}
	id, err := c.telegramID(in, people.Strangers)
	if err != nil {
		return err
	}
	if err := cfg.AddPeople(people.Team, item.Person{Telegram: id, GitHub: login}); err != nil {
		return err
	}
	fmt.Fprintf(in.stdout, "✓ %s is in %s.\n", login, cfg.File)
	if isRunning {
		if err := client.Reload(in.ctx); err != nil {
			return fmt.Errorf("the running pager has not taken the change: %w", err)
		}
	}
	cfg, err = in.loadConfig()
	if err != nil {
		return err
	}
	printFindings(in.stdout, app.WhoCanDoWhat(in.ctx, cfg))
	return nil
}

// telegramID returns the id that was given, or that of one of the strangers.
func (c addPersonCmd) telegramID(in invocation, strangers []app.Stranger) (int64, error) {
	typed := config.Trim(c.Telegram)
	if id, err := strconv.ParseInt(typed, 10, 64); err == nil && id > 0 {
		return id, nil
	}
	if typed != "" {
		username := strings.TrimPrefix(typed, "@")
		hasIt := func(s app.Stranger) bool { return s.Username != "" && strings.EqualFold(s.Username, username) }
		i := slices.IndexFunc(strangers, hasIt)
		if i < 0 {
			return 0, fmt.Errorf("pager has not heard from @%s; %s", username, askThemToStart)
		}
		return strangers[i].ID, nil
	}
	if len(strangers) == 0 {
		return 0, errors.New("pager has heard from nobody new; " + askThemToStart)
	}
	var choices []string
	for _, stranger := range strangers {
		choices = append(choices, describeStranger(stranger))
	}
	fmt.Fprintln(in.stdout, "These have tried to use the bot. Anyone can take any name, but not another's @username.")
	i, err := setup.NewConsole(in.stdin, in.stdout).Choose(in.ctx, "Which is "+c.Login, choices)
	if err != nil {
		return 0, errors.New("nobody was added")
	}
	return strangers[i].ID, nil
}

func describeStranger(s app.Stranger) string {
	username, where := "no username", "in private"
	if s.Username != "" {
		username = "@" + s.Username
	}
	if s.InGroup {
		where = "in the group"
	}
	return terminal.Printable(fmt.Sprintf("%s: %q, %s at %s", username, s.Name, where, localTime(s.At)))
}
