package main

import (
	"runtime"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func runLine(t *testing.T, line string) result {
	return runWith(invocation{ctx: t.Context()}, strings.Fields(line)...)
}

func TestEachCommandHasHelpWithAnExample(t *testing.T) {
	runLine(t, "--help").expect(t, exitOK, "Example:", "pager demo")
	for _, command := range kong.Must(&commands{}).Model.Leaves(false) {
		name := command.Path()
		runLine(t, name+" --help").expect(t, exitOK, "Example:", "pager "+name)
	}
}

func TestWrongUsageExitsWith2(t *testing.T) {
	for _, wrong := range []string{"", "serv", "items --nope", "runs", "runs show", "runs show ..", "runs list --status lost"} {
		runLine(t, wrong).expect(t, exitUsage, "--help")
	}
}

func TestVersionNamesTheBuild(t *testing.T) {
	runLine(t, "version").expect(t, exitOK, "pager ", runtime.Version())
	runLine(t, "version --json").expect(t, exitOK, `"version": `, `"platform": "`+runtime.GOOS)
}
