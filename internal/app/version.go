package app

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker in a release's build.
var release string

// Version is the release, or else what the Go tool stamped on the binary: a tag,
// a commit or "devel".
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return "devel"
}
