package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/pager/pager/internal/app"
)

type serveCmd struct{}

func (serveCmd) Help() string {
	return "Settings come from the file and from PAGER_ variables. SIGHUP reloads the rules and the people.\n\n" +
		example("pager serve --config pager.toml")
}

func (serveCmd) Run(in invocation) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	cfg, err := loadOrSetUp(in)
	if err != nil {
		return err
	}
	server := app.Server{Config: cfg, Log: in.logger(), Reloads: hangups, LoadConfig: in.loadConfig}
	return server.Run(in.ctx)
}
