package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

type versionCmd struct{ jsonFlag }

func (versionCmd) Help() string { return example("pager version") }

func (c versionCmd) Run(in invocation) error {
	v := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return report(in, c.jsonFlag, v, func() { fmt.Fprintf(in.stdout, "pager %s (%s, %s)\n", v.Version, v.Go, v.Platform) })
}

// release is set by the linker in a release's build.
var release string

// version is the release, or else what the Go tool stamped on the binary: a tag,
// a commit or "devel".
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return "devel"
}
