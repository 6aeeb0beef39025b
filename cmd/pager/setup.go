package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/setup"
)

type setupCmd struct {
	PublicURL   string `name:"public-url" placeholder:"URL" help:"Where GitHub can reach pager, for webhooks or an App."`
	GitHubAPI   string `name:"github-api-url" placeholder:"URL" help:"For GitHub Enterprise Server: https://HOST/api/v3."`
	TelegramAPI string `name:"telegram-api-url" placeholder:"URL" help:"For a Bot API server of your own."`
}

func (setupCmd) Help() string {
	return "It needs a bot's token and a GitHub token, and no public address. " +
		"If it is interrupted, it resumes where it stopped.\n\n" +
		example("pager setup")
}

func (c setupCmd) Run(in invocation) error {
	in.environ = slices.Clone(in.environ)
	overrides := map[string]string{
		"PAGER_PUBLIC_URL":       c.PublicURL,
		"PAGER_GITHUB_API_URL":   c.GitHubAPI,
		"PAGER_TELEGRAM_API_URL": c.TelegramAPI,
	}
	for name, value := range overrides {
		if value != "" {
			in.environ = append(in.environ, name+"="+value)
		}
	}
	cfg, err := in.loadLocalConfig()
	if err == nil && app.RunningReport(in.ctx, cfg) != nil {
		return errors.New("pager is running, and setup would take its presses and messages; stop it first")
	}
	console := setup.NewConsole(in.stdin, in.stdout)
	if err := setUp(in, console); err != nil {
		return err
	}
	fmt.Fprintln(in.stdout, "\nIf something seems wrong later, \"pager doctor\" says why.")
	if console.Interactive() {
		start, _ := console.Confirm(in.ctx, "Start pager now?", true) // an interruption means no
		if start {
			return serveCmd{}.Run(in)
		}
	}
	fmt.Fprintln(in.stdout, "Now run \"pager serve\".")
	return nil
}

// setUp asks for the settings, says who can do what with them, and adds the practice card.
func setUp(in invocation, console *setup.Console) error {
	path, err := config.Path(in.configPath, in.environ)
	if err != nil {
		return err
	}
	err = setup.Run(in.ctx, console, setup.Config{Path: path, Environ: in.environ, Transport: app.NewTransport()})
	if err != nil {
		return err
	}
	cfg, err := in.loadConfig()
	if err != nil {
		return err
	}
	printFindings(in.stdout, app.WhoCanDoWhat(in.ctx, cfg))
	if err := app.AddPracticeCard(in.ctx, cfg, in.logger()); err != nil { // the settings are written all the same
		fmt.Fprintln(in.stdout, "! There will be no practice card:", err)
	} else {
		fmt.Fprintln(in.stdout, "✓ A practice card comes as soon as pager runs. Try its buttons: they touch nothing on GitHub.")
	}
	return nil
}

// loadOrSetUp loads the settings. If there are none and a person is at the
// terminal, it asks for them first.
func loadOrSetUp(in invocation) (*config.Config, error) {
	cfg, err := in.loadConfig()
	console := setup.NewConsole(in.stdin, in.stdout)
	if !errors.Is(err, config.ErrNoSettings) || !console.Interactive() {
		return cfg, err
	}
	if err := setUp(in, console); err != nil {
		return nil, err
	}
	fmt.Fprintln(in.stdout)
	return in.loadConfig()
}
