package main

import (
	"fmt"
	"runtime"

	"github.com/pager/pager/internal/app"
)

type versionCmd struct{ jsonFlag }

func (versionCmd) Help() string { return example("pager version") }

func (c versionCmd) Run(in invocation) error {
	v := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{Version: app.Version(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	return printResult(in, c.jsonFlag, v, func() { fmt.Fprintf(in.stdout, "pager %s (%s, %s)\n", v.Version, v.Go, v.Platform) })
}
