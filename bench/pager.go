package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// buildPager builds the program as a release does, once.
func buildPager(ctx context.Context, o options) error {
	if _, err := os.Stat(filepath.Join(o.dir, "pager")); err == nil {
		return nil
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", filepath.Join(o.dir, "pager"), "./cmd/pager")
	build.Dir = ".."
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	build.Stderr = os.Stderr
	return build.Run()
}

// pager returns a pager command that uses the stand-ins, and the data folder
// of the given name.
func (env *standIns) pager(o options, data string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(o.dir, "pager"), args...)
	cmd.Env = []string{
		"PAGER_DATA=" + filepath.Join(o.dir, data), "PAGER_LATER=2s",
		"PAGER_TELEGRAM_API_URL=" + env.telegramURL, "PAGER_TELEGRAM_TOKEN=" + fakegram.Token, "PAGER_TELEGRAM_LAYOUT=plain",
		fmt.Sprint("PAGER_TELEGRAM_CHAT=", int64(chat)), fmt.Sprint("PAGER_TELEGRAM_USERS=", person().ID),
		"PAGER_GITHUB_API_URL=" + env.githubURL, "PAGER_GITHUB_TOKEN=token", "PAGER_GITHUB_WEBHOOK_SECRET=" + secret,
		"PAGER_HEALTH_TOKEN=" + secret, "PAGER_ADMIN_TOKEN=" + secret,
	}
	return cmd
}

func (env *standIns) servePager(ctx context.Context, o options, data string, settings ...string) (*process, error) {
	if err := buildPager(ctx, o); err != nil {
		return nil, err
	}
	return env.launch("/readyz", func(address string) *exec.Cmd {
		cmd := env.pager(o, data, "serve")
		cmd.Env = append(cmd.Env, "PAGER_LISTEN="+address)
		cmd.Env = append(cmd.Env, settings...)
		return cmd
	})
}
